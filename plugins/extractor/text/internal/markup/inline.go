package markup

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/util"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
)

// inlineMarks matches, in this order: a code span; a link or picture, with its text and target; a tag that only formats.
var inlineMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]+`" +
		`|!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(<?((?:[^()\s<>]|\([^()\s]*\))*)>?(?:\s+"[^"]*")?\)` +
		`|(?i)</?(br|li|p|b|i|u|em|strong|span|code|wbr|font|ul|sup|sub|img)(?:\s[^<>]*)?/?>`)
})

// inline returns Markdown's running text with its links taken out and its escapes resolved.
func inline(d *draft.Draft, source string) string {
	if !strings.ContainsAny(source, "`<") && !strings.Contains(source, "](") {
		return unescape(source)
	}
	var plain strings.Builder
	copied := 0
	for _, mark := range inlineMarks().FindAllStringSubmatchIndex(source, -1) {
		plain.WriteString(unescape(source[copied:mark[0]]))
		switch copied = mark[1]; {
		case mark[2] >= 0 && source[mark[2]:mark[3]] != ".": // evil[.](com) is defanging
			label := unescape(source[mark[2]:mark[3]])
			plain.WriteString(label)
			d.Link(source[mark[4]:mark[5]], label)
		case mark[6] < 0:
			plain.WriteString(source[mark[0]:mark[1]])
		default:
			plain.WriteString(tagSpacing[strings.ToLower(source[mark[6]:mark[7]])])
		}
	}
	return plain.String() + unescape(source[copied:])
}

var tagSpacing = map[string]string{"br": "\n", "li": "\n", "p": "\n", "sup": " "}

// unescape resolves entities and backslash escapes, except in a word whose other backslashes show it to be a Windows path.
func unescape(text string) string {
	if strings.Contains(text, "&") {
		text = string(util.ResolveNumericReferences(util.ResolveEntityNames([]byte(text))))
	}
	if !strings.Contains(text, `\`) {
		return text
	}
	words := strings.SplitAfter(text, " ")
	for i, word := range words {
		if !isRawPath(word) && !strings.Contains(word, `\.`) {
			words[i] = string(util.UnescapePunctuations([]byte(word)))
		}
	}
	return strings.Join(words, "")
}

func isRawPath(word string) bool {
	rest := strings.ReplaceAll(word, `\\`, "")
	for i := range len(rest) - 1 {
		if rest[i] == '\\' && !util.IsPunct(rest[i+1]) {
			return true
		}
	}
	return false
}
