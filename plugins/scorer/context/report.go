package context

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/assay-cti/assay/sdk"
)

// place is a set of the kinds of spot in which a candidate stands.
type place uint8

const (
	inProse place = 1 << iota
	// inIndicatorList is under a heading or column header that announces indicators.
	inIndicatorList
	inReferences
	// inLink is the target of a hyperlink, which the reader does not see.
	inLink
	// inEnvelope is the header of an e-mail message.
	inEnvelope
)

// report is what a document as a whole says about its candidates.
type report struct {
	*sdk.Document
	// publisher is the registered domain that the document came from.
	publisher string
	// defangs says that the author disarms hostile hosts, so a live one was left so on purpose.
	defangs bool
	// places has an entry for each block.
	places []place
	// introductions maps an item of a list to the text before the list.
	introductions map[int]sdk.Span
	// hashed holds the blocks and table rows that have a file's hash.
	hashed map[[2]int]bool
}

func newReport(document *sdk.Document) *report {
	r := &report{Document: document, places: placesOf(document), hashed: map[[2]int]bool{}}
	r.introductions = map[int]sdk.Span{}
	var introduction sdk.Span
	for i, block := range document.Blocks {
		if block.Kind == sdk.BlockListItem {
			r.introductions[i] = introduction
		} else {
			introduction = block.Span
		}
	}
	if address, err := url.Parse(document.URL); err == nil {
		r.publisher = registeredDomain(strings.ToLower(address.Hostname()))
	}
	for _, finding := range document.Findings {
		switch finding.Type {
		case sdk.TypeDomain:
			r.defangs = r.defangs || isDefanged(finding)
		case sdk.TypeMD5, sdk.TypeSHA1, sdk.TypeSHA256, sdk.TypeSHA512:
			for _, evidence := range finding.Evidence {
				r.hashed[r.unitAt(evidence.Start)] = true
			}
		}
	}
	return r
}

func registeredDomain(host string) string {
	domain, _ := publicsuffix.EffectiveTLDPlusOne(host)
	return domain
}

func isDefanged(finding sdk.Finding) bool {
	return slices.ContainsFunc(finding.Evidence, func(e sdk.Evidence) bool { return e.Defanged })
}

// unitAt names the table row, or else the block, at an offset.
func (r *report) unitAt(offset int) [2]int {
	i := r.BlockAt(offset)
	if i < len(r.Blocks) && r.Blocks[i].Row > 0 {
		return [2]int{r.Blocks[i].Row, 0}
	}
	return [2]int{0, i}
}

func placesOf(document *sdk.Document) []place {
	places := make([]place, len(document.Blocks))
	section, sectionLevel := inProse, 0
	for i, block := range document.Blocks {
		if block.Kind == sdk.BlockHeading {
			// A subheading stays in its section, and so does a heading of unknown depth that names nothing else.
			announced := placeNamed(document.Text[block.Start:block.End])
			if announced != 0 && (announced != inProse || block.Level <= sectionLevel) || block.Level > 0 && block.Level <= sectionLevel {
				section, sectionLevel = max(announced, inProse), block.Level
			}
		}
		switch places[i] = section; {
		case block.Kind == sdk.BlockLink:
			places[i] = inLink
		case block.Kind == sdk.BlockCell && block.Row == 1 && slices.Contains([]string{"From", "Reply-To", "Return-Path"}, block.Label):
			places[i] = inEnvelope
		case block.Kind == sdk.BlockCell && placeNamed(block.Label) > inProse:
			places[i] = placeNamed(block.Label)
		case section == inReferences && block.Kind == sdk.BlockHeading && placeNamed(document.Text[block.Start:block.End]) == 0:
			section, places[i] = inProse, inProse
		}
	}
	return places
}

// placeNamed returns the kind of section that a heading or header opens, or 0 if its words do not say.
func placeNamed(heading string) place {
	for word := range strings.FieldsFuncSeq(strings.ToLower(heading), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		switch word {
		case "indicator", "indicators", "ioc", "iocs", "observables", "c2", "c2s", "hashes", "sha256", "md5", "sha1", "domain", "domains", "samples":
			return inIndicatorList
		case "references", "reference", "bibliography", "footnotes", "sources", "resources", "reading", "acknowledgements", "acknowledgments", "authors":
			return inReferences
		case "conclusion", "conclusions", "mitigations", "recommendations", "about", "contact", "disclaimer", "summary", "analysis", "introduction", "notes":
			return inProse
		}
	}
	return 0
}

// candidate is a finding with what its places in the report show.
type candidate struct {
	sdk.Finding
	report *report
	// host is the domain or address that the finding is, or is on.
	host       string
	defanged   bool
	places     place
	besideHash bool
}

func (r *report) candidate(finding sdk.Finding) candidate {
	c := candidate{Finding: finding, report: r, defanged: isDefanged(finding)}
	switch finding.Type {
	case sdk.TypeDomain, sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR:
		c.host = finding.Value
	}
	for _, link := range finding.Links {
		if link.Relation == sdk.RelationHost {
			c.host = link.Value
		}
	}
	for _, evidence := range finding.Evidence {
		c.besideHash = c.besideHash || r.hashed[r.unitAt(evidence.Start)]
		if i := r.BlockAt(evidence.Start); i < len(r.places) && !r.isMarkdownLink(evidence.Start) {
			c.places |= r.places[i]
		} else if i < len(r.places) {
			c.places |= inLink
		}
	}
	return c
}

func (c candidate) isOnlyInPictures() bool {
	return len(c.Evidence) > 0 && !slices.ContainsFunc(c.Evidence, func(e sdk.Evidence) bool { return !e.OCR })
}

// isMarkdownLink recognises [words](https://host in text that came with its markup still in it.
func (r *report) isMarkdownLink(offset int) bool {
	before := r.Text[max(0, offset-len("](https://")):offset]
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(before, "https://"), "http://"), "](")
}

// wordsBefore returns the lower-case text that leads up to each mention, in its block or at the head of its list.
func (c candidate) wordsBefore() []string {
	const reach = 120
	leads := make([]string, 0, len(c.Evidence))
	for _, evidence := range c.Evidence {
		if i := c.report.BlockAt(evidence.Start); i < len(c.report.Blocks) {
			block := c.report.Blocks[i]
			if introduction := c.report.introductions[i]; introduction.End > 0 {
				leads = append(leads, strings.ToLower(c.report.Text[max(introduction.Start, introduction.End-reach):introduction.End]))
			}
			leads = append(leads, strings.ToLower(block.Label+" "+c.report.Text[min(max(block.Start, evidence.Start-reach), evidence.Start):evidence.Start]))
		}
	}
	return leads
}
