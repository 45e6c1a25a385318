package iace

import (
	"context"
	"slices"

	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// Lesson is a document, with blocks, sentences and candidates, and what is known of those.
type Lesson struct {
	*sdk.Document
	// Labels is by type and value. A candidate without one is left out.
	Labels map[[2]string]Label
	// Fold keeps the copies of one text together when opinions are taken out of fold.
	Fold int
	// IsCopy says that another lesson has the same words, so that only the verdict learns from this one.
	IsCopy bool
	// IsInvented says that it is a passage written for training, which teaches the topic classifier little.
	IsInvented bool
}

// Label is the truth about a candidate, and how far to trust it.
type Label struct {
	True bool
	// Role is "" where only the verdict is known.
	Role   string
	Weight float32
}

// Folds is how many values [Lesson.Fold] takes.
const Folds = 5

var (
	topicTraining    = linear.Training{Shape: linear.Shape{Bits: 15, Classes: 2}, Epochs: 8, Rate: 0.15, Damping: 0.1, Dropout: 0.1}
	relationTraining = linear.Training{Shape: linear.Shape{Bits: 17, Classes: int(roleCount)}, Epochs: 8, Rate: 0.12, Damping: 0.3, Dropout: 0.3, Smallest: 0.04}
	verdictTraining  = linear.Training{Shape: linear.Shape{Bits: verdictBits, Classes: 2}, Epochs: 15, Rate: 0.15, Damping: 1}
	roleTraining     = linear.Training{Shape: linear.Shape{Bits: verdictBits + 1, Classes: int(roleCount)}, Epochs: 10, Rate: 0.15, Damping: 1, Smallest: 0.06}
)

// Fit trains a model, which [Model.Calibrate] then completes. The verdict learns from what the topic
// classifier and the relation checker say of documents that they have not seen.
func Fit(ctx context.Context, lessons []Lesson, parts Parts) (*Model, error) {
	grammar, err := syntax.BuiltIn()
	if err != nil {
		return nil, err
	}
	m := &Model{settings: settings{Parts: parts, Calibration: linear.Calibration{1, 0}}, Threshold: 0.5, grammar: grammar}
	w := newWorkspace()
	var topics, relations [Folds][]linear.Sample
	for _, lesson := range lessons {
		if !lesson.IsCopy {
			w.open(lesson.Document, grammar)
			topics[lesson.Fold] = append(topics[lesson.Fold], w.topicSample(lesson))
			relations[lesson.Fold] = append(relations[lesson.Fold], w.relationSamples(lesson, parts)...)
		}
	}
	fit := func(training linear.Training, folds [][]linear.Sample, without int) (model *linear.Model) {
		if err == nil {
			model, err = training.Fit(ctx, slices.Concat(slices.Concat(folds[:without], folds[min(without+1, len(folds)):])...))
		}
		return model
	}
	var verdicts, roles []linear.Sample
	for fold := range Folds {
		topic, relation := fit(topicTraining, topics[:], fold), fit(relationTraining, relations[:], fold)
		if err != nil {
			return nil, err
		}
		topicWeights := topic.Binary()
		for _, lesson := range lessons {
			if lesson.Fold == fold {
				w.open(lesson.Document, grammar)
				verdicts, roles = w.appendSamples(verdicts, roles, lesson, relation, topicWeights.Odds(w.topicFeatures()), parts)
			}
		}
	}
	m.topic, m.relation = fit(topicTraining, topics[:], Folds), fit(relationTraining, relations[:], Folds)
	m.verdict, m.role = fit(verdictTraining, [][]linear.Sample{verdicts}, 1), fit(roleTraining, [][]linear.Sample{roles}, 1)
	if err == nil {
		m.topicWeights, m.verdictWeights = m.topic.Binary(), m.verdict.Binary()
	}
	return m, err
}

func class(isTrue bool) []linear.Label {
	if isTrue {
		return linear.Is(1)
	}
	return linear.Is(0)
}

func (w *workspace) topicSample(lesson Lesson) linear.Sample {
	carries := false
	for _, label := range lesson.Labels {
		carries = carries || label.True
	}
	sample := linear.Sample{Features: slices.Clone(w.topicFeatures()), Labels: class(carries), Weight: 1}
	if lesson.IsInvented {
		sample.Weight = 0.2
	}
	return sample
}

func (w *workspace) relationSamples(lesson Lesson, parts Parts) (samples []linear.Sample) {
	for i := range w.candidates {
		c := &w.candidates[i]
		label, labelled := lesson.Labels[[2]string{c.Type, c.Value}]
		// What a list alone rejects may stand in a hostile sentence, as a shared host in a malicious URL does.
		isOutOfContext := !label.True && (c.defanged || c.judgment.Verdict == sdk.Rejected && c.family != familyURL) && label.Role == ""
		if !labelled || !c.bare || isOutOfContext {
			continue
		}
		var roles linear.Label
		for _, role := range c.family.roles(label.True) {
			roles = append(roles, linear.Agreement{Class: int(role), Level: 1})
		}
		if role := slices.Index(roleNames[:], label.Role); role >= 0 {
			roles = linear.Is(role)[0]
		}
		w.surround(c, &w.surroundings, parts)
		if !lesson.IsInvented {
			// Nearly every hash and address in a report is true. This feature takes up that base rate, which
			// is the verdict's to weigh, and would drown what the words say.
			w.surroundings.add(featureBaseRate, uint32(c.family), 5)
		}
		samples = append(samples, linear.Sample{Features: slices.Clone(w.surroundings.features), Labels: []linear.Label{roles}, Weight: label.Weight})
	}
	return samples
}

func (w *workspace) appendSamples(verdicts, roles []linear.Sample, lesson Lesson, relation *linear.Model, topicOdds float64, parts Parts) (_, _ []linear.Sample) {
	for i := range w.candidates {
		c := &w.candidates[i]
		label, labelled := lesson.Labels[[2]string{c.Type, c.Value}]
		if !labelled || c.judgment.Verdict != sdk.Unjudged {
			continue
		}
		opinion := w.weigh(c, relation, topicOdds, parts)
		verdicts = append(verdicts, linear.Sample{Features: slices.Clone(w.evidence.features), Labels: class(label.True), Weight: label.Weight})
		if role := slices.Index(roleNames[:], label.Role); role >= 0 {
			roles = append(roles, linear.Sample{Features: roleFeatures(nil, opinion, w.evidence.features), Labels: linear.Is(role), Weight: 1})
		}
	}
	return verdicts, roles
}

// Calibrate fits the confidence to lessons that the model has not learned from.
func (m *Model) Calibrate(lessons []Lesson) {
	w := newWorkspace()
	var samples []linear.Sample
	for _, lesson := range lessons {
		w.open(lesson.Document, m.grammar)
		samples, _ = w.appendSamples(samples, nil, lesson, m.relation, m.topicWeights.Odds(w.topicFeatures()), m.Parts)
	}
	outcomes := make([]linear.Outcome, len(samples))
	for i, sample := range samples {
		outcomes[i] = linear.Outcome{Scores: []float64{m.verdictWeights.Odds(sample.Features)}, True: sample.Labels[0][0].Class == 1, Weight: float64(sample.Weight)}
	}
	m.Calibration = linear.Calibrate(outcomes)
}
