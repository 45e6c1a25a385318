package scan

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// address tries IPv4, IPv6 and MAC addresses at a word of up to four hex digits.
func (s *scanner) address(start, end int) int {
	switch s.at(end) {
	case '.':
		if end-start == 4 {
			return s.dottedMAC(start)
		}
		return s.ipv4(start)
	case ':', '-':
		if resume := s.mac(start); resume > 0 {
			return resume
		}
		return s.ipv6(start, end)
	}
	return 0
}

func addressLink(address netip.Addr) sdk.Link {
	if address = address.Unmap(); address.Is4() {
		return sdk.Link{Type: sdk.TypeIPv4, Value: address.String()}
	}
	return sdk.Link{Type: sdk.TypeIPv6, Value: address.String()}
}

// parseIPv4 reads four decimal octets from the start of text and returns their length, or 0. Leading
// zeros suggest a version number, so they pass only when lenient or when all octets are padded alike.
func parseIPv4(text string, lenient bool) (netip.Addr, int) {
	var octets [4]byte
	i, padded := 0, false
	for n := range octets {
		if n > 0 {
			if !strings.HasPrefix(text[i:], ".") {
				return netip.Addr{}, 0
			}
			i++
		}
		end := skip(text, i, digit, 4)
		if end == i || end-i > 3 {
			return netip.Addr{}, 0
		}
		value, _ := strconv.Atoi(text[i:end])
		if value > 255 {
			return netip.Addr{}, 0
		}
		padded = padded || end-i > 1 && text[i] == '0'
		octets[n], i = byte(value), end
	}
	if padded && !lenient && i != len("000.000.000.000") {
		return netip.Addr{}, 0
	}
	return netip.AddrFrom4(octets), i
}

func (s *scanner) ipv4(start int) int {
	if s.at(start-1) == '.' && s.is(start-2, digit) {
		return 0
	}
	address, length := parseIPv4(s.text[start:], true)
	if length == 0 {
		return s.wrappedIPv4(start)
	}
	end := start + length
	defanged := s.defanged(start, end)
	if _, strict := parseIPv4(s.text[start:], false); !defanged && (strict == 0 || s.is(end, letter)) {
		return 0
	}
	if s.at(end) == '.' && s.is(end+1, digit) && !s.hasDottedPort(start, end) || hasPrefixFold(s.text[end:], ".in-addr.") {
		return 0
	}
	if resume := s.cidr(address, start, end); resume > 0 {
		return resume
	}
	if !defanged && s.isVersion(address, start, end) {
		s.lastVersion = end
		return end
	}
	s.hostOrURL(addressLink(address), start, end)
	return end
}

// wrappedIPv4 reads an address that a line break cut after one of its dots.
func (s *scanner) wrappedIPv4(start int) int {
	head := strings.TrimSuffix(s.lineAfter(start, len("255.255.255.\r\n")), "\r")
	next, broken := afterLineBreak(s.text, start+len(head))
	if !broken || !strings.HasSuffix(head, ".") {
		return 0
	}
	address, length := parseIPv4(head+s.ahead(next, len("255.255.255")), false)
	end := next + length - len(head)
	// Without defanging, "in version 2.\n1.5.3 follows" would pass.
	if length <= len(head) || s.is(end, alphanumeric) || s.at(end) == '.' && s.is(end+1, digit) || !s.defanged(start, end) && address.As4()[0] < 32 {
		return 0
	}
	return s.found(sdk.TypeIPv4, address.String(), start, end)
}

// hasDottedPort recognises the address.port of tcpdump and BSD netstat.
func (s *scanner) hasDottedPort(start, end int) bool {
	port := s.skip(end+1, digit, 5)
	if s.is(port, alphanumeric) || s.at(port) == '.' && s.is(port+1, digit) {
		return false
	}
	line := s.lineBefore(start, 60)
	return s.ahead(port, 2) == " >" || strings.HasSuffix(line, "> ") || strings.HasPrefix(line, "tcp") || strings.HasPrefix(line, "udp")
}

func (s *scanner) cidr(address netip.Addr, start, end int) int {
	last := s.skip(end+1, digit, 3)
	if s.at(end) != '/' || last == end+1 || s.is(last, alphanumeric) || oneOf(s.at(last), "./_?") && s.is(last+1, alphanumeric) {
		return 0
	}
	bits, _ := strconv.Atoi(s.text[end+1 : last])
	// A short prefix after a host address, as in 192.0.2.7/1, is a path.
	prefix := netip.PrefixFrom(address, bits)
	if !prefix.IsValid() || bits < 8 && prefix != prefix.Masked() {
		return 0
	}
	return s.found(sdk.TypeCIDR, prefix.String(), start, last)
}

