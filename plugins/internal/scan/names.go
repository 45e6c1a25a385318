package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"

	"github.com/assay-cti/assay/sdk"
)

const (
	maxNameLength  = 253
	maxLabelLength = 63
)

// nameEnd returns the end of the run of labels and single dots at i.
func (s *scanner) nameEnd(i int) int {
	for i < len(s.text) {
		switch c := s.text[i]; {
		case classes[c]&alphanumeric != 0 || c == '-' || c == '_' || c == '.' && s.at(i+1) != '.':
			i++
		case c >= utf8.RuneSelf && nameLetterSize(s.text[i:]) > 0:
			i += nameLetterSize(s.text[i:])
		default:
			return i
		}
	}
	return i
}

// name reads the dotted name at start as an e-mail address, a host, the start of a URL or a file name.
func (s *scanner) name(start int) {
	end := s.nameEnd(start)
	s.namesFrom = end
	if oneOf(s.at(end), "@+%") && s.email(start, end) {
		return
	}
	if s.at(start-1) == '%' && end-start > 2 && all(s.text[start:start+2], hex) && oneOf(s.text[start], "23") {
		start += 2 // the rest of a percent escape
	}
	if strings.IndexByte(s.text[start:max(start, end-1)], '.') < 0 {
		return
	}
	end = start + len(strings.TrimRight(s.text[start:end], ".-_"))
	if s.text[start] == '_' && s.at(end) == '_' { // Markdown's emphasis
		start = end - len(strings.TrimLeft(s.text[start:end], "_"))
	}
	name := s.text[start:end]
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 || len(name) > maxNameLength || all(name[dot+1:], digit) && !s.defanged(start, end) || lookupFold(words().products, name) {
		return
	}
	kind := lookupFold(words().endings, name[dot+1:])
	isFile := kind&extension != 0 || kind&rareExtension != 0 && strings.Count(name, ".") == 1 && !s.defanged(start, end) &&
		(isCapitalised(name[:dot]) && s.nearestCue(start, end) != cueHost || s.nearestCue(start, end) == cueFile && s.at(end) != '/')
	var host string
	var hostEnd int
	if kind&onlyExtension == 0 {
		host, hostEnd = s.host(start, end)
	}
	switch {
	case host != "" && (!isFile || hostEnd == end) && s.readsAsHost(start, hostEnd, isFile):
		s.lastName.end, s.lastName.cue = hostEnd, cueHost
		s.hostOrURL(sdk.Link{Type: sdk.TypeDomain, Value: host}, start, hostEnd)
	case isFile && s.at(end) != '(' && !s.isMember(start, end):
		s.lastName.end, s.lastName.cue = end, cueFile
		start = s.spacedFileNameStart(start, end)
		s.found(sdk.TypeFileName, s.text[start:end], start, end)
	}
}

// unspacedHost reads a defanged host in Chinese, Japanese or Korean, if it is set off from the prose before it.
func (s *scanner) unspacedHost(start int) int {
	const longest = 45 // bytes: fifteen characters
	letters := func(i int) int {
		window := s.ahead(i, longest)
		return i + len(window) - len(strings.TrimLeftFunc(window, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }))
	}
	dot := letters(start)
	if dot == start || s.at(dot) != '.' || !s.defanged(dot, dot+1) {
		return 0
	}
	end := dot + len(strings.TrimRight(s.text[dot:s.nameEnd(dot)], "."))
	for end = max(end, letters(dot+1)); end > dot+1; end-- {
		if utf8.RuneStart(s.at(end)) && !s.is(end, alphanumeric) {
			if host := canonicalHost(s.text[start:end]); host != "" {
				s.namesFrom = end
				s.hostOrURL(sdk.Link{Type: sdk.TypeDomain, Value: host}, start, end)
				return end
			}
		}
	}
	return 0
}

// host returns the canonical host that starts the name, and its end. It leaves out what prose or a
// table glued on, as in "evil.com.The" and "evil.com-based".
func (s *scanner) host(start, end int) (string, int) {
	name := s.text[start:end]
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || len(name) > maxNameLength {
		return "", 0
	}
	last := name[dot+1:]
	previous := name[strings.LastIndexByte(name[:dot], '.')+1 : dot]
	endsSafely := len(previous) < dot && (words().endings[previous]&safeTLD != 0 || s.defanged(start, start+dot) && isTLD(previous))
	cut := len(name)
	switch word := skip(last, 0, lower, len(last)); {
	case endsSafely && !s.defanged(start+dot, end) && !words().packageRoots[name[:strings.IndexByte(name, '.')]] && (isCapitalised(last) || !isTLD(last) && !HasExtension(name)):
		cut = dot
	case word == 0 || word == len(last) || strings.HasPrefix(last, "xn--"):
	case s.defanged(start, end) || words().endings[last[:word]]&safeTLD != 0 && classes[last[word]]&digit == 0 && last[word] != '_':
		cut = dot + 1 + word
	}
	if host := canonicalHost(name[:cut]); host != "" {
		return host, start + cut
	}
	return "", 0
}

func isTLD(label string) bool {
	return lookupFold(words().endings, label)&(safeTLD|commonTLD|privateTLD) != 0 || isListedTLD(label)
}

func isListedTLD(label string) bool {
	if len(label) < 2 || classes[label[0]]&digit != 0 {
		return false
	}
	label = strings.ToLower(label)
	_, listed := publicsuffix.PublicSuffix("a.a." + label)
	return listed || label == "za" // the one that is listed only by its second levels
}

