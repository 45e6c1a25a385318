package scan

import (
	"strconv"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// hostArtifact tries paths, registry keys, mutexes and user agents at a word.
func (s *scanner) hostArtifact(start, end int) int {
	switch word := s.text[start:end]; {
	case len(word) == 1 && s.drivePath(start), hasPrefixFold(word, "hk") && s.registryKey(start):
		return end
	case len(word) < len("user") || !oneOf(word[0], "GLmMCOuU"):
	case (word == "Global" || word == "Local") && s.at(end) == '\\':
		return s.namespacedMutex(start, end)
	case hasPrefixFold(word, "mutex"), strings.EqualFold(word, "mutant"), strings.HasPrefix(word, "CreateMutex"), strings.HasPrefix(word, "OpenMutex"):
		return s.announcedMutex(start, end)
	case word == "Mozilla" && s.at(end) == '/':
		if agent := s.agentTokens(start); strings.Contains(agent, " ") {
			return s.found(sdk.TypeUserAgent, agent, start, start+len(agent))
		}
	case strings.EqualFold(word, "useragent"):
		return s.announcedAgent(start, end)
	case strings.EqualFold(word, "user") && oneOf(s.at(end), "-_ ") && hasPrefixFold(s.text[end+1:], "agent"):
		return s.announcedAgent(start, end+len("-agent"))
	}
	return 0
}

// quoted returns the text inside the quotes that open at i.
func (s *scanner) quoted(i, limit int) string {
	if !oneOf(s.at(i), "\"'`") {
		return ""
	}
	if inner, _, closed := strings.Cut(s.lineAfter(i+1, limit), string(s.text[i])); closed && inner == strings.TrimSpace(inner) {
		return strings.TrimRight(inner, ",.")
	}
	return ""
}

// token returns the run up to white space at i, without the punctuation of the sentence around it.
func (s *scanner) token(i int) string {
	token := s.ahead(i, maxMutexLength)
	if end := strings.IndexFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"'`|,;<", r) }); end >= 0 {
		token = token[:end]
	}
	if token = strings.TrimRight(token, ".:*"); !strings.Contains(token, "(") {
		token = strings.TrimRight(token, ").")
	}
	return token
}

const maxMutexLength = 260

