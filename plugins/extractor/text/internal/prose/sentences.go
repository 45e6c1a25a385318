package prose

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

var abbreviations = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`e.g i.e E.g vs cf fig Fig Figs No Mr Mrs Ms Dr Prof Inc Ltd Co Corp St approx al ver v U.S U.K a.k.a
		Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec`) {
		set[word] = true
	}
	return set
})

// endsMark has the last bytes of . ? and !, and of their ideographic and full-width forms.
var endsMark = [256]bool{'.': true, '?': true, '!': true, 0x82: true, 0x81: true, 0x9F: true}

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
			if !endsMark[text[i]] || text[i] == '.' && text[i+1] > ')' && text[i+1] < utf8.RuneSelf {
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
	if end = mark + 1; text[end] > ' ' {
		end = len(text) - len(strings.TrimLeft(text[end:], `"')”’`))
	}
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
	if text[mark] == '.' && len(word) <= len("approx") && (isInitial || isItemNumber || abbreviations()[word]) {
		return 0, 0
	}
	return end, next
}
