package scan

import (
	"strings"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

const maxPathLength = 512

// spacedEndings are last parts of keys and folders that hold a space. Unquoted, nothing else shows where such a part ends.
var spacedEndings = []string{
	"Internet Settings", "Internet Explorer", "Windows Defender", "Windows NT", "User Shell Folders", "Shell Folders",
	"Image File Execution Options", "Terminal Server Client", "Terminal Server", "Session Manager", "Real-Time Protection",
	"Control Panel", "Program Files (x86)", "Program Files", "Common Files", "Start Menu", "Application Data",
	"Application Support", "Local Settings", "Local State", "Login Data", "User Data", "Web Data", "All Users",
}

// drivePath reads C:\... from its drive letter.
func (s *scanner) drivePath(start int) bool {
	separator := s.at(start + 2)
	if s.at(start+1) != ':' || !s.is(start, letter) || separator != '\\' && (separator != '/' || s.at(start+3) == '/') {
		return false
	}
	return s.foundPath(start, start+2, separator)
}

// rootedPath reads a path that starts with punctuation: %TEMP%\, $env:TEMP\, \\server\, ~/ or /etc/.
func (s *scanner) rootedPath(start int) {
	if s.is(start-1, alphanumeric) {
		return
	}
	root := s.skip(start+1, alphanumeric, 32)
	switch s.text[start] {
	case '%':
		for oneOf(s.at(root), "_()") && root-start < 32 {
			root = s.skip(root+1, alphanumeric, 32)
		}
		if root > start+2 && s.at(root) == '%' && oneOf(s.at(root+1), `\/`) {
			s.foundPath(start, root+1, s.at(root+1))
		}
	case '$':
		if hasPrefixFold(s.text[start:], "$env:") {
			root = s.skip(root+1, alphanumeric, 32)
		} else if !s.is(start+1, upper) {
			return
		}
		if oneOf(s.at(root), `\/`) {
			s.foundPath(start, root, s.at(root))
		}
	case '~':
		if s.at(start+1) == '/' {
			s.foundPath(start, start+1, '/')
		}
	case '\\':
		s.backslashPath(start)
	case '/':
		if s.behind(start, 2) == "](" { // a page's own picture or link, in Markdown
			s.namesFrom = s.pathEnd(start, start, false)
			return
		}
		if device := s.ahead(start, len("/dev/tcp/")); device == "/dev/tcp/" || device == "/dev/udp/" {
			s.shellSocket(start + len(device))
			return
		}
		method, _ := s.previousWord(start)
		if lookupFold(words().unixRoots, s.text[start+1:root]) != "" && s.at(root) == '/' && !oneOf(s.at(start-1), "./<]}%*") && method != "GET" && method != "POST" {
			s.foundPath(start, root, '/')
		}
	}
}

// shellSocket reads the host in bash's /dev/tcp/HOST/PORT.
func (s *scanner) shellSocket(start int) {
	if host, _, end := s.urlHost(start); host.Value != "" {
		s.found(host.Type, host.Value, start, end)
		s.namesFrom, s.addressesFrom = end, end
	}
}

func (s *scanner) backslashPath(start int) {
	for _, kernelName := range [...][2]string{{`\REGISTRY\MACHINE`, "HKEY_LOCAL_MACHINE"}, {`\REGISTRY\USER`, "HKEY_USERS"}} {
		if hasPrefixFold(s.text[start:], kernelName[0]) {
			s.foundKey(kernelName[1], start, start+len(kernelName[0]))
			return
		}
	}
	slashes := len(s.ahead(start, 5)) - len(strings.TrimLeft(s.ahead(start, 5), `\`))
	server := start + slashes
	if slashes != 2 && slashes != 4 || oneOf(s.at(start-1), `\]}%>.`) {
		return
	}
	name, _, closed := strings.Cut(s.ahead(server, maxLabelLength*2), `\`)
	isEscape := len(name) <= len("u0000") && name != "" && oneOf(name[0], "xurnt") && all(name[1:], hex)
	if !closed || name == "" || isEscape || strings.ContainsAny(name, " \t\n\"'/,;()") || !s.foundPath(start, server+len(name), '\\') {
		return
	}
	if address, length := parseIPv4(name, false); length > 0 {
		s.found(sdk.TypeIPv4, address.String(), server, server+length)
	} else if name, _, _ = strings.Cut(name, "@"); s.nameEnd(server) == server+len(name) && canonicalHost(name) != "" {
		s.found(sdk.TypeDomain, canonicalHost(name), server, server+len(name))
	}
}

func (s *scanner) foundPath(start, root int, separator byte) bool {
	end := s.pathPartsEnd(start, root, separator)
	if classesIn(s.text[root:end])&(alphanumeric|nameJoiner) == 0 {
		return false
	}
	s.found(sdk.TypeFilePath, s.text[start:end], start, end)
	s.namesFrom, s.addressesFrom = end, end
	return true
}

func (s *scanner) registryKey(start int) bool {
	end := start
	for (s.is(end, letter) || s.at(end) == '_') && end-start < 24 {
		end++
	}
	hive := lookupFold(words().hives, s.text[start:end])
	if s.at(end) == ':' {
		end++
	}
	return hive != "" && s.foundKey(hive, start, end)
}

func (s *scanner) foundKey(hive string, start, root int) bool {
	if s.at(root) != '\\' {
		return false
	}
	end := s.pathPartsEnd(start, root, '\\')
	parts := strings.FieldsFunc(s.text[root:end], func(r rune) bool { return r == '\\' })
	if len(parts) == 0 {
		return false
	}
	s.found(sdk.TypeRegistryKey, hive+`\`+strings.Join(parts, `\`), start, end)
	s.namesFrom, s.addressesFrom = end, end
	return true
}

// pathPartsEnd returns the end of the path or key that began at start and has a separator at root.
func (s *scanner) pathPartsEnd(start, root int, separator byte) int {
	if end := s.quotedPathEnd(start, root); end > 0 {
		return end
	}
	end, partStart := root, root
	for end-start < maxPathLength {
		if s.at(end) == separator {
			end++
			partStart = end
			continue
		}
		next := s.pathWordEnd(end, separator)
		if next == end && s.at(end) == ' ' && end > partStart {
			next = s.acrossSpaces(partStart, end, separator)
		}
		if next == end {
			break
		}
		end = next
	}
	return root + len(strings.TrimRight(s.text[root:end], ".!"))
}

// quotedPathEnd returns where the closing quote is, or where arguments start if the quotes hold a command.
func (s *scanner) quotedPathEnd(start, root int) int {
	quote := s.at(start - 1)
	if quote == '[' && hasPrefixFold(s.text[start:], "hkey_") { // a .reg file
		quote = ']'
	} else if !oneOf(quote, "\"'`") {
		return 0
	}
	path, _, closed := strings.Cut(s.lineAfter(root, maxPathLength), string(quote))
	if !closed || strings.ContainsAny(path, "\t|;\"=:") || strings.Contains(path, " /") || strings.Contains(path, " -") && !strings.Contains(path, " - ") {
		return 0
	}
	for i := range len(path) {
		if oneOf(path[i], " ,") && HasExtension(path[:i]) {
			return root + i
		}
	}
	if s.at(start-2) == '\\' {
		path = strings.TrimSuffix(path, `\`) // the quotes are escaped
	}
	return root + len(strings.TrimRight(path, " .,"))
}

// pathWordEnd returns the end of the run of name characters at i. Brackets count when they close, as in <user> or {GUID}.
func (s *scanner) pathWordEnd(i int, separator byte) int {
	for limit := i + maxPathLength; i < limit; {
		switch c := s.at(i); {
		case classes[c]&alphanumeric != 0 || oneOf(c, "._-~$%#@+!*"):
			i++
		case oneOf(c, "([{<"):
			inner, _, closed := strings.Cut(s.lineAfter(i+1, 48), string(")]}>"[strings.IndexByte("([{<", c)]))
			if !closed || inner == "" || inner[0] == '/' || strings.ContainsAny(inner, "\\\"\t") || HasExtension(s.behind(i, 8)) {
				return i
			}
			i += len(inner) + 2
		case c >= utf8.RuneSelf && nameLetterSize(s.text[i:]) > 0:
			i += nameLetterSize(s.text[i:])
		case c == '/' && separator == '\\' && s.is(i+1, letter) && s.is(i+2, letter) && !HasExtension(s.behind(i, 8)):
			i++
		default:
			return i
		}
	}
	return i
}

// acrossSpaces returns how far the part that began at partStart goes on past the space at i: i itself, if prose follows.
func (s *scanner) acrossSpaces(partStart, i int, separator byte) int {
	const maxWords = 4
	if HasExtension(s.text[partStart:i]) || oneOf(s.at(i-1), ".!") {
		return i
	}
	end := i
	for range maxWords {
		start := end + 1
		if s.at(end) != ' ' || !s.is(start, alphanumeric) && !oneOf(s.at(start), "([{<") || hasPrefixFold(s.ahead(start, 2), "hk") {
			break
		}
		end = s.pathWordEnd(start, separator)
		word := strings.TrimRight(s.text[start:end], ".")
		if s.is(start, lower) && (word == "and" || word == "for" || word == "of") && s.is(i+1, letter) && s.is(partStart, upper) && s.at(end) == ' ' {
			continue
		}
		// In a path written all in lower case, only the next separator can vouch for a word.
		if word == "" || s.is(start, lower) && (start > i+1 || s.at(end) != separator || separator == '/') {
			break
		}
		if s.at(end) == separator {
			return end
		}
		if HasExtension(word) && s.is(partStart, upper|digit) && !strings.Contains(s.text[i:start], " and ") {
			return start + len(word)
		}
	}
	for _, known := range spacedEndings {
		if end := partStart + len(known); end > i && hasPrefixFold(s.text[partStart:], known) && !s.is(end, alphanumeric) {
			return end
		}
	}
	return i
}
