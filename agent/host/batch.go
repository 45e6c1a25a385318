package host

import (
	"context"
	"errors"
	"time"

	"github.com/assay-cti/assay/sdk"
)

const (
	maxAttempts  = 5
	maxRetryWait = 5 * time.Minute
)

// BatchCall sends the documents at these positions and returns an error, or nil, for each.
type BatchCall func(ctx context.Context, client *sdk.Client, positions []int) ([]error, error)

// Batch sends count documents to the plugin and returns each one's outcome. A document that the plugin
// wants again is sent again after its wait, and one that breaks the call fails alone. The last error
// is for a plugin that cannot be started, or a cancelled run.
func (p *Process) Batch(ctx context.Context, count int, call BatchCall) ([]error, error) {
	outcomes := make([]error, count)
	pending := make([]int, count)
	for i := range pending {
		pending[i] = i
	}
	for attempt := 1; len(pending) > 0; attempt++ {
		if err := p.sendOrIsolate(ctx, pending, call, outcomes); err != nil {
			return nil, err
		}
		var again []int
		var wait time.Duration
		for _, i := range pending {
			if retry, ok := errors.AsType[*sdk.RetryError](outcomes[i]); ok && attempt < maxAttempts {
				again, wait = append(again, i), max(wait, retry.After)
			}
		}
		if pending = again; wait > 0 {
			select {
			case <-time.After(min(wait, maxRetryWait)):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
	return outcomes, nil
}

func (p *Process) sendOrIsolate(ctx context.Context, positions []int, call BatchCall, outcomes []error) error {
	send := func(positions []int) error {
		return p.Call(ctx, func(ctx context.Context, client *sdk.Client) error {
			answers, err := call(ctx, client, positions)
			for n, answer := range answers {
				outcomes[positions[n]] = p.Redacted(answer)
			}
			return err
		})
	}
	endsRun := func(err error) bool {
		_, unstarted := errors.AsType[*StartError](err)
		return unstarted || err != nil && ctx.Err() != nil
	}

	p.alone.RLock()
	err := send(positions)
	p.alone.RUnlock()
	if err == nil || endsRun(err) {
		return err
	}

	p.alone.Lock()
	defer p.alone.Unlock()
	for _, i := range positions {
		err := send([]int{i})
		if errors.Is(err, sdk.ErrPluginLost) {
			err = send([]int{i}) // a process can also be killed from outside; a document is blamed only for a second crash
		}
		if endsRun(err) {
			return err
		}
		if err != nil {
			outcomes[i] = err
		}
	}
	return nil
}

// Pick returns the items at these positions.
func Pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for n, i := range positions {
		picked[n] = items[i]
	}
	return picked
}
