package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

const abbreviations = " e.g i.e etc vs cf fig figs no mr mrs ms dr prof inc ltd co corp st approx al ver v u.s u.k a.k.a jan feb mar apr jun jul aug sep sept oct nov dec "

// Sentences divides the blocks that hold language. A full stop ends a sentence only before white space
// and a likely first character, so hosts, versions and defanged values stay whole.
func Sentences(text string, blocks []sdk.Block) []sdk.Span {
	sentences := make([]sdk.Span, 0, 2*len(blocks))
	for _, block := range blocks {
		if block.Kind == sdk.BlockCode || block.Kind == sdk.BlockLink {
			continue
		}
		start := block.Start
		for i := start; i < block.End-1; i++ {
			// 0x82, 0x81 and 0x9F end the ideographic stop and the full-width ! and ?.
			if c := text[i]; c != '.' && c != '?' && c != '!' && c != 0x82 && c != 0x81 && c != 0x9F {
				continue
			}
			if end, next := sentenceEnd(text[:block.End], start, i); next > 0 {
				sentences = append(sentences, sdk.Span{Start: start, End: end})
				start, i = next, next-1
			}
		}
		if start < block.End {
			sentences = append(sentences, sdk.Span{Start: start, End: block.End})
		}
	}
	return sentences
}

// sentenceEnd returns where a sentence that stops at mark ends and the next one starts, or zeros.
func sentenceEnd(text string, start, mark int) (end, next int) {
	if text[mark] >= utf8.RuneSelf {
		if stop, _ := utf8.DecodeLastRuneInString(text[:mark+1]); stop == '。' || stop == '！' || stop == '？' {
			return mark + 1, len(text) - len(strings.TrimLeftFunc(text[mark+1:], unicode.IsSpace))
		}
		return 0, 0
	}
	end = len(text) - len(strings.TrimLeft(text[mark+1:], `"')”’`))
	next = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
	first, _ := utf8.DecodeRuneInString(text[next:])
	if next == end || next == len(text) || unicode.IsLower(first) {
		return 0, 0
	}
	const longestAbbreviation = 8
	before := text[max(start, mark-longestAbbreviation):mark]
	word := before[strings.LastIndexAny(before, " (\n")+1:]
	isInitial := len(word) == 1 && word[0] >= 'A' && word[0] <= 'Z'
	isItemNumber := mark-start <= 2
	if text[mark] == '.' && len(word) < longestAbbreviation-1 && (isInitial || isItemNumber || strings.Contains(abbreviations, " "+strings.ToLower(word)+" ")) {
		return 0, 0
	}
	return end, next
}
