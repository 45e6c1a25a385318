package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

// mention is one place where the text names a TLP level.
type mention struct {
	level sdk.TLP
	// before and after are the rest of its line, up to a limit.
	before, after string
	// following goes on past the line.
	following string
	start     int
}

// Marking returns the strictest TLP marking that the text applies to itself. Levels that it only talks about do not count.
func Marking(text string, blocks []sdk.Block) sdk.TLP {
	mentions := findMentions(text)
	defined := map[sdk.TLP]int{}
	for _, m := range mentions {
		if m.isDefined() {
			defined[m.level]++
		}
	}
	explainsProtocol := len(defined) >= 3
	marking := sdk.TLPUnmarked
	for i, m := range mentions {
		// In a text that defines the levels, a definition is a marking only at the very top, ahead of the list.
		inGlossary := explainsProtocol && m.isDefined() && (i > 0 || m.start > 200 || defined[m.level] < 2 && m.start > 2)
		if m.isClaimed() || m.standsApart() && !inGlossary {
			marking = max(marking, m.level)
		}
	}
	for _, block := range blocks {
		if block.Kind == sdk.BlockCell && strings.EqualFold(block.Label, "tlp") && !explainsProtocol {
			level, _ := sdk.ParseTLP(text[block.Start:block.End])
			marking = max(marking, level)
		}
	}
	return marking
}

// MentionsTLP reports whether the text names a TLP level at all.
func MentionsTLP(text string) bool { return len(findMentions(text)) > 0 }

func findMentions(text string) []mention {
	const reach = 160
	var mentions []mention
	// Searching from the second letter, which is the rarer, halves the time.
	for _, spelling := range []string{"LP", "lp", "Light Protocol"} {
		for from := 0; ; from += len(spelling) {
			offset := strings.Index(text[from:], spelling)
			if offset < 0 {
				break
			}
			from += offset
			start := max(from-1, 0)
			if strings.HasSuffix(text[:from], "Traffic ") {
				start = from - len("Traffic ")
			}
			if text[start]|0x20 != 't' {
				continue
			}
			previous, _ := utf8.DecodeLastRuneInString(text[:start])
			level, end := levelAt(text, from+len(spelling))
			if level == sdk.TLPUnmarked || previous < utf8.RuneSelf && unicode.IsLetter(previous) {
				continue
			}
			before, following := text[max(0, start-reach):start], text[end:min(len(text), end+reach)]
			after, _, _ := strings.Cut(following, "\n")
			mentions = append(mentions, mention{level, before[strings.LastIndexByte(before, '\n')+1:], after, following, start})
		}
	}
	return mentions
}

// levelAt reads the separator and colour after the letters TLP.
func levelAt(text string, i int) (sdk.TLP, int) {
	const separators = " :：-–_/*)\t\u00a0"
	window := text[i:min(len(text), i+32)]
	rest := strings.TrimLeft(window, separators)
	if broken, ok := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n"); ok && strings.Contains(window[:len(window)-len(rest)], ":") {
		rest = strings.TrimLeft(broken, "\n ")
	}
	word := func(text string) string { return text[:len(text)-len(strings.TrimLeftFunc(text, isASCIILetter))] }
	level, _ := sdk.ParseTLP(word(rest))
	rest = rest[len(word(rest)):]
	if suffix := strings.TrimLeft(rest, " +-_"); level == sdk.TLPAmber && strings.EqualFold(word(suffix), "strict") {
		level, rest = sdk.TLPAmberStrict, suffix[len("strict"):]
	}
	return level, i + len(window) - len(rest)
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

func containsAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// isDefined reports whether words about who may see it follow the level.
func (m mention) isDefined() bool {
	following, _, _ := strings.Cut(m.following, "TLP")
	return containsAny(strings.ToLower(following), "recipient", "disclos", "share", "sharing", "sources may", "restricted", "eyes and ears",
		"community", "distribut", "need-to-know", "need to know", "public", "organi", " means ")
}

// isClaimed recognises "This report is marked TLP:AMBER" and "This TLP:AMBER report".
func (m mention) isClaimed() bool {
	sentence := strings.ToLower(m.before)
	if stop := strings.LastIndex(sentence, ". "); stop >= 0 {
		sentence = sentence[stop+2:]
	}
	subject := containsAny(sentence, "this ", "these ", "the following ", "the attached ", "herein", "below ", "please ") ||
		hasAnyPrefix(strings.TrimLeft(sentence, " *(["), "treat ", "handle ", "shared ", "released ", "provided ", "distributed ", "marked ", "classified ")
	other := containsAny(" "+sentence, " if ", " when ", "was ", "were ", "previously", "originally", "example", " not ", "version", "explain", "describ")
	words := strings.Fields(strings.Trim(sentence, " :(*[\"“"))
	if !subject || other || len(words) == 0 {
		return false
	}
	return containsAny(" this is are as with to marked classified labeled labelled designated rated under at considered remains ", " "+words[len(words)-1]+" ")
}

// standsApart reports whether the level is a banner or a labelled value, rather than a word in a sentence.
func (m mention) standsApart() bool {
	before, after := strings.TrimRight(m.before, " *_"), strings.TrimLeft(m.after, " *_")
	if strings.HasSuffix(before, `"`) && strings.Contains(before, "=") || strings.Contains(before[strings.LastIndexByte(before, ' ')+1:], "://") {
		return false // a rule's metadata, or part of a URL
	}
	next, _ := utf8.DecodeRuneInString(after)
	if unicode.IsLower(next) && containsAny(" is are means and or in information was has can may should vs to marking label reports ", " "+strings.Fields(after)[0]+" ") || next == '?' {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	words := strings.Fields(before)
	if len(words) == 0 {
		return true
	}
	word := words[len(words)-1]
	if !unicode.IsLetter(last) {
		inSentence := len(words) > 6 && strings.ContainsRune(`,("“`, last)
		return !inSentence && !strings.Contains(word, "TLP") || strings.HasPrefix(word, "(TLP")
	}
	isLabel := containsAny(" classification marking marked sharing handling distribution classified ", " "+strings.ToLower(word)+" ") && len(words) <= 2
	first, _ := utf8.DecodeRuneInString(word)
	return isLabel || !unicode.IsLower(first) && !unicode.IsLower(next) && !strings.HasSuffix(word, "ing") && !containsAny(" About Is Of ", " "+word+" ")
}
