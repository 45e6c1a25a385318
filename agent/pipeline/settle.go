package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-cti/assay/agent/store"
	"github.com/assay-cti/assay/sdk"
)

// settle delivers a batch, then stores it, then acknowledges it, so that a crash repeats work and never skips it.
func (p *Pipeline) settle(ctx context.Context, b *batch) error {
	select {
	case <-b.enriched:
	case <-ctx.Done():
		return ctx.Err()
	}
	var all []*record
	for _, root := range b.roots {
		all = append(all, root.family()...)
	}
	written := slices.DeleteFunc(slices.Clone(all), func(r *record) bool { return !r.isWritten() })
	for _, notice := range b.notices {
		p.Observer.Notice(notice)
	}
	for _, reason := range b.skipped {
		p.counts.Skipped[reason]++
	}
	if err := p.deliver(ctx, written); err != nil {
		return err
	}
	for _, r := range all {
		if r.isWritten() && len(r.failures) == 0 {
			p.counts.Whole++
		}
		for _, err := range r.failures {
			p.fail(err)
		}
		b.feed.held = b.feed.held || r.mayPassLater()
	}
	if !p.Resume || b.feed.held {
		b.cursor = nil
	}
	if err := p.save(ctx, b); err != nil {
		return fmt.Errorf("saving the state: %w", err)
	}
	b.feed.settled(b.roots)
	if b.cursor != nil {
		if err := b.feed.Acknowledge(ctx, b.cursor); err != nil {
			p.fail(fmt.Errorf("%s: acknowledging: %w", b.feed.Block, err))
		}
	}
	p.counts.Records += len(written)
	p.counts.Unchanged += b.unchanged
	p.stale = p.stale || len(written) > 0
	p.Observer.Progress(p.counts, b.progress)
	return nil
}

func (r *record) isWritten() bool { return !r.unread && !r.isContainer() }

func (r *record) mayPassLater() bool {
	_, retry := errors.AsType[*sdk.RetryError](errors.Join(r.failures...))
	return retry
}

// deliver gives the records to all sinks side by side, and notes each refusal on its record.
func (p *Pipeline) deliver(ctx context.Context, records []*record) error {
	documents := make([]*sdk.Document, len(records))
	for i, r := range records {
		documents[i] = r.Document
	}
	outcomes := make([][]error, len(p.Sinks))
	withheld := make([]int, len(p.Sinks))
	deliveries, ctx := errgroup.WithContext(ctx)
	for i, sink := range p.Sinks {
		if sink.Destination != nil {
			deliveries.Go(func() (err error) {
				outcomes[i], withheld[i], err = sink.deliver(ctx, sink.Destination, documents)
				return err
			})
		}
	}
	if err := deliveries.Wait(); err != nil {
		return err
	}
	for i, sink := range p.Sinks {
		p.counts.Withheld[sink.Block.Name] += withheld[i]
		for n, outcome := range outcomes[i] {
			if outcome != nil {
				records[n].fail(outcome)
			}
		}
	}
	return nil
}

func (p *Pipeline) save(ctx context.Context, b *batch) error {
	if p.Store == nil {
		return nil
	}
	// The text is stored only for outputs that are written again from the store.
	kept := []string{sdk.ProductVerdicts}
	for _, sink := range p.Sinks {
		if sink.Destination == nil {
			kept = append(kept, sink.Spec().Consumes...)
		}
	}
	var outcomes []store.Outcome
	places := b.moved
	for _, root := range b.roots {
		outcome := store.Outcome{ID: root.ID, Revision: root.Revision, FirstSeen: root.FirstSeen}
		for _, r := range root.family() {
			if r.isWritten() {
				outcome.Records = append(outcome.Records, view(r.Document, kept))
			}
			// A member that cannot be read, or a sink's rejection, is no reason to deliver the rest again.
			if r == root && r.unread || len(r.missed) > 0 || r.mayPassLater() {
				outcome.Revision = ""
			}
		}
		if root.ID != "" {
			outcomes, places = append(outcomes, outcome), append(places, store.Place{Location: root.Location, ID: root.ID, Revision: outcome.Revision})
		}
	}
	var cursor *store.Cursor
	if b.cursor != nil {
		cursor = &store.Cursor{Scope: b.feed.scope, Position: b.cursor}
	}
	places = slices.DeleteFunc(places, func(place store.Place) bool { return place.Location == "" })
	return p.Store.Save(ctx, b.feed.Block.Name, outcomes, places, cursor)
}
