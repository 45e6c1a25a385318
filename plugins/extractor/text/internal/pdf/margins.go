package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// marginShare is the part of a page's height, at the top and at the bottom, where running lines stand.
const marginShare = 0.11

type marginKey struct {
	// pattern is the text without its digits, so that page numbers match each other.
	pattern string
	// offset is the distance from the nearer edge, in steps of six points; it is negative at the bottom.
	offset int
}

func (p *page) marginKey(r *run) (marginKey, bool) {
	offset := r.middle() - p.bounds.top
	if fromBottom := p.bounds.bottom - r.middle(); fromBottom < offset {
		offset = -fromBottom
	}
	if math.Abs(offset) > marginShare*p.bounds.height() {
		return marginKey{}, false
	}
	// In an appendix, each page starts with an address that differs from the last only in its digits.
	pattern := r.text
	if _, holds := firstIndicator(r.text); !holds {
		pattern = strings.Join(strings.FieldsFunc(r.text, unicode.IsDigit), "#")
	}
	return marginKey{pattern, int(math.Round(offset / 6))}, true
}

func firstIndicator(text string) (first scan.Match, found bool) {
	scan.Scan(text, nil, func(match scan.Match) {
		if !found {
			first, found = match, true
		}
	})
	return first, found
}

// removeRunningLines drops headers and footers that repeat, after taking the marking and the page's address from them.
func removeRunningLines(d *draft.Draft, pages []*page) {
	pagesWith := map[marginKey]int{}
	for _, p := range pages {
		counted := map[marginKey]bool{}
		for _, r := range p.runs {
			if key, inMargin := p.marginKey(r); inMargin && !counted[key] {
				counted[key] = true
				pagesWith[key]++
			}
		}
	}
	needed := max(2, (len(pages)+2)/3) // left and right pages may differ
	kept := map[marginKey]bool{}
	for _, p := range pages {
		var dropped []string
		p.runs = slices.DeleteFunc(p.runs, func(r *run) bool {
			key, inMargin := p.marginKey(r)
			if !inMargin || pagesWith[key] < needed {
				return false
			}
			dropped = append(dropped, r.text)
			match, holds := firstIndicator(r.text)
			atEdge := max(key.offset, -key.offset) <= 7
			switch isSite := match.Type == sdk.TypeURL || match.Type == sdk.TypeDomain; {
			case holds && isSite && !match.Defanged && atEdge && key.offset < 0 && d.URL == "" && strings.HasPrefix(r.text, "http"):
				d.URL = match.Value // a browser prints it there
			case (holds && (!isSite || match.Defanged || !atEdge && match.End-match.Start == len(r.text)) || p.hasNeighbour(r) && key.offset > 0 && p.number > 1) && !kept[key]:
				kept[key] = true // an indicator, or the header of a table that runs over the pages
				return false
			}
			return true
		})
		d.TLP = max(d.TLP, prose.Label(strings.Join(dropped, " ")))
	}
}

// hasNeighbour reports whether more text follows right below, as under a table's header.
func (p *page) hasNeighbour(r *run) bool {
	return slices.ContainsFunc(p.runs, func(o *run) bool {
		return o != nil && o.top > r.middle() && o.top-r.bottom < r.size && o.across(r.box) > 0
	})
}

// chooseTitle prefers the stated title, unless it is a file's or a template's name.
func chooseTitle(stated string, first *page) string {
	largest := 0.0
	for _, r := range first.runs {
		if isTitleLike(r) {
			largest = max(largest, r.size)
		}
	}
	var lines []string
	var last *run
	for _, r := range first.runs {
		if isTitleLike(r) && r.size > 0.95*largest && (last == nil || r.top-last.bottom < r.size && r.top >= last.top) {
			lines, last = append(lines, r.text), r
		}
	}
	lower := strings.ToLower(stated)
	isFileName := scan.HasExtension(stated) || strings.HasPrefix(lower, "microsoft word") || strings.HasSuffix(lower, ".indd")
	if strings.Contains(stated, " ") && !isFileName && !strings.Contains(lower, "template") && !strings.HasPrefix(lower, "untitled") {
		return stated
	}
	if len(lines) > 5 || largest < 1.15*bodySize([]*page{first}) && len(lines) < len(first.runs) || strings.HasSuffix(strings.Join(lines, ""), ".") {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, "\n"), "-\n", "-"), "\n", " ")
}

func isTitleLike(r *run) bool {
	return len(r.text) > 3 && strings.ContainsFunc(r.text, unicode.IsLetter) && r.width() > r.height() && (len(r.text) > 20 || !prose.MentionsTLP(r.text))
}

// bodySize returns the size that most of the text is set in.
func bodySize(pages []*page) float64 {
	characters, commonest := map[int]int{}, 0
	for _, p := range pages {
		for _, r := range p.runs {
			size := int(math.Round(r.size))
			if characters[size] += len(r.text); characters[size] > characters[commonest] {
				commonest = size
			}
		}
	}
	return float64(commonest)
}
