package names

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// Part is what a named thing does in its sentence.
type Part struct {
	// Verb is in lower case, and Clause tells clauses apart. Verbs that share a subject are one clause.
	Verb   string
	Clause int
	// Acts says that it is the doer, and Undergoes that the verb is done to it. Both are false in a sentence that denies or doubts.
	Acts, Undergoes bool
	// IsSole says that no other clause has a subject of its own.
	IsSole bool
}

// doubts keep a sentence from stating anything. A missed link costs less than a false attribution.
var doubts = strings.Fields(`not n't n’t no never neither nor whether unclear unlikely unconfirmed wrongly falsely incorrectly mistakenly denied denies deny
	doubt dispute disputed if rather instead`)

// Parts parses a sentence, and returns a part for each of the names in it, which are in order and apart.
func Parts(grammar *syntax.Model, text string, sentence sdk.Span, names []sdk.Span) []Part {
	parts, tokens := make([]Part, len(names)), syntax.Tokenize(nil, text, sentence, names)
	if len(tokens) > syntax.MaxTokens {
		return parts
	}
	t := tree{grammar, text, tokens}
	for i := range tokens {
		if slices.Contains(doubts, t.word(i)) {
			return parts
		}
	}
	grammar.Parse(tokens)
	for i, token := range tokens {
		if n := slices.Index(names, token.Span); n >= 0 {
			parts[n] = t.partOf(i)
		}
	}
	return parts
}

type tree struct {
	grammar *syntax.Model
	text    string
	tokens  []syntax.Token
}

func (t tree) word(i int) string { return strings.ToLower(t.text[t.tokens[i].Start:t.tokens[i].End]) }

func (t tree) relation(i int) syntax.Relation { return t.grammar.Relation(t.tokens, i) }

func (t tree) child(head int, fits func(i int) bool) int {
	for i, token := range t.tokens {
		if int(token.Head) == head && fits(i) {
			return i
		}
	}
	return -1
}

func (t tree) hasChild(head int, words ...string) bool {
	return t.child(head, func(i int) bool { return slices.Contains(words, t.word(i)) }) >= 0
}

// phraseHead climbs from a name to the word that stands for it: "loader" in "the Emotet loader", and the first of a list.
func (t tree) phraseHead(i int) int {
	for head := int(t.tokens[i].Head); head >= 0 && t.tokens[head].Tag != syntax.Verb; i, head = head, int(t.tokens[head].Head) {
		relation := t.relation(i)
		isListed := relation == syntax.Conjunct || relation == syntax.Apposition || t.hasChild(i, "as", "including")
		isLoose := relation == syntax.Compound && head != i+1 // as in "the Emotet removal tool"
		if t.hasChild(i, "than", "unlike") || isLoose || !isListed && (typesNamed(t.word(head)) == nil && !t.tokens[head].IsValue() || relation == syntax.NounModifier && !t.hasChild(i, "of")) {
			break
		}
	}
	return i
}

func (t tree) partOf(name int) Part {
	i := t.phraseHead(name)
	verb, relation := int(t.tokens[i].Head), t.relation(i)
	// The parser often takes the tool in "used X to dump" for the subject of the second verb.
	if name > 0 && name+1 < len(t.tokens) && t.tokens[name-1].Tag == syntax.Verb && t.word(name+1) == "to" {
		i, verb, relation = name, name-1, syntax.Object
	}
	// In "Emotet, used by the group" the verb hangs from the name.
	if verb < 0 || t.tokens[verb].Tag != syntax.Verb {
		if verb = t.child(i, func(j int) bool { return t.relation(j) == syntax.NounClause && strings.HasSuffix(t.word(j), "ed") }); verb < 0 {
			return Part{}
		}
		relation = syntax.PassiveSubject
	}
	part := Part{Verb: t.word(verb), Clause: verb}
	isSubject := func(j int) bool { return t.relation(j) == syntax.Subject || t.relation(j) == syntax.PassiveSubject }
	for {
		head, relation := int(t.tokens[part.Clause].Head), t.relation(part.Clause)
		if t.child(part.Clause, isSubject) >= 0 || relation != syntax.Conjunct && relation != syntax.OpenComplement && relation != syntax.AdverbClause {
			break
		}
		part.Clause = head
	}
	part.IsSole = t.tokens[part.Clause].Head < 0
	for j, token := range t.tokens {
		part.IsSole = part.IsSole && (int(token.Head) == part.Clause || !isSubject(j))
	}
	// "It was observed using" and "it is known to use" are passive only in form.
	isReported := slices.Contains([]string{"observed", "seen", "known", "found", "spotted"}, part.Verb)
	part.Acts = relation == syntax.Subject || relation == syntax.PassiveSubject && isReported ||
		relation == syntax.Oblique && (t.hasChild(i, "by") || t.hasChild(i, "to") && part.Verb == "attributed")
	part.Undergoes = !part.Acts && (relation == syntax.Object || relation == syntax.PassiveSubject || relation == syntax.Oblique && t.hasChild(i, "on"))
	return part
}
