package syntax

import (
	"sync"

	"github.com/assay-cti/assay/models/internal/hashing"
)

// The moves of the arc-hybrid system (Kuhlmann and others, 2011).
const (
	shift = iota
	// attachLeft makes the next token the head of the stack's top, and attachRight the token below that top.
	attachLeft
	attachRight
	moveCount
)

// state is a parse under way.
type state struct {
	tokens []Token
	stack  []int
	next   int
	// children has an entry for each token, and a last one for none.
	children []children
	features [maxFeatures]uint32
	scores   [maxWords * lanes]int32
}

// children sums up the dependents that a token has so far, by the outermost on each side.
type children struct {
	leftTag, rightTag, leftWord, rightWord, lefts, rights uint32
}

var states = sync.Pool{New: func() any { return new(state) }}

// parse is greedy. In training, teach sees each choice and returns the move to make.
func (s *state) parse(model scorer, tokens []Token, teach func(features []uint32, guess int) int) {
	s.tokens, s.stack, s.next = tokens, s.stack[:0], 0
	s.children = append(s.children[:0], make([]children, len(tokens)+1)...)
	for s.next < len(tokens) || len(s.stack) > 1 {
		move := shift
		if s.next == len(tokens) {
			move = attachRight
		} else if len(s.stack) > 0 {
			features := s.describe()
			model.score(features, s.scores[:])
			if move = best(s.scores[:min(moveCount, len(s.stack)+1)]); teach != nil {
				move = teach(features, move)
			}
		}
		s.apply(move)
	}
	if len(s.stack) > 0 {
		tokens[s.stack[0]].Head = -1
	}
	s.tokens = nil
}

func (s *state) apply(move int) {
	if move == shift {
		s.stack, s.next = append(s.stack, s.next), s.next+1
		return
	}
	child := &s.tokens[s.top(0)]
	if s.stack = s.stack[:len(s.stack)-1]; move == attachLeft {
		c := &s.children[s.next]
		child.Head, c.leftTag, c.leftWord, c.lefts = int32(s.next), c.leftTag<<5&0x3FF|uint32(child.Tag)+1, child.word, min(c.lefts+1, 7)
	} else {
		c := &s.children[s.top(0)]
		child.Head, c.rightTag, c.rightWord, c.rights = int32(s.top(0)), c.rightTag<<5&0x3FF|uint32(child.Tag)+1, child.word, min(c.rights+1, 7)
	}
}

func (s *state) top(depth int) int {
	if depth < len(s.stack) {
		return s.stack[len(s.stack)-1-depth]
	}
	return len(s.tokens)
}

func (s *state) describe() []uint32 {
	i0, i1 := s.top(0), s.top(1)
	s0, s1, s2 := at(s.tokens, i0), at(s.tokens, i1), at(s.tokens, s.top(2))
	n0, n1, n2 := at(s.tokens, s.next), at(s.tokens, s.next+1), at(s.tokens, s.next+2)
	c0, c1, cn := &s.children[i0], &s.children[i1], &s.children[s.next]
	t0, t1, t2, tn, tn1, tn2 := uint32(s0.Tag), uint32(s1.Tag), uint32(s2.Tag), uint32(n0.Tag), uint32(n1.Tag), uint32(n2.Tag)
	ahead, behind := uint32(min(s.next-i0, 7)), uint32(min(max(i0-i1, 0), 7))
	// A template's number is the top byte, and tags take five bits each.
	pair, back, three := t0<<5|tn, t1<<5|t0, t1<<10|t0<<5|tn
	join := hashing.Join
	return append(s.features[:0],
		join(1<<24|t0, s0.word), join(2<<24|tn, n0.word), join(3<<24|t1, s1.word), join(4<<24|tn, n1.word),
		join(5<<24|pair, s0.Stem), join(6<<24|pair, n0.word), join(7<<24|back, s1.Stem), join(8<<24|back, s0.Stem),
		join(s0.Stem, n0.Stem), join(s1.Stem+1, s0.Stem),
		join(9<<24, three), join(10<<24|three, t2), join(11<<24|three, tn1), join(12<<24|pair, tn1<<5|tn2),
		join(13<<24|pair, ahead), join(14<<24|back, behind), join(15<<24|three, n0.word),
		join(16<<24|pair, c0.leftTag), join(17<<24|pair, c0.rightTag), join(18<<24|pair, cn.leftTag),
		join(19<<24|back, c0.leftTag), join(20<<24|back, c1.rightTag), join(21<<24|back, c1.leftTag),
		join(22<<24|back, c0.leftWord), join(23<<24|pair, cn.leftWord), join(24<<24|pair, c0.leftWord), join(25<<24|t0, c0.rightWord),
		join(26<<24|back, c1.leftWord), join(s1.Stem+2, c0.leftWord), join(s0.Stem+3, n0.word),
		join(27<<24|t0, c0.lefts<<6|c0.rights<<3|cn.lefts), join(28<<24|three, c0.leftTag&31<<5|cn.leftTag&31),
		join(29<<24|pair, uint32(s0.shape)<<16|uint32(n0.shape)<<8|uint32(n1.shape)), join(30<<24|pair, n1.word),
		join(31<<24|pair, s0.suffix), join(32<<24|pair, n0.suffix),
	)
}
