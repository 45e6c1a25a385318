package iace

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// note is what an author wrote beside an item of a list or table, or over it. Such words are a label
// and not a hint, and no corpus has enough of them to learn from: its lists are all taken as true.
type note struct {
	// role is set if the words state one, true or not, and word is the one that does.
	role   role
	word   string
	stated bool
}

func (n note) reason() string { return "its row or heading says “" + n.word + "”" }

// noteOn reads the candidate's last item: first its own line and row, then its column, then the line that opens its list.
func (r *report) noteOn(c *candidate) note {
	const nearCells, longestNote = 6, 120
	var m *mention
	for _, other := range c.mentions {
		if other.alone && r.values[other.value] == other.Span && r.Blocks[other.block].Kind != sdk.BlockLink {
			m = other
		}
	}
	if m == nil {
		return note{}
	}
	block := &r.Blocks[m.block]
	var own []sdk.Span
	if len(c.Value) < block.End-block.Start && block.End-block.Start <= len(c.Value)+longestNote && !strings.Contains(r.Text[block.Start:block.End], "\n") {
		own = append(own, sdk.Span{Start: block.Start, End: m.Start}, sdk.Span{Start: m.End, End: max(m.End, block.End)})
	}
	for i := max(0, m.block-nearCells); block.Row > 0 && i < min(len(r.Blocks), m.block+nearCells); i++ {
		if cell := &r.Blocks[i]; i != m.block && cell.Row == block.Row && cell.End-cell.Start <= longestNote {
			own = append(own, cell.Span)
		}
	}
	var found note
	for _, span := range own {
		r.scratch = r.tokenize(r.scratch[:0], span)
		// Of two cells that disagree, one that names a use in the attack prevails.
		if n := r.readNote(c, r.Text, r.scratch); n.stated && (!found.stated || n.role.isTrue() && !found.role.isTrue() && n.role != rolePayload) {
			found = n
		}
	}
	if !found.stated && block.Label != "" {
		found = r.readNote(c, block.Label, r.labelTokens(block.Label))
	}
	if !found.stated && m.block < len(r.settings) {
		// In plain text a line that passes for a heading may be the last item's own description.
		opener := max(r.settings[m.block].heading, r.settings[m.block].lead)
		if b := &r.Blocks[max(0, opener)]; opener >= 0 && int(opener) != m.block && b.End-b.Start <= longestNote && (b.Level > 0 || r.Text[b.End-1] == ':') {
			found = r.readNote(c, r.Text, r.blockEnd(int(opener)))
		}
	}
	return found
}

// readNote takes a word that clears the value only at the note's start, and only if nothing in the note is hostile:
// "Legitimate signed binary", but not "Imitates a legitimate site" or "Legitimate site, compromised".
func (r *report) readNote(c *candidate, text string, tokens []syntax.Token) (found note) {
	var clearing note
	words, isHostile, previous := 0, false, ""
	for i := range tokens {
		t := &tokens[i]
		if !t.IsWord() {
			continue
		}
		word, meaning := text[t.Start:t.End], r.meanings.of(t.Stem)
		isHostile = isHostile || meaning.calls == clueCalledHostile || meaning.group == groupImitate || meaning.group == groupLure || meaning.group == groupControl
		switch words++; {
		case strings.EqualFold(previous, "false") && t.Stem == syntax.StemOf("positive"), strings.EqualFold(previous, "not") && strings.EqualFold(word, "block"):
			return note{roleLegitimate, strings.ToLower(previous + " " + word), true}
		case !meaning.states:
		case !meaning.role.isTrue():
			// A sinkholed domain is still the malware's, and a victim's file may be what the malware wrote.
			if words == 1 && (c.family.isNetwork() || meaning.role == roleLegitimate) && !strings.HasSuffix(word, "ed") {
				clearing = note{meaning.role, strings.ToLower(word), true}
			}
		case slices.Contains(trueRoles[c.family], meaning.role) && (!found.stated || found.role == roleC2):
			found = note{meaning.role, strings.ToLower(word), true}
		case meaning.role == rolePayload && c.family.isNetwork() && !found.stated:
			found = note{roleDownload, strings.ToLower(word), true}
		}
		previous = word
	}
	if clearing.stated && !isHostile && (!found.stated || !c.family.isNetwork()) {
		return clearing
	}
	return found
}
