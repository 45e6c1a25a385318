package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/sdk"
)

// Marking returns the strictest TLP marking that a text applies to itself. Levels that it only talks about do not count.
func Marking(text string, blocks []sdk.Block) sdk.TLP {
	mentions := findMentions(text)
	defined := map[sdk.TLP]int{}
	for _, m := range mentions {
		if !m.labelsData() {
			defined[m.level]++
		}
	}
	listsLevels := len(defined) >= 3
	marking := sdk.TLPUnmarked
	for _, m := range mentions {
		// Among a list of the levels, only a banner counts: one at the very top, or one that the list repeats.
		isBanner := m.start <= 2 || defined[m.level] > 1 && m.start == mentions[0].start && m.start < 200 || defined[m.level] > 2 && m.isAlone()
		if m.isClaimed() || m.standsApart() && (!listsLevels || m.labelsData() || isBanner) {
			marking = max(marking, m.level)
		}
	}
	return max(marking, columnMarking(text, blocks))
}

// Label returns the marking in a subject, header, footer, property or file name, where naming a level is enough.
func Label(text string) sdk.TLP {
	marking := sdk.TLPUnmarked
	for _, m := range findMentions(strings.ReplaceAll(text, "_", " ")) {
		if !m.isTopic() {
			marking = max(marking, m.level)
		}
	}
	return marking
}

// columnMarking reads a column headed TLP, unless it only lists the levels.
func columnMarking(text string, blocks []sdk.Block) sdk.TLP {
	var levels []sdk.TLP
	var rows sdk.Span
	for _, block := range blocks {
		if block.IsHeadedCell() && hasAnyPrefix(block.Label, "TLP", "tlp", "Tlp") {
			if level, _ := sdk.ParseTLP(text[block.Start:block.End]); level != sdk.TLPUnmarked {
				if levels = append(levels, level); len(levels) == 1 {
					rows.Start = strings.LastIndexByte(text[:block.Start], '\n') + 1
				}
				rows.End = block.End
			}
		}
	}
	slices.Sort(levels)
	isGlossary := len(levels) >= 3 && len(slices.Compact(slices.Clone(levels))) == len(levels) && !draft.HoldsIndicator(text[rows.Start:rows.End])
	if len(levels) == 0 || isGlossary {
		return sdk.TLPUnmarked
	}
	return levels[len(levels)-1]
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// among reports whether one of the words is in a list that is set apart by spaces.
func among(list string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(strings.Fields(list), word) })
}

// labelsData reports whether an indicator goes with the level, as in a list whose rows each have a marking.
func (m mention) labelsData() bool {
	following, _, _ := strings.Cut(m.following, "TLP")
	following, _, _ = strings.Cut(following, "http") // a link to the standard
	return draft.HoldsIndicator(m.before + " " + following)
}

func (m mention) isAlone() bool { return !strings.ContainsFunc(m.before+m.after, unicode.IsLetter) }

// sentenceSoFar returns the words, in lower case, of the sentence up to the level.
func (m mention) sentenceSoFar() []string {
	sentence := strings.ToLower(m.before)
	if stop := strings.LastIndex(sentence, ". "); stop >= 0 {
		sentence = sentence[stop+2:]
	}
	return strings.FieldsFunc(sentence, func(r rune) bool { return !unicode.IsLetter(r) })
}

// isClaimed recognises "This report is marked TLP:AMBER" and "This TLP:AMBER report".
func (m mention) isClaimed() bool {
	const (
		verbs   = "this is are as under at with marked classified labeled labelled designated rated considered remains released shared issued ist als est classé marqué es como è"
		selves  = "this these herein below following attached dieses dieser diese ce cette este questo"
		orders  = "treat handle keep shared released provided distributed marked classified"
		nouns   = "report document advisory bulletin alert briefing message note bericht rapport"
		setBack = "was were not previously originally formerly"
	)
	words := m.sentenceSoFar()
	if len(words) == 0 || !among(verbs, words[len(words)-1]) || among("if when", words[0]) || among(setBack, words[max(len(words)-3, 0):]...) || m.isCompared() {
		return false
	}
	if words[0] == "please" && len(words) > 1 {
		return among(orders, words[1:]...)
	}
	return among(selves, words...) && words[0] != "in" || words[0] == "it" && len(words) <= 3 || among(orders, words[0]) || len(words) > 1 && among("the our der das le", words[0]) && among(nouns, words[1])
}

// isCompared reports whether another level follows in the same sentence.
func (m mention) isCompared() bool {
	rest, _, _ := strings.Cut(m.after, ". ")
	others := findMentions(rest)
	return len(others) > 0 && others[0].level != m.level && others[0].start < 12
}

// isTopic reports whether the level is what a sentence or heading is about, or is in code or a URL.
func (m mention) isTopic() bool {
	before, after := strings.TrimRight(m.before, " *_"), strings.TrimLeft(m.after, " *_")
	if strings.HasSuffix(before, `"`) && strings.Contains(before, "=") || strings.Contains(m.before[strings.LastIndexAny(m.before, " \t")+1:], "://") {
		return true
	}
	next, _, _ := strings.Cut(after, " ")
	first, _ := utf8.DecodeRuneInString(next)
	isVerb := among("is are was has can may should and or vs to marking label explained", next) || next == "information" && !containsAny(after, " - ", "do not") || unicode.IsLower(first) && strings.HasSuffix(next, "s")
	words := m.sentenceSoFar()
	isObject := len(words) > 0 && strings.HasSuffix(strings.ToLower(before), words[len(words)-1]) &&
		among("understanding using introducing about is of to and or vs than with between", words[len(words)-1])
	return isVerb || isObject || strings.Contains(after, "?") && len(after) < 20 || m.isCompared()
}

// standsApart reports whether the level is a banner or a labelled value, rather than a word in a sentence.
func (m mention) standsApart() bool {
	const maxBannerWords = 8
	before, words := strings.TrimRight(m.before, " *_`"), m.sentenceSoFar()
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(m.after, " *_`"))
	switch {
	case m.isTopic():
		return false
	case len(words) == 0:
		return true
	case !unicode.IsLetter(last):
		return len(words) <= maxBannerWords || !strings.ContainsRune(`,("“`, last) || !strings.ContainsFunc(m.after, unicode.IsLetter)
	}
	return len(words) <= maxBannerWords && !unicode.IsLower(next) && next != '.' && next != ','
}
