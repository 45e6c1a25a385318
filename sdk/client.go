package sdk

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

// ErrPluginLost is what a [Client] returns when the process has died.
var ErrPluginLost = errors.New("the plugin crashed")

// callError strips gRPC's wording from a failed call.
func callError(err error) error {
	if err == nil {
		return nil
	}
	switch failure := status.Convert(err); failure.Code() {
	case codes.Unavailable:
		return ErrPluginLost
	case codes.DeadlineExceeded:
		return context.DeadlineExceeded
	case codes.Canceled:
		return context.Canceled
	default:
		return errors.New(failure.Message())
	}
}

// answers checks that a reply to a batch has one answer for each document.
func answers[Message, Answer any](messages []Message, documents []*Document, convert func(Message) Answer) ([]Answer, error) {
	if len(messages) != len(documents) {
		return nil, fmt.Errorf("the plugin gave %d answers for %d documents", len(messages), len(documents))
	}
	return mapSlice(messages, convert), nil
}

func documentsToWire(documents []*Document) ([]*pb.Document, error) {
	var c codec
	messages := mapSlice(documents, c.documentToWire)
	return messages, c.err
}

func receiveAll[Message any](stream grpc.ServerStreamingClient[Message], handle func(*Message) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return callError(err)
		}
		if err := handle(message); err != nil {
			return err
		}
	}
}

// Describe lists the plugins in the executable.
func (c *Client) Describe(ctx context.Context) ([]Spec, error) {
	response, err := pb.NewPluginServiceClient(c.connection).Describe(ctx, &pb.DescribeRequest{})
	return mapSlice(response.GetSpecs(), specFromWire), callError(err)
}

// Configure makes the process the named plugin, with a JSON object of settings, and returns its spec.
func (c *Client) Configure(ctx context.Context, kind Kind, name string, settings []byte, setup Setup) (Spec, error) {
	response, err := pb.NewPluginServiceClient(c.connection).Configure(ctx,
		&pb.ConfigureRequest{Kind: string(kind), Name: name, Settings: settings, Profile: setup.Profile, Unwanted: setup.Unwanted, Outputs: mapSlice(setup.Outputs, valid)})
	switch {
	case err != nil:
		return Spec{}, callError(err)
	case response.Setting != "":
		return Spec{}, &SettingError{response.Setting, errors.New(response.Error)}
	case response.Error != "":
		return Spec{}, errors.New(response.Error)
	case response.Spec == nil:
		return Spec{}, errors.New("the plugin answered Configure without a spec")
	}
	return specFromWire(response.Spec), nil
}

// RunCommand runs one of the plugin's commands and copies its output.
func (c *Client) RunCommand(ctx context.Context, name string, args []string, stdout io.Writer) error {
	stream, err := pb.NewPluginServiceClient(c.connection).RunCommand(ctx, &pb.RunCommandRequest{Name: name, Args: args})
	if err != nil {
		return callError(err)
	}
	return receiveAll(stream, func(response *pb.RunCommandResponse) error {
		_, err := stdout.Write(response.Output)
		return err
	})
}

// Close lets the plugin finish its work. Kill then ends the process.
func (c *Client) Close(ctx context.Context) error {
	_, err := pb.NewPluginServiceClient(c.connection).Close(ctx, &pb.CloseRequest{})
	return callError(err)
}

// Read passes a source's batches to handle until the source ends or handle fails.
func (c *Client) Read(ctx context.Context, request ReadRequest, handle func([]Item) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := pb.NewSourceServiceClient(c.connection).Read(ctx,
		&pb.ReadRequest{Cursor: request.Cursor, Follow: request.Follow, Restarted: request.Restarted})
	if err != nil {
		return callError(err)
	}
	return receiveAll(stream, func(response *pb.ReadResponse) error { return handle(mapSlice(response.Items, itemFromWire)) })
}

// Acknowledge calls [Source.Acknowledge].
func (c *Client) Acknowledge(ctx context.Context, cursor []byte) error {
	_, err := pb.NewSourceServiceClient(c.connection).Acknowledge(ctx, &pb.AcknowledgeRequest{Cursor: cursor})
	return callError(err)
}

// Process calls [Step.Process].
func (c *Client) Process(ctx context.Context, documents []*Document) ([]Result, error) {
	messages, err := documentsToWire(documents)
	if err != nil {
		return nil, err
	}
	response, err := pb.NewStepServiceClient(c.connection).Process(ctx, &pb.ProcessRequest{Documents: messages})
	if err != nil {
		return nil, callError(err)
	}
	return answers(response.Results, documents, resultFromWire)
}

// Connect calls [Plugin.Connect].
func (c *Client) Connect(ctx context.Context) error {
	_, err := pb.NewPluginServiceClient(c.connection).Connect(ctx, &pb.ConnectRequest{})
	return callError(err)
}

// Deliver calls [Sink.Deliver].
func (c *Client) Deliver(ctx context.Context, records []*Document) ([]error, error) {
	messages, err := documentsToWire(records)
	if err != nil {
		return nil, err
	}
	response, err := pb.NewSinkServiceClient(c.connection).Deliver(ctx, &pb.DeliverRequest{Documents: messages})
	if err != nil {
		return nil, callError(err)
	}
	return answers(response.Outcomes, records, outcomeFromWire)
}

// Open begins a renderer's output under an id of the caller's choice, and returns its first bytes.
func (c *Client) Open(ctx context.Context, id string, output Output) ([]byte, error) {
	response, err := pb.NewRendererServiceClient(c.connection).Open(ctx,
		&pb.OpenRequest{OutputId: id, Continued: output.Continued, Width: uint32(output.Width), Color: output.Color})
	return response.GetData(), callError(err)
}

// Write renders records, and returns the bytes and each record's outcome.
func (c *Client) Write(ctx context.Context, id string, records []*Document) ([]byte, []error, error) {
	messages, err := documentsToWire(records)
	if err != nil {
		return nil, nil, err
	}
	response, err := pb.NewRendererServiceClient(c.connection).Write(ctx, &pb.WriteRequest{OutputId: id, Documents: messages})
	if err != nil {
		return nil, nil, callError(err)
	}
	outcomes, err := answers(response.Outcomes, records, outcomeFromWire)
	return response.Data, outcomes, err
}

// Finish ends an output and returns its last bytes.
func (c *Client) Finish(ctx context.Context, id string) ([]byte, error) {
	response, err := pb.NewRendererServiceClient(c.connection).Finish(ctx, &pb.FinishRequest{OutputId: id})
	return response.GetData(), callError(err)
}

// Abandon makes a renderer forget an output.
func (c *Client) Abandon(ctx context.Context, id string) error {
	_, err := pb.NewRendererServiceClient(c.connection).Finish(ctx, &pb.FinishRequest{OutputId: id, Abandon: true})
	return callError(err)
}
