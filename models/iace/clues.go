package iace

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/known"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/sdk"
)

// clue is one thing that the verdict weighs. Model files depend on the order.
type clue uint32

const (
	clueFamily clue = iota
	clueRelation
	clueNegated
	clueTopic
	clueCalledBenign
	clueCalledVictims
	clueCalledResearchers
	clueCalledHostile

	clueKnownSite
	clueBusySite
	clueCustomer
	clueOfficial

	clueDefanged
	clueLeftLive
	clueHostDefanged
	clueListed
	clueUnlisted
	clueInIndicatorSection
	clueInReferences
	clueOnlyLink
	clueInCode
	clueAlone
	clueAmongIndicators
	clueAmongKnown
	clueInFile
	clueOnlyURLHost
	clueOnlyMailHost
	clueParent
	clueWildcard
	clueHostedFile
	clueAtEnd
	clueArticle
	clueAddressHost
	clueShape
	cluePlaceholder
	clueBrand
	clueOrdinary
	clueUnusual
	clueDisguise
	clueCount
)

// wordings has what each clue says in a reason: for a candidate, and against it. One that has none for a side is never cited on that side.
var wordings = [clueCount][2]string{
	clueNegated:            {"", "the sentence about it is a denial"},
	clueTopic:              {"", "the text is not of a kind that carries indicators"},
	clueCalledBenign:       {"", "the text calls it legitimate"},
	clueCalledVictims:      {"", "the text gives it as a victim's"},
	clueCalledResearchers:  {"", "the text gives it as the researchers' own"},
	clueCalledHostile:      {"the text calls it hostile", ""},
	clueKnownSite:          {"", "it is on a well-known site"},
	clueBusySite:           {"", "it is on a much-visited site"},
	clueCustomer:           {"it is a subdomain of a service that hands them out", ""},
	clueOfficial:           {"", "it is under a government's or university's domain"},
	clueDefanged:           {"the author defanged it", ""},
	clueLeftLive:           {"", "the author defangs hostile hosts and left this one live"},
	clueHostDefanged:       {"the author defanged its host", ""},
	clueListed:             {"the report lists it among its indicators", ""},
	clueUnlisted:           {"", "the report's list of indicators leaves it out"},
	clueInIndicatorSection: {"it stands in the section on indicators", ""},
	clueInReferences:       {"", "it stands among the references"},
	clueOnlyLink:           {"", "it is only the target of a live link"},
	clueInCode:             {"", "it is only in a code listing"},
	clueAmongIndicators:    {"its neighbours in the list are indicators", ""},
	clueAmongKnown:         {"", "its neighbours in the list are well known"},
	clueInFile:             {"the report gives it with the same file's hash or name", ""},
	clueOnlyURLHost:        {"it is the host of a suspect URL", "it is only the host of a URL"},
	clueOnlyMailHost:       {"", "it is only the domain of a mail address"},
	clueParent:             {"", "it is the parent of the hosts that the report names"},
	clueWildcard:           {"", "it stands for all its subdomains"},
	clueHostedFile:         {"it is a file or a hook on a site that anyone can use", ""},
	clueAtEnd:              {"", "it stands only in the closing lines"},
	clueArticle:            {"", "it looks like the address of an article"},
	clueAddressHost:        {"its host is a bare address", ""},
	clueShape:              {"its form is usual among indicators", "its form is usual among harmless values"},
	cluePlaceholder:        {"", "it holds a placeholder"},
	clueOrdinary:           {"", "legitimate software uses this name"},
	clueUnusual:            {"no ordinary system is known to have it", ""},
	clueDisguise:           {"it has a legitimate name in an unusual folder", ""},
	clueBrand:              {"", "the text uses it as the name of a company or product"},
}

// evidence is the verdict's input. Each clue has a weight for all candidates and one for each family.
type evidence struct {
	features []linear.Feature
	clues    []clue
	family   family
}

const hashedFrom = uint32(clueCount) * uint32(familyCount)

func (e *evidence) weigh(c clue, value float64) {
	index := uint32(c) * uint32(familyCount)
	e.features = append(e.features, linear.Feature{Index: index, Value: float32(value)}, linear.Feature{Index: index + uint32(e.family), Value: float32(value)})
	e.clues = append(e.clues, c, c)
}

func (e *evidence) note(c clue, holds bool) {
	if holds {
		e.weigh(c, 1)
	}
}

