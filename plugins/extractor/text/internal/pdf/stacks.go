package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// stack is lines that stand one under the other and belong together: a paragraph, a list item or a table cell.
type stack struct {
	box
	lines    []*run
	bulleted bool
	column   *column
}

func (s *stack) last() *run { return s.lines[len(s.lines)-1] }

func isBullet(text string) bool {
	return utf8.RuneCountInString(text) == 1 && strings.ContainsAny(text, "•·▪◦●○■□➢►–-*o§") ||
		len(text) <= 4 && len(text) > 1 && strings.Trim(text, "0123456789[") != text && strings.ContainsAny(text[len(text)-1:], ".)]")
}

// stackUp joins the runs of a region, which are sorted by lines.
func stackUp(runs []*run) []*stack {
	const lookBack = 24 // stacks; no table has more columns
	var stacks []*stack
	for i := 0; i < len(runs); i++ {
		r := runs[i]
		shared := func(j int) bool { return j >= 0 && j < len(runs) && runs[j].down(r.box) > r.height()/2 }
		alone := !shared(i-1) && !shared(i+1)
		first, _, _ := strings.Cut(r.text, " ")
		bulleted := first != r.text && isBullet(first) && first != "o"
		if isBullet(r.text) && !shared(i-1) && shared(i+1) && !shared(i+2) && runs[i+1].left-r.right < 3*r.size {
			i++
			r, bulleted = r.joined(runs[i]), true
		}
		recent := stacks[max(len(stacks)-lookBack, 0):]
		above := slices.IndexFunc(recent, func(s *stack) bool { return !bulleted && s.isContinuedBy(r, alone && s == stacks[len(stacks)-1]) })
		if above >= 0 {
			recent[above].lines, recent[above].box = append(recent[above].lines, r), recent[above].union(r.box)
		} else {
			stacks = append(stacks, &stack{box: r.box, lines: []*run{r}, bulleted: bulleted})
		}
	}
	measureColumns(stacks)
	return stacks
}

// isContinuedBy decides whether r is the stack's next line. inFlow says that nothing stands beside r or between the two.
func (s *stack) isContinuedBy(r *run, inFlow bool) bool {
	last := s.last()
	pitch := r.middle() - last.middle()
	if pitch < last.size/2 || pitch > 2*last.size || last.across(r.box) <= 0 || math.Abs(r.size-last.size) > 0.2*last.size {
		return false
	}
	if continuesHash(s, r) {
		return true
	}
	if len(s.lines) > 1 && pitch > 1.2*(last.middle()-s.lines[len(s.lines)-2].middle()) || pitch > 1.6*last.size {
		return false
	}
	// The next run of a cell is drawn right after it; the next row's comes after the other cells.
	return r.order == last.endOrder+1 && (r.left >= s.left-6*r.size || r.right <= s.right+6*r.size) || inFlow && pitch < 1.3*last.size && r.left >= s.left-2*r.size && r.right <= s.right+4*r.size
}
