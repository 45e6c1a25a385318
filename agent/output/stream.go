package output

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/sdk"
)

// Stream is one output of a rendering sink.
type Stream struct {
	process *host.Process
	target  Target
	output  sdk.Output
	id      string
	// openIn is the life of the plugin that has this output open.
	openIn *sdk.Client
	// rendered waits for the end of the batch, so that the target gets whole batches.
	rendered []byte
}

// NewStream returns an output that is rendered by process into target.
func NewStream(process *host.Process, target Target, output sdk.Output) *Stream {
	return &Stream{process: process, target: target, output: output, id: rand.Text()}
}

func (s *Stream) open(ctx context.Context, client *sdk.Client) error {
	if s.openIn == client {
		return nil
	}
	data, err := client.Open(ctx, s.id, s.output)
	if err == nil {
		s.openIn, s.output.Continued, s.rendered = client, true, append(s.rendered, data...)
	}
	return err
}

func (s *Stream) flush() error {
	if len(s.rendered) == 0 {
		return nil
	}
	_, err := s.target.Write(s.rendered)
	s.rendered = s.rendered[:0]
	return err
}

// Deliver implements [Destination].
func (s *Stream) Deliver(ctx context.Context, records []*sdk.Document) ([]error, error) {
	outcomes, err := s.process.Batch(ctx, len(records), func(ctx context.Context, client *sdk.Client, positions []int) ([]error, error) {
		if err := s.open(ctx, client); err != nil {
			return nil, err
		}
		data, outcomes, err := client.Write(ctx, s.id, host.Pick(records, positions))
		if err == nil {
			s.rendered = append(s.rendered, data...)
		}
		return outcomes, err
	})
	if err != nil {
		return nil, err
	}
	return outcomes, s.flush()
}

// Finish implements [Destination].
func (s *Stream) Finish(ctx context.Context) error {
	finish := func(ctx context.Context, client *sdk.Client) error {
		if err := s.open(ctx, client); err != nil {
			return err
		}
		data, err := client.Finish(ctx, s.id)
		s.rendered = append(s.rendered, data...)
		return err
	}
	err := s.process.Call(ctx, finish)
	if errors.Is(err, sdk.ErrPluginLost) {
		err = s.process.Call(ctx, finish)
	}
	if err == nil {
		err = s.flush()
	}
	if err != nil {
		return err
	}
	return s.target.Commit()
}

// abandon lets the plugin free the output. If the plugin was restarted meanwhile, there is nothing to free.
func (s *Stream) abandon(ctx context.Context) {
	if s.openIn != nil {
		_ = s.openIn.Abandon(ctx, s.id)
	}
}

// Withdraw implements [Destination].
func (*Stream) Withdraw(*sdk.Document) error { return nil }

// Discard implements [Destination].
func (s *Stream) Discard() { s.target.Discard() }
