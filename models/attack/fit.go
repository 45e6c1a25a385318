package attack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/encoder"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// maxLabels keeps classes and families within the sixteen bits of a weight's output, with room to spare.
const maxLabels = 5000

// sourceWeights favours real reports' own phrases over ATT&CK's formal prose and over what a model wrote or labelled.
var sourceWeights = map[string]float64{SourceDescription: 0.4, SourceProcedure: 0.5, "written": 0.6, "annoctr": 0.7, "tram_single": 2, "distilled": 0.25}

// Course is what a model learns from.
type Course struct {
	Base *kb.Base
	// Behaviours is the examples for reports, ATT&CK's own among them, and Flaws those for vulnerabilities.
	Behaviours, Flaws []Example
	// Roles overrides, by technique, what its tactics suggest.
	Roles map[string]string
}

// Fit trains the fast profile from nothing. [Model.Tune] completes it.
func Fit(ctx context.Context, course Course) (*Model, error) {
	var texts []string
	for _, example := range slices.Concat(course.Behaviours, course.Flaws) {
		texts = append(texts, example.Text)
	}
	m, err := newModel(course, encoder.FitNGrams(texts))
	if err == nil {
		m.gate, err = fitGate(ctx, course.Behaviours, nil)
	}
	if err == nil {
		m.fast, err = m.fitProfile(ctx, m.ngrams, course, nil, nil)
	}
	return m, err
}

// FitDeep adds the deep profile, and turns it on. [Model.Tune] completes it.
func (m *Model) FitDeep(ctx context.Context, course Course, transformer encoder.Encoder, id string) (err error) {
	if m.deep, err = m.fitProfile(ctx, transformer, course, nil, nil); err == nil {
		m.deep.Encoder, m.transformer = id, transformer
	}
	return err
}

// Distil fits the fast profile again, with the deep one's opinion of some texts, and of each clause in them, as more examples.
func (m *Model) Distil(ctx context.Context, course Course, texts []string) error {
	const shares = 8
	var parts []string
	for _, text := range texts {
		parts = append(append(parts, text), textsOf(text, clauses(nil, text, sdk.Span{End: len(text)}))...)
	}
	course.Behaviours = slices.Clone(course.Behaviours)
	err := m.score(ctx, parts, behaviourHead, func(i int, logits []float32) {
		example := Example{Text: parts[i], Source: "distilled", IsDistilled: true}
		for class, probability := range linear.Softmax(logits) {
			id := ""
			if class > 0 {
				id = m.Labels[class-1].ID
			}
			example.Techniques = append(example.Techniques, slices.Repeat([]string{id}, int(probability*shares+0.5))...)
		}
		// What the teacher is unsure of, it had better not teach.
		if len(example.Techniques) >= shares*3/4 {
			course.Behaviours = append(course.Behaviours, example)
		}
	})
	if err == nil {
		m.fast, err = m.fitProfile(ctx, m.ngrams, course, nil, nil)
	}
	return err
}

// UseFast turns the deep profile off.
func (m *Model) UseFast() { m.transformer = nil }

// Refit returns a model for the techniques of course.Base. It goes on from this model's weights, so a technique
// keeps what it learned from data that the user does not have, and so does the successor of a revoked one.
// The result has a deep profile if this model's is on.
func (m *Model) Refit(ctx context.Context, course Course) (*Model, error) {
	course.Roles = map[string]string{}
	for _, label := range m.Labels {
		course.Roles[label.ID] = label.Role
	}
	next, err := newModel(course, m.ngrams)
	if err != nil {
		return nil, err
	}
	if next.gate, err = fitGate(ctx, course.Behaviours, m.gate); err != nil {
		return nil, err
	}
	if next.fast, err = next.fitProfile(ctx, m.ngrams, course, m, m.fast); err == nil && m.transformer != nil {
		next.deep, err = next.fitProfile(ctx, m.transformer, course, m, m.deep)
	}
	return next, err
}

func newModel(course Course, ngrams *encoder.NGrams) (_ *Model, err error) {
	base, uses := course.Base, map[string]int{}
	if len(base.Techniques) > maxLabels {
		return nil, fmt.Errorf("the bundles hold %d techniques, and the limit is %d", len(base.Techniques), maxLabels)
	}
	for _, procedure := range base.Procedures {
		if uses[procedure.Technique]++; kb.Parent(procedure.Technique) != procedure.Technique {
			uses[kb.Parent(procedure.Technique)]++
		}
	}
	m := &Model{catalog: catalog{Releases: base.Releases, Successors: maps.Clone(base.Successors)}, ngrams: ngrams}
	for _, technique := range base.Techniques {
		m.Labels = append(m.Labels, Label{technique, uses[technique.ID], cmp.Or(course.Roles[technique.ID], roleByTactic(technique))})
	}
	if err := m.index(); err != nil {
		return nil, err
	}
	m.indexProcedures(base.Procedures)
	m.grammar, err = syntax.BuiltIn()
	return m, err
}

// Tune sets the gauges of the profile that is on.
func (m *Model) Tune(reports, vulnerabilities Gauge) {
	m.profile().Reports, m.profile().Vulnerabilities = reports, vulnerabilities
}

// RawGauge ranks by the first signal alone, and accepts nothing. It is where tuning starts.
func RawGauge() Gauge {
	return Gauge{Calibration: append(linear.Calibration{1}, make([]float64, signalCount)...), Threshold: 1}
}
