package markup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// ASCIIDoc reads headings, lists, listings, tables and links. It follows no include.
func ASCIIDoc(d *draft.Draft, source string) {
	r := asciiDocReader{draft: d}
	for source != "" && !d.Full() {
		var line string
		line, source, _ = strings.Cut(source, "\n")
		line = strings.TrimRight(line, " \t")
		isListing := len(line) >= 4 && (strings.Trim(line, "-") == "" || strings.Trim(line, ".") == "") || strings.HasPrefix(line, "```")
		if !isListing && !strings.HasPrefix(line, "|===") {
			r.line(line)
			continue
		}
		r.endBlock()
		if strings.HasPrefix(line, "```") {
			line = "```"
		}
		var inside string
		if inside, source, _ = strings.Cut(source, "\n"+line); isListing {
			d.Add(sdk.BlockCode, inside)
		} else {
			r.table(inside)
		}
	}
	r.endBlock()
}

type asciiDocReader struct {
	draft *draft.Draft
	kind  sdk.BlockKind
	lines []string
}

func (r *asciiDocReader) endBlock() {
	r.draft.Add(max(r.kind, sdk.BlockParagraph), strings.Join(r.lines, "\n"))
	r.kind, r.lines = 0, r.lines[:0]
}

func (r *asciiDocReader) line(line string) {
	marker, rest, _ := strings.Cut(line, " ")
	isAttribute := len(marker) > 2 && marker[0] == ':' && marker[len(marker)-1] == ':'
	date, isDate := dates.Parse(rest)
	level, _ := sdk.ParseTLP(rest)
	switch {
	case line == "" || strings.Trim(line, "=*_+") == "" || isAttribute && rest == "" || strings.HasPrefix(line, "[source") || strings.HasPrefix(line, "[cols") || strings.HasPrefix(line, "[options"):
		r.endBlock()
	case marker != "" && strings.Trim(marker, "=") == "":
		r.endBlock()
		if r.draft.Heading(len(marker), r.inline(rest)); marker == "=" && r.draft.Title == "" {
			r.draft.Title = rest
		}
	case isDate && (marker == ":date:" || marker == ":revdate:"):
		r.draft.Published = date
	case marker == ":tlp:" && level != sdk.TLPUnmarked:
		r.draft.TLP = level
	case marker != "" && strings.Trim(marker, "*-.") == "":
		r.endBlock()
		r.kind, r.lines = sdk.BlockListItem, append(r.lines, r.inline(rest))
	default:
		r.lines = append(r.lines, r.inline(strings.TrimSuffix(line, " +")))
	}
}

// table takes the number of columns from the first row, since a row's cells may each have a line.
func (r *asciiDocReader) table(source string) {
	source = strings.TrimSpace(source)
	firstRow, _, _ := strings.Cut(source, "\n")
	if strings.Count(firstRow, "|") == 1 {
		if firstRow, _, _ = strings.Cut(source, "\n\n"); firstRow == source {
			firstRow = "|"
		}
	}
	table := draft.Table{Draft: r.draft}
	for row := range slices.Chunk(strings.Split(strings.TrimPrefix(source, "|"), "|"), max(strings.Count(firstRow, "|"), 1)) {
		for i, cell := range row {
			row[i] = r.inline(strings.TrimSpace(cell))
		}
		table.Row(row)
	}
}

// passthroughs mark text that is to be taken literally.
var passthroughs = strings.NewReplacer("`++", "`", "++`", "`", "`+", "`", "+`", "`")

// inline turns URL[text] into its text and a link.
func (r *asciiDocReader) inline(text string) string {
	const maxLabelLength = 300
	var plain strings.Builder
	for text = passthroughs.Replace(text); ; {
		start := strings.Index(text, "http")
		if start < 0 {
			return plain.String() + text
		}
		end := len(text)
		if length := strings.IndexAny(text[start:], " [\n"); length >= 0 {
			end = start + length
		}
		label, _, closed := strings.Cut(strings.TrimPrefix(text[end:min(end+maxLabelLength, len(text))], "["), "]")
		if !strings.HasPrefix(text[end:], "[") || !closed || len(label) <= len("dot") && label != "" || !strings.Contains(text[start:end], "://") {
			plain.WriteString(text[:end])
			text = text[end:]
			continue
		}
		after := text[end+len(label)+2:]
		label = cmp.Or(label, text[start:end])
		r.draft.Link(text[start:end], label)
		plain.WriteString(strings.TrimSuffix(text[:start], "link:") + label)
		text = after
	}
}
