// Package indicators is the extractor that finds indicator candidates and CVE, CWE and ATT&CK ids.
package indicators

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

const (
	// maxEvidence keeps a value that a log repeats a million times from filling its record.
	maxEvidence = 20
	// maxFindings is above what 20 MiB of addresses, one a line, would hold in any real list.
	maxFindings = 1_000_000
)

// Extractor is the plugin.
type Extractor struct {
	sdk.Base
}

// New returns the plugin with its default settings.
func New() *Extractor { return &Extractor{} }

// Describe implements [sdk.Plugin].
func (*Extractor) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindExtractor, Name: "indicators", Version: sdk.Version,
		Summary:  "Finds hosts, hashes, paths and other indicators, defanged or not, with exact evidence",
		Consumes: []string{sdk.ProductText, sdk.ProductCells},
		Produces: []string{sdk.ProductIndicators},
	}
}

// Process implements [sdk.Step].
func (*Extractor) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, extract)
}

func extract(_ context.Context, document *sdk.Document) (sdk.Result, error) {
	found := collectors.Get().(*collector)
	defer found.release()
	var wholeCells []scan.Match
	for _, block := range document.Blocks {
		if whole, named := namedByHeader(document.Text, block); named {
			wholeCells = append(wholeCells, whole)
		}
	}
	scan.Scan(document.Text, func(offset int) string { return headerAt(document, offset) }, func(match scan.Match) {
		i := sort.Search(len(wholeCells), func(i int) bool { return wholeCells[i].End > match.Start })
		if i == len(wholeCells) || wholeCells[i].Start > match.Start || wholeCells[i].Type != match.Type {
			found.add(match)
		}
	})
	for _, whole := range wholeCells {
		found.add(whole)
	}
	if len(found.findings) > maxFindings {
		return sdk.Result{}, fmt.Errorf("it holds more than the limit of %d indicators", maxFindings)
	}
	return sdk.Result{Findings: slices.Clone(found.findings)}, nil
}

func headerAt(document *sdk.Document, offset int) string {
	if i := document.BlockAt(offset); i < len(document.Blocks) && document.Blocks[i].Start <= offset {
		return document.Blocks[i].Label
	}
	return ""
}

// namedByHeader takes a whole cell as one value, for the types that have no shape of their own.
func namedByHeader(text string, cell sdk.Block) (scan.Match, bool) {
	const maxLength = 400
	match := scan.Match{Value: text[cell.Start:cell.End], Span: cell.Span}
	switch strings.ToLower(cell.Label) {
	case "mutex", "mutexes", "mutex name":
		match.Type = sdk.TypeMutex
	case "user-agent", "user agent", "useragent", "user_agent":
		match.Type = sdk.TypeUserAgent
	case "file", "filename", "file name", "file_name":
		if scan.IsSpacedFileName(match.Value) {
			match.Type = sdk.TypeFileName
		}
	}
	placeholder := len(match.Value) < 4 || strings.EqualFold(match.Value, "none") || strings.EqualFold(match.Value, "unknown")
	return match, match.Type != "" && !placeholder && len(match.Value) <= maxLength && !strings.Contains(match.Value, "\n")
}

// collector gathers matches into one finding for each type and value, in order of first appearance.
type collector struct {
	findings []sdk.Finding
	index    map[[2]string]int
}

// collectors spares each document the growing of a list and a map.
var collectors = sync.Pool{New: func() any { return &collector{index: map[[2]string]int{}} }}

func (c *collector) release() {
	const worthKeeping = 1000 // clearing a larger map would slow every small document after it
	if len(c.findings) <= worthKeeping {
		clear(c.findings)
		clear(c.index)
		c.findings = c.findings[:0]
		collectors.Put(c)
	}
}

func (c *collector) add(match scan.Match) {
	key := [2]string{match.Type, match.Value}
	i, known := c.index[key]
	if !known {
		if i = len(c.findings); i > maxFindings {
			return
		}
		c.index[key] = i
		c.findings = append(c.findings, sdk.Finding{Type: match.Type, Value: match.Value})
		if match.Host.Value != "" {
			c.findings[i].Links = []sdk.Link{match.Host}
		}
	}
	finding, evidence := &c.findings[i], sdk.Evidence{Span: match.Span, Defanged: match.Defanged}
	switch count := len(finding.Evidence); {
	case count > 0 && finding.Evidence[count-1].Span == match.Span:
	case count < maxEvidence:
		finding.Evidence = append(finding.Evidence, evidence)
	default:
		finding.Evidence[count-1] = evidence // the last mention is often the one in the appendix
	}
}
