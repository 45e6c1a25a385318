package markup

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html/atom"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// Markdown reads CommonMark with tables. Emphasis is not parsed, since it would eat the marks in
// h**p:// and __init__.py.
func Markdown(d *draft.Draft, source string) error {
	r := markdownReader{draft: d, source: []byte(frontMatter(d, source))}
	root := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewRawHTMLParser(), 400)),
		parser.WithParagraphTransformers(
			util.Prioritized(parser.LinkReferenceParagraphTransformer, 100), util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
	).Parse(text.NewReader(r.source))
	return ast.Walk(root, r.block)
}

// frontMatter takes the title, date and marking from a leading YAML block, and leaves the rest of it as text.
func frontMatter(d *draft.Draft, source string) string {
	rest, opened := strings.CutPrefix(source, "---\n")
	matter, body, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return source
	}
	var kept strings.Builder
	for line := range strings.Lines(matter) {
		name, value, _ := strings.Cut(line, ":")
		value = strings.Trim(value, " \n\"'")
		date, isDate := dates.Parse(value)
		level, _ := sdk.ParseTLP(value)
		switch name = strings.ToLower(name); {
		case name == "title":
			d.Title = value
		case isDate && (name == "date" || name == "published"):
			d.Published = date
		case name == "tlp" && level != sdk.TLPUnmarked:
			d.TLP = level
		default:
			kept.WriteString(line)
		}
	}
	d.Add(sdk.BlockCode, kept.String())
	return body
}

type markdownReader struct {
	draft  *draft.Draft
	source []byte
}

func (r markdownReader) block(n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var err error
	switch n := n.(type) {
	case *ast.Heading:
		r.draft.Heading(n.Level, r.inline(n))
	case *ast.Paragraph, *ast.TextBlock:
		kind := sdk.BlockParagraph
		if n.Parent().Kind() == ast.KindListItem {
			kind = sdk.BlockListItem
		}
		r.draft.Add(kind, r.inline(n))
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		r.draft.Add(sdk.BlockCode, string(n.Lines().Value(r.source)))
	case *ast.HTMLBlock:
		source := n.Lines().Value(r.source)
		if n.HasClosure() {
			source = append(source, n.ClosureLine.Value(r.source)...)
		}
		err = Fragment(r.draft, string(source))
	case *tables.Table:
		r.table(n)
	default:
		return ast.WalkContinue, nil
	}
	return ast.WalkSkipChildren, err
}

func (r markdownReader) table(n *tables.Table) {
	table := draft.Table{Draft: r.draft}
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		end := 0
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			if cells = append(cells, r.inline(cell)); cell.Lines().Len() > 0 {
				end = cell.Lines().At(0).Stop
			}
		}
		// The parser drops the cells past the header's width.
		if extra, _, _ := bytes.Cut(r.source[end:], []byte("\n")); end > 0 {
			cells = append(cells, strings.Split(strings.Trim(string(extra), " |"), "|")...)
		}
		table.Row(cells)
	}
}

func (r markdownReader) inline(parent ast.Node) string {
	var result, plain strings.Builder
	flush := func() {
		result.WriteString(unescape(plain.String()))
		plain.Reset()
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() != ast.KindText {
			flush()
		}
		switch n := n.(type) {
		case *ast.Text:
			if plain.Write(n.Value(r.source)); n.SoftLineBreak() || n.HardLineBreak() {
				plain.WriteByte('\n')
			}
		case *ast.CodeSpan:
			result.WriteByte('`')
			for piece := n.FirstChild(); piece != nil; piece = piece.NextSibling() {
				result.Write(piece.(*ast.Text).Value(r.source))
			}
			result.WriteByte('`')
		case *ast.Link:
			label := r.inline(n)
			if label == "." { // evil[.](com) and the like are defanging
				label = "[.]" + string(n.Destination)
			}
			result.WriteString(label)
			r.draft.Link(string(n.Destination), label)
		case *ast.AutoLink:
			result.Write(n.Label(r.source))
		case *ast.RawHTML:
			result.WriteString(tagAsText(string(n.Segments.Value(r.source))))
		default:
			result.WriteString(r.inline(n))
		}
	}
	flush()
	return result.String()
}

// tagAsText drops an HTML tag, but keeps a placeholder such as <username> and a tag that holds an address.
func tagAsText(tag string) string {
	name := strings.ToLower(strings.TrimLeft(tag, "</"))
	name = name[:len(name)-len(strings.TrimLeftFunc(name, unicode.IsLetter))]
	switch element := atom.Lookup([]byte(name)); element {
	case atom.Br, atom.Li, atom.P:
		return "\n"
	case atom.B, atom.I, atom.U, atom.Em, atom.Strong, atom.Span, atom.Code, atom.Wbr, atom.Font, atom.Ul, atom.Sup, atom.Sub, atom.Img:
		return ""
	}
	return tag
}

// unescape resolves entities and backslash escapes, except in a word whose other backslashes show it to be a Windows path.
func unescape(text string) string {
	if strings.Contains(text, "&") {
		text = string(util.ResolveNumericReferences(util.ResolveEntityNames([]byte(text))))
	}
	if !strings.Contains(text, `\`) {
		return text
	}
	words := strings.SplitAfter(text, " ")
	for i, word := range words {
		if plain := string(util.UnescapePunctuations([]byte(word))); !isRawPath(word) && !strings.Contains(word, `\.`) {
			words[i] = plain
		}
	}
	return strings.Join(words, "")
}

func isRawPath(word string) bool {
	rest := strings.ReplaceAll(word, `\\`, "")
	for i := range len(rest) - 1 {
		if rest[i] == '\\' && !util.IsPunct(rest[i+1]) {
			return true
		}
	}
	return false
}
