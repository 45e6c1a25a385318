package draft

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/internal/scan"
)

// Table adds rows to a draft and finds their header, for formats that do not mark it.
type Table struct {
	Draft   *Draft
	headers []string
	// headerWidth counts the headers that are not blank.
	headerWidth int
	hasData     bool
}

// Header adds a row that is known to be the header.
func (t *Table) Header(cells []string) {
	t.Draft.Row(cells, nil)
	t.headers, t.headerWidth = slices.Clone(cells), filled(cells)
}

// Row adds a row. Until the data begins, a row of short names is the header if it is wider than any
// before it, so a title above the header does no harm.
func (t *Table) Row(cells []string) {
	switch width := filled(cells); {
	case width == 0:
	case !t.hasData && width > t.headerWidth && IsHeader(cells):
		t.Header(cells)
	case !t.hasData && width == 1 && t.headerWidth == 1 && IsHeader(cells):
		t.Header(cells) // a title, and then the header of a single column
	default:
		t.hasData = t.hasData || width > 1 && t.headerWidth > 1 || HoldsIndicator(strings.Join(cells, "\t")) && width >= t.headerWidth
		t.Draft.Row(cells, t.headers)
	}
}

func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// IsHeader reports whether the cells could be the names of columns.
func IsHeader(cells []string) bool {
	const maxNameLength = 60
	return !slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > maxNameLength }) && !HoldsIndicator(strings.Join(cells, "\t"))
}

// HoldsIndicator reports whether the scanner finds anything in the text.
func HoldsIndicator(text string) (holds bool) {
	scan.Scan(text, nil, func(scan.Match) { holds = true })
	return holds
}
