package sdk

import (
	"strings"
	"unicode"
)

// Printable makes text from a document safe to show on one line of a terminal: line breaks and tabs
// become spaces, and characters that could move the cursor or reorder the line become U+FFFD.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
