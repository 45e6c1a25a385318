package office

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

// readWorkbook reads every sheet, hidden ones too. Formulas give the value that was saved with them.
func (p parts) readWorkbook(d *draft.Draft, main string) error {
	related, ids, err := p.relationships(main)
	var shared []string
	for _, id := range ids {
		if related[id].kind == "sharedStrings" && err == nil {
			shared, err = p.texts(related[id].target, "si")
		}
	}
	if err != nil {
		return err
	}
	var sheets []xml.StartElement
	err = p.tokens(main, func(token xml.Token) {
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "sheet" {
			sheets = append(sheets, element.Copy())
		}
	})
	read := map[string]bool{}
	for _, sheet := range sheets {
		part := related[attribute(sheet, "id")].target
		if err != nil || read[part] {
			continue
		}
		if read[part] = true; p.named[strings.ToLower(part)] == nil {
			return fmt.Errorf("it is damaged (the sheet %q is missing)", attribute(sheet, "name"))
		}
		if len(sheets) > 1 {
			d.Heading(2, attribute(sheet, "name"))
		} else {
			d.TLP = max(d.TLP, prose.Label(attribute(sheet, "name")))
		}
		err = p.readSheet(d, part, shared)
	}
	return err
}

// texts returns the text of each element of this name, with its formatted runs joined.
func (p parts) texts(part, name string) ([]string, error) {
	var texts []string
	var text []byte
	inText, inPhonetic := false, false
	err := p.tokens(part, func(token xml.Token) {
		switch token := token.(type) {
		case xml.StartElement:
			inText, inPhonetic = token.Name.Local == "t", inPhonetic || token.Name.Local == "rPh"
		case xml.CharData:
			if inText && !inPhonetic {
				text = append(text, token...)
			}
		case xml.EndElement:
			inText, inPhonetic = false, inPhonetic && token.Name.Local != "rPh"
			if token.Name.Local == name {
				texts, text = append(texts, unescapeCell(string(text))), text[:0]
			}
		}
	})
	return texts, err
}

// unescapeCell undoes the _x000D_ that stands for a character which XML cannot hold.
var unescapeCell = strings.NewReplacer("_x000D_", "", "_x000A_", "\n", "_x0009_", " ", "_x005F_", "_").Replace

func (p parts) readSheet(d *draft.Draft, part string, shared []string) error {
	related, ids, err := p.relationships(part)
	if err != nil {
		return err
	}
	r := sheetReader{table: draft.Table{Draft: d}, shared: shared}
	if err := p.tokens(part, r.token); err != nil {
		return err
	}
	for _, id := range ids {
		switch other := related[id]; other.kind {
		case "hyperlink":
			d.Link(other.target, "")
		case "comments":
			comments, err := p.texts(other.target, "comment")
			if err != nil {
				return err
			}
			for _, comment := range comments {
				d.Add(sdk.BlockParagraph, comment)
			}
		}
	}
	return nil
}

type sheetReader struct {
	table    draft.Table
	shared   []string
	cells    []string
	column   int
	cellType string
	element  string
	value    []byte
}

func (r *sheetReader) token(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		if r.element = token.Name.Local; r.element == "c" {
			r.column, r.cellType, r.value = max(columnOf(attribute(token, "r")), len(r.cells)), attribute(token, "t"), r.value[:0]
		}
	case xml.CharData:
		if r.element == "v" || r.element == "t" {
			r.value = append(r.value, token...)
		} else if _, arguments, isLink := strings.Cut(string(token), `HYPERLINK("`); isLink && r.element == "f" {
			target, _, _ := strings.Cut(arguments, `"`)
			r.table.Draft.Link(target, "")
		} else if strings.HasSuffix(r.element, "Header") || strings.HasSuffix(r.element, "Footer") {
			r.printedMarking(string(token))
		}
	case xml.EndElement:
		switch r.element = ""; token.Name.Local {
		case "c":
			r.endCell()
		case "row":
			r.table.Row(r.cells)
			r.cells = r.cells[:0]
		}
	}
}

// printedMarking looks in the page header or footer, where codes such as &C run straight into the text.
func (r *sheetReader) printedMarking(text string) {
	if start := strings.Index(text, "TLP"); start >= 0 {
		r.table.Draft.TLP = max(r.table.Draft.TLP, prose.Label(text[start:]))
	}
}

func (r *sheetReader) endCell() {
	// A cell far to the right keeps its value but not its place, so that a sparse sheet costs no more than its cells.
	const maxGap = 64
	value := unescapeCell(string(r.value))
	if index, err := strconv.Atoi(value); r.cellType == "s" && err == nil && uint(index) < uint(len(r.shared)) {
		value = r.shared[index]
	}
	r.cells = append(append(r.cells, make([]string, min(max(r.column-len(r.cells), 0), maxGap))...), value)
}

// columnOf returns the index of a reference such as "AB12", from 0.
func columnOf(reference string) int {
	column := 0
	for i := 0; i < min(len(reference), 3) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
		column = 26*column + int(reference[i]-'A') + 1
	}
	return column - 1
}