func (s *scanner) namespacedMutex(start, end int) int {
	name := s.quoted(start-1, maxMutexLength)
	if name == "" {
		name = s.token(start)
	}
	// Local\Temp\x and AppData\Local\x are folders.
	inside := strings.TrimLeft(name[min(end-start, len(name)):], `\`)
	if inside == "" || strings.Contains(inside, `\`) || s.at(start-1) == '\\' || HasExtension(inside) || inside == "Temp" {
		return 0
	}
	return s.found(sdk.TypeMutex, name, start, start+len(name))
}

// announcedMutex reads the name that the word mutex introduces, or follows.
func (s *scanner) announcedMutex(wordStart, wordEnd int) int {
	s.mutexBefore(wordStart)
	if heading := s.lineAfter(wordEnd, 24); s.at(wordEnd+len(heading)) == '\n' &&
		(strings.HasSuffix(strings.TrimSpace(heading), ":") || strings.TrimSpace(heading+s.lineBefore(wordStart, 8)) == "") {
		return s.mutexList(wordEnd + len(heading))
	}
	i, introduced := s.afterIntroduction(wordEnd)
	if name := s.quoted(i, maxMutexLength); name != "" {
		return s.found(sdk.TypeMutex, name, i+1, i+1+len(name))
	}
	name := s.token(i)
	standsAlone := introduced && strings.TrimSpace(s.lineAfter(i+len(name), 4)) == "" && len(name) > 3
	if i == wordEnd || len(name) < 3 || classesIn(name)&alphanumeric == 0 || !isDistinctive(name) && !standsAlone || strings.Contains(name, "Mutex") && strings.ContainsAny(name, "(") ||
		strings.HasPrefix(name, "CreateMutex") || strings.HasPrefix(name, "0x") || HasExtension(name) {
		return 0
	}
	return s.found(sdk.TypeMutex, name, i, i+len(name))
}

// isDistinctive tells a made-up name from a word.
func isDistinctive(name string) bool {
	kinds := classesIn(name)
	return kinds&digit != 0 && kinds&letter != 0 || strings.ContainsAny(name, `_\{`) || len(name) > 1 && classesIn(name[1:])&letter == letter
}

// mutexBefore reads the name in `the "x" mutex` and `"x y" as its mutex`.
func (s *scanner) mutexBefore(wordStart int) {
	line := s.lineBefore(wordStart, 100)
	closing := strings.LastIndexAny(line, "\"`")
	if closing < 0 {
		return
	}
	between := strings.Fields(line[closing+1:])
	opening := strings.LastIndexByte(line[:closing], line[closing])
	if opening < 0 || !strings.HasSuffix(line, " ") || len(between) > 2 || len(between) > 0 && between[0] != "as" {
		return
	}
	quote := wordStart - len(line) + opening
	if name := s.quoted(quote, len(line)); name != "" && (len(between) > 0 || !strings.Contains(name, " ")) {
		s.found(sdk.TypeMutex, name, quote+1, quote+1+len(name))
	}
}

// mutexList reads the lines under a heading, for as long as each is one made-up name and no other kind of indicator.
func (s *scanner) mutexList(end int) int {
	resume := 0
	for {
		start := end
		for start-end < 12 && oneOf(s.at(start), " \t\r\n-*`") {
			start++
		}
		name := s.token(start)
		rest := s.lineAfter(start+len(name), 8)
		if !isDistinctive(name) || strings.Trim(rest, " \r`") != "" || strings.ContainsAny(name, "./:") || all(name, hex) || hasPrefixFold(name, "hk") || len(name) < len("SHA-256!") {
			return resume
		}
		resume = s.found(sdk.TypeMutex, name, start, start+len(name))
		end = resume + len(rest)
	}
}

// afterIntroduction skips the words and signs between a keyword and its value, and reports whether they promise one.
func (s *scanner) afterIntroduction(i int) (int, bool) {
	const maxSteps = 12
	introduced, inCall := false, s.at(i) == '('
	for range maxSteps {
		end := s.skip(i, alphanumeric, 12)
		switch word := strings.ToLower(s.text[i:end]); word {
		case "":
			keyQuote := oneOf(s.at(i), `"'`) && s.is(i-1, alphanumeric) && oneOf(s.at(i+1), ": =,")
			if !keyQuote && !oneOf(s.at(i), " :=(,") && !strings.HasPrefix(s.text[i:], "- ") && !strings.HasPrefix(s.text[i:], "**") {
				return i, introduced
			}
			introduced = introduced || oneOf(s.at(i), ":=")
			i++
			if s.at(i-1) == '*' {
				i++
			}
		case "null", "false", "true", "0", "1", "l":
			if !inCall {
				return i, false
			}
			i = end
		case "named", "called", "name", "names", "value", "string", "header", "object", "is", "was", "of", "with", "the", "set", "to", "as",
			"created", "used":
			if oneOf(s.at(end), "-_/.") && s.is(end+1, alphanumeric) {
				return i, introduced
			}
			i = end
		default:
			return i, introduced
		}
	}
	return i, introduced
}

// offsets finds the number in "at offset 3344". Only the word before it sets it apart, so it has a pass of its own.
func (s *scanner) offsets() {
	const lead, maxLength = "at offset ", len("0x") + 8
	for from := 0; ; {
		// Searching from the rarest letter is quickest.
		at := strings.Index(s.text[from:], lead[len("at o"):])
		if at < 0 {
			return
		}
		from += at + len("ffset ")
		end := s.skip(from, alphanumeric, maxLength+1)
		if _, err := strconv.ParseUint(s.text[from:end], 0, 32); err == nil && strings.EqualFold(s.behind(from, len(lead)), lead) {
			s.found(sdk.TypeFileOffset, strings.ToLower(s.text[from:end]), from, end)
		}
	}
}
