package hashing_test

import (
	"strings"
	"testing"

	"github.com/assay-cti/assay/models/internal/hashing"
)

func TestInflectionsShareAStem(t *testing.T) {
	stems := map[uint32]bool{}
	for _, forms := range []string{"drop drops Dropped dropping", "use uses used using", "key keys", "copy copies copied copying", "process processes", "add added"} {
		words := strings.Fields(forms)
		first := hashing.Word(hashing.Stem(words[0]))
		for _, word := range words {
			if hashing.Word(hashing.Stem(word)) != first || stems[first] {
				t.Errorf("%s gives %s, and %s gives %s", words[0], hashing.Stem(words[0]), word, hashing.Stem(word))
			}
		}
		stems[first] = true
	}
}