// canonicalHost returns the name in lower case and punycode, or "" if it cannot be a host on the internet.
func canonicalHost(name string) string {
	kinds := classesIn(name)
	if kinds&(upper|nonASCII) != 0 {
		name = strings.ToLower(name)
	}
	if kinds&nonASCII != 0 {
		var err error
		if name, err = idna.Punycode.ToASCII(norm.NFKC.String(name)); err != nil {
			return ""
		}
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || len(name) > maxNameLength || !isTLD(name[dot+1:]) {
		return ""
	}
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > maxLabelLength || label[0] == '-' || label[len(label)-1] == '-' {
			return ""
		}
	}
	return name
}

// readsAsHost decides whether a name with a real top-level domain is a host, or else a file or code.
func (s *scanner) readsAsHost(start, end int, mayBeFile bool) bool {
	name := s.text[start:end]
	first, _, _ := strings.Cut(name, ".")
	dot := strings.LastIndexByte(name, '.')
	last := name[dot+1:]
	kind := lookupFold(words().endings, last)
	registered := name[strings.LastIndexByte(name[:dot], '.')+1 : dot]
	hasPath := s.at(end) == '/' && s.is(end+1, alphanumeric) || s.at(end) == ':' && s.is(end+1, digit) && !mayBeFile

	switch {
	case strings.EqualFold(first, "www"):
		return true
	case s.defanged(start, end):
		return !mayBeFile || hasPath || s.nearestCue(start, end) != cueFile && !strings.Contains(registered, "_")
	case strings.Contains(registered, "_") || s.at(start-1) == '\\' && s.at(start-2) != '\\' || s.looksLikeCode(start, end, kind):
		return false
	case mayBeFile:
		return hasPath || lookupFold(words().endings, registered)&safeTLD != 0 && len(registered) < dot || s.nearestCue(start, end) == cueHost
	case kind&safeTLD != 0:
		return true
	}
	nearest := s.nearestCue(start, end)
	switch {
	case hasPath && len(registered) > 1 || hasPath && len(last) == 2:
		return true
	case lookupFold(words().codeWords, first) && (len(first) == dot || lookupFold(words().codeWords, registered) || first == "self" || first == "this") || nearest == cueCode || len(registered) < 2:
		return false
	case kind&privateTLD != 0 || classesIn(last)&nonASCII != 0:
		return nearest == cueHost || last == "example"
	case len(last) == 2 && !words().shortWords[last] || kind&commonTLD != 0:
		return len(registered) > 2 || nearest == cueHost || len(first) < dot
	case len(last) == 2:
		return nearest == cueHost || len(registered) > 5 || len(first) < dot || strings.Contains(registered, "-") || s.standsAlone(start, end)
	case kind&member != 0:
		return nearest == cueHost || strings.Contains(registered, "-") && last != "target" || s.standsAlone(start, end)
	}
	return nearest == cueHost || len(registered) > 3
}

func (s *scanner) looksLikeCode(start, end int, kind ending) bool {
	name := s.text[start:end]
	first, _, _ := strings.Cut(name, ".")
	dot := strings.LastIndexByte(name, '.')
	last := name[dot+1:]
	safe := kind&safeTLD != 0
	mixedCase := classesIn(name)&letter == letter
	switch {
	case s.at(end) == '(' && (!safe || mixedCase), s.at(start-1) == '$', s.at(start-1) == '.' && oneOf(s.at(start-2), ")]"):
		return true
	case !safe && (oneOf(s.at(end), "[=") || strings.HasPrefix(s.ahead(end, 3), " = ")):
		return true
	case lookupFold(words().packageRoots, first) && len(first) < dot && (!safe || last == "net"):
		return true
	case s.at(start-1) == '/' && mixedCase && s.is(start-2, alphanumeric) && len(last) == 2: // Win32/Agent.HK
		return true
	case mixedCase && classesIn(last)&upper != 0:
		// System.Net and "it ends.So" are no hosts, but Evil.Com is.
		return !safe || strings.EqualFold(last, "net") && (lookupFold(words().codeWords, first) || last == "NET")
	case mixedCase && !safe && classesIn(name[1:])&upper != 0:
		return s.nearestCue(start, end) != cueHost
	}
	family, _, _ := strings.Cut(first, "-")
	return mixedCase && len(first) < dot && lookupFold(words().threatWords, family) && len(last) == 2
}

func (s *scanner) nearestCue(start, end int) cue {
	if s.continuesList(s.lastName.end, start) {
		if after := s.cueAfter(end); after != 0 {
			return after
		}
		return s.lastName.cue
	}
	for _, meaning := range [...]cue{s.cueBefore(start, 1), s.cueAfter(end), s.cueBefore(start, 5), s.cueOfColumn(start)} {
		if meaning != 0 && meaning != cueVersion {
			return meaning
		}
	}
	return 0
}

// standsAlone reports whether the span is all of its line or cell, as in a list of indicators.
func (s *scanner) standsAlone(start, end int) bool {
	before, after := strings.TrimRight(s.behind(start, 8), " -*"), strings.TrimLeft(s.ahead(end, 8), " \r")
	return (before == "" && start < 8 || before != "" && oneOf(before[len(before)-1], "\n\t|")) &&
		(after == "" && end+8 > len(s.text) || after != "" && oneOf(after[0], "\n\t|"))
}

func (s *scanner) foundWithHost(match Match, host sdk.Link, hostStart, hostEnd int) {
	if host.Value == "" {
		s.emit(match)
		return
	}
	host.Relation = sdk.RelationHost
	match.Host = host
	s.emit(match)
	hostMatch := s.match(host.Type, host.Value, hostStart, hostEnd)
	hostMatch.Defanged = match.Defanged
	s.emit(hostMatch)
}
