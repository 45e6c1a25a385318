package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/sdk"
)

// enrich takes records through every stage, and then the children that turned up.
func (p *Pipeline) enrich(ctx context.Context, records []*record) error {
	for _, stage := range p.Plan.stages {
		if err := p.runStage(ctx, stage, records); err != nil {
			return err
		}
	}
	var children []*record
	for _, r := range records {
		r.TLP, r.Kind = max(r.TLP, sdk.TLPClear), cmp.Or(r.Kind, sdk.KindReport)
		r.Content, r.findings = nil, nil
		children = append(children, r.children...)
	}
	// One batch at a time, since the children of one root share its limits.
	for len(children) > 0 {
		count, bytes := 0, 0
		for ; count < len(children) && !sdk.BatchFull(count, bytes/p.cores); count++ {
			bytes += children[count].Size()
		}
		if err := p.enrich(ctx, children[:count]); err != nil {
			return err
		}
		children = children[count:]
	}
	return nil
}

// runStage runs its steps side by side, then merges their results in a fixed order.
func (p *Pipeline) runStage(ctx context.Context, stage []*step, records []*record) error {
	chosen := make([][]*record, len(stage))
	for i, s := range stage {
		chosen[i] = s.choose(records)
	}
	results := make([][]sdk.Result, len(stage))
	calls, ctx := errgroup.WithContext(ctx)
	for i, s := range stage {
		calls.Go(func() (err error) {
			results[i], err = p.process(ctx, s, chosen[i])
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	for i, s := range stage {
		spec := s.Spec()
		for n, r := range chosen[i] {
			if r.isGivenUp() {
				continue
			}
			err := results[i][n].Err
			if err == nil {
				err = r.merge(s.Block.Name, results[i][n])
			}
			r.noteRun(s, spec, err)
		}
	}
	return nil
}

// choose returns the records that the step applies to.
func (s *step) choose(records []*record) []*record {
	var chosen []*record
	for _, r := range records {
		kinds := s.Entry.Spec.DocumentKinds
		if r.isGivenUp() || r.isContainer() || len(kinds) > 0 && !slices.Contains(kinds, cmp.Or(r.Kind, sdk.KindReport)) {
			continue
		}
		if i := slices.IndexFunc(s.needs, func(needed *step) bool { return slices.Contains(r.missed, needed) }); i >= 0 {
			r.missed = append(r.missed, s)
			r.Steps = append(r.Steps, stepRun(s, s.Entry.Spec, fmt.Errorf("not run, because %s failed", s.needs[i].Block.Name)))
			continue
		}
		if holds, err := s.Block.When.Holds(r.Document); err != nil {
			r.noteRun(s, s.Entry.Spec, err)
		} else if holds {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func (p *Pipeline) process(ctx context.Context, s *step, records []*record) ([]sdk.Result, error) {
	spec := s.Entry.Spec
	documents := make([]*sdk.Document, len(records))
	for i, r := range records {
		documents[i] = view(r.Document, spec.Consumes)
		documents[i].Steps = nil
		if len(spec.Lookups) > 0 {
			var err error
			if documents[i].History, err = p.Store.History(ctx, r.Document, spec.Lookups); err != nil {
				return nil, err
			}
		}
	}
	results := make([]sdk.Result, len(records))
	outcomes, err := s.Batch(ctx, len(records), func(ctx context.Context, client *sdk.Client, positions []int) ([]error, error) {
		answers, err := client.Process(ctx, host.Pick(documents, positions))
		outcomes := make([]error, len(answers))
		for n, answer := range answers {
			results[positions[n]], outcomes[n] = answer, answer.Err
		}
		return outcomes, err
	})
	for i, outcome := range outcomes {
		results[i].Err = outcome
	}
	return results, err
}

func stepRun(s *step, spec sdk.Spec, err error) sdk.StepRun {
	run := sdk.StepRun{Name: s.Block.Name, Plugin: spec.Name, Version: spec.Version, Model: spec.Model}
	if err != nil {
		run.Error = err.Error()
	}
	return run
}

func (r *record) noteRun(s *step, spec sdk.Spec, err error) {
	r.Steps = append(r.Steps, stepRun(s, spec, err))
	switch {
	case err == nil:
	case s.produces(sdk.ProductText):
		r.refuse(err)
	default:
		r.missed = append(r.missed, s)
		r.fail(fmt.Errorf("step %s: %w", s.Block.Name, err))
	}
}
