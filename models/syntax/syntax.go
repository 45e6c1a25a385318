// Package syntax tags and parses English sentences into Universal Dependencies trees.
package syntax

import (
	_ "embed"
	"sync"

	"github.com/assay-cti/assay/models/modelfile"
)

//go:embed syntax.model
var builtIn []byte

const kind = "syntax"

// MaxTokens is the longest sentence worth parsing. Longer ones are lists and code that ran together.
const MaxTokens = 200

// Model is a tagger, a parser and a labeller of arcs, each an averaged perceptron.
type Model struct {
	tagger, parser, labeller *table
}

var (
	taggerLayout   = layout{bits: 15, words: 4}
	parserLayout   = layout{bits: 17, words: 1}
	labellerLayout = layout{bits: 13, words: 6}
)

// BuiltIn returns the model that ships.
var BuiltIn = sync.OnceValues(func() (*Model, error) {
	f, err := modelfile.Parse(builtIn, kind)
	if err != nil {
		return nil, err
	}
	get := func(name string, l layout) *table {
		f.Expect(len(f.Get(name)) == l.bytes(), name)
		return &table{l, f.Get(name)}
	}
	return &Model{get("tagger", taggerLayout), get("parser", parserLayout), get("labeller", labellerLayout)}, f.Err()
})

// Save writes the model.
func (m *Model) Save(path string) error {
	f := modelfile.New(kind)
	f.Put("tagger", m.tagger.rows)
	f.Put("parser", m.parser.rows)
	f.Put("labeller", m.labeller.rows)
	return f.Save(path)
}

// Parse sets the Tag and Head of every token of one sentence. The result is always a tree.
func (m *Model) Parse(tokens []Token) {
	s := states.Get().(*state)
	defer states.Put(s)
	s.tag(m.tagger, tokens, nil)
	s.parse(m.parser, tokens, nil)
}

// Relation names the arc from a parsed token's head to it. Callers need few arcs, so each is named on demand.
func (m *Model) Relation(tokens []Token, i int) Relation {
	if tokens[i].Head < 0 {
		return Root
	}
	var features [maxFeatures]uint32
	var scores [maxWords * lanes]int32
	m.labeller.score(arcFeatures(features[:0], tokens, i), scores[:])
	return Relation(best(scores[:Root]))
}
