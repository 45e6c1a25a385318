package scan

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

// edit is one place where the cleaned text differs from the original.
type edit struct {
	cleanStart, cleanEnd int32
	start, end           int32
	// refangs counts the edits so far, this one included, that undid defanging.
	refangs int32
}

type edits []edit

// before returns how many edits start before the cleaned offset i.
func (e edits) before(i int) int {
	low := 0
	for high := len(e); low < high; {
		if middle := int(uint(low+high) / 2); int(e[middle].cleanStart) < i {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// original maps a span of the cleaned text back.
func (e edits) original(start, end int) sdk.Span {
	span := sdk.Span{Start: start, End: end}
	if n := e.before(start + 1); n > 0 {
		if last := e[n-1]; start < int(last.cleanEnd) {
			span.Start = int(last.start)
		} else {
			span.Start += int(last.end - last.cleanEnd)
		}
	}
	if n := e.before(end); n > 0 {
		span.End = int(e[n-1].end) + max(end-int(e[n-1].cleanEnd), 0)
	}
	return span
}

func (e edits) defanged(start, end int) bool {
	refangs := func(n int) int32 {
		if n == 0 {
			return 0
		}
		return e[n-1].refangs
	}
	first := e.before(start)
	return first < len(e) && int(e[first].cleanStart) < end && refangs(e.before(end)) > refangs(first)
}

// rewrite replaces text[start:end]. The zero value changes nothing.
type rewrite struct {
	start, end int
	with       string
	refangs    bool
}

// clean undoes defanging and typesetting.
func clean(text string) (string, edits) {
	var cleaned strings.Builder
	var changes edits
	var refangs int32
	copied := 0
	for i := 0; i < len(text); i++ {
		if i = skipPlain(text, i); i == len(text) {
			break
		}
		if text[i] == '-' && classAt(text, i+1)&(alphanumeric|blank|nameJoiner) != 0 {
			continue
		}
		change := rewriteAt(text, i)
		if change.end == 0 {
			continue
		}
		if change.refangs {
			refangs++
		}
		if len(changes) == 0 {
			cleaned.Grow(len(text))
			changes = make(edits, 0, 64)
		}
		start := max(change.start, copied)
		cleaned.WriteString(text[copied:start])
		at := int32(cleaned.Len())
		cleaned.WriteString(change.with)
		changes = append(changes, edit{at, int32(cleaned.Len()), int32(start), int32(change.end), refangs})
		copied, i = change.end, change.end-1
	}
	if len(changes) == 0 {
		return text, nil
	}
	cleaned.WriteString(text[copied:])
	return cleaned.String(), changes
}

// skipPlain returns the next byte that may need a rewrite. Testing four at a time saves most of the branches.
func skipPlain(text string, i int) int {
	for ; i+4 <= len(text); i += 4 {
		if four := text[i : i+4]; (classes[four[0]]|classes[four[1]]|classes[four[2]]|classes[four[3]])&disguise != 0 {
			break
		}
	}
	for i < len(text) && classes[text[i]]&disguise == 0 {
		i++
	}
	return i
}

func rewriteAt(text string, i int) rewrite {
	switch c := text[i]; {
	case c == '\\':
		return unescape(text, i)
	case c == '-':
		return unhyphenate(text, i+1)
	case c == ']':
		return unopenedBracket(text, i)
	case c < utf8.RuneSelf && c != '&':
		return unbracket(text, i)
	case !utf8.RuneStart(c):
		return rewrite{}
	}
	change := plainForm(text, i)
	if change.with == "[" || change.with == "(" || change.with == "{" {
		if bracket := typesetBracket(text, i); bracket.end > 0 {
			return bracket
		}
	}
	if strings.HasPrefix(text[i:], "（") || strings.HasPrefix(text[i:], "）") || strings.HasPrefix(text[i:], "【") || strings.HasPrefix(text[i:], "】") {
		return rewrite{} // these end a clause, and so a URL
	}
	return change
}

// plainForm returns the ASCII for a numeric entity or a typeset character.
func plainForm(text string, i int) rewrite {
	if text[i] != '&' {
		return untypeset(text, i)
	}
	if entity, _, closed := strings.Cut(text[i:min(i+len("&#x2e;")+1, len(text))], ";"); closed && strings.HasPrefix(entity, "&#") {
		if plain := html.UnescapeString(entity + ";"); len(plain) == 1 {
			return rewrite{start: i, end: i + len(entity) + 1, with: plain}
		}
	}
	return rewrite{}
}

// isDotInName tells the ideographic stop that an input method put into a host from one that ends a sentence.
func isDotInName(text string, start, end int) bool {
	label := start
	for label > max(start-maxLabelLength, 0) && classes[text[label-1]]&(lower|digit) != 0 {
		label--
	}
	next := skip(text, end, lower|digit, maxLabelLength)
	return label < start && words().endings[text[label:start]]&safeTLD == 0 && (label == 0 || !oneOf(text[label-1], ".]/-") && classes[text[label-1]]&upper == 0) && next > end && next-end < md5Length && start-label < md5Length &&
		(strings.HasPrefix(text[next:], "。") || words().endings[text[end:next]]&safeTLD != 0 || strings.HasSuffix(text[:label], "。"))
}

func classAt(text string, i int) class {
	if uint(i) < uint(len(text)) {
		return classes[text[i]]
	}
	return 0
}

// afterLineBreak returns where the next line's text starts, if only white space lies between i and there.
func afterLineBreak(text string, i int) (int, bool) {
	const maxIndent = 120
	i = skip(text, i, blank, maxIndent)
	if strings.HasPrefix(text[i:], "\r") {
		i++
	}
	if !strings.HasPrefix(text[i:], "\n") {
		return 0, false
	}
	i = skip(text, i+1, blank, maxIndent)
	for quotes := 0; quotes < 4 && strings.HasPrefix(text[i:], ">"); quotes++ { // a quoted mail
		i = skip(text, i+1, blank, 1)
	}
	return i, true
}

// unhyphenate joins a word that a line break cut after a hyphen. The hyphen stays, except inside a hash.
func unhyphenate(text string, i int) rewrite {
	const hashLike = 16
	if i < 2 || i == len(text) || text[i] != '\n' && text[i] != '\r' || classes[text[i-2]]&alphanumeric == 0 {
		return rewrite{}
	}
	next, _ := afterLineBreak(text, i)
	if next == 0 {
		return rewrite{}
	}
	word := text[next:skip(text, next, alphanumeric, 128)]
	if word != "" && i > hashLike && all(text[i-1-hashLike:i-1], hex) && all(word, hex) {
		return rewrite{start: i - 1, end: next}
	}
	if classAt(text, next)&(lower|digit) == 0 || strings.HasPrefix(text[next+len(word):], ":/") {
		return rewrite{}
	}
	return rewrite{start: i, end: next}
}

var ligatures = [...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}

// untypeset replaces the characters that word processors and PDFs put in place of ASCII.
func untypeset(text string, i int) rewrite {
	r, size := utf8.DecodeRuneInString(text[i:])
	change := rewrite{start: i, end: i + size}
	switch {
	case r > 0xAD && r < 0x2000 || r > 0x3011 && r < 0xFB00: // letters, by far the commonest case
		return rewrite{}
	case r == 0xAD:
		if next, broken := afterLineBreak(text, change.end); broken {
			change.end = next
		}
	case unicode.Is(unicode.Cf, r):
	case unicode.IsSpace(r):
		change.with = " "
	case r == '\u2010' || r == '\u2011' || r == '\u2212':
		change.with = "-"
	case (r == '\u2012' || r == '\u2013') && classAt(text, i-1)&alphanumeric != 0 && classAt(text, change.end)&alphanumeric != 0:
		change.with = "-"
	case r == '\u2018' || r == '\u2019':
		change.with = "'"
	case r == '\u201C' || r == '\u201D' || r == '\u201E' || r == '\u00AB':
		change.with = `"`
	case r == '\u2024':
		change.with = "."
	case r == '。' && isDotInName(text, i, change.end):
		change.with = "."
	case r == '【':
		change.with = "["
	case r == '】':
		change.with = "]"
	case r >= '\uFB00' && r <= '\uFB06':
		change.with = ligatures[r-'\uFB00']
	case r >= '\uFF01' && r <= '\uFF5E' && !strings.ContainsRune("，；！", r): // those end a clause, and so a URL
		change.with = string(r - '\uFF01' + '!')
	default:
		return rewrite{}
	}
	return change
}
