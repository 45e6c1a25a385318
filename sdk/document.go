package sdk

import (
	"encoding/json"
	"sort"
	"time"
)

// Limits that the agent enforces. A plugin should refuse larger input before it has read it all.
const (
	MaxContentBytes = 100 << 20
	MaxTextBytes    = 20 << 20
)

// The kinds of document.
const (
	KindReport        = "report"
	KindAdvisory      = "advisory"
	KindVulnerability = "vulnerability"
)

// DocumentKinds lists the values of [Document.Kind].
var DocumentKinds = []string{KindReport, KindAdvisory, KindVulnerability}

// Document is one report, advisory or vulnerability with all that is known of it so far. A source
// fills in what it has, which must include Content, Text or Title. Steps and sinks get Content, Text,
// Blocks and Sentences only when their [Spec] consumes them.
type Document struct {
	// ID is the source's stable key: a given id, URL, CVE id or path. Left empty, it is the URL, or
	// else derived from the content.
	ID string
	// Revision is a hash of what the source sent. The agent sets it.
	Revision string
	// Parent is the ID of the archive or message that held this document. The agent sets it.
	Parent string
	// Source is the name of the source block. The agent sets it.
	Source string
	// Location tells a person where the document came from, as in "feed.jsonl:12".
	Location string
	// Origin passes unread from the source to the sinks, for enriching in place.
	Origin []byte

	Kind      string
	Title     string
	URL       string
	Language  string
	Published time.Time
	TLP       TLP
	// Meta is the user's own JSON object, passed through.
	Meta          json.RawMessage
	Vulnerability *Vulnerability

	// Content is the raw bytes. MediaType and FileName say how to read them, and may be empty.
	Content   []byte
	MediaType string
	FileName  string
	// Text is what every offset points into. A source that already has plain text sets it instead
	// of Content, and offsets into that text then hold.
	Text      string
	Blocks    []Block
	Sentences []Span

	Findings []Finding
	Scores   []Score
	Steps    []StepRun
	// FirstSeen is when the agent first met this ID, and Enriched when it processed this revision.
	FirstSeen time.Time
	Enriched  time.Time
	// History answers the step's [Spec.Lookups].
	History []*Document
}

// Name returns the best way to refer to the document in a message.
func (d *Document) Name() string {
	if d.Location != "" {
		return d.Location
	}
	return d.ID
}

// BlockAt returns the index of the block that holds an offset, or else of the next one, or len(d.Blocks).
func (d *Document) BlockAt(offset int) int {
	return sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].End > offset })
}

// Span is a range of bytes in [Document.Text], end exclusive.
type Span struct {
	Start, End int
}

// Within reports whether the span is a run of whole characters in text.
func (s Span) Within(text string) bool {
	startsCharacter := func(i int) bool { return i == len(text) || text[i]&0xC0 != 0x80 }
	return 0 <= s.Start && s.Start <= s.End && s.End <= len(text) && startsCharacter(s.Start) && startsCharacter(s.End)
}

// BlockKind is the part that a block plays in its document.
type BlockKind uint8

// The kinds of block.
const (
	BlockParagraph BlockKind = iota + 1
	BlockHeading
	BlockListItem
	BlockCell
	BlockCode
	// BlockLink is the target of a hyperlink. Targets follow the body, so that they do not break its sentences.
	BlockLink
	// BlockTitle is the title, added after the body when the body lacks it.
	BlockTitle
)

// Block is a structural piece of the text. Blocks are in order and do not overlap.
type Block struct {
	Span
	Kind BlockKind
	// OCR marks text that was read from a picture.
	OCR bool
	// Level is a heading's depth, from 1.
	Level int
	// Row is shared by the cells of one table row, and counts from 1 through the document.
	Row int
	// Page counts from 1 in formats that have pages.
	Page int
	// Label is a cell's column header, or a link's text.
	Label string
}

// IsHeadedCell reports whether the block is one of [ProductCells].
func (b *Block) IsHeadedCell() bool { return b.Kind == BlockCell && b.Label != "" }

// StepRun records that a step ran on a document, or why it failed to.
type StepRun struct {
	Name    string
	Plugin  string
	Version string
	Model   string
	Error   string
}

// Vulnerability is the structured part of a CVE record.
type Vulnerability struct {
	ID         string
	Assigner   string
	CVSS       []CVSS
	CWEs       []string
	Products   []Product
	References []Reference
}

// CVSS is one severity rating. A vector without a "CVSS:" prefix is version 2.
type CVSS struct {
	Vector string
	Score  float64
}

// Product is a piece of affected software.
type Product struct {
	Vendor, Name string
}

// Reference is a link in a CVE record.
type Reference struct {
	URL  string
	Tags []string
}
