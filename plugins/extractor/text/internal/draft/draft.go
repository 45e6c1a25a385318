// Package draft collects what a format's reader finds, and lays it out as text with blocks.
package draft

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/assay-cti/assay/sdk"
)

// ErrTooLong is the error for text past the limit.
var ErrTooLong = fmt.Errorf("its text is longer than the limit of %d MiB", sdk.MaxTextBytes>>20)

// Draft is a document being read. A reader sets the fields that its format states.
type Draft struct {
	Title     string
	URL       string
	Language  string
	Published time.Time
	TLP       sdk.TLP
	Children  []sdk.Item
	// Created is when the file was made. It stands in for a date that the text does not state.
	Created time.Time

	// Page and OCR are copied to each block that is added.
	Page int
	OCR  bool

	text   strings.Builder
	blocks []sdk.Block
	rows   int
	links  []link
	linked map[string]bool
	full   bool
}

type link struct {
	target, label string
	page          int
}

// Child adds a document that this one holds, under its file name.
func (d *Draft) Child(name string, content []byte, err error) {
	if err != nil {
		d.Children = append(d.Children, sdk.Item{Err: fmt.Errorf("%s: %w", name, err)})
		return
	}
	d.Children = append(d.Children, sdk.Item{Document: &sdk.Document{ID: name, FileName: path.Base(name), Content: content}})
}

// Full reports that the text has passed the limit, so that reading on is pointless.
func (d *Draft) Full() bool { return d.full }

// IsEmpty reports that no text has been added.
func (d *Draft) IsEmpty() bool { return len(d.blocks) == 0 }

// Add appends a block, unless its text is blank.
func (d *Draft) Add(kind sdk.BlockKind, text string) { d.add(sdk.Block{Kind: kind}, text) }

// Heading appends a heading of this depth.
func (d *Draft) Heading(level int, text string) {
	d.add(sdk.Block{Kind: sdk.BlockHeading, Level: level}, text)
}

// Row appends a row of a table. headers, which may be shorter, are those of its columns.
func (d *Draft) Row(cells, headers []string) {
	const maxHeaderLength = 100
	d.rows++
	for i, cell := range cells {
		block := sdk.Block{Kind: sdk.BlockCell, Row: d.rows}
		if i < len(headers) && len(headers[i]) <= maxHeaderLength {
			block.Label = strings.Join(strings.Fields(headers[i]), " ")
		}
		d.add(block, cell)
	}
}

// Blocks appends text that already has blocks.
func (d *Draft) Blocks(text string, blocks []sdk.Block) {
	firstRow := d.rows
	for _, block := range blocks {
		if block.Row > 0 {
			block.Row += firstRow
			d.rows = block.Row
		}
		d.add(block, text[block.Start:block.End])
	}
}

// Link notes a hyperlink. Its target is added after the body, unless the label already spells it out.
func (d *Draft) Link(target, label string) {
	const maxLabelLength = 200
	target, label = strings.TrimSpace(target), strings.Join(strings.Fields(label), " ")
	scheme, rest, _ := strings.Cut(target, ":")
	if strings.EqualFold(scheme, "mailto") {
		target, _, _ = strings.Cut(rest, "?")
	} else if !strings.HasPrefix(rest, "//") {
		return
	}
	if d.linked[target] || strings.TrimSuffix(target, "/") == strings.TrimSuffix(label, "/") {
		return
	}
	if d.linked == nil {
		d.linked = map[string]bool{}
	}
	d.linked[target] = true
	label = strings.ToValidUTF8(label[:min(len(label), maxLabelLength)], "")
	d.links = append(d.links, link{strings.ReplaceAll(target, " ", "%20"), label, d.Page})
}

func (d *Draft) add(block sdk.Block, text string) {
	text = strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
	if d.full = d.full || d.text.Len()+len(text) > sdk.MaxTextBytes; d.full || text == "" {
		return
	}
	if len(d.blocks) > 0 {
		// A blank line keeps the scanner from joining two blocks as one wrapped value.
		if previous := d.blocks[len(d.blocks)-1]; block.Row > 0 && block.Row == previous.Row {
			d.text.WriteByte('\t')
		} else {
			d.text.WriteString("\n\n")
		}
	}
	block.Start, block.Page, block.OCR = d.text.Len(), d.Page, d.OCR
	d.text.WriteString(text)
	block.End = d.text.Len()
	d.blocks = append(d.blocks, block)
}

// Finish adds the links and returns the text.
func (d *Draft) Finish() (string, []sdk.Block, error) {
	d.OCR = false
	for _, link := range d.links {
		d.Page = link.page
		d.add(sdk.Block{Kind: sdk.BlockLink, Label: link.label}, link.target)
	}
	if d.full {
		return "", nil, ErrTooLong
	}
	return d.text.String(), d.blocks, nil
}
