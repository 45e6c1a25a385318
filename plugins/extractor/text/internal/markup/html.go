// Package markup reads HTML and the lightweight markup languages.
package markup

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

// Page reads a whole web page: what it says about itself, and its content without menus and adverts.
func Page(d *draft.Draft, source string) error {
	root, err := parseHTML(source)
	if err != nil {
		return err
	}
	readMetadata(d, root)
	removeBoilerplate(root)
	readBody(d, root)
	return nil
}

// Fragment reads HTML that is all content, such as the body of a message.
func Fragment(d *draft.Draft, source string) error {
	root, err := parseHTML(source)
	if err == nil {
		readBody(d, root)
	}
	return err
}

func parseHTML(source string) (*html.Node, error) {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		// Old pages open a font on every line and never close it, which passes the parser's limit on nesting.
		unclosed := regexp.MustCompile(`(?i)</?(font|b|i|u|span|center)(\s[^<>]*)?>`)
		root, err = html.Parse(strings.NewReader(unclosed.ReplaceAllString(source, "")))
	}
	if err != nil {
		return nil, errors.New("it nests deeper than the limit of 512 elements")
	}
	return root, nil
}

func readBody(d *draft.Draft, root *html.Node) {
	r := htmlReader{draft: d, kind: sdk.BlockParagraph}
	r.children(root)
	r.endBlock()
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// isInvisible reports whether a browser shows nothing of the element as text.
func isInvisible(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Select, atom.Object, atom.Noframes, atom.Noembed:
		return true
	}
	return false
}

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.P, atom.Div, atom.Section, atom.Article, atom.Main, atom.Aside, atom.Header, atom.Footer, atom.Nav, atom.Blockquote,
		atom.Ul, atom.Ol, atom.Dl, atom.Dt, atom.Dd, atom.Figure, atom.Figcaption, atom.Caption, atom.Details, atom.Summary, atom.Address,
		atom.Form, atom.Fieldset, atom.Hr, atom.Center, atom.Table, atom.Tr, atom.Td, atom.Th, atom.Button, atom.Li, atom.Pre, atom.Textarea,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

// htmlReader turns elements into blocks. Inside a cell or code it only breaks lines.
type htmlReader struct {
	draft *draft.Draft
	text  []byte
	kind  sdk.BlockKind
	level int
	// preformatted keeps white space as it is.
	preformatted bool
}

func (r *htmlReader) children(n *html.Node) {
	for child := n.FirstChild; child != nil && !r.draft.Full(); child = child.NextSibling {
		r.node(child)
	}
}

func (r *htmlReader) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		r.write(n.Data)
	case n.Type != html.ElementNode || isInvisible(n):
	case n.DataAtom == atom.Br:
		r.breakLine()
	case n.DataAtom == atom.A:
		r.draft.Link(attribute(n, "href"), textOf(n))
		r.children(n)
	case n.DataAtom == atom.Img:
		if badge := attribute(n, "alt"); prose.MentionsTLP(badge) {
			r.write(" " + badge + " ")
		}
	case n.DataAtom == atom.Sup:
		r.write(" ") // a footnote's number must not join the value before it
		r.children(n)
	case !isBlock(n):
		r.children(n)
	case r.kind == sdk.BlockCell || r.kind == sdk.BlockCode:
		wasPreformatted := r.preformatted
		r.preformatted = wasPreformatted || n.DataAtom == atom.Pre
		r.separate()
		r.children(n)
		r.separate()
		r.preformatted = wasPreformatted
	case n.DataAtom == atom.Table && !isLayoutTable(n):
		r.endBlock()
		r.table(n)
	default:
		r.block(n)
	}
}

func (r *htmlReader) block(n *html.Node) {
	r.endBlock()
	outerKind, outerLevel := r.kind, r.level
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.kind, r.level = sdk.BlockHeading, int(n.Data[1]-'0')
	case atom.Li:
		r.kind = sdk.BlockListItem
	case atom.Pre, atom.Textarea:
		r.kind, r.preformatted = sdk.BlockCode, true
	}
	r.children(n)
	r.endBlock()
	r.kind, r.level, r.preformatted = outerKind, outerLevel, false
}

func (r *htmlReader) write(text string) {
	if r.preformatted {
		r.text = append(r.text, text...)
		return
	}
	for i := range len(text) {
		if c := text[i]; c > ' ' {
			r.text = append(r.text, c)
		} else if len(r.text) > 0 && r.text[len(r.text)-1] > ' ' {
			r.text = append(r.text, ' ')
		}
	}
}

func (r *htmlReader) breakLine() {
	if last := len(r.text) - 1; last >= 0 && r.text[last] == ' ' {
		r.text = r.text[:last]
	}
	r.text = append(r.text, '\n')
}

func (r *htmlReader) separate() {
	if len(r.text) > 0 && r.text[len(r.text)-1] != '\n' {
		r.breakLine()
	}
}

func (r *htmlReader) endBlock() {
	if r.kind == sdk.BlockHeading {
		r.draft.Heading(r.level, string(r.text))
	} else if len(r.text) > 0 {
		r.draft.Add(r.kind, string(r.text))
	}
	r.text = r.text[:0]
}

// isLayoutTable reports whether a table only positions other content, as in old pages and most mail.
func isLayoutTable(table *html.Node) bool {
	for n := range table.Descendants() {
		if n.DataAtom == atom.Table || n.DataAtom == atom.H1 || n.DataAtom == atom.H2 {
			return true
		}
	}
	return attribute(table, "role") == "presentation"
}

func (r *htmlReader) table(n *html.Node) {
	const maxSpan = 100
	table := draft.Table{Draft: r.draft}
	// coveredUntil has, for each column, the first row that a cell above no longer covers.
	coveredUntil, number := map[int]int{}, 0
	span := func(cell *html.Node, name string) int {
		count, _ := strconv.Atoi(attribute(cell, name))
		return min(max(count, 1), maxSpan)
	}
	for row := range n.Descendants() {
		if row.DataAtom == atom.Caption {
			r.block(row)
		}
		if row.DataAtom != atom.Tr {
			continue
		}
		var cells []string
		allHeaders := true
		for cell := range row.ChildNodes() {
			if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
				continue
			}
			for len(cells) < maxSpan && coveredUntil[len(cells)] > number {
				cells = append(cells, "")
			}
			inner := htmlReader{draft: r.draft, kind: sdk.BlockCell}
			inner.children(cell)
			coveredUntil[len(cells)] = number + span(cell, "rowspan")
			cells = append(append(cells, string(inner.text)), make([]string, span(cell, "colspan")-1)...)
			allHeaders = allHeaders && cell.DataAtom == atom.Th
		}
		number++
		if allHeaders && len(cells) > 0 && draft.IsHeader(cells) {
			table.Header(cells)
		} else {
			table.Row(cells)
		}
	}
}

// textOf returns the opening text of an element on one line.
func textOf(n *html.Node) string {
	const enough = 500
	var r htmlReader
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			if r.write(inner.Data); len(r.text) > enough {
				break
			}
		}
	}
	return strings.TrimSpace(string(r.text))
}
