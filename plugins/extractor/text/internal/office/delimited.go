package office

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
)

// unusedSeparator makes each line one cell.
const unusedSeparator = '\x1f'

// rows yields the records. A line with a stray quote is split as it stands, so that it cannot swallow the lines after it.
func rows(source string, separator rune) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for reader := newCSVReader(source, separator); ; {
			start := reader.InputOffset()
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				var line string
				line, source, _ = strings.Cut(strings.TrimLeft(source[start:], "\n"), "\n")
				cells, reader = strings.Split(line, string(separator)), newCSVReader(source, separator)
			}
			if !yield(cells) {
				return
			}
		}
	}
}

func newCSVReader(source string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(source))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t' // which would swallow an empty cell
	return reader
}

// Separator returns the one that splits most of the opening rows into the same number of cells, and
// whether it does so regularly enough to show that unnamed text is a table.
func Separator(source string) (separator rune, regular bool) {
	const sampleBytes, sampleRows = 64 << 10, 50
	separator = unusedSeparator
	bestRows, bestWidth := 0, 0
	for _, candidate := range ",;\t|" {
		rowsOfWidth := map[int]int{}
		total, spaced := 0, 0
		for cells := range rows(source[:min(len(source), sampleBytes)], candidate) {
			if total++; total == 2 && rowsOfWidth[1] == 1 && !draft.IsHeader(cells) || total > sampleRows {
				break // data right under a single name is one column, whatever it holds
			}
			if rowsOfWidth[len(cells)]++; strings.Count(cells[0], " ") > 3 {
				spaced++
			}
		}
		for width, count := range rowsOfWidth {
			if width > 1 && 3*count > total && (count > bestRows || count == bestRows && width > bestWidth) {
				separator, bestRows, bestWidth = candidate, count, width
				regular = count >= 3 && 4*count >= 3*total && 2*spaced < total && candidate != '|'
			}
		}
	}
	return separator, regular
}

// Delimited reads CSV or TSV, with whichever separator the file uses.
func Delimited(d *draft.Draft, source string) {
	separator, _ := Separator(source)
	if hint, rest, _ := strings.Cut(source, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") && strings.ContainsAny(hint[4:], ",;\t|") {
		separator, source = rune(hint[4]), rest // Excel's own way to say it
	}
	table := draft.Table{Draft: d}
	for cells := range rows(source, separator) {
		if table.Row(cells); d.Full() {
			break
		}
	}
}
