package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

// row is stacks side by side, from left to right. A row of one is a paragraph.
type row struct {
	page   int
	stacks []*stack
}

// layOut turns the pages' runs into blocks, in reading order.
func layOut(d *draft.Draft, pages []*page) {
	removeRunningLines(d, pages)
	var rows []row
	for _, p := range pages {
		if p.isGarbled() {
			continue
		}
		d.Page = p.number
		for _, l := range p.links {
			d.Link(l.target, p.label(l))
		}
		var onPage []row
		for _, region := range regions(joinLines(p.runs), 0) {
			onPage = append(onPage, groupRows(p.number, stackUp(region))...)
		}
		if len(rows) > 0 && len(onPage) > 0 && carryOver(rows[len(rows)-1], onPage[0]) {
			onPage = onPage[1:]
		}
		rows = append(rows, onPage...)
	}
	w := writer{draft: d, bodySize: bodySize(pages), words: sync.OnceValue(func() map[string]bool { return wordsOf(pages) })}
	for _, r := range rows {
		w.write(r)
	}
	for _, p := range pages {
		for _, note := range p.notes {
			d.Page = p.number
			d.Add(sdk.BlockParagraph, note)
		}
	}
}

func wordsOf(pages []*page) map[string]bool {
	words := map[string]bool{}
	for _, p := range pages {
		for _, r := range p.runs {
			for word := range strings.SplitSeq(r.text, " ") {
				words[strings.TrimRight(word, ".,;:")] = true
			}
		}
	}
	return words
}

// groupRows takes stacks in the order of their first lines.
func groupRows(page int, stacks []*stack) []row {
	var rows []row
	bottom := math.Inf(-1)
	for _, s := range stacks {
		if s.lines[0].middle() > bottom || slices.ContainsFunc(rows[len(rows)-1].stacks, func(o *stack) bool { return o.across(s.box) > 0 }) {
			rows, bottom = append(rows, row{page: page}), math.Inf(-1)
		}
		current := &rows[len(rows)-1]
		current.stacks, bottom = append(current.stacks, s), max(bottom, s.bottom)
	}
	for _, r := range rows {
		slices.SortFunc(r.stacks, func(a, b *stack) int { return cmp.Compare(a.left, b.left) })
	}
	return rows
}

// carryOver joins a table row that a page break cut through a value, and reports whether it did.
func carryOver(before, after row) bool {
	above := func(s *stack) *stack {
		if i := slices.IndexFunc(before.stacks, func(o *stack) bool { return o.across(s.box) > 0 }); i >= 0 {
			return before.stacks[i]
		}
		return nil
	}
	if slices.ContainsFunc(after.stacks, func(s *stack) bool { return above(s) == nil }) ||
		!slices.ContainsFunc(after.stacks, func(s *stack) bool { return above(s).runsInto(s) }) {
		return false
	}
	for _, s := range after.stacks {
		above(s).lines = append(above(s).lines, s.lines...)
	}
	return true
}

// runsInto reports whether a value starts in this stack and ends in the other.
func (s *stack) runsInto(next *stack) bool {
	both := &stack{lines: slices.Concat(s.lines, next.lines), column: s.column}
	for i := range s.lines {
		if i+both.cutLines(i) >= len(s.lines) {
			return true
		}
	}
	return continuesHash(s, next.lines[0])
}

// writer adds rows to a draft, and remembers the header of the table that it is in.
type writer struct {
	draft    *draft.Draft
	bodySize float64
	words    func() map[string]bool
	header   []*stack
	names    []string
	// hasData says that the table has had a row of values, so a row of names would start another.
	hasData bool
}

func (w *writer) write(r row) {
	w.draft.Page = r.page
	cells := make([]string, len(r.stacks))
	for i, s := range r.stacks {
		header := ""
		if columns := w.columnsOver(s); len(columns) > 0 {
			header = w.names[columns[0]]
		}
		cells[i] = s.text(header, w.words)
	}
	only := r.stacks[0]
	if len(cells) > 1 || w.isUnderOneColumn(only) {
		w.writeCells(r.stacks, cells)
		return
	}
	w.header, w.names, w.hasData = nil, nil, false
	const maxHeadingLength = 150
	switch size, text := only.lines[0].size, cells[0]; {
	case size > 1.15*w.bodySize && len(text) < maxHeadingLength && draft.IsHeader([]string{text[:min(len(text), 60)]}):
		// Levels follow sizes, in steps of a quarter of the body's.
		w.draft.Heading(max(1, 5-int((size/w.bodySize-1)*4+0.5)), strings.ReplaceAll(text, "\n", " "))
	case only.bulleted:
		w.draft.Add(sdk.BlockListItem, text)
	case len(only.lines) == 1 && prose.LooksLikeHeading(text):
		w.draft.Heading(0, text)
	default:
		w.draft.Add(sdk.BlockParagraph, text)
	}
}

// isUnderOneColumn recognises a row of a table that has a single cell filled.
func (w *writer) isUnderOneColumn(s *stack) bool {
	return w.hasData && len(w.columnsOver(s)) == 1 && !draft.IsHeader([]string{s.lines[0].text[:min(len(s.lines[0].text), 60)]})
}

func (w *writer) columnsOver(s *stack) []int {
	var columns []int
	for i, name := range w.header {
		if name.across(s.box) > 0 {
			columns = append(columns, i)
		}
	}
	return columns
}

func (w *writer) writeCells(stacks []*stack, cells []string) {
	isHeader := draft.IsHeader(cells)
	if isHeader && (w.header == nil || w.hasData && len(cells) != len(w.header) && len(cells) > 2) {
		w.header, w.names, w.hasData = stacks, cells, false
		w.draft.Row(cells, nil)
		return
	}
	if slices.Equal(cells, w.names) {
		return // repeated on a new page
	}
	w.hasData = w.hasData || !isHeader
	names := w.names
	if len(cells) != len(names) {
		names = make([]string, len(cells))
		for i, s := range stacks {
			if columns := w.columnsOver(s); len(columns) == 1 {
				names[i] = w.names[columns[0]]
			}
		}
	}
	w.draft.Row(cells, names)
}
