package iace

import (
	"slices"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/syntax"
)

// branch is a token that the search from the candidate has reached.
type branch struct {
	token, parent, depth int
	node                 coreNode
	negated, labelled    bool
}

// readPaths gives the kernel the shortest path from the candidate to each of the nearest context terms, and to its verb.
func (r *report) readPaths(c *candidate, tokens []syntax.Token, at int, s *surroundings) {
	// The first of a list stands in the sentence for them all.
	for head := int(tokens[at].Head); head >= 0 && head < at && tokens[head].IsValue() && r.grammar.Relation(tokens, at) != syntax.NounModifier; {
		at, head = head, int(tokens[head].Head)
	}
	var space [48]branch
	reached := append(space[:0], branch{token: at, parent: -1})
	terms, hasVerb := 0, false
	for n := 0; n < len(reached) && terms < maxTerms; n++ {
		b := reached[n]
		token := &tokens[b.token]
		group := r.meanings.of(token.Stem).group
		if isVerb := token.Tag == syntax.Verb && token.IsWord() && !hasVerb; group != 0 && (group != groupName || b.depth == 1) || isVerb {
			from := len(s.features)
			var nodes [maxPath + 1]coreNode
			path, negated := r.pathTo(c, tokens, reached, n, nodes[:0])
			s.features, hasVerb = path.walks(s.features), hasVerb || isVerb
			if negated {
				s.add(featureNegatedTerm, group, 1)
			} else if group != groupName {
				s.add(featureTerm, group, 2/float32(1+b.depth)+0.5)
			}
			s.ties = append(s.ties, tie{word: r.Text[token.Start:token.End], group: group, from: from, to: len(s.features), negated: negated})
			if c.noteGroup(group); group != 0 && group != groupName {
				terms++
			}
		}
		for i := range tokens {
			isNeighbour := int(tokens[i].Head) == b.token || int(token.Head) == i
			if isNeighbour && b.depth < maxPath && len(reached) < len(space) && (b.parent < 0 || i != reached[b.parent].token) &&
				(tokens[i].IsWord() || int(token.Head) == i) {
				reached = append(reached, branch{token: i, parent: n, depth: b.depth + 1})
			}
		}
	}
}

func (r *report) pathTo(c *candidate, tokens []syntax.Token, reached []branch, end int, path core) (_ core, negated bool) {
	for n := end; n >= 0; n = reached[n].parent {
		if !reached[n].labelled {
			r.label(c, tokens, reached, &reached[n])
		}
		path, negated = append(path, reached[n].node), negated || reached[n].negated
	}
	slices.Reverse(path)
	return path, negated
}

func (r *report) label(c *candidate, tokens []syntax.Token, reached []branch, b *branch) {
	const down, negation = 1 << 8, 1
	token := &tokens[b.token]
	b.labelled, b.node.labels = true, [2]uint32{uint32(token.Tag), token.Stem}
	if group := r.meanings.of(token.Stem).group; group != 0 {
		b.node.labels[0] = group
	}
	if b.parent < 0 {
		// Grammar treats all hosts alike, and all files.
		b.node.labels = [2]uint32{down, down}
		if c.family.isNetwork() {
			b.node.labels = [2]uint32{down + 1, down + 1}
		}
	} else if from := reached[b.parent].token; int(token.Head) == from {
		b.node.edge = down + uint32(r.grammar.Relation(tokens, b.token))
	} else {
		b.node.edge = uint32(r.grammar.Relation(tokens, from))
	}
	for i := range tokens {
		switch child := &tokens[i]; {
		case int(child.Head) != b.token:
		case child.Tag == syntax.Adposition || child.Tag == syntax.Subordinator:
			b.node.leaves[0] = hashing.Join(uint32(syntax.Case), child.Stem)
		case r.meanings.of(child.Stem).negates:
			b.node.leaves[1], b.negated = negation, true
		}
	}
}

// epithet looks back from a candidate, through the phrase that names it, for a word that says whose it is:
// "the legitimate file has the hash X", "the victim's server at X". It stops at any other verb or preposition.
func (r *report) epithet(tokens []syntax.Token, at int) clue {
	const maxWords = 7
	for i, words := at-1, 0; i >= 0 && words < maxWords; i-- {
		t := &tokens[i]
		meaning := r.meanings.of(t.Stem)
		if t.IsWord() && t.Tag != syntax.Coordinator {
			words++
		}
		switch {
		case meaning.negates, words > 0 && (t.IsValue() || t.Tag == syntax.Coordinator || r.Text[t.Start] == ','):
			return 0
		case meaning.calls != 0:
			// In "disguised as a legitimate update" and "a fake official site" the word is the attacker's.
			for _, before := range tokens[max(0, i-4):i] {
				if m := r.meanings.of(before.Stem); m.negates || m.group == groupImitate || m.calls == clueCalledHostile && before.End+1 == t.Start {
					return 0
				}
			}
			return meaning.calls
		case !meaning.bridge && (t.Tag == syntax.Verb || t.Tag == syntax.Adposition || t.Tag == syntax.Subordinator):
			return 0
		}
	}
	return 0
}
