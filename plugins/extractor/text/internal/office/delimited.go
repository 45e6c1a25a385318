package office

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
)

func newCSVReader(source string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(source))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = separator, -1, true, true
	reader.TrimLeadingSpace = separator != '\t' // which would swallow an empty cell
	return reader
}

// Separator returns the one that splits most of the opening rows into the same number of cells, and
// whether it does so regularly enough to show that unnamed text is a table.
func Separator(source string) (separator rune, regular bool) {
	const sampleBytes, sampleRows = 64 << 10, 50
	separator = ','
	bestRows, bestWidth := 0, 0
	for _, candidate := range ",;\t|" {
		reader := newCSVReader(source[:min(len(source), sampleBytes)], candidate)
		rowsOfWidth := map[int]int{}
		rows, spaced := 0, 0
		for ; rows < sampleRows; rows++ {
			cells, err := reader.Read()
			if err != nil {
				break
			}
			if rowsOfWidth[len(cells)]++; strings.Count(cells[0], " ") > 3 {
				spaced++
			}
		}
		for width, count := range rowsOfWidth {
			if width > 1 && 3*count > rows && (count > bestRows || count == bestRows && width > bestWidth) {
				separator, bestRows, bestWidth = candidate, count, width
				regular = count >= 3 && 4*count >= 3*rows && 2*spaced < rows && candidate != '|'
			}
		}
	}
	return separator, regular
}

// Delimited reads CSV or TSV, with whichever separator the file uses.
func Delimited(d *draft.Draft, source string) error {
	separator, _ := Separator(source)
	if hint, rest, _ := strings.Cut(source, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") && strings.ContainsAny(hint[4:], ",;\t|") {
		separator, source = rune(hint[4]), rest // Excel's own way to say it
	}
	table := draft.Table{Draft: d}
	for reader := newCSVReader(source, separator); !d.Full(); {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		table.Row(cells)
	}
	return nil
}
