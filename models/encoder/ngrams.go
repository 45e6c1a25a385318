package encoder

import (
	"context"
	"math"
	"sync"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/modelfile"
	"github.com/assay-cti/assay/models/syntax"
)

const (
	ngramBits = 19
	// rarityUnit is the inverse document frequency that one step of a byte stands for.
	rarityUnit = 1.0 / 16
	// The kinds of n-gram differ in weight, since a word gives one stem but many runs of letters.
	wordWeight, pairWeight, runWeight = 0.7, 0.8, 0.3
)

// NGrams is the fast profile's encoder: hashed words, stems, pairs of stems and runs of four letters, weighted by rarity.
type NGrams struct {
	rarity []byte
}

// FitNGrams learns how rare each n-gram is.
func FitNGrams(texts []string) *NGrams {
	counts, s := make([]int, 1<<ngramBits), newScratch()
	for _, text := range texts {
		for _, feature := range s.ngrams(text) {
			counts[feature.Index]++
		}
	}
	n := &NGrams{rarity: make([]byte, len(counts))}
	for i, count := range counts {
		n.rarity[i] = byte(min((math.Log(float64(len(texts)+1)/float64(max(count, 2)+1))+1)/rarityUnit, math.MaxUint8))
	}
	return n
}

// Put stores the encoder in a model file.
func (n *NGrams) Put(f *modelfile.File) { f.Put("rarity", n.rarity) }

// GetNGrams is the inverse of [NGrams.Put]. The result is usable if f.Err is nil.
func GetNGrams(f *modelfile.File) *NGrams {
	n := &NGrams{f.Get("rarity")}
	f.Expect(len(n.rarity) == 1<<ngramBits, "rarity")
	return n
}

// Bits implements [Encoder].
func (*NGrams) Bits() int { return ngramBits }

// Rarity returns a stem's inverse document frequency.
func (n *NGrams) Rarity(stem uint32) float32 { return rarityUnit * float32(n.rarity[stemIndex(stem)]) }

func stemIndex(stem uint32) uint32 { return hashing.Join(0, stem) >> (32 - ngramBits) }

// Encode implements [Encoder].
func (n *NGrams) Encode(ctx context.Context, texts []string, use func(int, []linear.Feature)) error {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for i, text := range texts {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		vector, squares := s.ngrams(text), float32(0)
		for j := range vector {
			vector[j].Value *= float32(n.rarity[vector[j].Index])
			squares += vector[j].Value * vector[j].Value
		}
		scale := 1 / float32(math.Sqrt(float64(squares)+1))
		for j := range vector {
			vector[j].Value *= scale
		}
		use(i, vector)
	}
	return nil
}

type scratch struct {
	vector []linear.Feature
	// seen has a bit for each n-gram of the current text.
	seen []uint64
}

func newScratch() *scratch { return &scratch{seen: make([]uint64, 1<<ngramBits/64)} }

var scratches = sync.Pool{New: func() any { return newScratch() }}

func (s *scratch) add(index uint32, weight float32) {
	if word, bit := &s.seen[index/64], uint64(1)<<(index%64); *word&bit == 0 {
		*word, s.vector = *word|bit, append(s.vector, linear.Feature{Index: index, Value: weight})
	}
}

// ngrams returns each n-gram of a text once.
func (s *scratch) ngrams(text string) []linear.Feature {
	s.vector = s.vector[:0]
	previous := uint32(0)
	for word := range syntax.Words(text) {
		stem := hashing.Word(hashing.Stem(word))
		if s.add(stemIndex(stem), 1); previous != 0 {
			s.add(hashing.Join(previous, stem)>>(32-ngramBits), pairWeight)
		}
		previous = stem
		s.add(hashing.Join(1, hashing.Word(word))>>(32-ngramBits), wordWeight)
		run := uint32(' ')
		for i := 0; i <= len(word) && len(word) > 3; i++ {
			if run = run<<8 | ' '; i < len(word) {
				run |= uint32(word[i])
			}
			if i >= 2 {
				s.add(run*0x9E3779B1>>(32-ngramBits), runWeight)
			}
		}
	}
	for _, feature := range s.vector {
		s.seen[feature.Index/64] = 0
	}
	return s.vector
}
