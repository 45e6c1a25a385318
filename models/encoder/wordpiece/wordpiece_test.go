package wordpiece_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-cti/assay/models/encoder/wordpiece"
)

func small(t testing.TB) *wordpiece.Tokenizer {
	tokenizer, err := wordpiece.New(strings.ReplaceAll("[PAD] [UNK] [CLS] [SEP] [MASK] cafe drop ##per ##s . 中", " ", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestPiecesAndOffsets(t *testing.T) {
	want := []wordpiece.Token{{2, 0, 0}, {5, 0, 5}, {6, 6, 10}, {7, 10, 13}, {8, 13, 14}, {9, 14, 15}, {10, 15, 18}, {1, 18, 23}, {3, 0, 0}}
	if got := small(t).Tokenize("Café DROPpers.中dropx", 100); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzTokenize(f *testing.F) {
	f.Add("Café [SEP] drop\u200bper " + strings.Repeat("é", 120))
	tokenizer := small(f)
	f.Fuzz(func(t *testing.T, text string) {
		tokens, start := tokenizer.Tokenize(text, 20), 0
		if len(tokens) > 20 || tokens[len(tokens)-1].ID != 3 {
			t.Fatal(tokens)
		}
		for _, token := range tokens[1 : len(tokens)-1] {
			if token.Start < start || token.End <= token.Start || token.End > len(text) {
				t.Fatal(tokens)
			}
			start = token.Start
		}
	})
}
