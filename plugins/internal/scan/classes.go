package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of the parts that a byte can play.
type class uint16

const (
	digit class = 1 << iota
	lower
	upper
	hex
	// notHex is a letter past f.
	notHex
	// blank is white space within a line.
	blank
	// opener can start an indicator without being a letter or digit.
	opener
	// nameJoiner can continue a host, file or mailbox name after a word.
	nameJoiner
	// disguise can start something that cleaning rewrites.
	disguise
	// urlEnd never stands inside a URL.
	urlEnd
	base64Digit
	nonASCII
	// wordEnd ends a word without leading into anything that a recogniser reads.
	wordEnd

	letter       = lower | upper
	alphanumeric = digit | letter
)

var classes = func() (table [256]class) {
	add := func(kinds class, members string) {
		for i := range len(members) {
			table[members[i]] |= kinds
		}
	}
	add(digit|hex|base64Digit, "0123456789")
	add(lower|hex|base64Digit, "abcdef")
	add(upper|hex|base64Digit, "ABCDEF")
	add(lower|notHex|base64Digit, "ghijklmnopqrstuvwxyz")
	add(upper|notHex|base64Digit, "GHIJKLMNOPQRSTUVWXYZ")
	add(base64Digit, "+/")
	add(wordEnd, " \t\r\n,;)\"'")
	add(blank, " \t")
	add(opener, `\/%~$:_`)
	add(nameJoiner, ".-_@+")
	add(disguise, "[({<\\]-&")
	add(urlEnd, "\"<>`|\\^\x7f")
	for c := range table {
		if c <= ' ' {
			table[c] |= urlEnd
		} else if c >= utf8.RuneSelf {
			table[c] |= opener | nameJoiner | disguise | nonASCII
		}
	}
	return table
}()

func skip(text string, i int, kinds class, limit int) int {
	for limit = min(i+limit, len(text)); i < limit && classes[text[i]]&kinds != 0; {
		i++
	}
	return i
}

// classesIn returns the union of the classes of all bytes.
func classesIn(text string) (kinds class) {
	for i := range len(text) {
		kinds |= classes[text[i]]
	}
	return kinds
}

func all(text string, kinds class) bool { return skip(text, 0, kinds, len(text)) == len(text) }

// nameLetterSize returns the length of the non-ASCII letter that starts text, or 0. Scripts that are
// written without spaces do not count, since their prose runs straight into a host name.
func nameLetterSize(text string) int {
	const firstUnspacedScript = 0x0E00 // Thai
	r, size := utf8.DecodeRuneInString(text)
	spaced := r < firstUnspacedScript || 0x1D00 <= r && r < 0x2000
	if r >= utf8.RuneSelf && spaced && (unicode.IsLetter(r) || unicode.IsMark(r)) {
		return size
	}
	return 0
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && text[0]|0x20 == prefix[0]|0x20 && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// oneOf is for a few members, where a loop beats the call to strings.IndexByte.
func oneOf(c byte, members string) bool {
	for i := range len(members) {
		if members[i] == c {
			return true
		}
	}
	return false
}

func isCapitalised(word string) bool {
	return len(word) > 1 && classes[word[0]]&upper != 0 && all(word[1:], lower)
}

// lookupFold finds a word, in any ASCII case, in a table with lower-case keys, without allocating.
func lookupFold[T any](table map[string]T, word string) T {
	var buffer [32]byte
	if len(word) > len(buffer) {
		var none T
		return none
	}
	for i := range len(word) {
		if buffer[i] = word[i]; classes[word[i]]&upper != 0 {
			buffer[i] |= 0x20
		}
	}
	return table[string(buffer[:len(word)])]
}

// A sign is a pair of bytes that plain prose seldom has and that every indicator or its label does.
// A pair is one when signFirst of its first byte and signSecond of its second share a bit.
var signFirst, signSecond = func() (first, second [256]uint8) {
	for c := range classes {
		kinds := classes[c]
		second[c] = 1
		if kinds&(digit|opener) != 0 {
			first[c] = 1
		}
		if kinds&nameJoiner != 0 {
			first[c] |= 2
		}
		if kinds&(alphanumeric|nameJoiner) != 0 {
			second[c] |= 2
		}
	}
	for n, pair := range []string{"mu", "ag", "tl"} { // mutex, agent, TLSH
		for _, upper := range []byte{0, 0x20} {
			first[pair[0]^upper] |= 4 << n
			second[pair[1]^upper] |= 4 << n
		}
	}
	return first, second
}()

// nextSign returns where the next sign starts. The last byte always counts as one.
func nextSign(text string, i int) int {
	for ; i+5 <= len(text); i += 4 {
		t := text[i : i+5]
		if signFirst[t[0]]&signSecond[t[1]]|signFirst[t[1]]&signSecond[t[2]]|signFirst[t[2]]&signSecond[t[3]]|signFirst[t[3]]&signSecond[t[4]] != 0 {
			break
		}
	}
	for i+1 < len(text) && signFirst[text[i]]&signSecond[text[i+1]] == 0 {
		i++
	}
	return i
}
