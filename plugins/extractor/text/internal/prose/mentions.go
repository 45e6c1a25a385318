package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

// mention is one place where a text names a TLP level.
type mention struct {
	level sdk.TLP
	// before and after are the rest of its line, up to a limit.
	before, after string
	// following goes on past the line.
	following string
	start     int
}

// MentionsTLP reports whether the text names a TLP level at all.
func MentionsTLP(text string) bool { return len(findMentions(text)) > 0 }

// findMentions returns them in the order of the text.
func findMentions(text string) []mention {
	var mentions []mention
	// Searching from the second letter, which is the rarer, halves the time.
	for _, spelling := range []string{"LP", "lp", "L P"} {
		for from := 0; ; from += len(spelling) {
			offset := strings.Index(text[from:], spelling)
			if offset < 0 {
				break
			}
			from += offset
			start := from - (len(spelling) - 1) // "T", or "T "
			if start < 0 || text[start]|0x20 != 't' {
				continue
			}
			// In "LabsTLP:RED", two elements of a page have run together.
			previous, _ := utf8.DecodeLastRuneInString(text[:start])
			if level, end := levelAt(text, from+len(spelling)); level != sdk.TLPUnmarked && (!isASCIILetter(previous) || text[start] == 'T' && unicode.IsLower(previous)) {
				mentions = append(mentions, newMention(text, level, start, end))
			}
		}
	}
	// The long name is looked for only where a marking would use it.
	for _, name := range []string{"Traffic Light Protocol", "TRAFFIC LIGHT PROTOCOL"} {
		if start := strings.Index(text[:min(len(text), openingBytes)], name); start >= 0 {
			if level, end := levelAt(text, start+len(name)); level != sdk.TLPUnmarked {
				mentions = append(mentions, newMention(text, level, start, end))
			}
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return a.start - b.start })
	return mentions
}

func newMention(text string, level sdk.TLP, start, end int) mention {
	const reach = 160
	before, following := text[max(0, start-reach):start], text[end:min(len(text), end+reach)]
	after, _, _ := strings.Cut(following, "\n")
	return mention{level, before[strings.LastIndexByte(before, '\n')+1:], after, following, start}
}

// levelAt reads the colour after the letters TLP, and returns where it ends.
func levelAt(text string, i int) (sdk.TLP, int) {
	const separators = " :：=|-–—_/*`()[\t\u00a0"
	window := text[i:min(len(text), i+48)]
	rest := strings.TrimLeft(window, separators)
	if word := firstWord(rest); among("level classification marking designation status", strings.ToLower(word)) {
		rest = strings.TrimLeft(rest[len(word):], separators)
	}
	if strings.Contains(window[:len(window)-len(rest)], ":") {
		rest = strings.TrimLeft(rest, "\r\n ")
	}
	word := firstWord(rest)
	if len(word) == 1 { // R E D, letter-spaced
		spaced := strings.SplitN(rest, " ", len("amber")+1)
		for n := len("red"); n <= min(len(spaced), len("amber")); n++ {
			if level, _ := sdk.ParseTLP(firstWord(strings.Join(spaced[:n], ""))); level != sdk.TLPUnmarked {
				return level, i + len(window) - len(rest) + min(2*n-1, len(rest))
			}
		}
	}
	level, _ := sdk.ParseTLP(word)
	rest = rest[len(word):]
	if suffix := strings.TrimLeft(rest, " +-_(:"); level == sdk.TLPAmber && strings.EqualFold(firstWord(suffix), "strict") {
		level, rest = sdk.TLPAmberStrict, suffix[len("strict"):]
	}
	return level, i + len(window) - len(rest)
}

func firstWord(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, isASCIILetter))]
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }
