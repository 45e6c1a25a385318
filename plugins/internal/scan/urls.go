package scan

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/assay-cti/assay/sdk"
)

// maxURLLength is past what servers accept. Of a longer URL only the host is reported.
const maxURLLength = 8 << 10

// schemeURL reads a URL whose scheme ends at colon.
func (s *scanner) schemeURL(colon int) int {
	if !oneOf(s.at(colon+1), `/\`) {
		return 0
	}
	separator := s.ahead(colon, 3)
	authority := colon + 3
	switch {
	case separator == "://", separator == `:\\`:
	case strings.HasPrefix(separator, "//"), strings.HasPrefix(separator, ":/"):
		authority--
	default:
		return 0
	}
	scheme, start, disarmed := s.schemeBefore(colon)
	if s.at(colon-1) == ' ' && separator == "://" {
		scheme, start, _ = s.schemeBefore(colon - 1)
		disarmed = true
	}
	if scheme == "" || separator != "://" && !strings.HasPrefix(scheme, "http") {
		return 0
	}
	if disarmed && s.at(authority) == ' ' {
		authority++
	}
	if s.behind(start, 6) == "/v3/__" {
		return 0 // unwrap decodes it
	}
	nested := start < s.addressesFrom
	if !nested {
		s.nestedURLs = 0
	} else if s.nestedURLs++; s.nestedURLs > maxNesting {
		return 0
	}

	hostStart := s.afterUserInfo(authority)
	host, written, hostEnd := s.urlHost(hostStart)
	if written == "" {
		return 0
	}
	rest, end := s.urlRest(start, hostEnd, nested)
	if end-start > maxURLLength {
		s.namesFrom, s.addressesFrom = end, end
		if host.Value != "" {
			s.found(host.Type, host.Value, hostStart, hostEnd)
		}
		return hostEnd
	}
	match := s.match(sdk.TypeURL, scheme+"://"+s.text[authority:hostStart]+written+rest, start, end)
	match.Defanged = match.Defanged || disarmed
	s.foundURL(match, host, hostStart, hostEnd, end)
	return hostEnd
}

func (s *scanner) foundURL(match Match, host sdk.Link, hostStart, hostEnd, end int) {
	s.foundWithHost(match, host, hostStart, hostEnd)
	s.namesFrom, s.addressesFrom = max(s.namesFrom, end), max(s.addressesFrom, end)
	s.unwrap(match)
}

// schemeBefore reads the scheme that ends at colon through h[tt]p, h**p and hXXp, and says whether it was so disarmed.
func (s *scanner) schemeBefore(colon int) (scheme string, start int, disarmed bool) {
	for _, plain := range [...]string{"https", "http"} {
		if s.behind(colon, len(plain)) == plain {
			return plain, colon - len(plain), false
		}
	}
	const longest = 12
	var buffer [longest]byte
	first := longest
	for i := colon - 1; i >= 0 && first > 0 && colon-i <= longest+2; i-- {
		switch c := s.text[i]; {
		case oneOf(c, "[]()"):
			continue
		case oneOf(c, "*_#-"):
			buffer[first-1] = 'x'
		case classes[c]&alphanumeric != 0 || c == '+':
			buffer[first-1] = c | 0x20
		default:
			first = 0
			continue
		}
		first--
		// The longest spelling wins. Only http may be glued to the word before it.
		if known := words().schemes[string(buffer[first:])]; known != "" && (!s.is(i-1, letter) || strings.HasPrefix(known, "http")) {
			scheme, start = known, i
		}
	}
	return scheme, start, scheme != "" && !strings.EqualFold(scheme, s.text[start:colon])
}

// afterUserInfo returns where the host starts: after the last @ of the authority, if it has one.
func (s *scanner) afterUserInfo(authority int) int {
	const maxUserInfo = 256
	host := authority
	for i := authority; i < authority+maxUserInfo && !s.is(i, urlEnd) && !oneOf(s.at(i), "/?#,;'()") && s.at(i) < utf8.RuneSelf; i++ {
		if s.at(i) == '@' && !hasPrefixFold(s.ahead(i+1, 5), "http:") {
			host = i + 1
		}
	}
	return host
}

// urlHost returns the host as a finding, if it is one, and as it stands in the canonical URL.
func (s *scanner) urlHost(start int) (host sdk.Link, written string, end int) {
	if s.at(start) == '[' {
		literal, _, closed := strings.Cut(s.ahead(start+1, 64), "]")
		if address, err := netip.ParseAddr(literal); closed && err == nil && address.Zone() == "" {
			return addressLink(address), "[" + strings.ToLower(literal) + "]", start + len(literal) + 2
		}
		return host, "", 0
	}
	name := strings.TrimRight(s.text[start:s.nameEnd(start)], ".-_")
	if address, length := parseIPv4(name, true); length > 0 && (length == len(name) || canonicalHost(name) == "") {
		return addressLink(address), name[:length], start + length
	}
	if domain, end := s.host(start, start+len(name)); domain != "" {
		return sdk.Link{Type: sdk.TypeDomain, Value: domain}, norm.NFC.String(strings.ToLower(s.text[start:end])), end
	}
	// A number, or a local name with a path or port, is a host as well. Anything else is a placeholder or cut short.
	end = start + len(name)
	if name == "" || len(name) > maxNameLength || !s.is(start, alphanumeric) || !oneOf(s.at(end), "/:") && (len(name) < 8 || !all(name, digit)) {
		return host, "", 0
	}
	return host, strings.ToLower(name), end
}

// hostOrURL reports a host that has no scheme, and the URL too when a path follows.
func (s *scanner) hostOrURL(host sdk.Link, start, hostEnd int) {
	rest, end := s.urlRest(start, hostEnd, false)
	slash := strings.IndexByte(rest, '/')
	if slash < 0 || slash == len(rest)-1 || end-start > maxURLLength || isAlternative(host, rest[slash+1:]) {
		s.found(host.Type, host.Value, start, hostEnd)
		if end-start > maxURLLength {
			s.namesFrom, s.addressesFrom = end, end
		}
		return
	}
	s.foundURL(s.match(sdk.TypeURL, norm.NFC.String(strings.ToLower(s.text[start:hostEnd]))+rest, start, end), host, start, hostEnd, end)
}

// isAlternative tells "a.com/b.com" and "192.0.2.1:53/udp" from a host with a path.
func isAlternative(host sdk.Link, path string) bool {
	if _, length := parseIPv4(path, false); length == len(path) && host.Type == sdk.TypeIPv4 {
		return true
	}
	dot := strings.LastIndexByte(path, '.')
	return strings.EqualFold(path, "tcp") || strings.EqualFold(path, "udp") ||
		dot > 0 && !strings.ContainsAny(path, "/?=") && words().endings[path[dot+1:]] == safeTLD
}

// urlRest returns the port, path, query and fragment after a host, joined over line breaks, and their end.
func (s *scanner) urlRest(start, hostEnd int, nested bool) (string, int) {
	end := hostEnd
	if port := s.skip(end+1, digit, 6); s.at(end) == ':' && port > end+1 && port-end <= 6 {
		end = port
	}
	if !oneOf(s.at(end), "/?#") {
		return s.text[hostEnd:end], end
	}
	end = s.pathEnd(start, end, nested)
	rest := s.text[hostEnd:end]
	for end-start <= maxURLLength {
		next, broken := afterLineBreak(s.text, end)
		if !broken {
			break
		}
		nextEnd := s.pathEnd(start, next, nested)
		if !s.continuesURL(start, rest, next, nextEnd) {
			break
		}
		rest, end = rest+s.text[next:nextEnd], nextEnd
	}
	return rest, end
}

// pathEnd returns where the URL that began at start stops, reading from i.
func (s *scanner) pathEnd(start, i int, nested bool) int {
	from, before := i, s.at(start-1)
	open, firstOpen := 0, 0
	inQuery, unspaced := false, false
scan:
	for ; !s.is(i, urlEnd); i++ {
		if i-start > maxURLLength {
			return i
		}
		switch c := s.text[i]; c {
		case '(', '[', '{':
			if open++; open == 1 {
				firstOpen = i
			}
		case ')', ']', '}':
			if open--; open < 0 {
				break scan
			}
		case '?':
			inQuery = true
		case '&':
			if s.at(i+1) == '&' && s.at(s.skip(i+2, alphanumeric, 16)) != '=' || nested && !inQuery {
				break scan
			}
		case '\'':
			if before == '\'' || !s.is(i+1, letter) {
				break scan
			}
		case ',':
			if before == ',' || !inQuery && (before == '\n' || start == 0) || s.startsIndicator(i+1) {
				break scan
			}
		case ';':
			if name := s.skip(i+1, alphanumeric, 32); s.at(name) != '=' && s.behind(i, 4) != "&amp" && s.behind(i, 2) != "__" {
				break scan
			}
		case ':':
			// A second URL ends this one, unless it is its parameter or path.
			if strings.HasPrefix(s.text[i:], "://") {
				if scheme, next, _ := s.schemeBefore(i); scheme != "" && next > from && !oneOf(s.at(next-1), "=/?_#") {
					i = from + len(strings.TrimRight(s.text[from:next], "@*!"))
					break scan
				}
			}
		default:
			if c < utf8.RuneSelf {
				continue
			}
			r, size := utf8.DecodeRuneInString(s.text[i:])
			unspaced = unspaced && s.at(i-1) >= utf8.RuneSelf || oneOf(s.at(i-1), "/=")
			if nameLetterSize(s.text[i:]) == 0 && (!unspaced || !unicode.IsLetter(r)) {
				break scan
			}
			i += size - 1
		}
	}
	if open > 0 {
		i = firstOpen // a placeholder or a remark with spaces in it
	}
	if bracket := strings.LastIndexByte(s.text[from:i], '['); bracket > 0 && oneOf(s.at(from+bracket-1), ".,") {
		if all(strings.TrimRight(s.text[from+bracket+1:i], "].,"), digit) {
			i = from + bracket // a footnote
		}
	}
	trailing := ".,;:!?*'"
	if before == '_' || before == '~' {
		trailing += string(before)
	}
	return from + len(strings.TrimRight(s.text[from:i], trailing))
}

// startsIndicator reports whether an address, host or hash starts at i.
func (s *scanner) startsIndicator(i int) bool {
	token := s.ahead(i, maxLabelLength+2)
	token = token[:(&scanner{text: token}).nameEnd(0)]
	if _, length := parseIPv4(token, false); length > 0 {
		return true
	}
	return len(token) >= md5Length && all(token, hex) || !HasExtension(token) && canonicalHost(strings.TrimRight(token, ".")) != ""
}

// continuesURL decides whether the first token of the next line is the rest of a URL.
func (s *scanner) continuesURL(start int, soFar string, next, nextEnd int) bool {
	token := s.text[next:nextEnd]
	if len(token) < 2 || strings.Contains(token, ":/") || s.at(nextEnd) == '\\' || s.at(nextEnd) == ':' || token == "and/or" || token == "N/A" {
		return false
	}
	if !s.is(next, alphanumeric) && !oneOf(token[0], "?&%=_") || s.startsIndicator(next) || s.defanged(next, next+strings.IndexByte(token+"/", '/')) && !HasExtension(token) {
		return false
	}
	if all(strings.ReplaceAll(token, "/", ""), digit|upper) && strings.Count(token, "/") > 0 && !strings.HasSuffix(token, "/") {
		return false // a date, or TCP/IP
	}
	inProse := strings.Count(strings.TrimSpace(s.lineBefore(start, 40)), " ") > 0
	switch soFar[len(soFar)-1] {
	case '_', '&', '%', '+', '-':
		return true
	case '=':
		return !strings.HasSuffix(soFar, "==") && classesIn(token)&digit != 0 && inProse
	case '/':
		return strings.ContainsAny(token, "/?") || inProse && len(soFar) > 1 && (HasExtension(token) || strings.Count(token, "-") > 1 && s.is(next, lower))
	}
	return oneOf(token[0], "?&%=")
}
