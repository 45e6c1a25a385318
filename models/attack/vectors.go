package attack

import (
	"strings"

	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// minVectorWords is a verb and what it acts on, at least.
const minVectorWords = 3

func countWords(text string) (count int) {
	for range syntax.Words(text) {
		count++
	}
	return count
}

// clauses is the fast profile's splitter. It cuts where a new action is likely to start, and gives nothing for a sentence of one action.
func clauses(spans []sdk.Span, text string, sentence sdk.Span) []sdk.Span {
	before, start, words := len(spans), sentence.Start, 0
	for i := sentence.Start; i < sentence.End-1; i++ {
		if text[i] != ' ' {
			continue
		}
		next, _, _ := strings.Cut(text[i+1:min(sentence.End, i+12)], " ")
		if words++; words >= minVectorWords && (text[i-1] == ',' || text[i-1] == ';' || opensClause(next)) {
			spans, start, words = append(spans, sdk.Span{Start: start, End: i}), i+1, 0
		}
	}
	switch {
	case len(spans) > before && words+1 >= minVectorWords:
		return append(spans, sdk.Span{Start: start, End: sentence.End})
	case len(spans) > before+1:
		spans[len(spans)-1].End = sentence.End
		return spans
	}
	return spans[:before]
}

func opensClause(word string) bool {
	switch word {
	case "and", "then", "which", "that", "before", "after", "while", "by", "using", "but", "or", "via":
		return true
	}
	return false
}

// frames is the deep profile's splitter. It gives each verb with its subject and objects, but without the clauses
// that have verbs of their own, in place of SMET's semantic roles. It gives nothing for a sentence of one verb.
func frames(spans []sdk.Span, text string, sentence sdk.Span, grammar *syntax.Model) []sdk.Span {
	tokens := syntax.Tokenize(nil, text, sentence, nil)
	if len(tokens) > syntax.MaxTokens {
		return clauses(spans, text, sentence)
	}
	grammar.Parse(tokens)
	isPredicate := make([]bool, len(tokens))
	for i, token := range tokens {
		if isPredicate[i] = token.Head < 0; token.Tag == syntax.Verb && !isPredicate[i] {
			relation := grammar.Relation(tokens, i)
			isPredicate[i] = relation != syntax.AdjectiveModifier && relation != syntax.Compound && relation != syntax.Case
		}
	}
	// A frame is an unbroken run of the words of one verb.
	before, frame, owner := len(spans), sdk.Span{Start: sentence.Start, End: sentence.Start}, -1
	for i, token := range tokens {
		verb := i
		for !isPredicate[verb] {
			verb = int(tokens[verb].Head)
		}
		if verb != owner && token.IsWord() && countWords(text[frame.Start:frame.End]) >= minVectorWords {
			spans, frame.Start = append(spans, frame), token.Start
		}
		if frame.End = token.End; token.IsWord() {
			owner = verb
		}
	}
	switch {
	case len(spans) > before && countWords(text[frame.Start:frame.End]) >= minVectorWords:
		return append(spans, frame)
	case len(spans) > before+1:
		spans[len(spans)-1].End = sentence.End
		return spans
	}
	return spans[:before]
}
