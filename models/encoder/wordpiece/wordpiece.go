// Package wordpiece is BERT's uncased tokenizer. It gives the ids and offsets that Hugging Face's tokenizers does.
package wordpiece

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxWordLetters = 100

var specials = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}

// Token is a piece of a word. Start and End are bytes of the text, and both zero for the marks at its ends.
type Token struct {
	ID         int32
	Start, End int
}

// Tokenizer is safe for use by many goroutines.
type Tokenizer struct {
	// starts has the pieces that begin a word, and rests the others, without their ##.
	starts, rests map[string]int32
	longest       int
}

// New reads a vocabulary: one piece a line, in the order of their ids.
func New(vocabulary string) (*Tokenizer, error) {
	t := &Tokenizer{starts: make(map[string]int32, strings.Count(vocabulary, "\n")), rests: map[string]int32{}}
	id := int32(0)
	for line := range strings.Lines(vocabulary) {
		piece := strings.TrimRight(line, "\r\n")
		if rest, continues := strings.CutPrefix(piece, "##"); continues {
			t.rests[rest] = id
		} else {
			t.starts[piece] = id
		}
		id, t.longest = id+1, max(t.longest, len(piece))
	}
	for _, special := range specials {
		if _, found := t.starts[special]; !found {
			return nil, fmt.Errorf("the vocabulary lacks %s", special)
		}
	}
	return t, nil
}

// word is normalised text, with the span in the original of each of its bytes.
type word struct {
	text    []byte
	spans   [][2]int
	letters int
}

// Tokenize returns at most limit tokens, the first [CLS] and the last [SEP].
func (t *Tokenizer) Tokenize(text string, limit int) []Token {
	tokens := append(make([]Token, 0, min(limit, len(text)/3+4)), Token{ID: t.starts["[CLS]"]})
	w := word{text: make([]byte, 0, 32), spans: make([][2]int, 0, 32)}
	flush := func() {
		tokens = t.pieces(tokens, w)
		w.text, w.spans, w.letters = w.text[:0], w.spans[:0], 0
	}
	add := func(r rune, span [2]int) {
		standsAlone := isPunctuation(r) || isIdeograph(r)
		if standsAlone {
			flush()
		}
		// Past the limit the word is unknown, and only its end matters.
		if w.letters++; w.letters > maxWordLetters+1 {
			w.spans[len(w.spans)-1] = span
		} else {
			for w.text = utf8.AppendRune(w.text, unicode.ToLower(r)); len(w.spans) < len(w.text); {
				w.spans = append(w.spans, span)
			}
		}
		if standsAlone {
			flush()
		}
	}
	for i := 0; i < len(text) && len(tokens) < limit; {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch special := specialAt(text[i:]); {
		case special != "":
			flush()
			tokens, size = append(tokens, Token{t.starts[special], i, i + len(special)}), len(special)
		case r != '\t' && r != '\n' && r != '\r' && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)):
		case unicode.IsSpace(r):
			flush()
		case r < utf8.RuneSelf:
			add(r, [2]int{i, i + 1})
		default:
			for _, part := range norm.NFD.String(text[i : i+size]) {
				if !unicode.Is(unicode.Mn, part) {
					add(part, [2]int{i, i + size})
				}
			}
		}
		i += size
	}
	flush()
	return append(tokens[:min(len(tokens), limit-1)], Token{ID: t.starts["[SEP]"]})
}

func specialAt(text string) string {
	for i := 0; text[0] == '[' && i < len(specials); i++ {
		if strings.HasPrefix(text, specials[i]) {
			return specials[i]
		}
	}
	return ""
}

// pieces takes the longest piece that fits, again and again. A word that cannot be finished so is unknown as a whole.
func (t *Tokenizer) pieces(tokens []Token, w word) []Token {
	before, vocabulary := len(tokens), t.starts
	for start := 0; start < len(w.text); vocabulary = t.rests {
		end := min(len(w.text), start+t.longest)
		id, found := vocabulary[string(w.text[start:end])]
		for !found && end > start+1 {
			end--
			id, found = vocabulary[string(w.text[start:end])]
		}
		if !found || w.letters > maxWordLetters {
			return append(tokens[:before], Token{t.starts["[UNK]"], w.spans[0][0], w.spans[len(w.spans)-1][1]})
		}
		tokens, start = append(tokens, Token{id, w.spans[start][0], w.spans[end-1][1]}), end
	}
	return tokens
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// isIdeograph has BERT's own ranges, which are not quite Unicode's Han.
func isIdeograph(r rune) bool {
	in := func(first, last rune) bool { return first <= r && r <= last }
	return r >= 0x3400 && (in(0x3400, 0x4DBF) || in(0x4E00, 0x9FFF) || in(0xF900, 0xFAFF) || in(0x20000, 0x2A6DF) || in(0x2A700, 0x2B81F) ||
		in(0x2B920, 0x2CEAF) || in(0x2F800, 0x2FA1F))
}
