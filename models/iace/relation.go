package iace

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// The kinds of feature that the relation checker sees. None shows the candidate's value or its defanging.
const (
	featureFamily uint32 = iota + 100
	featureBefore
	featureAfter
	featureNear
	featureGroupBefore
	featureGroupAfter
	featureHeader
	featureHeaderGroup
	featureLead
	featureGroups
	featureBaseRate
	featureTerm
	featureNegatedTerm
)

const (
	maxSentences = 2
	maxTerms     = 3
	maxPath      = 4
	// reach is how many bytes on each side are read where there is no sentence of a size to parse.
	reach           = 80
	maxSentenceSize = 700
	// maxParsed is in tokens. Longer sentences are mostly lists and code that ran together, which parse badly.
	maxParsed = 48
)

// tie is a context term, and the features that it gave.
type tie struct {
	word     string
	group    uint32
	from, to int
	negated  bool
	// inHeader says that it heads the candidate's list, column or row.
	inHeader bool
}

// tellsFor reports whether a reader would take the term as speaking for an indicator. Words such as "domain" do not.
func (t tie) tellsFor() bool { return slices.Contains(telling()[0], t.group) }

// surroundings is the relation checker's input for one candidate.
type surroundings struct {
	features []linear.Feature
	ties     []tie
	// called is what the candidate's own noun phrase says of it, or zero.
	called clue
}

func (s *surroundings) add(kind, value uint32, weight float32) {
	s.features = append(s.features, linear.Feature{Index: hashing.Join(kind, value), Value: weight})
}

// surround reads the first sentences that name the candidate, and the last list that holds it.
func (r *report) surround(c *candidate, s *surroundings, parts Parts) {
	s.features, s.ties, s.called = s.features[:0], s.ties[:0], 0
	sentences, last, lastValue := 0, (*mention)(nil), -1
	for _, m := range c.mentions {
		switch {
		case c.bare && r.values[m.value] != m.Span || m.value == lastValue:
		case m.alone:
			if last == nil || r.Blocks[m.block].Kind != sdk.BlockLink {
				last = m
			}
		case sentences < maxSentences:
			// Parsing is most of the cost. It decides little for what the report lists as an indicator, or for a second sentence.
			r.readSentence(m, s, parts&Kernel != 0 && sentences == 0 && !c.isListed())
			sentences, lastValue = sentences+1, m.value
		}
	}
	if last != nil {
		sentences++
		r.readItem(last, s)
	}
	for i := range s.features {
		s.features[i].Value /= float32(math.Sqrt(float64(sentences)))
	}
	s.add(featureFamily, uint32(c.family), 1)
}

// window returns the tokens near a mention, and which of them it is.
func (r *report) window(m *mention, limit sdk.Span) ([]syntax.Token, int) {
	value := r.values[m.value]
	span := sdk.Span{Start: min(value.Start, max(limit.Start, value.Start-reach)), End: max(value.End, min(limit.End, value.End+reach))}
	r.scratch = r.tokenize(r.scratch[:0], span)
	return r.scratch, indexOf(r.scratch, value)
}

func indexOf(tokens []syntax.Token, value sdk.Span) int {
	return slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Span == value })
}

func (r *report) readSentence(m *mention, s *surroundings, parse bool) {
	n, limit := r.sentenceAt(m.Start), r.Blocks[m.block].Span
	if n >= 0 {
		limit = r.Sentences[n]
	}
	tokens, at := r.window(m, limit)
	if n >= 0 && parse && limit.End-limit.Start <= maxSentenceSize && r.isContested(tokens) {
		tree := r.parse(n)
		if i := indexOf(tree, r.values[m.value]); i >= 0 {
			r.readWords(m.candidate, tree, i, s, false)
			r.readPaths(m.candidate, tree, i, s)
			s.called = cmp.Or(s.called, r.epithet(tree, i))
			return
		}
	}
	r.readWords(m.candidate, tokens, at, s, true)
}

// isContested reports whether words that could clear a candidate stand near it. Only grammar can say
// whether they are about it, and without them it has little to add to the words.
func (r *report) isContested(tokens []syntax.Token) bool {
	for i := range tokens {
		if m := r.meanings.of(tokens[i].Stem); m.negates || m.contests {
			return true
		}
	}
	return false
}

// parse returns a sentence's tree, or nothing if it is too long to be one.
func (r *report) parse(sentence int) []syntax.Token {
	tokens, done := r.parsed[sentence]
	if !done {
		start := len(r.tokens)
		r.tokens = r.tokenize(r.tokens, r.Sentences[sentence])
		if len(r.tokens)-start > maxParsed {
			r.tokens = r.tokens[:start]
		}
		tokens = r.tokens[start:]
		r.grammar.Parse(tokens)
		r.parsed[sentence] = tokens
	}
	return tokens
}

