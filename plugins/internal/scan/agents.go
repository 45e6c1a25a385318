package scan

import (
	"strings"

	"github.com/assay-cti/assay/sdk"
)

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
