// Package prose finds the structure of plain text, and what a text says about itself.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/sdk"
)

const (
	maxHeadingLength = 80
	// minWrappedLength is the shortest line that is likely to have been broken only for width.
	minWrappedLength = 45
)

// Blocks divides plain text into blocks, leaving it as it is.
func Blocks(text string) []sdk.Block { return blocks(text, len(text)) }

// OpeningAndTables returns only the blocks that the title, date and column headers come from, in a fraction of the time.
func OpeningAndTables(text string) []sdk.Block {
	if strings.IndexByte(text, '|') < 0 && strings.IndexByte(text, '\t') < 0 && len(text) > openingBytes {
		if rest := strings.IndexByte(text[openingBytes:], '\n'); rest >= 0 && strings.TrimSpace(text[:openingBytes]) != "" {
			text = text[:openingBytes+rest]
		}
	}
	return blocks(text, openingBytes)
}

// blocks reads every line before proseEnd, and after it only those that can be part of a table.
func blocks(text string, proseEnd int) []sdk.Block {
	proseEnd = min(proseEnd, len(text))
	p := plainReader{text: text, blocks: make([]sdk.Block, 0, min(strings.Count(text[:proseEnd], "\n"), proseEnd/24)+2)}
	for start := 0; start < len(text); {
		end := len(text)
		if length := strings.IndexByte(text[start:], '\n'); length >= 0 {
			end = start + length
		}
		if line := text[start:end]; start < proseEnd || len(p.blocks) == 0 || strings.IndexByte(line, '|') >= 0 || strings.IndexByte(line, '\t') >= 0 || strings.IndexByte(line, '`') >= 0 {
			p.line(trimmed(text, start, end))
		} else {
			p.open, p.inTable = false, false
		}
		start = end + 1
	}
	return p.blocks
}

func trimmed(text string, start, end int) sdk.Span {
	content := strings.TrimSpace(text[start:end])
	if len(content) < end-start && content != "" && (text[start] <= ' ' || text[start] >= utf8.RuneSelf) {
		start = end - len(strings.TrimLeftFunc(text[start:end], unicode.IsSpace))
	}
	return sdk.Span{Start: start, End: start + len(content)}
}

type plainReader struct {
	text   string
	blocks []sdk.Block
	// open says that the next line may continue the last block.
	open, fenced bool
	rows         int
	inTable      bool
	headers      []string
}

func (p *plainReader) line(span sdk.Span) {
	line := p.text[span.Start:span.End]
	wasOpen, wasTable := p.open, p.inTable
	p.open, p.inTable = false, false
	block := sdk.Block{Span: span, Kind: sdk.BlockParagraph}
	hashes := 0
	for hashes < len(line) && line[hashes] == '#' {
		hashes++
	}
	switch {
	case strings.HasPrefix(line, "```") && !strings.Contains(line[3:], "```"):
		p.fenced = !p.fenced
		return
	case line == "":
		p.open = p.fenced && wasOpen
		return
	case p.fenced:
		block.Kind = sdk.BlockCode
	case hashes > 0 && hashes <= 6 && strings.HasPrefix(line[hashes:], " "):
		block.Kind, block.Level, wasOpen = sdk.BlockHeading, hashes, false
		block.Span = trimmed(p.text, span.Start+hashes, span.End)
	case startsWithBullet(line):
		block.Kind, wasOpen = sdk.BlockListItem, false
	case p.row(span, wasTable):
		return
	case !wasOpen && LooksLikeHeading(line):
		block.Kind = sdk.BlockHeading
	}
	if wasOpen {
		p.blocks[len(p.blocks)-1].End = span.End
	} else {
		p.blocks = append(p.blocks, block)
	}
	p.open = p.fenced || block.Kind != sdk.BlockHeading && runsOn(line, p.text[span.End:])
}

// runsOn reports whether a line stops in the middle of a sentence that the next one takes up.
func runsOn(line, rest string) bool {
	if len(line) < minWrappedLength || strings.IndexByte(".!?:", line[len(line)-1]) >= 0 || strings.Count(line[:minWrappedLength], " ") < 4 {
		return false
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimSpace(rest[:min(len(rest), 80)]))
	lastWord := line[strings.LastIndexByte(line, ' ')+1:]
	return unicode.IsLower(next) || strings.IndexFunc(lastWord, func(r rune) bool { return !unicode.IsLower(r) && r != ',' }) < 0
}

func startsWithBullet(line string) bool {
	if first := line[0]; first >= 'A' && first < utf8.RuneSelf {
		return false
	}
	marker, _, spaced := strings.Cut(line[:min(len(line), 5)], " ")
	if !spaced {
		return false
	}
	number := strings.TrimRight(marker, ".)")
	numbered := number != "" && number != marker && strings.Trim(number, "0123456789") == "" && len(line) > maxHeadingLength/2
	return numbered || utf8.RuneCountInString(marker) == 1 && strings.ContainsAny(marker, "-*+•·▪◦●–")
}

var notInHeading = [256]bool{'.': true, '\\': true, '[': true, '@': true, '=': true, ':': true, '{': true, ';': true}

// LooksLikeHeading reports whether a line that stands alone, and is not empty, reads as a heading.
func LooksLikeHeading(line string) bool {
	if len(line) > maxHeadingLength || strings.IndexByte(".,;", line[len(line)-1]) >= 0 {
		return false
	}
	start, end := 0, len(line)
	for start < end && line[start] < 'A' { // a number or a rule
		start++
	}
	for start < end && line[end-1] < 'A' && (line[end-1] > '9' || line[end-1] < '.') {
		end--
	}
	if first, _ := utf8.DecodeRuneInString(line[start:end]); !unicode.IsUpper(first) {
		return false
	}
	spaced := false
	for i := start; i < end; i++ {
		if notInHeading[line[i]] {
			return false
		}
		spaced = spaced || line[i] == ' '
	}
	return spaced || end-start < 24 // one long word is a hash or a name
}

// row reads a line of cells set apart by bars or tabs.
func (p *plainReader) row(span sdk.Span, continuesTable bool) bool {
	const maxCells = 40
	line := p.text[span.Start:span.End]
	separator := "|"
	if line[0] != '|' && (strings.IndexByte(line, '|') < 0 || !strings.Contains(line, " | ")) {
		separator = "\t"
	}
	// Some converters put a tab between all words.
	if strings.IndexByte(line, separator[0]) < 0 {
		return false
	}
	count := strings.Count(line, separator)
	if count > maxCells || separator == "\t" && count > 5 && len(line)/count < 9 {
		return false
	}
	p.inTable = true
	if strings.Trim(line, "|-: +") == "" {
		return true
	}
	p.rows++
	var cells []string
	start := span.Start
	for cell := range strings.SplitSeq(line, separator) {
		block := sdk.Block{Span: trimmed(p.text, start, start+len(cell)), Kind: sdk.BlockCell, Row: p.rows}
		if continuesTable && len(cells) < len(p.headers) {
			block.Label = p.headers[len(cells)]
		}
		if block.Start < block.End {
			p.blocks = append(p.blocks, block)
		}
		cells, start = append(cells, strings.Trim(cell, " *")), start+len(cell)+1
	}
	if !continuesTable {
		if p.headers = nil; draft.IsHeader(cells) {
			p.headers = cells
		}
	}
	return true
}
