package scan

import "strings"

// isMember tells console.log and self.config from file names.
func (s *scanner) isMember(start, end int) bool {
	name := s.text[start:end]
	first, _, _ := strings.Cut(name, ".")
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "log", "config", "conf", "cfg", "db", "json", "class", "cmd", "msg", "sql", "html", "doc", "img", "one", "dot", "pub":
		return lookupFold(words().codeWords, first) && s.cueBefore(start, 3) != cueFile && oneOf(s.at(end), ";=[)")
	}
	return false
}

// spacedFileNameStart extends a file name back over spaces, when quotes or a label show where it starts.
func (s *scanner) spacedFileNameStart(start, end int) int {
	const maxWords = 10
	before := s.lineBefore(start, 120)
	if !strings.HasSuffix(before, " ") {
		return start
	}
	opening := strings.LastIndexAny(before, "\"'`:\t|")
	if opening < 0 {
		return start
	}
	lead := strings.TrimLeft(before[opening+1:], " ")
	quoted := before[opening] == s.at(end) && oneOf(before[opening], "\"'`") && len(lead) == len(before)-opening-1
	labelled := hasSuffixFold(before[:opening+1], "name:") && strings.TrimSpace(s.lineAfter(end, 4)) == ""
	if !quoted && !labelled || strings.Count(lead, " ") > maxWords || strings.ContainsAny(lead, `/\<>*?=;`) || isCommandLine(lead) {
		return start
	}
	return start - len(lead)
}

func isCommandLine(lead string) bool {
	for word := range strings.FieldsSeq(lead) {
		if len(word) > 1 && word[0] == '-' || HasExtension(strings.TrimSuffix(word, ",")) {
			return true
		}
	}
	first, _, _ := strings.Cut(lead, " ")
	return words().commands[first]
}

// HasExtension reports whether the name ends in a file extension that reports mention.
func HasExtension(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot >= 0 && lookupFold(words().endings, name[dot+1:])&extension != 0
}

// IsSpacedFileName reports whether text, which is known to be a whole value, is one file name with spaces in it.
func IsSpacedFileName(text string) bool {
	space := strings.LastIndexByte(text, ' ')
	return space > 0 && HasExtension(text) && !strings.ContainsAny(text, `/\:[`) && !isCommandLine(text[:space])
}
