// Package output takes records to a sink, and what a rendering sink returns to a file or a stream.
package output

import (
	"context"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/sdk"
)

// Destination is a sink that is ready for records. Its methods are called one at a time.
type Destination interface {
	// Deliver returns each record's outcome. The last error means that nothing more can be delivered.
	Deliver(ctx context.Context, records []*sdk.Document) ([]error, error)
	// Finish completes the output. Discard gives it up, and does nothing after Finish.
	Finish(ctx context.Context) error
	Discard()
}

// Remote is a sink that delivers by itself.
type Remote struct {
	Process *host.Process
}

// Deliver implements [Destination].
func (r Remote) Deliver(ctx context.Context, records []*sdk.Document) ([]error, error) {
	return r.Process.Batch(ctx, len(records), func(ctx context.Context, client *sdk.Client, positions []int) ([]error, error) {
		return client.Deliver(ctx, host.Pick(records, positions))
	})
}

// Finish implements [Destination].
func (Remote) Finish(context.Context) error { return nil }

// Discard implements [Destination].
func (Remote) Discard() {}
