package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

func parse(t *testing.T, text string, values ...sdk.Span) (*syntax.Model, []syntax.Token) {
	t.Helper()
	model, err := syntax.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	tokens := syntax.Tokenize(nil, text, sdk.Span{End: len(text)}, values)
	model.Parse(tokens)
	return model, tokens
}

func TestParse(t *testing.T) {
	const text = "The group’s loader didn't download the payload from evil[.]com."
	model, tokens := parse(t, text, sdk.Span{Start: strings.Index(text, "evil"), End: len(text) - 1})
	var arcs []string
	for i, token := range tokens {
		if head := token.Head; head >= 0 {
			arcs = append(arcs, fmt.Sprintf("%s(%s,%s)", model.Relation(tokens, i), text[tokens[head].Start:tokens[head].End], text[token.Start:token.End]))
		}
	}
	for _, want := range []string{"nsubj(download,loader)", "advmod(download,n't)", "obj(download,payload)", "case(evil[.]com,from)", "case(group,’s)"} {
		if got := strings.Join(arcs, " "); !strings.Contains(got, want) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
}

func FuzzParseGivesATree(f *testing.F) {
	f.Add("It's “v1.2” of C&C — naïve, isn’t it? \x00 n't '")
	f.Fuzz(func(t *testing.T, text string) {
		_, tokens := parse(t, text)
		roots, end := 0, 0
		for i, token := range tokens {
			if token.Start < end || token.End <= token.Start {
				t.Fatalf("token %d is at %v", i, token.Span)
			}
			if end = token.End; token.Head < 0 {
				roots++
			}
			for steps := 0; token.Head >= 0; steps++ {
				if token = tokens[token.Head]; steps > len(tokens) {
					t.Fatalf("token %d is in a cycle", i)
				}
			}
		}
		if roots != min(1, len(tokens)) {
			t.Fatalf("%d roots", roots)
		}
	})
}
