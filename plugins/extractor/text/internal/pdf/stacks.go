package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// stack is lines that stand one under the other and belong together: a paragraph, a list item or a table cell.
type stack struct {
	box
	lines    []*run
	bulleted bool
	// edge is where the lines of its column wrap.
	edge float64
}

func (s *stack) last() *run { return s.lines[len(s.lines)-1] }

func isBullet(text string) bool {
	return utf8.RuneCountInString(text) == 1 && strings.ContainsAny(text, "•·▪◦●○■□➢►–-*o§") ||
		len(text) <= 4 && len(text) > 1 && strings.Trim(text, "0123456789[") != text && strings.ContainsAny(text[len(text)-1:], ".)]")
}

// stackUp joins the runs of a region, which are sorted by lines.
func stackUp(runs []*run) []*stack {
	const lookBack = 24 // stacks; no table has more columns
	edges := map[int]float64{}
	for _, r := range runs {
		edges[int(r.left/4)] = max(edges[int(r.left/4)], r.right)
	}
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
			column := int(r.left / 4)
			stacks = append(stacks, &stack{r.box, []*run{r}, bulleted, max(edges[column-1], edges[column], edges[column+1])})
		}
	}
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
	return r.order == last.endOrder+1 || inFlow && pitch < 1.3*last.size && r.left >= s.left-2*r.size && r.right <= s.right+4*r.size
}

func isHex(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdefABCDEF") == "" }

// continuesHash reports whether the stack ends in a piece of a hash that r takes further.
func continuesHash(s *stack, r *run) bool {
	const minPiece = 8
	length := 0
	for _, line := range slices.Backward(s.lines) {
		word := line.text[strings.LastIndexAny(line.text, " :")+1:]
		if !isHex(word) || len(word) < minPiece {
			break
		}
		if length += len(word); word != line.text {
			break
		}
	}
	isWhole := func(length int) bool { return length == 32 || length == 40 || length == 64 || length == 128 }
	next, _, _ := strings.Cut(r.text, " ")
	return length > 0 && isHex(next) && (!isWhole(length) && length+len(next) <= 128 && !isWhole(len(next)) || length == 40 && len(next) == 24)
}

// text joins the lines. A value that the edge of its column cut in two is made whole again.
func (s *stack) text(words func() map[string]bool) string {
	var joined strings.Builder
	tokenStart := 0
	for i, line := range s.lines {
		text := line.text
		if space := strings.LastIndexByte(text, ' '); space >= 0 {
			tokenStart = joined.Len() + space + 1
		}
		if i+1 == len(s.lines) {
			joined.WriteString(text)
			break
		}
		next, _, more := strings.Cut(s.lines[i+1].text, " ")
		if whole := strings.TrimSuffix(text[strings.LastIndexByte(text, ' ')+1:], "-") + strings.TrimRight(next, ".,;:"); strings.HasSuffix(text, "-") && words()[whole] {
			joined.WriteString(text[:len(text)-1]) // the word stands elsewhere without a hyphen
			continue
		}
		joined.WriteString(text)
		if !s.isCut(line, joined.String()[tokenStart:], next, more) {
			joined.WriteByte('\n')
			tokenStart = joined.Len()
		}
	}
	return joined.String()
}

// isCut decides whether head, which ends a line, and tail, which starts the next, are one value.
func (s *stack) isCut(line *run, head, tail string, wordsFollow bool) bool {
	const maxValueLength = 4 << 10
	if isHex(head) || len(head) > maxValueLength || strings.Contains(tail, "://") || strings.Contains(tail, "]//") {
		return false // the scanner joins hashes, knowing their column's header
	}
	characterWidth := line.width() / float64(utf8.RuneCountInString(line.text))
	full := s.edge-line.right < 2.5*characterWidth
	// Browsers and word processors also break after punctuation, when the next part would not fit.
	nextPart := strings.IndexAny(tail+"-", "-/?") + 1
	brokenAtMark := strings.ContainsAny(head[len(head)-1:], `-/?\]`) && s.edge-line.right < float64(nextPart+2)*characterWidth
	if !full && !brokenAtMark || line.spaced && !strings.HasSuffix(head, "-") {
		return false
	}
	whole, isValue := coveringMatch(head + tail)
	if !isValue {
		return false
	}
	_, headIsValue := coveringMatch(head)
	tailMatch, tailIsValue := coveringMatch(tail)
	tailIsValue = tailIsValue && tailMatch.Type != sdk.TypeFileName
	bare := strings.TrimRight(tail, ".,;:)")
	tailIsWord := !strings.ContainsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) })
	first, _ := utf8.DecodeRuneInString(tail)
	switch {
	case strings.HasSuffix(head, "-"):
		return true
	case headIsValue && (tailIsValue || strings.ContainsAny(head[len(head)-1:], ".,;:") && (wordsFollow || unicode.IsUpper(first))):
		return false
	case headIsValue && tailIsWord:
		return !wordsFollow && !unicode.IsUpper(first) && (whole.Type == sdk.TypeURL || len(bare) <= 3)
	case headIsValue:
		return whole.Type != sdk.TypeFileName
	}
	// The head is no value yet. It may be a word, unless it fills its line or has a value's punctuation.
	return strings.ContainsAny(head, `[/\@`) || head == line.text && len(head) > 12 && !strings.HasSuffix(head, ":") || !tailIsValue && !tailIsWord
}

// coveringMatch returns the indicator that takes up all of a token but its punctuation.
func coveringMatch(token string) (covering scan.Match, found bool) {
	start, end := len(token)-len(strings.TrimLeft(token, `("“‘<`)), len(strings.TrimRight(token, `.,;:)"”’>`))
	scan.Scan(token, nil, func(match scan.Match) {
		if !found && match.Start <= start && match.End >= end {
			covering, found = match, true
		}
	})
	return covering, found
}