// isVersion tells a version or section number from an address.
func (s *scanner) isVersion(address netip.Addr, start, end int) bool {
	const small = 32
	if s.at(end) == ':' && s.is(end+1, digit) {
		return false
	}
	octets := address.As4()
	modest := octets[0] < small && octets[1] < small
	previous, previousStart := s.previousWord(start)
	switch nearest := s.cueBefore(start, 1); {
	case s.opensRange(end) || strings.HasSuffix(strings.TrimSuffix(s.behind(start, 3), " "), "§"):
		return true
	case nearest == cueHost:
		return false
	case nearest == cueVersion && (modest || len(previous) == 1 || hasPrefixFold(previous, "ver") || hasSuffixFold(previous, "version")):
		return true
	case s.continuesList(s.lastVersion, start) && !strings.Contains(s.text[s.lastVersion:start], "\n"):
		return true
	case octets[0] != 0 && octets[1] == 0 && octets[2] == 0 && octets[3] == 0:
		return true
	case oneOf(s.at(start-1), "/-_") && s.is(start-2, letter) && s.at(previousStart-1) != '/':
		return modest || octets[1] == 0 // Chrome/118.0.1.2, setup-1.2.3.4
	case !modest:
		return false
	case s.at(end) == '-' && s.is(end+1, lower): // 5.15.0.91-generic
		return true
	}
	if nearest := s.cueBefore(start, 4); nearest == cueVersion || nearest == cueHost {
		return nearest == cueVersion
	}
	if octets[0] == 10 && octets[1] == 0 || octets[0] == octets[1] && octets[1] >= octets[2] && octets[0] > 3 || octets == [4]byte{1, 1, 1, 1} {
		return false // private networks and public resolvers
	}
	afterProduct := previous != "" && s.at(start-1) == ' ' && s.is(start-2, alphanumeric) && s.is(previousStart, upper) && len(previous) > 3
	heading := s.lineBefore(start, 1) == "" && s.at(end) == ' ' && s.is(end+1, upper) && max(octets[2], octets[3]) < small
	return afterProduct && octets[2] < 100 || heading || s.cueOfColumn(start) == cueVersion
}

// opensRange recognises the words that follow the first or last of a range of versions, and not "and later moved".
func (s *scanner) opensRange(end int) bool {
	for _, phrase := range [...]string{" and earlier", " and prior", " and below", " and above", " or later", " or earlier", " or newer", " and later."} {
		if strings.HasPrefix(s.text[end:], phrase) {
			return true
		}
	}
	return false
}

func (s *scanner) ipv6(start, firstEnd int) int {
	const longest = 45
	// Addresses in use start with 2, 3 or f, or are NAT64; that alone rules out times and C++ names.
	inUse := firstEnd-start == 4 && oneOf(s.text[start], "23fF") || s.ahead(start, 7) == "64:ff9b"
	if !inUse || s.at(firstEnd) != ':' || s.at(start-1) == ':' && start >= 5 && all(s.text[start-5:start-1], hex) {
		return 0
	}
	end := start
	for end-start <= longest && (s.is(end, hex) || s.at(end) == ':' || s.at(end) == '.' && s.is(end+1, digit)) {
		end++
	}
	if s.is(end, alphanumeric) {
		return 0
	}
	literal := s.text[start:end]
	if !strings.HasSuffix(literal, "::") {
		literal = strings.TrimSuffix(literal, ":")
	}
	if dot := strings.IndexByte(literal, '.'); dot > 0 && strings.Count(literal, ".") == 1 {
		literal = literal[:dot] // tcpdump's port
	}
	address, err := netip.ParseAddr(literal)
	if err != nil || classesIn(literal)&digit == 0 {
		return 0
	}
	if resume := s.cidr(address, start, start+len(literal)); resume > 0 {
		return resume
	}
	return s.found(sdk.TypeIPv6, address.String(), start, start+len(literal))
}

func (s *scanner) loopback(i int) int {
	if s.ahead(i, 3) == "::1" && (i == 0 || s.is(i-1, blank)) && !s.is(i+3, alphanumeric) && s.at(i+3) != ':' {
		return s.found(sdk.TypeIPv6, "::1", i, i+3)
	}
	return 0
}

func (s *scanner) mac(start int) int {
	const length = len("00:00:00:00:00:00")
	text, separator := s.ahead(start, length), s.at(start+2)
	if len(text) < length || s.is(start+length, alphanumeric) {
		return 0
	}
	for i := range length {
		if i%3 == 2 && text[i] != separator || i%3 != 2 && classes[text[i]]&hex == 0 {
			return 0
		}
	}
	isPair := func(i int) bool {
		return s.is(i, hex) && s.is(i+1, hex) && !s.is(i-1, alphanumeric) && !s.is(i+2, alphanumeric)
	}
	if s.at(start-1) == separator && isPair(start-3) || s.at(start+length) == separator && isPair(start+length+1) {
		return 0 // part of a longer fingerprint
	}
	if separator == '-' && classesIn(text)&letter == 0 && text[0] != '0' {
		return 0 // a date and time
	}
	return s.found(sdk.TypeMAC, strings.ToLower(strings.ReplaceAll(text, "-", ":")), start, start+length)
}

// dottedMAC reads Cisco's aabb.ccdd.eeff.
func (s *scanner) dottedMAC(start int) int {
	const length = len("0000.0000.0000")
	text := s.ahead(start, length)
	if len(text) < length || text[9] != '.' || s.at(start-1) == '.' || s.nameEnd(start+length) > start+length+1 || s.is(start+length, alphanumeric) {
		return 0
	}
	digits := strings.ToLower(text[:4] + text[5:9] + text[10:])
	if kinds := classesIn(digits); !all(digits, hex) || kinds&digit == 0 || kinds&letter == 0 {
		return 0
	}
	pairs := make([]string, 0, 6)
	for i := 0; i < len(digits); i += 2 {
		pairs = append(pairs, digits[i:i+2])
	}
	return s.found(sdk.TypeMAC, strings.Join(pairs, ":"), start, start+length)
}
