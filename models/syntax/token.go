package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/sdk"
)

// Token is a word or a mark.
type Token struct {
	sdk.Span
	// Stem is a hash of the word without case or inflection.
	Stem uint32
	// Tag and Head are set by [Model.Parse]. Head is the index of the governing token, or -1 for a root.
	Tag  Tag
	Head int32

	word, suffix uint32
	shape        uint8
}

// The shapes of word.
const (
	shapeLower uint8 = iota + 1
	shapeCapital
	shapeUpper
	shapeNumber
	shapeMixed
	shapeMark
	shapeValue
)

// IsValue reports whether the token stands for a value such as an indicator.
func (t *Token) IsValue() bool { return t.shape == shapeValue }

// IsWord reports whether the token is neither a value, a number nor a mark.
func (t *Token) IsWord() bool { return t.shape <= shapeUpper || t.shape == shapeMixed }

// StemOf returns the [Token.Stem] of a word.
func StemOf(word string) uint32 { return hashing.Word(hashing.Stem(word)) }

func valueToken(span sdk.Span) Token {
	return Token{Span: span, Stem: 1, word: 1, suffix: 1, shape: shapeValue}
}

func newToken(word string, span sdk.Span) Token {
	t := Token{Span: span, word: hashing.Word(word), shape: shapeLower}
	if t.suffix = t.word; len(word) > 3 {
		t.suffix = hashing.Word(word[len(word)-3:])
	}
	first, last := word[0], word[len(word)-1]
	switch isLetter := func(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }; {
	case isDigit(first) && isDigit(last):
		t.shape, t.word, t.suffix = shapeNumber, 2, uint32(min(len(word), 5))
	case isDigit(first) || isDigit(last):
		t.shape = shapeMixed
	case !isLetter(first) && !isLetter(last) && len(word) <= 3:
		t.shape = shapeMark
	case first <= 'Z' && last <= 'Z':
		t.shape = shapeUpper
	case first <= 'Z':
		t.shape = shapeCapital
	}
	if t.Stem = t.word; t.shape <= shapeUpper {
		if stem := hashing.Stem(word); len(stem) < len(word) {
			t.Stem = hashing.Word(stem)
		}
	}
	return t
}

func isDigit(c byte) bool { return c-'0' < 10 }

var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = isDigit(byte(c)) || c|0x20 >= 'a' && c|0x20 <= 'z' && c < utf8.RuneSelf || c == '_'
	}
	return table
}()

// Tokenize appends the tokens of a span of text, cut as the treebank cuts them. Each of values, which
// are in order and apart, becomes one proper noun, since no treebank has seen an indicator.
func Tokenize(tokens []Token, text string, span sdk.Span, values []sdk.Span) []Token {
	for _, value := range values {
		if value.Start >= span.End {
			break
		}
		tokens = append(words(tokens, text, span.Start, value.Start), valueToken(value))
		span.Start = value.End
	}
	return words(tokens, text, span.Start, span.End)
}

func words(tokens []Token, text string, i, end int) []Token {
	for text = text[:end]; i < end; {
		start := i
		if text[i] <= ' ' {
			i++
			continue
		}
		word := ""
		if i = wordEnd(text, start); i > start {
			word = text[start:i]
			if rest := afterApostrophe(text[i:]); len(word) > 1 && word[len(word)-1] == 'n' && strings.HasPrefix(rest, "t") {
				tokens = append(tokens, newToken(word[:len(word)-1], sdk.Span{Start: start, End: i - 1}))
				word, start, i = "not", i-1, end-len(rest)+1
			}
		} else if rest := afterApostrophe(text[i:]); rest != "" && rest[0] == 's' && wordEnd(rest, 0) == 1 {
			word, i = "'s", end-len(rest)+1
		} else {
			r, size := utf8.DecodeRuneInString(text[i:])
			if word, i = text[i:i+size], i+size; unicode.IsSpace(r) {
				continue
			} else if r == '“' || r == '”' {
				word = `"`
			}
		}
		tokens = append(tokens, newToken(word, sdk.Span{Start: start, End: i}))
	}
	return tokens
}

func afterApostrophe(text string) string {
	if text == "" || text[0] != '\'' && !strings.HasPrefix(text, "’") {
		return ""
	}
	_, size := utf8.DecodeRuneInString(text)
	return text[size:]
}

// wordEnd keeps a dot or an ampersand between letters, as in v1.2 and C&C.
func wordEnd(text string, start int) int {
	for i := start; i < len(text); {
		switch c := text[i]; {
		case inWord[c], (c == '.' || c == '&') && i > start && i+1 < len(text) && inWord[text[i+1]]:
			i++
		case c < utf8.RuneSelf:
			return i
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			if !unicode.IsLetter(r) {
				return i
			}
			i += size
		}
	}
	return len(text)
}

// Words yields the runs of ASCII letters and digits that can be English words: numbers and encoded data say nothing of meaning.
func Words(text string) iter.Seq[string] {
	const maxWordBytes = 24
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			start, digits := i, 0
			for ; i < len(text) && text[i] < utf8.RuneSelf; i++ {
				if text[i]-'0' < 10 {
					digits++
				} else if text[i]|0x20-'a' >= 26 {
					break
				}
			}
			if length := i - start; length > digits && length <= maxWordBytes && digits <= 4 && !yield(text[start:i]) {
				return
			}
		}
	}
}