// readWords takes the words next to a candidate, or to the run of candidates that it is in, and the context terms further off.
func (r *report) readWords(c *candidate, tokens []syntax.Token, at int, s *surroundings, tied bool) {
	const nextWords, nearWords = 2, 8
	for _, side := range [2]struct {
		step        int
		word, group uint32
	}{{-1, featureBefore, featureGroupBefore}, {1, featureAfter, featureGroupAfter}} {
		distance, phrase, groups := 0, side.word, side.group
		for i := at + side.step; at >= 0 && i >= 0 && i < len(tokens) && distance < nearWords; i += side.step {
			t := &tokens[i]
			if t.IsValue() && distance > 1 {
				break
			} else if t.IsValue() {
				distance, phrase = 0, side.word
			}
			if !t.IsWord() {
				continue
			}
			from, meaning := len(s.features), r.meanings.of(t.Stem)
			if distance++; distance <= nextWords {
				phrase = hashing.Join(phrase, t.Stem)
				s.add(side.word, phrase, 1)
			}
			s.add(featureNear, t.Stem, 0.6)
			if meaning.group != 0 && meaning.group != groupName {
				// The run of groups, from the nearest outwards.
				groups = hashing.Join(groups, meaning.group)
				s.add(featureGroups, groups, 1)
				if s.add(side.group, meaning.group, 0.6); tied {
					c.noteGroup(meaning.group)
					s.ties = append(s.ties, tie{word: r.Text[t.Start:t.End], group: meaning.group, from: from, to: len(s.features)})
				}
			} else if tied && distance == 1 && side.step < 0 && meaning.group == 0 && !meaning.glue && t.End-t.Start > len("from") {
				s.ties = append(s.ties, tie{word: r.Text[t.Start:t.End], from: from, to: len(s.features)}) // most likely its verb
			}
		}
	}
}

// readItem looks for terms where the paper does for tables and lists: the item's line and row, and the header, caption and heading over it.
func (r *report) readItem(m *mention, s *surroundings) {
	const nearCells = 4
	block := &r.Blocks[m.block]
	if block.Kind != sdk.BlockLink && block.End-block.Start > m.End-m.Start {
		tokens, at := r.window(m, block.Span)
		for i := range tokens {
			if at >= 0 && i != at && strings.Contains(r.Text[min(tokens[i].End, m.Start):max(tokens[i].Start, m.Start)], "\n") {
				tokens[i].Stem = 0
			}
		}
		r.readHeader(m.candidate, r.Text, tokens, featureHeader, s)
	}
	r.readHeader(m.candidate, block.Label, r.labelTokens(block.Label), featureHeader, s)
	read := func(block int, kind uint32) {
		r.readHeader(m.candidate, r.Text, r.blockEnd(block), kind, s)
	}
	for i := max(0, m.block-nearCells); block.Row > 0 && i < min(len(r.Blocks), m.block+nearCells); i++ {
		if i != m.block && r.Blocks[i].Row == block.Row {
			read(i, featureHeader)
		}
	}
	if m.block < len(r.settings) {
		if heading := r.settings[m.block].heading; heading >= 0 {
			read(int(heading), featureHeader)
		}
		if setting := r.settings[m.block]; setting.lead >= 0 && int(setting.lead) != m.block {
			kind := featureLead
			if setting.lead > setting.heading {
				kind = featureHeader
			}
			read(int(setting.lead), kind)
		}
	}
}

// blockEnd returns the last words of a block. A heading is asked for by every item under it.
func (r *report) blockEnd(block int) []syntax.Token {
	tokens, done := r.parsed[-1-block]
	if !done {
		span, start := r.Blocks[block].Span, len(r.tokens)
		span.Start = max(span.Start, span.End-maxLabelBytes)
		r.tokens = r.tokenize(r.tokens, span)
		tokens = r.tokens[start:]
		r.parsed[-1-block] = tokens
	}
	return tokens
}

func (r *report) readHeader(c *candidate, text string, tokens []syntax.Token, kind uint32, s *surroundings) {
	weight := float32(1)
	if kind == featureLead {
		weight = 0.3
	}
	for i := range tokens {
		t := &tokens[i]
		if !t.IsWord() || t.Stem == 0 {
			continue
		}
		from, group := len(s.features), r.meanings.of(t.Stem).group
		if s.add(kind, t.Stem, weight*0.6); group != 0 {
			s.add(featureNear, t.Stem, weight*0.6)
			s.add(featureHeaderGroup, group, weight)
			if kind == featureHeader {
				s.ties = append(s.ties, tie{word: text[t.Start:t.End], group: group, from: from, to: len(s.features), inHeader: true})
				c.noteGroup(group)
			}
		}
	}
}

func (c *candidate) noteGroup(group uint32) {
	if c.nearestGroup == 0 && group != groupName {
		c.nearestGroup = group
	}
}
