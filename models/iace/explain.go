package iace

import (
	"slices"
	"strings"
)

// explain cites the two clues that did most for the verdict.
func (m *Model) explain(w *workspace, role role, accepted bool) string {
	// A second clue is cited if it weighs this much of the first.
	const worthCiting = 0.25
	side, sign := 0, 1.0
	if !accepted {
		side, sign = 1, -1
	}
	var shares [clueCount]float64
	for i, clue := range w.evidence.clues {
		if clue == clueRelation || wordings[clue][side] != "" {
			shares[clue] += sign * m.verdictWeights.Share(w.evidence.features[i])
		}
	}
	// These hold for most candidates alike, so they tell a reader little about this one.
	for _, general := range []clue{clueTopic, clueShape, clueUnusual} {
		shares[general] /= 6
	}
	if shares[clueListed] > 0 {
		shares[clueListed], shares[clueInIndicatorSection] = shares[clueListed]+max(0, shares[clueInIndicatorSection]), 0
	}
	reason, least := "", 0.05
	for range 3 {
		best := clueFamily
		for i, share := range shares {
			if share > shares[best] {
				best = clue(i)
			}
		}
		if shares[best] < least {
			break
		}
		wording := wordings[best][side]
		if best == clueRelation {
			wording = m.explainRelation(&w.surroundings, role)
		}
		if wording != "" && reason != "" {
			return reason + "; " + wording
		} else if wording != "" {
			reason, least = wording, worthCiting*shares[best]
		}
		shares[best] = 0
	}
	if reason == "" {
		return [2]string{"nothing in the report or on the lists of benign values speaks against it", "nothing in the report ties it to an attack"}[side]
	}
	return reason
}

// explainRelation cites the context term that did most for the role.
func (m *Model) explainRelation(s *surroundings, role role) string {
	var best tie
	most, groups := 0.0, telling()[0]
	if !role.isTrue() {
		groups = telling()[1]
	}
	for _, t := range s.ties {
		if t.negated && !role.isTrue() {
			best = t // the nearest, which is the word denied
			break
		}
		// The candidate's own verb is worth citing where no term is.
		isVerb := t.group == 0
		if !isVerb && !slices.Contains(groups, t.group) {
			continue
		}
		share := m.relation.Share(s.features[t.from:t.to], int(role))
		if isVerb {
			share = min(share/100, float64(len(t.word)-len("have")))
		}
		if share > most {
			best, most = t, share
		}
	}
	switch word := strings.ToLower(best.word); {
	case word == "" && role.isTrue():
		return ""
	case word == "":
		return "the words around it do not tie it to an attack"
	case best.inHeader:
		return "its row or heading says “" + word + "”"
	case best.negated:
		return "the sentence ties it to “" + word + "” with a negation"
	default:
		return "the sentence ties it to “" + word + "”"
	}
}
