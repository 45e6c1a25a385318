package office

import (
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

func (p parts) readWord(d *draft.Draft, main string) error {
	related, ids, err := p.relationships(main)
	if err != nil {
		return err
	}
	styles := map[string]string{}
	var notes, margins []string
	for _, id := range ids {
		switch r := related[id]; r.kind {
		case "styles":
			if styles, err = p.styleNames(r.target); err != nil {
				return err
			}
		case "footnotes", "endnotes", "comments":
			notes = append(notes, r.target)
		case "header", "footer":
			margins = append(margins, r.target)
		case "attachedTemplate", "oleObject", "frame": // how a hostile document calls home
			d.Link(r.target, r.kind)
		}
	}
	for _, part := range append([]string{main}, notes...) {
		if err := p.readWordPart(d, part, styles); err != nil {
			return err
		}
	}
	// Of headers and footers only the marking is kept.
	var margin draft.Draft
	for _, part := range margins {
		if err := p.readWordPart(&margin, part, styles); err != nil {
			return err
		}
	}
	text, _, err := margin.Finish()
	d.TLP = max(d.TLP, margin.TLP, prose.Label(text))
	return err
}

// styleNames maps the ids of styles, which are in the author's language, to their English names.
func (p parts) styleNames(part string) (map[string]string, error) {
	names := map[string]string{}
	var id string
	return names, p.tokens(part, func(token xml.Token) {
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "style" {
			id = attribute(element, "styleId")
		} else if ok && element.Name.Local == "name" {
			names[id] = strings.ToLower(attribute(element, "val"))
		}
	})
}

func (p parts) readWordPart(d *draft.Draft, part string, styles map[string]string) error {
	related, _, err := p.relationships(part)
	if err != nil {
		return err
	}
	r := wordReader{draft: d, styles: styles, related: related}
	return p.tokens(part, func(token xml.Token) {
		switch token := token.(type) {
		case xml.StartElement:
			if r.skipped > 0 || token.Name.Local == "Fallback" || token.Name.Local == "moveFrom" || token.Name.Local == "tabs" {
				r.skipped++
			} else {
				r.start(token)
			}
		case xml.EndElement:
			if r.skipped > 0 {
				r.skipped--
			} else {
				r.end(token.Name.Local)
			}
		case xml.CharData:
			r.characters(token)
		}
	})
}

type wordReader struct {
	draft   *draft.Draft
	styles  map[string]string
	related map[string]relationship
	// skipped is the depth inside an element that only repeats text, or holds none.
	skipped int
	// paragraphs is a stack, since a text box holds paragraphs inside another.
	paragraphs []*paragraph
	element    string
	// tableDepth counts nested tables. An inner one is read as the text of its cell.
	tableDepth int
	table      draft.Table
	cells      []string
	cellLines  []string
	columns    int
}

type paragraph struct {
	text   []byte
	style  string
	listed bool
	// field is the code of the field being read, such as HYPERLINK "https://…".
	field     []byte
	link      string
	linkStart int
}

// current returns a throwaway paragraph for content that stands outside any.
func (r *wordReader) current() *paragraph {
	if len(r.paragraphs) == 0 {
		return &paragraph{}
	}
	return r.paragraphs[len(r.paragraphs)-1]
}

func (r *wordReader) start(element xml.StartElement) {
	const maxSpan, maxNesting = 64, 64
	p := r.current()
	switch r.element = element.Name.Local; r.element {
	case "p":
		if len(r.paragraphs) < maxNesting {
			r.paragraphs = append(r.paragraphs, &paragraph{})
		}
	case "pStyle":
		p.style = cmp.Or(r.styles[attribute(element, "val")], strings.ToLower(attribute(element, "val")))
	case "numPr":
		p.listed = true
	case "tab", "ptab", "footnoteReference":
		p.text = append(p.text, ' ')
	case "vertAlign": // a footnote's number must not join the value before it
		if attribute(element, "val") == "superscript" {
			p.text = append(p.text, ' ')
		}
	case "textpath": // a watermark
		r.draft.TLP = max(r.draft.TLP, prose.Label(attribute(element, "string")))
	case "br", "cr":
		p.text = append(p.text, '\n')
	case "noBreakHyphen":
		p.text = append(p.text, '-')
	case "hyperlink":
		p.link, p.linkStart = r.related[attribute(element, "id")].target, len(p.text)
	case "fldChar":
		r.fieldMark(p, attribute(element, "fldCharType"))
	case "tbl":
		if r.tableDepth++; r.tableDepth == 1 {
			r.table = draft.Table{Draft: r.draft}
		}
	case "gridSpan":
		if columns, _ := strconv.Atoi(attribute(element, "val")); r.tableDepth == 1 {
			r.columns = min(columns, maxSpan)
		}
	}
}

func (r *wordReader) fieldMark(p *paragraph, mark string) {
	code, _, _ := strings.Cut(strings.TrimSpace(string(p.field)), `" `)
	if target, isLink := strings.CutPrefix(code, "HYPERLINK "); isLink && mark == "separate" {
		p.link, p.linkStart = strings.Trim(target, `" `), len(p.text)
	}
	if p.field = nil; mark == "end" {
		r.endLink(p)
	}
}

func (r *wordReader) endLink(p *paragraph) {
	r.draft.Link(p.link, string(p.text[p.linkStart:]))
	p.link = ""
}

func (r *wordReader) characters(text []byte) {
	switch p := r.current(); {
	case r.skipped > 0:
	case r.element == "t":
		p.text = append(p.text, text...)
	case r.element == "instrText":
		p.field = append(p.field, text...)
	}
}

func (r *wordReader) end(name string) {
	r.element = ""
	switch {
	case name == "hyperlink":
		r.endLink(r.current())
	case name == "p" && len(r.paragraphs) > 0:
		p := r.current()
		r.paragraphs = r.paragraphs[:len(r.paragraphs)-1]
		r.addParagraph(p)
	case name == "tbl":
		r.tableDepth = max(r.tableDepth-1, 0)
	case name == "tc" && r.tableDepth == 1:
		r.cells = append(append(r.cells, strings.Join(r.cellLines, "\n")), make([]string, max(r.columns-1, 0))...)
		r.cellLines, r.columns = nil, 0
	case name == "tr" && r.tableDepth == 1:
		r.table.Row(r.cells)
		r.cells = nil
	}
}

func (r *wordReader) addParagraph(p *paragraph) {
	text := string(p.text)
	level, isHeading := strings.CutPrefix(p.style, "heading")
	switch {
	case r.tableDepth > 0:
		r.cellLines = append(r.cellLines, text)
	case p.style == "title":
		r.draft.Heading(1, text)
		r.draft.Title = cmp.Or(r.draft.Title, text)
	case isHeading:
		depth, _ := strconv.Atoi(strings.TrimSpace(level))
		r.draft.Heading(max(depth, 0), text)
	case p.listed || strings.HasPrefix(p.style, "list"):
		r.draft.Add(sdk.BlockListItem, text)
	case text != "" && prose.LooksLikeHeading(text):
		r.draft.Heading(0, text)
	default:
		r.draft.Add(sdk.BlockParagraph, text)
	}
}
