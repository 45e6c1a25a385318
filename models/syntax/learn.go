package syntax

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/sdk"
)

// Tree is a sentence of a treebank.
type Tree struct {
	tokens    []Token
	relations []Relation
}

// ReadTreebank reads a CoNLL-U file.
func ReadTreebank(path string) ([]Tree, error) {
	data, err := corpus.Read(path)
	var trees []Tree
	for _, row := range corpus.Table(string(data)) {
		if len(row) < 8 || strings.ContainsAny(row[0], "-.") {
			continue
		}
		if row[0] == "1" {
			trees = append(trees, Tree{})
		}
		form := strings.NewReplacer("n't", "not", "n’t", "not", "’", "'", "“", `"`, "”", `"`).Replace(row[1])
		token := newToken(form, sdk.Span{})
		head, _ := strconv.Atoi(row[6])
		token.Tag, token.Head = Tag(max(0, slices.Index(tagNames[:], row[3]))), int32(head-1)
		main, _, _ := strings.Cut(strings.NewReplacer("flat", "compound", "iobj", "obj").Replace(row[7]), ":")
		relation := max(slices.Index(relationNames[:], row[7]), slices.Index(relationNames[:], main), 0)
		tree := &trees[len(trees)-1]
		tree.tokens, tree.relations = append(tree.tokens, token), append(tree.relations, Relation(relation))
	}
	return trees, err
}

// disguised returns the tokens with some names as values and some words unknown, as they are in security prose.
func (t Tree) disguised(random *rand.Rand) []Token {
	tokens := slices.Clone(t.tokens)
	for i := range tokens {
		token := &tokens[i]
		isOpenClass := token.Tag == Noun || token.Tag == ProperNoun || token.Tag == Verb || token.Tag == Adjective
		if chance := random.Float64(); token.Tag == ProperNoun && chance < 0.15 {
			*token = valueToken(token.Span)
			token.Tag = ProperNoun
		} else if isOpenClass && chance > 0.9 {
			token.word, token.Stem = random.Uint32(), random.Uint32()
		}
	}
	return tokens
}

// Train learns all three parts together, so that the parser meets the tagger's mistakes.
func Train(trees []Tree) *Model {
	const epochs, obedientEpochs = 16, 2
	tagger, parser, labeller := newPerceptron(taggerLayout), newPerceptron(parserLayout), newPerceptron(labellerLayout)
	random, s := rand.New(rand.NewPCG(1, 1)), new(state)
	for epoch := range epochs {
		for _, n := range random.Perm(len(trees)) {
			gold, tokens := trees[n].tokens, trees[n].disguised(random)
			s.tag(tagger, tokens, func(i int, features []uint32, guess int) { tagger.learn(features, int(gold[i].Tag), guess) })
			s.parse(parser, tokens, func(features []uint32, guess int) int {
				right := s.bestMove(gold)
				if parser.learn(features, right, guess); epoch < obedientEpochs {
					return right
				}
				return guess
			})
			for i := range tokens {
				if gold[i].Head >= 0 && tokens[i].Head == gold[i].Head {
					features := arcFeatures(s.features[:0], tokens, i)
					labeller.score(features, s.scores[:])
					labeller.learn(features, int(trees[n].relations[i]), best(s.scores[:Root]))
				}
			}
		}
	}
	return &Model{tagger.table(), parser.table(), labeller.table()}
}

// bestMove is the dynamic oracle of Goldberg and Nivre (2013): of the moves that lose the fewest true arcs, the best scored.
func (s *state) bestMove(gold []Token) int {
	var costs [moveCount]int
	count := func(move int, loses bool) {
		if loses {
			costs[move]++
		}
	}
	top := s.top(0)
	for _, i := range s.stack {
		count(shift, int(gold[i].Head) == s.next)
		count(shift, int(gold[s.next].Head) == i && i != top)
	}
	count(shift, gold[s.next].Head < 0 && len(s.stack) > 0)
	for i := s.next; i < len(gold); i++ {
		count(attachLeft, int(gold[i].Head) == top)
		count(attachRight, int(gold[i].Head) == top)
	}
	head := int(gold[top].Head)
	count(attachLeft, head > s.next || head == s.top(1) || head < 0 && len(s.stack) == 1)
	count(attachRight, head >= s.next)
	choice := shift
	for move := range min(moveCount, len(s.stack)+1) {
		if costs[move] < costs[choice] || costs[move] == costs[choice] && s.scores[move] > s.scores[choice] {
			choice = move
		}
	}
	return choice
}

// Accuracy returns the shares of tokens, marks included, with the right tag, the right head, and the right head and relation.
func (m *Model) Accuracy(trees []Tree) (tags, unlabelled, labelled float64) {
	total := 0.0
	for _, tree := range trees {
		tokens := slices.Clone(tree.tokens)
		m.Parse(tokens)
		for i, gold := range tree.tokens {
			if total++; tokens[i].Tag == gold.Tag {
				tags++
			}
			if tokens[i].Head == gold.Head {
				if unlabelled++; m.Relation(tokens, i) == tree.relations[i] {
					labelled++
				}
			}
		}
	}
	return tags / total, unlabelled / total, labelled / total
}