// word adds a part of the value itself, which counts towards one clue.
func (e *evidence) word(c clue, kind uint32, text string, value float32) {
	hash := hashing.Join(kind<<8|uint32(e.family), hashing.Word(text))
	e.features = append(e.features, linear.Feature{Index: hashedFrom + hash%(1<<verdictBits-hashedFrom), Value: value})
	e.clues = append(e.clues, c)
}

// gather collects what lists and structure say of a candidate.
func (r *report) gather(c *candidate, e *evidence, parts Parts) {
	e.features, e.clues, e.family = e.features[:0], e.clues[:0], c.family
	e.weigh(clueFamily, 1)
	switch c.class {
	case "":
		e.note(clueOfficial, isOfficial(c.host))
	case known.Busy:
		e.weigh(clueBusySite, 1)
	case known.Customer:
		e.weigh(clueCustomer, 1)
	default:
		e.weigh(clueKnownSite, 1)
		e.word(clueKnownSite, 0, string(c.class), 1)
	}
	if parts&Structure != 0 {
		r.gatherPlace(c, e)
		r.gatherNeighbours(c, e)
		r.gatherShape(c, e)
	}
}

func isOfficial(host string) bool {
	if n := len(host) - len(".uk"); n > 0 && host[n] == '.' {
		host = host[:n]
	}
	dot := strings.LastIndexByte(host, '.')
	switch label := host[dot+1:]; label {
	case "gov", "mil", "edu", "int", "gouv", "gob", "govt", "go", "gc", "ac", "gv", "europa":
		return dot > 0
	}
	return false
}

func (r *report) gatherPlace(c *candidate, e *evidence) {
	if c.family.isNetwork() {
		host := r.hosts[c.host]
		hostDefanged := host != nil && host.defanged
		defangs := r.defanged[familyDomain] > 0
		if c.family == familyAddress {
			defangs = r.defanged[familyAddress] > 0
		}
		e.note(clueDefanged, c.defanged)
		e.note(clueHostDefanged, !c.defanged && hostDefanged)
		e.note(clueLeftLive, !c.defanged && !hostDefanged && (defangs || c.family != familyAddress && r.defanged[familyAddress] > 1))
		e.note(clueOnlyLink, c.places&^inEnvelope == inLink)
	}
	e.note(clueListed, c.isListed())
	e.note(clueUnlisted, !c.isListed() && r.listed[c.family] >= 3)
	e.note(clueInIndicatorSection, c.places&inIndicatorList != 0)
	e.note(clueInReferences, c.places&^inLink == inReferences)
	e.note(clueAlone, c.alone)
	e.note(clueInFile, c.inFile)
	e.note(clueInCode, len(c.mentions) > 0 && !slices.ContainsFunc(c.mentions, func(m *mention) bool { return r.Blocks[m.block].Kind != sdk.BlockCode }))
	e.note(clueAtEnd, len(c.mentions) > 0 && !c.alone && len(r.Text) > 2000 && c.mentions[0].Start > len(r.Text)*9/10)
}

// gatherNeighbours looks at the values just before and after the candidate's last mention.
func (r *report) gatherNeighbours(c *candidate, e *evidence) {
	const maxGap, each = 80, 2
	if len(c.mentions) == 0 || !c.mentions[len(c.mentions)-1].alone || c.places == inLink {
		return
	}
	at, suspect, harmless := c.mentions[len(c.mentions)-1].value, 0.0, 0.0
	for _, step := range [2]int{-1, 1} {
		for i := at + step; i >= 0 && i < len(r.values) && (i-at)*step <= each; i += step {
			if max(r.values[i].Start-r.values[i-step].End, r.values[i-step].Start-r.values[i].End) > maxGap {
				break
			}
			switch other := r.mentions[r.outer[i]].candidate; {
			case other == c || other.places == inLink || other.host != "" && other.host == c.host:
			case other.judgment.Verdict == sdk.Rejected || other.site != "" && other.class != known.Customer && !other.defanged:
				harmless++
			case other.defanged || other.family == familyHash || other.family == familyAddress:
				suspect++
			}
		}
	}
	if suspect > 0 {
		e.weigh(clueAmongIndicators, math.Sqrt(suspect)/2)
	}
	if harmless > 0 {
		e.weigh(clueAmongKnown, math.Sqrt(harmless)/2)
	}
}
