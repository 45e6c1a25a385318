// Package scan recognises indicators in text, in time linear in its length.
//
// The text is first refanged and normalised, with a map back to the original. One walk then skips
// to the few words that could start an indicator, and hands each to a recogniser, which looks a bounded
// way around it.
package scan

import (
	"strings"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

// Match is one occurrence of an indicator.
type Match struct {
	Type string
	// Value is in canonical form.
	Value string
	// Span is in the original text.
	sdk.Span
	Defanged bool
	// Host is set for a URL or an e-mail address whose host is also reported.
	Host sdk.Link
}

// Scan calls emit for each indicator in text. header, which may be nil, returns the column header of
// the table cell at an offset.
func Scan(text string, header func(offset int) string, emit func(Match)) {
	s := scanner{header: header, emit: emit}
	s.text, s.edits = clean(text)
	s.walk()
	s.offsets()
}

type scanner struct {
	text   string
	edits  edits
	header func(offset int) string
	emit   func(Match)

	// namesFrom is where hosts and file names may start again. What lies before it is part of a name,
	// URL or path already read, and is searched only for hashes and ids.
	namesFrom int
	// addressesFrom is the same for IP addresses, which do count inside a longer name.
	addressesFrom int
	// unwrapping is how many links around this text have been decoded to reach it.
	unwrapping int
	// nestedURLs counts the URLs met inside the current one.
	nestedURLs int
	hashes     hashState
	// lastVersion and lastName let an item of a list take after the one before it.
	lastVersion int
	lastName    struct {
		end int
		cue cue
	}
}

func (s *scanner) walk() {
	text := s.text
	for i := 0; i < len(text); {
		sign := nextSign(text, i)
		for i = s.readingStart(i, sign); i <= sign; {
			kinds, end := classes[text[i]], i+1
			if kinds&alphanumeric == 0 {
				if kinds&opener != 0 {
					end = max(end, s.symbol(i))
				}
				i = end
				continue
			}
			for ; end < len(text) && classes[text[end]]&alphanumeric != 0; end++ {
				kinds |= classes[text[end]]
			}
			if kinds&letter != 0 || end-i >= minFragment || !s.is(end, wordEnd) { // else a plain number
				end = max(end, s.word(i, end, kinds))
			}
			i = end
		}
	}
}

// readingStart goes back from a sign to the start of its word, or of the word before if that could be
// a label, as in "ASN 64511" and "user agent". It goes no further back than from.
func (s *scanner) readingStart(from, sign int) int {
	const longestLabel = len("user")
	start := sign
	for start > from && s.is(start-1, alphanumeric) {
		start--
	}
	if start-from < 3 || s.text[start-1] != ' ' {
		return start
	}
	label := start - 1
	for label > from && start-label <= longestLabel && s.is(label-1, letter) {
		label--
	}
	if oneOf(s.text[label]|0x20, "acsu") && !s.is(label-1, alphanumeric) {
		return label
	}
	return start
}

// word tries the recognisers on the run of letters and digits at start, and returns where to go on.
// Here and in every recogniser, 0 means that nothing was consumed.
func (s *scanner) word(start, end int, kinds class) int {
	next := s.at(end)
	if next == ':' || next == '/' {
		if resume := s.schemeURL(end); resume > 0 {
			return resume
		}
	}
	if resume := s.code(start, end, kinds); resume > 0 {
		return resume
	}
	if start >= s.namesFrom {
		if resume := s.hostArtifact(start, end); resume > 0 {
			return resume
		}
		if classes[next]&nameJoiner != 0 {
			if s.name(start); s.namesFrom-start > maxURLLength {
				return s.namesFrom // filler or encoded data
			}
		}
	}
	if start >= s.addressesFrom && end-start <= 4 && kinds&notHex == 0 {
		if resume := s.address(start, end); resume > 0 {
			return resume
		}
	}
	return s.digest(start, end, kinds)
}

// symbol tries the recognisers for what can start with punctuation or a letter outside ASCII.
func (s *scanner) symbol(i int) int {
	c := s.text[i]
	switch {
	case c == ':':
		if resume := s.schemeURL(i); resume > 0 {
			return resume
		}
		return s.loopback(i)
	case c >= utf8.RuneSelf:
		if i >= s.namesFrom && nameLetterSize(s.text[i:]) > 0 {
			s.name(i)
		} else if i >= s.namesFrom && (i == 0 || s.is(i-1, blank|urlEnd) || oneOf(s.at(i-1), ":'(")) {
			if end := s.unspacedHost(i); end > 0 {
				return end
			}
		}
		_, size := utf8.DecodeRuneInString(s.text[i:])
		return i + size
	case i < s.namesFrom:
	case c == '_':
		s.name(i)
	default:
		s.rootedPath(i)
	}
	return 0
}

// at returns the byte at i, or 0 outside the text.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) is(i int, kinds class) bool { return classes[s.at(i)]&kinds != 0 }

// skip returns the end of the run of these kinds at i, looking at no more than limit bytes.
func (s *scanner) skip(i int, kinds class, limit int) int { return skip(s.text, i, kinds, limit) }

// ahead returns up to limit bytes from i.
func (s *scanner) ahead(i, limit int) string {
	return s.text[min(i, len(s.text)):min(i+limit, len(s.text))]
}

// behind returns up to limit bytes that end at i.
func (s *scanner) behind(i, limit int) string { return s.text[max(i-limit, 0):i] }

// lineBefore returns up to limit bytes that end at i, from the same line.
func (s *scanner) lineBefore(i, limit int) string {
	before := s.behind(i, limit)
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// lineAfter returns up to limit bytes from i, from the same line.
func (s *scanner) lineAfter(i, limit int) string {
	after, _, _ := strings.Cut(s.ahead(i, limit), "\n")
	return after
}

func (s *scanner) defanged(start, end int) bool { return s.edits.defanged(start, end) }

func (s *scanner) columnHeader(i int) string {
	if s.header == nil {
		return ""
	}
	return s.header(s.edits.original(i, i+1).Start)
}

func (s *scanner) found(indicatorType, value string, start, end int) int {
	s.emit(s.match(indicatorType, value, start, end))
	return end
}

func (s *scanner) match(indicatorType, value string, start, end int) Match {
	return Match{Type: indicatorType, Value: value, Span: s.edits.original(start, end), Defanged: s.defanged(start, end)}
}
