package iace

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// place is a set of the kinds of spot in which a candidate stands.
type place uint8

const (
	inProse place = 1 << iota
	inReferences
	// inTypedList is under a heading or column header that names a type of indicator, and inIndicatorList under one that announces indicators.
	inTypedList
	inIndicatorList
	// inLink is the target of a hyperlink, which the reader does not see.
	inLink
	// inEnvelope is the header of an e-mail message.
	inEnvelope
)

// setting is where a block stands in its report.
type setting struct {
	place place
	// heading and lead are the last heading, and the last caption or sentence that could introduce a list. They are -1 for none.
	heading, lead int32
}

// survey gives each block its setting.
func (r *report) survey() {
	const longestCaption, shortestSentence, longestIntroduction = 160, 60, 900
	current, section, sectionLevel := setting{inProse, -1, -1}, inProse, 0
	nextValue, prose := 0, 0
	for i := range r.Blocks {
		block := &r.Blocks[i]
		for nextValue < len(r.values) && r.values[nextValue].End <= block.Start {
			nextValue++
		}
		if nextValue == len(r.values) {
			return
		}
		text, holdsValue := r.Text[block.Start:block.End], r.values[nextValue].Start < block.End
		before := current.place
		switch {
		case block.Kind == sdk.BlockHeading && !holdsValue:
			// A subheading stays in its section, and so does a heading of unknown depth that names nothing else.
			announced := r.placeNamed(text)
			isInside := block.Level > sectionLevel || block.Level == 0 && announced != inProse && announced != inReferences
			if !isInside || announced > section || section == inReferences {
				section, sectionLevel = max(announced, inProse), block.Level
			}
			if current.place = section; announced == inReferences {
				current.place = inReferences
			}
			if current.heading = int32(i); block.Level > 0 {
				current.lead = -1
			}
		case block.Kind != sdk.BlockParagraph:
		case len(text) <= longestCaption && !holdsValue && mayNameIndicators(text) && r.isCaption(text) && r.placeNamed(text) == inIndicatorList:
			section, current.place, current.lead = inIndicatorList, inIndicatorList, int32(i)
		case strings.HasSuffix(text, ":"):
			current.lead = int32(i)
		case len(text) >= shortestSentence && !holdsValue && strings.Count(text[:shortestSentence], " ") > 5:
			// Plain text does not show where a section ends, but a list is over once prose has gone on for a while.
			if current.lead, prose = int32(i), prose+len(text); sectionLevel == 0 && current.place >= inTypedList && prose > longestIntroduction {
				section, current.place = inProse, inProse
			}
		}
		if holdsValue && len(text) < longestCaption || current.place != before {
			prose = 0
		}
		s := current
		switch {
		case block.Kind == sdk.BlockLink:
			s = setting{inLink, -1, -1}
		case block.Kind != sdk.BlockCell || !holdsValue:
		case block.Row == 1 && slices.Contains([]string{"From", "Reply-To", "Return-Path"}, block.Label):
			s.place = inEnvelope
		default:
			if named := r.placeNamed(block.Label[:min(len(block.Label), maxLabelBytes)]); named == inReferences || named > s.place {
				s.place = named
			}
		}
		r.settings = append(r.settings, s)
	}
}

func mayNameIndicators(text string) bool {
	return strings.Contains(text, "ndicator") || strings.Contains(text, "NDICATOR") || strings.Contains(text, "IOC") || strings.Contains(text, "IoC") ||
		strings.Contains(text, "bservable")
}

// isCaption takes in the headings that plain text does not show to be such, as "Appendix B: IOCs".
func (*report) isCaption(text string) bool {
	return strings.HasSuffix(text, ":") || !strings.HasSuffix(text, ".") && strings.Count(text, " ") < 8
}

// placeNamed returns the kind of section that a heading's words open, or 0 if they do not say.
func (r *report) placeNamed(heading string) (opened place) {
	for word := range syntax.Words(heading) {
		opened = max(opened, r.meanings.of(syntax.StemOf(word)).opens)
	}
	return opened
}

func (r *report) labelTokens(label string) []syntax.Token {
	r.scratch = syntax.Tokenize(r.scratch[:0], label, sdk.Span{End: min(len(label), maxLabelBytes)}, nil)
	return r.scratch
}

const maxLabelBytes = 120

// isMarkdownLink recognises [words](https://host in text that came with its markup still in it.
func (r *report) isMarkdownLink(offset int) bool {
	before := r.Text[max(0, offset-len("](https://")):offset]
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(before, "https://"), "http://"), "](") || r.isInMarkdownTarget(offset)
}

// isInMarkdownTarget recognises the last part of a relative target, as in ![](images/3.png).
func (r *report) isInMarkdownTarget(offset int) bool {
	const reach = 160
	if offset == 0 || r.Text[offset-1] != '/' {
		return false
	}
	before := r.Text[max(0, offset-reach):offset]
	opening := strings.LastIndexAny(before, "( \n)")
	return opening > 0 && before[opening-1:opening+1] == "]("
}
