package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

// Plan is the steps in stages. A step runs after all that it needs, and beside the rest of its stage.
type Plan struct {
	stages [][]*step
}

type step struct {
	*host.Process
	needs []*step
}

func (s *step) consumes() []string { return slices.Concat(s.Entry.Spec.Consumes, s.Block.When.Needs()) }

func (s *step) produces(product string) bool { return slices.Contains(s.Entry.Spec.Produces, product) }

// isTextProduct tells the products that a step cannot do without from findings, of which there may be none.
func isTextProduct(product string) bool {
	return product == sdk.ProductText || product == sdk.ProductBlocks || product == sdk.ProductSentences
}

// NewPlan orders the steps. With only, it keeps those named and those they need.
func NewPlan(processes []*host.Process, only []string) (*Plan, error) {
	steps := make([]*step, len(processes))
	for i, process := range processes {
		steps[i] = &step{Process: process}
	}
	if err := connect(steps); err != nil {
		return nil, err
	}
	if len(only) > 0 {
		var err error
		if steps, err = selectSteps(steps, only); err != nil {
			return nil, err
		}
	}
	plan := &Plan{}
	for len(steps) > 0 {
		var ready, waiting []*step
		for _, s := range steps {
			if slices.ContainsFunc(s.needs, func(needed *step) bool { return slices.Contains(steps, needed) }) {
				waiting = append(waiting, s)
			} else {
				ready = append(ready, s)
			}
		}
		if len(ready) == 0 {
			return nil, waiting[0].Block.Blame(fmt.Errorf("these steps wait for each other: %s", strings.Join(names(waiting), ", ")))
		}
		plan.stages, steps = append(plan.stages, ready), waiting
	}
	return plan, nil
}

func connect(steps []*step) error {
	var problems []error
	var reader *step
	for _, s := range steps {
		if s.produces(sdk.ProductText) {
			if reader != nil {
				problems = append(problems, s.Block.Blame(fmt.Errorf("%s also produces the text; turn one off", reader.Block)))
			}
			reader = s
		}
		for _, product := range s.consumes() {
			produced := s.produces(product)
			for _, other := range steps {
				if other != s && other.produces(product) {
					s.needs, produced = append(s.needs, other), true
				}
			}
			if !produced && isTextProduct(product) {
				problems = append(problems, s.Block.Blame(fmt.Errorf("it needs %q, which no enabled step produces", product)))
				break
			}
		}
	}
	return errors.Join(problems...)
}

func selectSteps(steps []*step, only []string) ([]*step, error) {
	wanted := map[*step]bool{}
	var want func(*step)
	want = func(s *step) {
		if !wanted[s] {
			wanted[s] = true
			for _, needed := range s.needs {
				want(needed)
			}
		}
	}
	known := names(steps)
	for _, name := range only {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("--only: there is no enabled step %q: %s", name, suggest.Hint(name, known))
		}
		want(steps[i])
	}
	return slices.DeleteFunc(steps, func(s *step) bool { return !wanted[s] }), nil
}

func names(steps []*step) []string {
	names := make([]string, len(steps))
	for i, s := range steps {
		names[i] = s.Block.Name
	}
	return names
}

// Processes returns the steps in running order.
func (p *Plan) Processes() []*host.Process {
	var processes []*host.Process
	for _, s := range slices.Concat(p.stages...) {
		processes = append(processes, s.Process)
	}
	return processes
}

// Scores lists the names of the scores that the steps give.
func (p *Plan) Scores() []string {
	var scores []string
	for _, process := range p.Processes() {
		for _, product := range process.Entry.Spec.Produces {
			if name, isScore := strings.CutPrefix(product, "score."); isScore {
				scores = append(scores, name)
			}
		}
	}
	return scores
}

// NeedsStore reports whether a step asks for history.
func (p *Plan) NeedsStore() bool {
	return slices.ContainsFunc(p.Processes(), func(process *host.Process) bool { return len(process.Entry.Spec.Lookups) > 0 })
}

func (p *Plan) String() string {
	stages := make([]string, len(p.stages))
	for i, stage := range p.stages {
		stages[i] = strings.Join(names(stage), " + ")
	}
	return strings.Join(stages, " → ")
}
