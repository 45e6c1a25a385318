// Package passage picks the sentences of a document that can tell what an attacker did.
package passage

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

const (
	// maxBytes is where a run-on sentence is cut. One vector cannot hold more.
	maxBytes = 600
	// A sentence of under minWords is a label, a heading or a cell, unless it is all there is.
	minWords = 3
)

// Narrative leaves out sections of advice and references, detection rules, and lines too short to say anything.
func Narrative(document *sdk.Document) []sdk.Span {
	spans := make([]sdk.Span, 0, len(document.Sentences))
	block, inAdvice, adviceLevel, codeEnd := 0, false, 0, 0
	for _, sentence := range document.Sentences {
		for ; block < len(document.Blocks) && document.Blocks[block].Start <= sentence.Start; block++ {
			// A subheading stays in its section, where the format gives depths.
			switch b := &document.Blocks[block]; {
			case b.Kind == sdk.BlockTitle:
				inAdvice = false
			case b.Kind == sdk.BlockHeading && block > 0 && (!inAdvice || b.Level <= adviceLevel):
				inAdvice, adviceLevel = opensAdvice(document.Text[b.Start:b.End]), b.Level
			}
		}
		if codeEnd = max(codeEnd, ruleEnd(document.Text, sentence)); inAdvice || sentence.Start < codeEnd {
			continue
		}
		for sentence.Start < sentence.End {
			piece := head(document.Text, sentence)
			words := countWords(document.Text[piece.Start:piece.End])
			if sentence.Start = piece.End; words >= minWords || words > 0 && len(document.Sentences) == 1 {
				spans = append(spans, piece)
			}
		}
	}
	return spans
}

func head(text string, span sdk.Span) sdk.Span {
	if span.End-span.Start <= maxBytes {
		return span
	}
	span.End = span.Start + maxBytes
	if space := strings.LastIndexAny(text[span.End-maxBytes/2:span.End], " \n"); space >= 0 {
		span.End += space + 1 - maxBytes/2
	}
	for !span.Within(text) && span.End > span.Start+1 {
		span.End--
	}
	return span
}

var (
	adviceWords = strings.Fields("mitigation recommendation recommended remediation detection protection prevention hardening reference workaround countermeasure")
	// sideWords may stand beside those. Any other makes a heading such as "Disable security protections", which tells of an attack.
	sideWords = strings.Fields("and additional general further action step guidance opportunitie advice best practice product customer strategie appendix")
)

func opensAdvice(heading string) (opens bool) {
	for word := range syntax.Words(heading) {
		word = strings.TrimSuffix(strings.ToLower(word), "s")
		isAdvice := slices.Contains(adviceWords, word)
		if opens = opens || isAdvice; !isAdvice && len(word) > 1 && !slices.Contains(sideWords, word) {
			return false
		}
	}
	return opens
}

// ruleEnd returns where a YARA rule ends that starts in a sentence, or 0. Text without markup does not show it to be code.
func ruleEnd(text string, sentence sdk.Span) int {
	const longestHead, longestRule = 300, 20_000
	rest := text[sentence.Start:sentence.End]
	start := strings.Index(rest, "rule ")
	if start < 0 || start > 0 && rest[start-1] != '\n' {
		return 0
	}
	start += sentence.Start
	rest = text[start:min(len(text), start+longestRule)]
	_, body, opens := strings.Cut(rest[:min(len(rest), longestHead)], "{")
	if body = strings.TrimSpace(body); !opens || !strings.HasPrefix(body, "meta") && !strings.HasPrefix(body, "strings") {
		return 0
	}
	return start + max(0, strings.Index(rest, "condition:"))
}

// countWords counts up to minWords. A lone address has none.
func countWords(sentence string) (count int) {
	if !strings.Contains(sentence, " ") && (strings.Contains(sentence, "[.]") || strings.Contains(sentence, "://")) {
		return 0
	}
	for range syntax.Words(sentence) {
		if count++; count == minWords {
			break
		}
	}
	return count
}
