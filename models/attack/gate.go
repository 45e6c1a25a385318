package attack

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/syntax"
)

// The gate tells in what voice a sentence speaks. "Disable macros" and "it disables macros" differ only in the small
// words that the encoders make little of. It also spares the heads, and the transformer, most of a report.
const (
	voiceOther = iota
	voiceAttack
	// voiceAdvice takes in detection tips, marketing and denials.
	voiceAdvice
	voiceCount
)

type gateScratch struct {
	features []linear.Feature
	logits   [voiceCount]float32
}

func (g *gateScratch) describe(sentence string) []linear.Feature {
	const opening = 2
	g.features = g.features[:0]
	previous, count := uint32(0), 0
	for word := range syntax.Words(sentence) {
		hash := hashing.Word(word)
		g.features = append(g.features, linear.Feature{Index: hashing.Join(1, syntax.StemOf(word))}, linear.Feature{Index: hashing.Join(previous, hash)})
		if count++; count <= opening {
			g.features = append(g.features, linear.Feature{Index: hashing.Join(1+uint32(count), hash), Value: 0.5})
		}
		previous = hash
	}
	for i, value := 0, float32(1.5/math.Sqrt(float64(count+4))); i < len(g.features); i++ {
		g.features[i].Value += value
	}
	return g.features
}

func (g *gateScratch) voices(gate *linear.Model, sentence string) []float32 {
	return linear.Softmax(gate.Logits(g.describe(sentence), g.logits[:]))
}

func fitGate(ctx context.Context, examples []Example, start *linear.Model) (*linear.Model, error) {
	var g gateScratch
	samples := make([]linear.Sample, len(examples))
	for i, example := range examples {
		sample := linear.Sample{Features: slices.Clone(g.describe(example.Text)), Weight: float32(cmp.Or(example.Weight, 1))}
		switch {
		case len(example.Techniques) > 0:
			// ATT&CK's own text is all attack, and would otherwise outnumber the reports.
			if sample.Labels = linear.Is(voiceAttack); example.Source == SourceProcedure || example.Source == SourceDescription {
				sample.Weight = 0.3
			}
		case example.Source == SourceAdvice:
			sample.Labels, sample.Weight = linear.Is(voiceAdvice), 3
		case example.Source == SourceDefence:
			sample.Labels, sample.Weight = linear.Is(voiceAdvice), 0.3
		case example.Among != nil:
			sample.Labels = []linear.Label{{{Class: voiceOther, Level: 1}, {Class: voiceAdvice, Level: 0.5}, {Class: voiceAttack, Level: overlooked}}}
		default:
			sample.Labels = []linear.Label{{{Class: voiceOther, Level: 1}, {Class: voiceAdvice, Level: 0.5}}}
		}
		samples[i] = sample
	}
	training := linear.Training{Shape: linear.Shape{Bits: 17, Classes: voiceCount}, Epochs: 6, Rate: 0.3, Damping: 0.3, Dropout: 0.2, Smallest: 0.01}
	if start != nil {
		// The user's course has few sentences that tell of nothing, so a long one would teach that all tell of attacks.
		training.Start, training.Renumber, training.Epochs, training.Rate = start, []int{0, 1, 2}, 2, 0.15
	}
	return training.Fit(ctx, samples)
}
