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
	// Withdraw takes back what an earlier revision of a record left, where that can be done.
	Withdraw(record *sdk.Document) error
	// Finish completes the output. Discard gives it up, and does nothing after Finish.
	Finish(ctx context.Context) error
	Discard()
}

// Remote is a sink that delivers by itself.
type Remote struct {
	Process *host.Process
	nothingPending
}

// nothingPending is for a destination whose every delivery is complete.
type nothingPending struct{}

// Finish implements [Destination].
func (nothingPending) Finish(context.Context) error { return nil }

// Discard implements [Destination].
func (nothingPending) Discard() {}

// Deliver implements [Destination].
func (r Remote) Deliver(ctx context.Context, records []*sdk.Document) ([]error, error) {
	return r.Process.Batch(ctx, len(records), func(ctx context.Context, client *sdk.Client, positions []int) ([]error, error) {
		return client.Deliver(ctx, host.Pick(records, positions))
	})
}

// Withdraw implements [Destination].
func (Remote) Withdraw(*sdk.Document) error { return nil }
