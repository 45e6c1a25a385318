package syntax

import (
	"encoding/binary"
	"math"
)

// scorer scores every class for a list of hashed features.
type scorer interface {
	score(features []uint32, scores []int32)
}

// table is a trained perceptron. A row holds sixteen-bit weights four to a word, so one addition scores four classes.
type table struct {
	layout
	rows []byte
}

type layout struct{ bits, words int }

const (
	lanes = 4
	// maxWeight keeps the sum of maxFeatures weights well inside a lane.
	maxWeight   = 127
	maxFeatures = 64
	maxWords    = 10
)

func (l layout) bytes() int { return 8 * l.words << l.bits }

func (t *table) score(features []uint32, scores []int32) {
	const middle = 0x8000_8000_8000_8000 // keeps a negative sum from borrowing from the next lane
	mask, rows := uint32(1)<<t.bits-1, t.rows
	for word, stride := 0, 8*t.words; word < t.words; word++ {
		sum, column := uint64(middle), rows[8*word:]
		for _, feature := range features {
			at := int(feature&mask) * stride
			sum += binary.LittleEndian.Uint64(column[at : at+8])
		}
		four := scores[lanes*word:][:lanes]
		four[0], four[1], four[2], four[3] = int32(uint16(sum)), int32(uint16(sum>>16)), int32(uint16(sum>>32)), int32(sum>>48)
	}
}

func best(scores []int32) int {
	top := 0
	for class, score := range scores {
		if score > scores[top] {
			top = class
		}
	}
	return top
}

// perceptron is a table being trained, with the sums that give each weight's average over time.
type perceptron struct {
	layout
	weights []int32
	dated   []int64
	now     int64
}

func newPerceptron(l layout) *perceptron {
	return &perceptron{layout: l, weights: make([]int32, l.bytes()/2), dated: make([]int64, l.bytes()/2)}
}

func (p *perceptron) row(feature uint32) int { return int(feature&(1<<p.bits-1)) * p.words * lanes }

func (p *perceptron) score(features []uint32, scores []int32) {
	clear(scores)
	for _, feature := range features {
		for class, weight := range p.weights[p.row(feature):][:p.words*lanes] {
			scores[class] += weight
		}
	}
}

func (p *perceptron) learn(features []uint32, right, guess int) {
	if p.now++; right == guess {
		return
	}
	for _, feature := range features {
		row := p.row(feature)
		p.weights[row+right]++
		p.weights[row+guess]--
		p.dated[row+right] += p.now
		p.dated[row+guess] -= p.now
	}
}

func (p *perceptron) table() *table {
	averages, largest := make([]float64, len(p.weights)), 0.0
	for i, weight := range p.weights {
		averages[i] = float64(weight) - float64(p.dated[i])/float64(p.now)
		largest = max(largest, math.Abs(averages[i]))
	}
	t := &table{layout: p.layout}
	for i := 0; i < len(averages); i += lanes {
		var word int64
		for lane, average := range averages[i : i+lanes] {
			word += int64(math.Round(average/largest*maxWeight)) << (16 * lane)
		}
		t.rows = binary.LittleEndian.AppendUint64(t.rows, uint64(word))
	}
	return t
}
