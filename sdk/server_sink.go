package sdk

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

type sinkServer struct {
	pb.UnimplementedSinkServiceServer
	server *server
}

func (s sinkServer) Deliver(ctx context.Context, request *pb.DeliverRequest) (*pb.DeliverResponse, error) {
	response := &pb.DeliverResponse{}
	return response, with(s.server, func(sink Sink) error {
		records, err := documentsFromWire(request.Documents)
		if err == nil {
			response.Outcomes = mapSlice(sink.Deliver(ctx, records), outcomeToWire)
		}
		return err
	})
}

type rendererServer struct {
	pb.UnimplementedRendererServiceServer
	server  *server
	outputs sync.Map // output id to *openOutput
}

type openOutput struct {
	rendering Rendering
	buffer    bytes.Buffer
}

// drain returns what was written since the last call. The bytes stay valid until the next call for this
// output, which comes only after the reply has been sent.
func (o *openOutput) drain() []byte {
	defer o.buffer.Reset()
	return o.buffer.Bytes()
}

func (s *rendererServer) Open(ctx context.Context, request *pb.OpenRequest) (*pb.OpenResponse, error) {
	output := &openOutput{}
	err := with(s.server, func(renderer Renderer) (err error) {
		output.rendering, err = renderer.Open(ctx, &output.buffer, Output{request.Continued, int(request.Width), request.Color})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.outputs.Store(request.OutputId, output)
	return &pb.OpenResponse{Data: output.drain()}, nil
}

func (s *rendererServer) output(id string) (*openOutput, error) {
	output, ok := s.outputs.Load(id)
	if !ok {
		return nil, fmt.Errorf("output %q is not open", id)
	}
	return output.(*openOutput), nil
}

func (s *rendererServer) Write(_ context.Context, request *pb.WriteRequest) (*pb.WriteResponse, error) {
	output, err := s.output(request.OutputId)
	if err != nil {
		return nil, err
	}
	records, err := documentsFromWire(request.Documents)
	if err != nil {
		return nil, err
	}
	outcomes := mapSlice(records, func(record *Document) *pb.Outcome {
		before := output.buffer.Len()
		err := guard(func() error { return output.rendering.Write(record) })
		if err != nil {
			output.buffer.Truncate(before)
		}
		return outcomeToWire(err)
	})
	return &pb.WriteResponse{Data: output.drain(), Outcomes: outcomes}, nil
}

func (s *rendererServer) Finish(_ context.Context, request *pb.FinishRequest) (*pb.FinishResponse, error) {
	output, err := s.output(request.OutputId)
	if err != nil {
		return nil, err
	}
	if s.outputs.Delete(request.OutputId); request.Abandon {
		return &pb.FinishResponse{}, nil
	}
	if err := guard(output.rendering.Finish); err != nil {
		return nil, err
	}
	return &pb.FinishResponse{Data: output.drain()}, nil
}
