package scan

import (
	"encoding/base64"
	"net/url"
	"strings"
)

// maxNesting bounds how many URLs are sought inside one, and how many wrappers are taken off.
const maxNesting = 3

// unwrap reports the URL that a mail gateway's link or a redirector encodes. Its evidence is the whole wrapper.
func (s *scanner) unwrap(wrapper Match) {
	if s.unwrapping >= maxNesting {
		return
	}
	target := wrappedURL(wrapper.Value)
	if target == "" {
		return
	}
	inner := scanner{text: target, unwrapping: s.unwrapping + 1, emit: func(match Match) {
		match.Span, match.Defanged = wrapper.Span, wrapper.Defanged
		s.emit(match)
	}}
	inner.walk()
}

func wrappedURL(wrapper string) string {
	if _, rest, found := strings.Cut(wrapper, "/v3/__"); found && strings.Contains(wrapper, "urldefense.") {
		return proofpointV3(rest)
	}
	_, query, _ := strings.Cut(wrapper, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		_, value, _ := strings.Cut(parameter, "=")
		// "aHR0c" is how "http" starts in base64; Bing puts two characters before it.
		if start := strings.Index(value, "aHR0c"); start >= 0 && start <= 2 {
			encoded, _, _ := strings.Cut(strings.NewReplacer("+", "-", "/", "_", "%3D", "=").Replace(value[start:]), "=")
			if target, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
				return strings.ToValidUTF8(string(target), "")
			}
		}
		if !hasPrefixFold(value, "http") && !hasPrefixFold(value, "hxxp") {
			continue
		}
		if strings.Contains(wrapper, "urldefense.") && strings.Contains(wrapper, "/v2/") {
			value = strings.NewReplacer("-", "%", "_", "/").Replace(value)
		}
		// A target that is not encoded is met by the walk itself.
		if target, err := url.PathUnescape(value); err == nil && target != value && strings.Contains(target, "://") {
			return strings.ToValidUTF8(target, "")
		}
	}
	return ""
}

// proofpointV3 decodes TARGET__;CHARACTERS!..., where each * in the target stands for the next of the
// base64-encoded characters, and **X for a run of them.
func proofpointV3(encoded string) string {
	const runLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	target, tail, _ := strings.Cut(encoded, "__;")
	tail, _, _ = strings.Cut(tail, "!")
	decoded, _ := base64.RawURLEncoding.DecodeString(tail)
	characters := []rune(string(decoded))
	var plain strings.Builder
	for i := 0; i < len(target); i++ {
		if target[i] != '*' {
			plain.WriteByte(target[i])
			continue
		}
		count := 1
		if i+2 < len(target) && target[i+1] == '*' {
			count, i = strings.IndexByte(runLengths, target[i+2])+2, i+2
		}
		if count > len(characters) {
			return ""
		}
		plain.WriteString(string(characters[:count]))
		characters = characters[count:]
	}
	return plain.String()
}
