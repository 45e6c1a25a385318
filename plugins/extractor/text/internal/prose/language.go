package prose

import (
	"strings"
	"sync"
	"unicode"
)

// commonWords maps short words that are frequent in one language, and rare in the others here, to it.
var commonWords = sync.OnceValue(func() map[string]string {
	languages := map[string]string{}
	for language, words := range map[string]string{
		"en": "the and of that with this from which are was",
		"de": "der die und das ist nicht mit von ein eine wird auf",
		"fr": "les des est une pour dans qui sur sont avec et",
		"es": "los las el y con por más sus este están",
		"pt": "não uma com os são dos foi pelo também em",
		"it": "il che di della gli sono per è nel delle",
		"nl": "het een van niet zijn voor wordt deze worden",
		"pl": "się nie jest przez oraz że który dla w",
		"tr": "ve bir bu için ile olarak olan",
		"ru": "и что это как или был также для из с",
		"uk": "і що це як або був також та із з",
	} {
		for word := range strings.FieldsSeq(words) {
			languages[word] = language
		}
	}
	return languages
})

// scripts are those that give the language away, the more telling first: Japanese also uses Han.
var scripts = []struct {
	table    *unicode.RangeTable
	language string
}{
	{unicode.Hiragana, "ja"}, {unicode.Hangul, "ko"}, {unicode.Han, "zh"}, {unicode.Hebrew, "he"}, {unicode.Greek, "el"}, {unicode.Thai, "th"},
}

// Language returns the ISO 639-1 code of the text's language, or "" when its opening does not show it.
func Language(text string) string {
	const minVotes, longestWord = 3, len("также")
	votes := map[string]int{}
	best, lead := "", 0
	vote := func(language string) {
		if votes[language]++; votes[language] > lead {
			best, lead = language, votes[language]
		}
	}
	for word := range strings.FieldsSeq(text[:min(len(text), openingBytes)]) {
		if lead > minVotes && best != "zh" {
			break
		}
		if len(word) <= longestWord && (word[0] < 'A' || word[0] > 'Z') && commonWords()[word] != "" {
			vote(commonWords()[word])
		}
		for _, r := range word {
			for i := 0; r > unicode.MaxLatin1 && unicode.IsLetter(r) && i < len(scripts); i++ {
				if unicode.Is(scripts[i].table, r) {
					vote(scripts[i].language)
				}
			}
		}
	}
	switch {
	case lead < minVotes:
		return ""
	case best == "zh" && votes["ja"] >= minVotes:
		return "ja"
	}
	return best
}
