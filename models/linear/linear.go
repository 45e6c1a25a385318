// Package linear is multinomial logistic regression over sparse or dense features, with sparse eight-bit weights.
package linear

import (
	"encoding/binary"
	"math"

	"github.com/assay-cti/assay/models/modelfile"
)

// Feature is one component of a vector. An index past the model's size wraps around, so a hash can be one.
type Feature struct {
	Index uint32
	Value float32
}

// Shape is what a model is laid out for.
type Shape struct {
	// Bits is the logarithm of the number of features.
	Bits    int `json:"bits"`
	Classes int `json:"classes"`
	// Families gives each class the number of its family, or -1. A family has weights of its own, which
	// its classes share, so a rare class learns from its siblings. It may be nil.
	Families []int `json:"families"`
}

// outputs counts the classes and then the families.
func (s Shape) outputs() int {
	families := 0
	for _, family := range s.Families {
		families = max(families, family+1)
	}
	return s.Classes + families
}

// Model is safe for use by many goroutines.
type Model struct {
	header
	// Feature i has the weights from starts[i] to starts[i+1].
	starts []uint32
	// entries has three bytes for a weight: its output, and its value in units of Scale.
	entries []byte
}

const entryBytes = 3

type header struct {
	Shape
	Scale float32   `json:"scale"`
	Bias  []float32 `json:"bias"`
}

func (m *Model) row(index uint32) []byte {
	index &= 1<<m.Bits - 1
	return m.entries[m.starts[index]*entryBytes : m.starts[index+1]*entryBytes]
}

// Logits returns each class's score, in the space of scores if that is enough.
func (m *Model) Logits(features []Feature, scores []float32) []float32 {
	scores = append(scores[:0], m.Bias...)
	for _, feature := range features {
		value := feature.Value * m.Scale
		for row := m.row(feature.Index); len(row) >= entryBytes; row = row[entryBytes:] {
			scores[binary.LittleEndian.Uint16(row)] += value * float32(int8(row[2]))
		}
	}
	return m.fold(scores)
}

func (s Shape) fold(scores []float32) []float32 {
	for class, family := range s.Families {
		if family >= 0 {
			scores[class] += scores[s.Classes+family]
		}
	}
	return scores[:s.Classes]
}

// Share returns what some features add to one class's own score.
func (m *Model) Share(features []Feature, class int) float64 {
	var sum float32
	for _, feature := range features {
		for row := m.row(feature.Index); len(row) >= entryBytes; row = row[entryBytes:] {
			if int(binary.LittleEndian.Uint16(row)) == class {
				sum += feature.Value * float32(int8(row[2]))
			}
		}
	}
	return float64(sum * m.Scale)
}

// Weights counts the weights that are not zero.
func (m *Model) Weights() int { return len(m.entries) / entryBytes }

// Softmax turns logits into probabilities, in place.
func Softmax(logits []float32) []float32 {
	best, sum := logits[0], float32(0)
	for _, logit := range logits {
		if logit > best {
			best = logit
		}
	}
	for i, logit := range logits {
		logits[i] = exp(logit - best)
		sum += logits[i]
	}
	for i := range logits {
		logits[i] /= sum
	}
	return logits
}

// exp is within 0.02% for x ≤ 0, and five times as quick as math.Exp, which a sentence would call 700 times.
func exp(x float32) float32 {
	if !(x > -80) {
		return 0
	}
	power := x*math.Log2E + 127
	whole := uint32(power)
	f := power - float32(whole)
	return math.Float32frombits(whole<<23) * (1 + f*(0.695976+f*(0.224940+f*0.079083)))
}

// Sigmoid turns log odds into a probability.
func Sigmoid(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// Logit is the inverse of [Sigmoid], kept finite.
func Logit(p float64) float64 {
	p = min(max(p, 1e-9), 1-1e-6)
	return math.Log(p / (1 - p))
}

// Put stores the model in sections whose names start with name.
func (m *Model) Put(f *modelfile.File, name string) {
	var lengths []byte
	for i := range len(m.starts) - 1 {
		lengths = binary.AppendUvarint(lengths, uint64(m.starts[i+1]-m.starts[i]))
	}
	f.PutJSON(name, m.header)
	f.Put(name+".lengths", lengths)
	f.Put(name+".weights", m.entries)
}

// Get is the inverse of [Model.Put]. The result is usable if f.Err is nil.
func Get(f *modelfile.File, name string, classes int) *Model {
	const maxBits = 24
	m := &Model{entries: f.Get(name + ".weights")}
	f.GetJSON(name, &m.header)
	fits := m.Bits > 0 && m.Bits <= maxBits && m.Classes == classes && len(m.Families) <= classes && len(m.Bias) == m.outputs()
	if !f.Expect(fits, name) {
		return m
	}
	m.starts = make([]uint32, 1<<m.Bits+1)
	lengths, total := f.Get(name+".lengths"), uint64(0)
	for i := 1; i < len(m.starts) && fits; i++ {
		length, size := binary.Uvarint(lengths)
		if fits = size > 0 && length <= uint64(len(m.Bias)); fits {
			total += length
			m.starts[i], lengths = uint32(total), lengths[size:]
		}
	}
	fits = fits && total*entryBytes == uint64(len(m.entries))
	for row := m.entries; len(row) >= entryBytes && fits; row = row[entryBytes:] {
		fits = int(binary.LittleEndian.Uint16(row)) < len(m.Bias)
	}
	f.Expect(fits, name)
	return m
}
