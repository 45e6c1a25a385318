package syntax

import "github.com/assay-cti/assay/models/internal/hashing"

// Relation is a universal dependency relation. Subtypes and rare relations are merged, but for the passive subject.
type Relation uint8

// The relations.
const (
	Dependent Relation = iota
	Subject
	PassiveSubject
	Object
	Oblique
	NounModifier
	Apposition
	Compound
	AdjectiveModifier
	NumberModifier
	AdverbModifier
	Case
	Marker
	DeterminerOf
	AuxiliaryOf
	Copula
	Conjunct
	CoordinatorOf
	NounClause
	AdverbClause
	OpenComplement
	Complement
	Parataxis
	PunctuationOf
	Root
)

var relationNames = [Root + 1]string{
	"dep", "nsubj", "nsubj:pass", "obj", "obl", "nmod", "appos", "compound", "amod", "nummod", "advmod", "case", "mark", "det", "aux", "cop",
	"conj", "cc", "acl", "advcl", "xcomp", "ccomp", "parataxis", "punct", "root",
}

func (r Relation) String() string { return relationNames[r] }

func arcFeatures(features []uint32, tokens []Token, i int) []uint32 {
	t, h := &tokens[i], int(tokens[i].Head)
	head, first, auxiliary := &tokens[h], &outside, &outside
	for j := i - 1; j >= max(0, i-12); j-- {
		if child := &tokens[j]; int(child.Head) == i && (child.Tag != Punctuation || first == &outside) {
			first = child
		}
	}
	for j := max(i+1, h-3); j < h; j++ {
		if tokens[j].Tag == Auxiliary {
			auxiliary = &tokens[j]
		}
	}
	pair := uint32(t.Tag)<<6 | uint32(head.Tag)<<1
	if h < i {
		pair++
	}
	join := hashing.Join
	return append(features,
		join(1<<24, pair), join(2<<24|pair, uint32(min(max(h-i, i-h), 5))), join(3<<24|pair&1, t.word), join(4<<24|pair&1, head.Stem),
		join(5<<24|pair, uint32(first.Tag)), join(6<<24|pair, first.word), join(7<<24|pair, auxiliary.word),
		join(8<<24|pair, uint32(at(tokens, i-1).Tag)<<5|uint32(at(tokens, i+1).Tag)), join(9<<24|pair&1, t.suffix),
		join(10<<24|uint32(auxiliary.Tag), head.suffix), join(11<<24|pair, uint32(at(tokens, h-1).Tag)<<5|uint32(at(tokens, h+1).Tag)),
	)
}
