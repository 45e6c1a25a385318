package attack

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/sdk"
)

// Mapping is one technique for one document.
type Mapping struct {
	*Label
	Confidence float64
	Accepted   bool
	// Evidence has the best sentence, and the second best if that is good too. Vector is the part of the first that spoke.
	Evidence []sdk.Span
	Vector   sdk.Span
	// Signals is what the confidence was calibrated from.
	Signals [signalCount]float64
}

const signalCount = 4

// Map returns the techniques that some sentences of a text show, the most likely first: all that are accepted,
// and others up to atLeast in all. A parent stands for itself and its sub-techniques, so it never ranks below one.
func (m *Model) Map(ctx context.Context, text string, sentences []sdk.Span, isVulnerability bool, atLeast int) ([]Mapping, error) {
	if len(sentences) == 0 {
		return nil, nil
	}
	seen, err := m.observe(ctx, text, sentences, isVulnerability)
	if err != nil {
		return nil, err
	}
	gauge, flaws := m.profile().Reports, []float32(nil)
	if isVulnerability {
		gauge = m.profile().Vulnerabilities
		if flaws, err = m.readFlaw(ctx, text, sentences); err != nil {
			return nil, err
		}
	}
	gauge.Threshold = cmp.Or(m.Threshold, gauge.Threshold)
	odds, length := make([]float64, len(seen)), math.Log(float64(len(sentences)))
	signalsOf := func(class int) [signalCount]float64 {
		best, common := floored(seen[class][0].probability, 1e-7), math.Log(float64(m.Labels[class-1].Uses+1))
		if isVulnerability {
			return [signalCount]float64{floored(flaws[class], 1e-7), best}
		}
		// A technique's base rate tells more as the text grows, since a long report will show the common ones somewhere.
		return [signalCount]float64{best, floored(seen[class][1].probability, 0.02), length, common * length}
	}
	order := make([]int, 0, 64)
	for class := len(seen) - 1; class > 0; class-- { // sub-techniques come after their parents
		const hopeless = 0.01
		if atLeast == 0 && !isVulnerability && seen[class][0].probability < hopeless {
			continue
		}
		signals := signalsOf(class)
		if own := gauge.Calibration.Odds(signals[:]...); odds[class] == 0 || own > odds[class] {
			odds[class] = own
		}
		if parent := m.parents[class]; odds[parent] == 0 || odds[class] > odds[parent] {
			odds[parent] = odds[class]
		}
		order = append(order, class)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(odds[b], odds[a]), a-b) })
	var mappings []Mapping
	for _, class := range order {
		confidence, best := min(linear.Sigmoid(odds[class]), 0.98), seen[class]
		if confidence < gauge.Threshold && len(mappings) >= atLeast {
			break
		}
		mapping := Mapping{&m.Labels[class-1], confidence, confidence >= gauge.Threshold, []sdk.Span{best[0].sentence}, best[0].vector, signalsOf(class)}
		if best[0].probability == 0 {
			mapping.Evidence[0], mapping.Vector = sentences[0], sentences[0]
		} else if best[1].probability > max(best[0].probability/2, 0.3) {
			mapping.Evidence = append(mapping.Evidence, best[1].sentence)
		}
		mappings = append(mappings, mapping)
	}
	if isVulnerability {
		err = m.locate(ctx, text, sentences, mappings)
	}
	return mappings, err
}

func floored(probability float32, floor float64) float64 {
	return linear.Logit(min(max(float64(probability), floor), 0.995))
}
