package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/assay-cti/assay/agent/config"
	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/pipeline"
	"github.com/assay-cti/assay/sdk"
)

// assembly is the plugins of one run, checked against each other and not yet started.
type assembly struct {
	sources []*host.Process
	plan    *pipeline.Plan
	sinks   []*host.Process
	console *console
}

// assemble prepares the given sources and sinks with the configuration's steps, or only some of those.
func (a *app) assemble(ctx context.Context, cfg *config.Config, ends []*config.Block, only []string) (*assembly, error) {
	catalog, err := host.NewCatalog(a.builtin, cfg.PluginDir)
	if err != nil {
		return nil, err
	}
	blocks := slices.Concat(ends, cfg.Enabled(sdk.KindExtractor, sdk.KindScorer))
	processes := make([]*host.Process, len(blocks))
	err = sideBySide(blocks, func(i int, block *config.Block) (err error) {
		processes[i], err = catalog.Prepare(ctx, block, sdk.Setup{Profile: cfg.Profile}, a.console.Notice)
		return err
	})
	if err = errors.Join(err, checkDisabled(ctx, cfg, catalog)); err != nil {
		return nil, err
	}

	built := &assembly{console: a.console}
	steps := processes[len(ends):]
	for _, process := range processes[:len(ends)] {
		if process.Block.Kind == sdk.KindSource {
			built.sources = append(built.sources, process)
		} else {
			built.sinks = append(built.sinks, process)
		}
	}
	if cfg.Profile == sdk.ProfileDeep && !slices.ContainsFunc(steps, func(step *host.Process) bool { return step.Entry.Spec.Deep }) {
		return nil, errors.New(`no enabled step has a "deep" profile: use "fast"`)
	}
	if built.plan, err = pipeline.NewPlan(steps, only); err != nil {
		return nil, err
	}
	built.noteUnwanted()
	var problems []error
	for _, process := range built.processes() {
		problems = append(problems, process.Block.When.Check(built.plan.Scores()))
	}
	return built, errors.Join(problems...)
}

// noteUnwanted tells the step that reads the text which parts of it nobody will look at. Findings and scores always reach the sinks.
func (s *assembly) noteUnwanted() {
	unwanted := []string{sdk.ProductBlocks, sdk.ProductSentences}
	for _, process := range s.processes() {
		unwanted = slices.DeleteFunc(unwanted, func(product string) bool { return slices.Contains(process.Entry.Spec.Consumes, product) })
	}
	for _, step := range s.plan.Processes() {
		if slices.Contains(step.Entry.Spec.Produces, sdk.ProductText) {
			step.Setup.Unwanted = unwanted
		}
	}
}

// checkDisabled catches a misspelt name in a block meant to turn a default step off, which would leave it on.
func checkDisabled(ctx context.Context, cfg *config.Config, catalog *host.Catalog) error {
	var problems []error
	for _, block := range cfg.Blocks {
		if block.OnlyTurnsOff() {
			if _, err := catalog.Named(ctx, block.Plugin); err != nil {
				problems = append(problems, block.Blame(err))
			}
		}
	}
	return errors.Join(problems...)
}

func (s *assembly) processes() []*host.Process {
	return slices.Concat(s.sources, s.plan.Processes(), s.sinks)
}

// start starts every plugin that the run is sure to need, so that a bad setting shows before anything is read.
// outputs are the paths that the run writes.
func (s *assembly) start(ctx context.Context, outputs ...string) error {
	for _, path := range outputs {
		if absolute, err := filepath.Abs(path); err == nil && !isStdout(path) {
			for _, source := range s.sources {
				source.Setup.Outputs = append(source.Setup.Outputs, absolute)
			}
		}
	}
	judged := slices.ContainsFunc(s.plan.Processes(), func(step *host.Process) bool { return slices.Contains(step.Entry.Spec.Produces, sdk.ProductVerdicts) })
	for _, sink := range s.sinks {
		if !judged && !sink.Entry.Spec.Candidates {
			s.console.Notice(fmt.Sprintf("%s takes only accepted findings, and no step that judges candidates is running", sink.Block))
		}
	}
	if !slices.ContainsFunc(s.sinks, func(sink *host.Process) bool { return sink.Block.All && sink.Entry.Spec.Candidates }) {
		for _, step := range s.plan.Processes() {
			step.Setup.Unwanted = append(step.Setup.Unwanted, sdk.ProductRejected)
		}
	}
	return sideBySide(s.processes(), func(_ int, process *host.Process) error {
		if process.Block.Kind != sdk.KindSink && (len(process.Entry.Spec.DocumentKinds) > 0 || process.Block.When != nil) {
			return nil
		}
		return process.Start(ctx)
	})
}

func (s *assembly) stop(ctx context.Context) error {
	return sideBySide(s.processes(), func(_ int, process *host.Process) error { return process.Stop(ctx) })
}

// execute runs the pipeline, completes its outputs and stops the plugins.
func (s *assembly) execute(ctx, stop context.Context, run *pipeline.Pipeline) (pipeline.Counts, error) {
	run.Sources, run.Plan, run.Observer = s.sources, s.plan, s.console
	counts, err := run.Run(ctx, stop)
	if _, misconfigured := errors.AsType[*host.StartError](err); misconfigured {
		return counts, err
	}
	// When nothing but failures came in, an earlier output is worth more than an empty one.
	nothingToShow := counts.Whole == 0 && counts.Failures > 0
	for _, reason := range slices.Sorted(maps.Keys(counts.Skipped)) {
		s.console.Notice(fmt.Sprintf("skipped %s: %s", plural(counts.Skipped[reason], "document"), reason))
	}
	for _, sink := range run.Sinks {
		if withheld := counts.Withheld[sink.Block.Name]; withheld > 0 {
			s.console.Notice(fmt.Sprintf("%s: withheld %s marked above its max_tlp of %s", sink.Block, plural(withheld, "document"), sink.Block.MaxTLP))
		}
		if err == nil && sink.Destination != nil && (!nothingToShow || counts.Records > 0 && isStdout(sink.Block.Path)) {
			if err = sink.Destination.Finish(ctx); err != nil {
				err = fmt.Errorf("%s: %w", sink.Block, err)
			}
		}
	}
	if err = errors.Join(err, s.stop(ctx)); err != nil {
		return counts, runError{err}
	}
	if counts.Failures > 0 {
		return counts, errReported
	}
	return counts, nil
}

// sideBySide calls work for all items at once and joins the errors in the items' order.
func sideBySide[T any](items []T, work func(int, T) error) error {
	problems := make([]error, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { problems[i] = work(i, item) })
	}
	group.Wait()
	return errors.Join(problems...)
}
