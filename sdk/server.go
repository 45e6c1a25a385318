package sdk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

// server answers the calls that all kinds of plugin share.
type server struct {
	pb.UnimplementedPluginServiceServer
	plugins []Plugin
	specs   []Spec
	chosen  atomic.Pointer[Plugin]
}

func newServer(plugins []Plugin) (*server, error) {
	s := &server{plugins: plugins}
	for _, plugin := range plugins {
		spec, err := SpecOf(plugin)
		if err != nil {
			return nil, err
		}
		s.specs = append(s.specs, spec)
	}
	return s, nil
}

func (s *server) register(registrar grpc.ServiceRegistrar) {
	pb.RegisterPluginServiceServer(registrar, s)
	pb.RegisterSourceServiceServer(registrar, sourceServer{server: s})
	pb.RegisterStepServiceServer(registrar, stepServer{server: s})
	pb.RegisterSinkServiceServer(registrar, sinkServer{server: s})
	pb.RegisterRendererServiceServer(registrar, &rendererServer{server: s})
}

// with calls the configured plugin as a T.
func with[T Plugin](s *server, call func(T) error) error {
	chosen := s.chosen.Load()
	if chosen == nil {
		return errors.New("the plugin is not configured")
	}
	plugin, ok := (*chosen).(T)
	if !ok {
		return errors.New("this kind of plugin does not answer this call")
	}
	return guard(func() error { return call(plugin) })
}

func (s *server) Describe(context.Context, *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	return &pb.DescribeResponse{Specs: mapSlice(s.specs, specToWire)}, nil
}

func (s *server) Configure(ctx context.Context, request *pb.ConfigureRequest) (*pb.ConfigureResponse, error) {
	i := slices.IndexFunc(s.specs, func(spec Spec) bool { return string(spec.Kind) == request.Kind && spec.Name == request.Name })
	if i < 0 {
		return nil, fmt.Errorf("this executable has no %s %q", request.Kind, request.Name)
	}
	plugin := s.plugins[i]
	err := applySettings(plugin, request.Settings)
	if err == nil {
		err = guard(func() error { return plugin.Configure(ctx, Setup{request.Profile, request.Unwanted, request.Outputs}) })
	}
	if blamed, ok := errors.AsType[*SettingError](err); ok {
		return &pb.ConfigureResponse{Error: valid(blamed.Err.Error()), Setting: blamed.Setting}, nil
	}
	if err != nil {
		return &pb.ConfigureResponse{Error: valid(err.Error())}, nil
	}
	s.chosen.Store(&plugin)
	spec := plugin.Describe()
	spec.Settings = s.specs[i].Settings
	return &pb.ConfigureResponse{Spec: specToWire(spec)}, nil
}

func (s *server) Connect(ctx context.Context, _ *pb.ConnectRequest) (*pb.ConnectResponse, error) {
	return &pb.ConnectResponse{}, with(s, func(plugin Plugin) error { return plugin.Connect(ctx) })
}

func (s *server) RunCommand(request *pb.RunCommandRequest, stream pb.PluginService_RunCommandServer) error {
	return with(s, func(plugin Plugin) error {
		for _, command := range plugin.Describe().Commands {
			if command.Name == request.Name {
				return command.Run(stream.Context(), request.Args, commandOutput{stream})
			}
		}
		return fmt.Errorf("there is no command %q", request.Name)
	})
}

type commandOutput struct {
	stream pb.PluginService_RunCommandServer
}

func (o commandOutput) Write(data []byte) (int, error) {
	if err := o.stream.Send(&pb.RunCommandResponse{Output: bytes.Clone(data)}); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (s *server) Close(ctx context.Context, _ *pb.CloseRequest) (*pb.CloseResponse, error) {
	if s.chosen.Load() == nil {
		return &pb.CloseResponse{}, nil
	}
	return &pb.CloseResponse{}, with(s, func(plugin Plugin) error { return plugin.Close(ctx) })
}

type stepServer struct {
	pb.UnimplementedStepServiceServer
	server *server
}

func (s stepServer) Process(ctx context.Context, request *pb.ProcessRequest) (*pb.ProcessResponse, error) {
	response := &pb.ProcessResponse{}
	return response, with(s.server, func(step Step) error {
		documents, err := documentsFromWire(request.Documents)
		if err == nil {
			response.Results = mapSlice(step.Process(ctx, documents), resultToWire)
		}
		return err
	})
}

func documentsFromWire(messages []*pb.Document) ([]*Document, error) {
	var c codec
	documents := mapSlice(messages, c.documentFromWire)
	return documents, c.err
}
