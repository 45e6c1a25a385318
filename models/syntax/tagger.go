package syntax

import "github.com/assay-cti/assay/models/internal/hashing"

// Tag is a universal part of speech. Symbols count as Other.
type Tag uint8

// The tags.
const (
	Other Tag = iota
	Noun
	ProperNoun
	Verb
	Auxiliary
	Adjective
	Adverb
	Adposition
	Pronoun
	Determiner
	Number
	Particle
	Coordinator
	Subordinator
	Punctuation
	Interjection
	tagCount
)

var tagNames = [tagCount]string{"X", "NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "ADP", "PRON", "DET", "NUM", "PART", "CCONJ", "SCONJ", "PUNCT", "INTJ"}

// outside is what lies past either end of a sentence.
var outside = Token{Tag: tagCount}

func at(tokens []Token, i int) *Token {
	if uint(i) < uint(len(tokens)) {
		return &tokens[i]
	}
	return &outside
}

// tag goes from left to right. In training, teach sees each choice.
func (s *state) tag(model scorer, tokens []Token, teach func(i int, features []uint32, guess int)) {
	join := hashing.Join
	for i := range tokens {
		t, before, after := &tokens[i], at(tokens, i-1), at(tokens, i+1)
		if t.IsValue() {
			t.Tag = ProperNoun
			continue
		}
		history := uint32(before.Tag)<<8 | uint32(at(tokens, i-2).Tag)
		shapes := uint32(before.shape)<<16 | uint32(t.shape)<<8 | uint32(after.shape)
		features := append(s.features[:0],
			join(1, t.word), join(2, t.suffix), join(3, shapes), join(4, history), join(5, before.word), join(6, after.word),
			join(7, after.suffix), join(8<<8|uint32(before.Tag), t.word), join(9<<8|uint32(t.shape), t.Stem),
			join(10<<8|uint32(before.Tag), t.suffix), join(11, at(tokens, i+2).word),
		)
		model.score(features, s.scores[:])
		if t.Tag = Tag(best(s.scores[:tagCount])); teach != nil {
			teach(i, features, int(t.Tag))
		}
	}
}
