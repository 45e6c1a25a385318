package scan

import (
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
	if before := s.lineBefore(wordStart, 80); len(before) > 3 && before[len(before)-1] == ' ' && oneOf(before[len(before)-2], "\"`") {
		if opening := strings.LastIndexByte(before[:len(before)-2], before[len(before)-2]); opening >= 0 {
			quote := wordStart - len(before) + opening
			if name := s.quoted(quote, 80); name != "" && !strings.Contains(name, " ") {
				s.found(sdk.TypeMutex, name, quote+1, quote+1+len(name))
			}
		}
	}
	i, introduced := s.afterIntroduction(wordEnd)
	if name := s.quoted(i, maxMutexLength); name != "" {
		return s.found(sdk.TypeMutex, name, i+1, i+1+len(name))
	}
	name := s.token(i)
	kinds := classesIn(name)
	distinctive := kinds&digit != 0 && kinds&letter != 0 || strings.ContainsAny(name, `_\{`) || len(name) > 1 && classesIn(name[1:])&letter == letter
	standsAlone := introduced && strings.TrimSpace(s.lineAfter(i+len(name), 4)) == "" && len(name) > 3
	if i == wordEnd || len(name) < 3 || kinds&alphanumeric == 0 || !distinctive && !standsAlone || strings.Contains(name, "Mutex") && strings.ContainsAny(name, "(") ||
		strings.HasPrefix(name, "CreateMutex") || strings.HasPrefix(name, "0x") || HasExtension(name) {
		return 0
	}
	return s.found(sdk.TypeMutex, name, i, i+len(name))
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

const maxAgentLength = 400

// announcedAgent reads the value after "User-Agent".
func (s *scanner) announcedAgent(wordStart, wordEnd int) int {
	i, _ := s.afterIntroduction(wordEnd)
	if agent := s.quoted(i, maxAgentLength); len(agent) > 2 && i > wordEnd {
		return s.found(sdk.TypeUserAgent, agent, i+1, i+1+len(agent))
	}
	agent := s.agentTokens(i)
	if line := s.lineAfter(i, maxAgentLength); s.at(wordEnd) == ':' && strings.Trim(s.lineBefore(wordStart, 8), " \t>-*") == "" {
		// A header takes its whole line, unless other headers were run into it.
		line, _, _ = strings.Cut(line, `\r`)
		if line = strings.TrimSpace(line); len(line) < maxAgentLength-4 && !strings.Contains(line, ": ") && !strings.ContainsAny(line, "\t<") {
			agent = line
		}
	}
	if len(agent) < 3 || i == wordEnd {
		return 0
	}
	return s.found(sdk.TypeUserAgent, agent, i, i+len(agent))
}

// agentTokens returns the run of product/version tokens and (comments) at start.
func (s *scanner) agentTokens(start int) string {
	line := s.lineAfter(start, maxAgentLength)
	end := 0
	for i := 0; i < len(line); i = skip(line, end, blank, 1) {
		rest := line[i:]
		length := 0
		for length < len(rest) && (classes[rest[length]]&alphanumeric != 0 || oneOf(rest[length], "./-_+")) {
			length++
		}
		product := strings.TrimRight(rest[:length], ".")
		slash := strings.IndexByte(product, '/')
		switch closing := strings.IndexByte(rest, ')'); {
		case end > 0 && rest[0] == '(' && closing > 0:
			end = i + closing + 1
		case end > 0 && strings.HasPrefix(rest, "like Gecko"):
			end = i + len("like Gecko")
		case slash > 0 && classesIn(product[slash:])&digit != 0, end > 0 && (product == "Mobile" || product == "Safari" || product == "Ubuntu"):
			end = i + len(product)
		default:
			return line[:end]
		}
	}
	return line[:end]
}
