package linear

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
)

// Label says how well each class agrees with one thing that a labeller said. Most name one class, with 1.
type Label []Agreement

// Agreement is from 0 to 1. Only a class with 1 gains weights for the sample's features.
type Agreement struct {
	Class int
	Level float32
}

// Is returns the labels of a sample that has these classes.
func Is(classes ...int) []Label {
	labels := make([]Label, len(classes))
	for i, class := range classes {
		labels[i] = Label{{class, 1}}
	}
	return labels
}

// Sample is a vector with its labels, which share its probability.
type Sample struct {
	Features []Feature
	Labels   []Label
	Weight   float32
}

// Training is the recipe for a model. It is seeded, and so repeats exactly.
type Training struct {
	Shape
	Epochs int
	// Rate is AdaGrad's step, and Damping the sum of squared gradients that it starts from: the larger
	// that is, the less a feature learns from being seen once.
	Rate, Damping float32
	// Dropout is the share of features left out of each step.
	Dropout float32
	// Smallest is the least that a weight must add to a score, at its feature's mean value, to be kept.
	Smallest float32
	// Start gives weights to go on from, and Renumber the new number of each of its outputs, or -1.
	Start    *Model
	Renumber []int
}

type weight struct {
	output         uint16
	value, squares float32
}

type trainer struct {
	Training
	rows [][]weight
	bias []weight
	// typical is by feature.
	typical          []float32
	scores, gradient []float32
}

// Fit returns the trained model, or the context's error.
func (t Training) Fit(ctx context.Context, samples []Sample) (*Model, error) {
	fit := trainer{Training: t, scores: make([]float32, t.outputs()), gradient: make([]float32, t.outputs())}
	fit.allocate(samples)
	random := rand.New(rand.NewPCG(1, 1))
	var kept []Feature
	for epoch := range t.Epochs {
		for n, i := range random.Perm(len(samples)) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			kept = kept[:0]
			for _, feature := range samples[i].Features {
				if random.Float32() >= t.Dropout {
					kept = append(kept, Feature{feature.Index & (1<<t.Bits - 1), feature.Value / (1 - t.Dropout)})
				}
			}
			progress := (float32(epoch) + float32(n)/float32(len(samples))) / float32(t.Epochs)
			fit.step(kept, samples[i], t.Rate*min(1, 2-2*progress))
		}
	}
	return fit.model(), nil
}

// allocate gives a feature weights only for the outputs that it was seen with, which keeps training and model small.
func (t *trainer) allocate(samples []Sample) {
	t.rows, t.bias = make([][]weight, 1<<t.Bits), make([]weight, t.outputs())
	t.typical = make([]float32, len(t.rows))
	for i := range t.bias {
		t.bias[i] = weight{output: uint16(i), squares: 1}
	}
	for old, output := range t.Renumber {
		if output >= 0 {
			t.bias[output].value = t.Start.Bias[old]
		}
	}
	for index := uint32(0); t.Start != nil && index < 1<<t.Bits; index++ {
		for entry := range slices.Chunk(t.Start.row(index), entryBytes) {
			if output := t.Renumber[binary.LittleEndian.Uint16(entry)]; output >= 0 {
				t.reserve(index, output).value = t.Start.Scale * float32(int8(entry[2]))
			}
		}
	}
	counts := make([]float32, len(t.rows))
	for _, sample := range samples {
		for _, feature := range sample.Features {
			index := feature.Index & (1<<t.Bits - 1)
			counts[index]++
			t.typical[index] += (max(feature.Value, -feature.Value) - t.typical[index]) / counts[index]
		}
		for _, agreement := range slices.Concat(sample.Labels...) {
			for _, feature := range sample.Features {
				if agreement.Level < 1 {
					break
				}
				if t.reserve(feature.Index, agreement.Class); t.Families != nil && t.Families[agreement.Class] >= 0 {
					t.reserve(feature.Index, t.Classes+t.Families[agreement.Class])
				}
			}
		}
	}
}

func (t *trainer) reserve(index uint32, output int) *weight {
	row := &t.rows[index&(1<<t.Bits-1)]
	at, found := slices.BinarySearchFunc(*row, output, func(w weight, output int) int { return int(w.output) - output })
	if !found {
		*row = slices.Insert(*row, at, weight{output: uint16(output), squares: t.Damping})
	}
	return &(*row)[at]
}

func (t *trainer) step(features []Feature, sample Sample, rate float32) {
	for i, bias := range t.bias {
		t.scores[i] = bias.value
	}
	for _, feature := range features {
		for _, w := range t.rows[feature.Index] {
			t.scores[w.output] += w.value * feature.Value
		}
	}
	probabilities := Softmax(t.fold(t.scores))
	clear(t.gradient)
	copy(t.gradient, probabilities)
	// The target is what the model believes, given each label.
	const floor = 1e-20
	for _, label := range sample.Labels {
		var total float32
		for _, a := range label {
			total += a.Level * (probabilities[a.Class] + floor)
		}
		for _, a := range label {
			t.gradient[a.Class] -= a.Level * (probabilities[a.Class] + floor) / total / float32(len(sample.Labels))
		}
	}
	for class, family := range t.Families {
		if family >= 0 {
			t.gradient[t.Classes+family] += t.gradient[class]
		}
	}
	// An output that the sample is mistaken for gains weights too, so that features can speak against it.
	const mistake = 0.1
	for output, gradient := range t.gradient {
		for i := 0; gradient > mistake && i < len(features); i++ {
			t.reserve(features[i].Index, output)
		}
	}
	t.descend(t.bias, sample.Weight, min(rate, 0.1))
	for _, feature := range features {
		t.descend(t.rows[feature.Index], sample.Weight*feature.Value, rate)
	}
}

func (t *trainer) descend(row []weight, value, rate float32) {
	const negligible = 2e-4
	for i := range row {
		w := &row[i]
		if gradient := t.gradient[w.output]; gradient > negligible || gradient < -negligible {
			gradient *= value
			w.squares += gradient * gradient
			w.value -= rate * gradient / float32(math.Sqrt(float64(w.squares)))
		}
	}
}

func (t *trainer) model() *Model {
	m := &Model{header: header{Shape: t.Shape, Scale: 1e-9}, starts: make([]uint32, 1, len(t.rows)+1)}
	for _, bias := range t.bias {
		m.Bias = append(m.Bias, bias.value)
	}
	for _, row := range t.rows {
		for _, w := range row {
			m.Scale = max(m.Scale, w.value/math.MaxInt8, -w.value/math.MaxInt8)
		}
	}
	for index, row := range t.rows {
		for _, w := range row {
			if units := int8(math.Round(float64(w.value / m.Scale))); units != 0 && max(w.value, -w.value)*cmp.Or(t.typical[index], 1) >= t.Smallest {
				m.entries = append(binary.LittleEndian.AppendUint16(m.entries, w.output), byte(units))
			}
		}
		m.starts = append(m.starts, uint32(m.Weights()))
	}
	return m
}
