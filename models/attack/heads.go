package attack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/encoder"
	"github.com/assay-cti/assay/models/linear"
)

// shape gives a family to each technique that has sub-techniques.
func (m *Model) shape(bits int) linear.Shape {
	families, count := slices.Repeat([]int{-1}, len(m.parents)), 0
	for class, parent := range m.parents {
		if parent != class && families[parent] < 0 {
			families[parent], count = count, count+1
		}
		families[class] = families[parent]
	}
	return linear.Shape{Bits: bits, Classes: len(m.parents), Families: families}
}

func (m *Model) fitProfile(ctx context.Context, e encoder.Encoder, course Course, earlier *Model, start *profile) (_ *profile, err error) {
	behaviour := linear.Training{Shape: m.shape(e.Bits()), Epochs: 5, Rate: 1, Damping: 0.05, Dropout: 0.3, Smallest: 0.06}
	// silence weighs TRAM's sentences that have no label. N-grams cannot tell most from its phrases, and have the gate for that.
	flaw, silence := behaviour, float32(0.1)
	flaw.Damping = 0.1
	flaw.Epochs, flaw.Rate, flaw.Smallest = 10, 1.5, 0.005
	if _, isSparse := e.(*encoder.NGrams); !isSparse {
		behaviour = linear.Training{Shape: behaviour.Shape, Epochs: 3, Rate: 0.5, Damping: 0.001, Dropout: 0.2}
		flaw = behaviour
		flaw.Epochs, silence = 10, 0.6
	}
	p := &profile{}
	if start != nil {
		p.tuning = start.tuning
		behaviour.Start, flaw.Start = start.behaviour, start.flaw
		behaviour.Renumber = m.renumber(earlier)
		flaw.Renumber, flaw.Smallest, behaviour.Epochs = behaviour.Renumber, 0, min(behaviour.Epochs, 4)
	}
	for _, head := range []struct {
		model    **linear.Model
		training linear.Training
		examples []Example
		balance  float64
	}{{&p.behaviour, behaviour, course.Behaviours, 0.1}, {&p.flaw, flaw, course.Flaws, 0}} {
		samples, err := m.samples(ctx, e, head.examples, head.balance, silence)
		if err == nil {
			*head.model, err = head.training.Fit(ctx, samples)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// renumber maps the outputs of an earlier model's heads to this one's.
func (m *Model) renumber(earlier *Model) []int {
	before, after := earlier.shape(1), m.shape(1)
	numbers := slices.Repeat([]int{-1}, before.Classes+slices.Max(before.Families)+1)
	numbers[0] = 0
	for i, label := range earlier.Labels {
		class := m.classes[label.ID]
		if successor := m.Successors[label.ID]; class == 0 && earlier.classes[successor] == 0 {
			class = m.classes[successor]
		}
		if class == 0 || slices.Contains(numbers, class) {
			continue
		}
		if numbers[i+1] = class; before.Families[i+1] >= 0 && after.Families[class] >= 0 && earlier.parents[i+1] == i+1 {
			numbers[before.Classes+before.Families[i+1]] = after.Classes + after.Families[class]
		}
	}
	return numbers
}

// samples weighs each example by the rarity of its techniques, to the power of balance: SMET's class weights, between none and full.
func (m *Model) samples(ctx context.Context, e encoder.Encoder, examples []Example, balance float64, silence float32) ([]linear.Sample, error) {
	const typicalCount = 50
	examples = slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Source == SourceAdvice })
	samples, texts, counts := make([]linear.Sample, len(examples)), make([]string, len(examples)), map[string]float64{}
	for _, example := range examples {
		for _, id := range example.Techniques {
			if example.IsDistilled {
				break
			}
			counts[id]++
		}
	}
	var unlisted linear.Label
	for i, example := range examples {
		texts[i], samples[i].Weight = example.Text, float32(cmp.Or(example.Weight, 1)*cmp.Or(sourceWeights[example.Source], 1))
		if example.IsDistilled {
			for _, id := range example.Techniques {
				samples[i].Labels = append(samples[i].Labels, linear.Is(m.classes[id])...)
			}
			continue
		}
		rarest := math.Inf(1)
		for _, id := range example.Techniques {
			label, known := m.Current(id)
			if !known {
				return nil, fmt.Errorf("%s: %s is no live technique in the bundles", example.Source, id)
			}
			samples[i].Labels, rarest = append(samples[i].Labels, m.agreeing(m.classes[label.ID], example.Among != nil)), min(rarest, counts[id])
		}
		switch {
		case len(example.Techniques) > 0:
			samples[i].Weight *= float32(math.Pow(typicalCount/(rarest+typicalCount/5), balance))
		case example.Among == nil:
			samples[i].Labels = linear.Is(0)
		default:
			if unlisted == nil { // all such examples are of one set
				unlisted = m.outside(example.Among)
			}
			samples[i].Labels = []linear.Label{unlisted}
			samples[i].Weight *= silence
		}
	}
	return samples, e.Encode(ctx, texts, func(i int, vector []linear.Feature) { samples[i].Features = slices.Clone(vector) })
}

func (m *Model) agreeing(class int, withChildren bool) linear.Label {
	label := linear.Label{{Class: class, Level: 1}}
	for child := class + 1; withChildren && child < len(m.parents) && m.parents[child] == class; child++ {
		label = append(label, linear.Agreement{Class: child, Level: 0.5})
	}
	return label
}

// overlooked is how likely a labeller who looked for some techniques only is to have passed over another.
const overlooked = 0.15

// outside is the label of a text that has none of some techniques. It most likely has no other either,
// but taking that as certain would teach that only those few exist.
func (m *Model) outside(among []string) linear.Label {
	label := linear.Label{{Class: 0, Level: 1}}
	for i, technique := range m.Labels {
		if !slices.Contains(among, technique.ID) && !slices.Contains(among, kb.Parent(technique.ID)) {
			label = append(label, linear.Agreement{Class: i + 1, Level: overlooked})
		}
	}
	return label
}
