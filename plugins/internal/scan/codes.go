package scan

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// code tries the ids and fingerprints that have a fixed shape.
func (s *scanner) code(start, end int, kinds class) int {
	word := s.text[start:end]
	switch {
	case kinds&letter == 0:
		return s.ssdeep(start, end)
	case len(word) == len("t13d1516h2") && s.at(end) == '_':
		return s.ja4(start)
	case strings.HasSuffix(word, "CVE") || len(word) == 3 && hasPrefixFold(word, "cve"):
		return s.cve(end-len("CVE"), end)
	case len(word) == 3 && hasPrefixFold(word, "cwe"):
		if number, last := s.numberAfter(end, 1, 4); number != "" && strings.TrimLeft(number, "0") != "" {
			return s.found(sdk.TypeCWE, "CWE-"+strings.TrimLeft(number, "0"), start, last)
		}
	case len(word) == len("T1059") && word[0]|0x20 == 't':
		return s.technique(start, end)
	case strings.HasPrefix(word, "AS"):
		return s.asn(start, end)
	}
	return 0
}

// numberAfter reads a separator and then a number of a bounded length, which must end its word.
func (s *scanner) numberAfter(i, shortest, longest int) (string, int) {
	start := i
	for start-i < 3 && oneOf(s.at(start), "-_ :#") {
		start++
	}
	end := s.skip(start, digit, longest+1)
	if start == i || end-start < shortest || end-start > longest || s.at(end)|0x20 == 'x' {
		return "", 0
	}
	return s.text[start:end], end
}

func (s *scanner) cve(start, end int) int {
	year, end := s.numberAfter(end, 4, 4)
	if year < "1999" || year > "2099" {
		return 0
	}
	number, end := s.numberAfter(end, 4, 9)
	if number == "" {
		return 0
	}
	for len(number) > 4 && number[0] == '0' {
		number = number[1:]
	}
	return s.found(sdk.TypeCVE, "CVE-"+year+"-"+number, start, end)
}

func (s *scanner) technique(start, end int) int {
	number := s.text[start+1 : end]
	enterpriseOrICS := number > "1000" && number < "1800" || strings.HasPrefix(number, "08")
	// Lower case is how Sigma writes its tags, and otherwise a variable or a host.
	if !all(number, digit) || !enterpriseOrICS || s.text[start] == 't' && !hasSuffixFold(s.behind(start, 7), "attack.") && s.at(end) != '.' {
		return 0
	}
	if s.at(start-1) == '-' && s.is(start-2, alphanumeric) && !s.is(start-2, digit) && s.is(start-2, upper) {
		return 0 // a model number, such as SM-T1100
	}
	if sub := s.ahead(end+1, 3); oneOf(s.at(end), "./") && len(sub) == 3 && sub[0] == '0' && all(sub, digit) && !s.is(end+4, digit) {
		return s.found(sdk.TypeAttackID, "T"+number+"."+sub, start, end+4)
	}
	if s.text[start] == 't' && s.at(start-1) != '.' {
		return 0
	}
	return s.found(sdk.TypeAttackID, "T"+number, start, end)
}

func (s *scanner) asn(start, end int) int {
	number := strings.TrimPrefix(s.text[start+2:end], "N")
	if number == "" {
		shortest := 1
		if end-start == len("AS") {
			shortest = 4 // in a line of capitals, AS is a word
		}
		if number, end = s.numberAfter(end, shortest, 10); s.is(end, letter) || oneOf(s.at(end), ".,") && s.is(end+1, digit) {
			return 0
		}
	}
	// AS2 is a protocol and AS400 a computer.
	if value, err := strconv.ParseUint(number, 10, 32); err != nil || value < 10 || value == 400 || number[0] == '0' || s.at(end) == '.' && s.is(end+1, lower) {
		return 0
	}
	return s.found(sdk.TypeASN, "AS"+number, start, end)
}

func (s *scanner) ssdeep(start, end int) int {
	const shortest, longest = 6, 64
	if s.at(end) != ':' {
		return 0
	}
	// The block size is three times a power of two.
	if size, err := strconv.ParseUint(s.text[start:end], 10, 32); err != nil || size%3 != 0 || bits.OnesCount64(size/3) != 1 {
		return 0
	}
	middle := s.skip(end+1, base64Digit, longest+1)
	last := s.skip(middle+1, base64Digit, longest+1)
	first := s.text[end+1 : middle]
	if len(first) < shortest || len(first) > longest || s.at(middle) != ':' || last == middle+1 || last-middle > longest || classesIn(first)&letter != letter {
		return 0
	}
	return s.found(sdk.TypeSSDeep, s.text[start:last], start, last)
}

func (s *scanner) ja4(start int) int {
	const length = len("t13d1516h2_8daaf6152771_02713d6af862")
	text := s.ahead(start, length)
	if len(text) < length || !oneOf(text[0], "tqd") || !oneOf(text[3], "di") || !all(text[4:8], digit) ||
		!all(text[11:23], hex) || text[23] != '_' || !all(text[24:], hex) || s.is(start+length, alphanumeric) {
		return 0
	}
	return s.found(sdk.TypeJA4, text, start, start+length)
}
