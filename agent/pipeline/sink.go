package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/output"
	"github.com/assay-cti/assay/sdk"
)

// Sink is a sink block with its destination.
type Sink struct {
	*host.Process
	// Destination is nil for a file that cannot be appended to, such as a bundle. That file, at the
	// block's path, is written whole from the store, so that it keeps the records of earlier runs.
	Destination output.Destination
}

// deliver sends the records that the sink may have. It returns each record's outcome and how many were withheld.
func (s *Sink) deliver(ctx context.Context, destination output.Destination, records []*sdk.Document) ([]error, int, error) {
	spec := s.Spec()
	outcomes := make([]error, len(records))
	var views []*sdk.Document
	var positions []int
	withheld := 0
	for i, record := range records {
		holds, err := s.Block.When.Holds(record)
		switch {
		case err != nil:
			outcomes[i] = fmt.Errorf("%s: %w", s.Block, err)
		case holds && record.TLP <= s.Block.MaxTLP:
			views, positions = append(views, s.view(record, spec)), append(positions, i)
		default:
			if outcomes[i] = destination.Withdraw(record); holds {
				withheld++
			}
		}
	}
	delivered, err := destination.Deliver(ctx, views)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", s.Block, err)
	}
	for n, outcome := range delivered {
		if outcome != nil {
			outcomes[positions[n]] = fmt.Errorf("%s: %w", s.Block, outcome)
		}
	}
	return outcomes, withheld, nil
}

// view leaves out the findings that the sink must not see, so that no sink can publish one by mistake.
func (s *Sink) view(record *sdk.Document, spec sdk.Spec) *sdk.Document {
	v := view(record, spec.Consumes)
	v.Findings, v.Scores = record.Findings, record.Scores
	hidden := func(finding sdk.Finding) bool {
		return finding.Verdict != sdk.Accepted && (!spec.Candidates || finding.Verdict == sdk.Rejected && !s.Block.All)
	}
	if slices.ContainsFunc(v.Findings, hidden) {
		v.Findings = slices.DeleteFunc(slices.Clone(v.Findings), hidden)
	}
	return v
}

func (p *Pipeline) writeSnapshots(ctx context.Context) error {
	for _, sink := range p.Sinks {
		if p.stale && sink.Destination == nil {
			if err := p.writeSnapshot(ctx, sink); err != nil {
				return err
			}
		}
	}
	p.stale = false
	return nil
}

func (p *Pipeline) writeSnapshot(ctx context.Context, sink *Sink) error {
	target, err := output.Replace(sink.Block.Path)
	if err != nil {
		return fmt.Errorf("%s: %w", sink.Block, err)
	}
	stream := output.NewStream(sink.Process, target, sdk.Output{})
	defer stream.Discard()

	var records []*sdk.Document
	bytes := 0
	p.counts.Withheld[sink.Block.Name] = 0
	flush := func() error {
		outcomes, withheld, err := sink.deliver(ctx, stream, records)
		p.counts.Withheld[sink.Block.Name] += withheld
		for i, outcome := range outcomes {
			if outcome != nil {
				p.fail(fmt.Errorf("%s: %w", records[i].Name(), outcome))
			}
		}
		records, bytes = nil, 0
		return err
	}
	markings := map[string]sdk.TLP{}
	for _, source := range p.Sources {
		markings[source.Block.Name] = source.Block.TLP
	}
	err = p.Store.EachRecord(ctx, slices.Collect(maps.Keys(markings)), func(record *sdk.Document) error {
		record.TLP = max(record.TLP, markings[record.Source]) // it may have been raised since
		if records, bytes = append(records, record), bytes+record.Size(); sdk.BatchFull(len(records), bytes) {
			return flush()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return stream.Finish(ctx)
}
