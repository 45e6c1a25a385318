package markup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// maxMarkdownNesting bounds quotes and lists inside each other, on which the parser's time grows fast.
const maxMarkdownNesting = 200

// Markdown reads CommonMark with tables. The library finds only the blocks: its inline rules would eat
// the marks in h**p://, __init__.py and C:\dir\_x, and its tables drop the cells past the header's width.
func Markdown(d *draft.Draft, source string) error {
	for line := range strings.Lines(source) {
		marks := line[:len(line)-len(strings.TrimLeft(line, "> \t-*+.)0123456789"))]
		if strings.Count(marks, ">")+strings.Count(marks, " ") > maxMarkdownNesting && strings.ContainsAny(marks, ">-*+)") {
			return fmt.Errorf("it nests deeper than the limit of %d quotes or lists", maxMarkdownNesting)
		}
	}
	r := markdownReader{draft: d, source: []byte(frontMatter(d, source))}
	return ast.Walk(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(r.source)), r.block)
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
		switch name = strings.ToLower(name); {
		case name == "title":
			d.Title = value
		case isDate && (name == "date" || name == "published"):
			d.Published = date
		default:
			d.TLP = max(d.TLP, prose.Label(name+": "+value))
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
	if !entering || n.Type() != ast.TypeBlock || n.Lines().Len() == 0 {
		return ast.WalkContinue, nil
	}
	lines := string(n.Lines().Value(r.source))
	switch n := n.(type) {
	case *ast.Heading:
		r.draft.Heading(n.Level, inline(r.draft, lines))
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		r.draft.Add(sdk.BlockCode, lines)
	case *ast.HTMLBlock:
		if n.HasClosure() {
			lines += string(n.ClosureLine.Value(r.source))
		}
		return ast.WalkSkipChildren, Fragment(r.draft, lines)
	default:
		kind := sdk.BlockParagraph
		if n.Parent().Kind() == ast.KindListItem {
			kind = sdk.BlockListItem
		}
		r.paragraph(kind, strings.Split(lines, "\n"))
	}
	return ast.WalkSkipChildren, nil
}

// paragraph reads running text, which may end in a table or be definitions of links.
func (r markdownReader) paragraph(kind sdk.BlockKind, lines []string) {
	rule := slices.IndexFunc(lines, func(line string) bool {
		return strings.Trim(line, "|:- \t") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
	})
	running, rows := lines, []string(nil)
	if rule > 0 {
		running, rows = lines[:rule-1], slices.Delete(lines[rule-1:], 1, 2)
	}
	running = slices.DeleteFunc(running, func(line string) bool {
		label, target, defines := strings.Cut(line, "]: http")
		if defines = defines && strings.HasPrefix(label, "[") && !strings.ContainsAny(target, "[ "); defines {
			r.draft.Link("http"+target, label[1:])
		}
		return defines
	})
	r.draft.Add(kind, inline(r.draft, strings.Join(running, "\n")))
	table := draft.Table{Draft: r.draft}
	for _, row := range rows {
		cells := strings.Split(strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(row), "|"), `\|`, "\x00"), "|")
		for i, cell := range cells {
			cells[i] = inline(r.draft, strings.ReplaceAll(cell, "\x00", "|"))
		}
		table.Row(cells)
	}
}
