// Package pipeline takes documents from sources, through steps, to sinks and the store.
package pipeline

import (
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/store"
	"github.com/assay-cti/assay/sdk"
)

const (
	// maxBytesInFlight keeps large documents from being worked on many at once.
	maxBytesInFlight = 64 << 20
	// snapshotDelay lets a burst of documents pass before whole-file outputs are written again.
	snapshotDelay = 2 * time.Second
)

// Observer is told how the run goes. Its methods are called one at a time, in input order.
type Observer interface {
	// Failed gets an error that names its document or input.
	Failed(err error)
	Notice(message string)
	Progress(counts Counts, share float64)
}

// Counts sums up a run.
type Counts struct {
	// Records is the documents enriched, and Unchanged those skipped because their revision had been seen.
	Records, Unchanged int
	// Whole is those of the records that no step or sink failed on.
	Whole, Failures int
	// Skipped counts, by reason, the items that sources left out.
	Skipped map[string]int
	// Withheld counts, by sink, the records above its max_tlp.
	Withheld map[string]int
}

// Pipeline is one run.
type Pipeline struct {
	Sources []*host.Process
	Plan    *Plan
	Sinks   []*Sink
	// Store may be nil, unless Resume is set or the plan or a sink needs one.
	Store *store.Store
	// Resume starts each source at its stored cursor and skips the revisions that were seen.
	Resume bool
	// Follow asks sources to wait for more documents.
	Follow   bool
	Observer Observer

	counts Counts
	cores  int
	queue  chan *batch
	room   *semaphore.Weighted
	// stale says that the store has changed since the whole-file outputs were written.
	stale bool
}

// batch is what a source sent in one go, on its way to the sinks.
type batch struct {
	feed      *feed
	roots     []*record
	unchanged int
	// moved is the unchanged documents that came from a new place.
	moved            []store.Place
	skipped, notices []string
	cursor           []byte
	progress         float64
	weight           int64
	enriched         chan struct{}
}

// Run works until the sources end or stop is done, and then until all that was read is settled.
// Cancelling ctx abandons the run. Failures of single documents go to the observer, not into the error.
func (p *Pipeline) Run(ctx, stop context.Context) (Counts, error) {
	p.counts = Counts{Skipped: map[string]int{}, Withheld: map[string]int{}}
	p.cores = runtime.GOMAXPROCS(0)
	p.queue = make(chan *batch, p.cores+1)
	p.room = semaphore.NewWeighted(maxBytesInFlight)
	p.stale = true // an earlier run may have died before it wrote them

	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error {
		defer close(p.queue)
		var readers errgroup.Group
		for _, source := range p.Sources {
			readers.Go(func() error {
				return p.read(ctx, stop, source, func(b *batch) error { return p.begin(ctx, work, b) })
			})
		}
		return readers.Wait()
	})
	work.Go(func() error { return p.settleAll(ctx) })
	err := work.Wait()
	return p.counts, err
}

// begin queues a batch behind those before it and starts enriching it. It blocks while the pipeline is full.
func (p *Pipeline) begin(ctx context.Context, work *errgroup.Group, b *batch) error {
	for _, root := range b.roots {
		b.weight = min(b.weight+int64(root.Size()), maxBytesInFlight)
	}
	if err := p.room.Acquire(ctx, b.weight); err != nil {
		return err
	}
	b.enriched = make(chan struct{})
	select {
	case p.queue <- b:
	case <-ctx.Done():
		return ctx.Err()
	}
	work.Go(func() error {
		err := p.enrich(ctx, b.roots)
		if err == nil {
			close(b.enriched)
		}
		return err
	})
	return nil
}

func (p *Pipeline) settleAll(ctx context.Context) error {
	var due <-chan time.Time
	delay := snapshotDelay
	for {
		if p.stale && due == nil {
			due = time.After(delay)
		}
		var err error
		select {
		case b, more := <-p.queue:
			if !more {
				return p.writeSnapshots(ctx)
			}
			err = p.settle(ctx, b)
			p.room.Release(b.weight)
		case <-due:
			started := time.Now()
			err = p.writeSnapshots(ctx)
			due, delay = nil, max(snapshotDelay, 10*time.Since(started)) // so that a large file takes a tenth of the time at most
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

func (p *Pipeline) fail(err error) {
	p.counts.Failures++
	p.Observer.Failed(err)
}

// view returns the document with only those bulky parts that a plugin consumes.
func view(document *sdk.Document, consumes []string) *sdk.Document {
	v := *document
	v.Content, v.Text, v.Blocks, v.Sentences, v.Findings, v.Scores = nil, "", nil, nil, nil, nil
	for _, product := range consumes {
		switch product {
		case sdk.ProductContent:
			v.Content, v.Text = document.Content, document.Text
		case sdk.ProductText:
			v.Text = document.Text
		case sdk.ProductBlocks:
			v.Blocks = document.Blocks
		case sdk.ProductCells:
			for i := range document.Blocks {
				if document.Blocks[i].IsHeadedCell() && !slices.Contains(consumes, sdk.ProductBlocks) {
					v.Blocks = append(v.Blocks, document.Blocks[i])
				}
			}
		case sdk.ProductSentences:
			v.Sentences = document.Sentences
		default:
			v.Findings, v.Scores = document.Findings, document.Scores
		}
	}
	return &v
}
