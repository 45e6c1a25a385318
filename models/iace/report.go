package iace

import (
	"net/url"
	"slices"
	"sort"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/assay-cti/assay/models/known"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// report is a document with what it says as a whole about its candidates.
type report struct {
	*sdk.Document
	grammar  *syntax.Model
	meanings *lexicon
	// publisher is the registered domain that the document came from.
	publisher  string
	candidates []candidate
	// mentions are in the order of the text. values has the span of each that is inside no other, and outer its index.
	mentions []mention
	lists    []*mention
	values   []sdk.Span
	outer    []int
	settings []setting
	// hosts is by value, and parents holds the domains that a candidate lies under.
	hosts   map[string]*candidate
	parents map[string]bool
	// defanged and listed count the candidates of each family that are so.
	defanged, listed [familyCount]int

	// parsed maps a sentence's index, or -1 less a block's, to its part of tokens.
	parsed          map[int][]syntax.Token
	tokens, scratch []syntax.Token
	features        []linear.Feature
}

// candidate is a finding with what its places in the report show.
type candidate struct {
	*sdk.Finding
	family family
	// host is the domain or address that the finding is, or is on.
	host     string
	site     string
	class    known.Class
	mentions []*mention
	defanged bool
	places   place
	// alone says that it is somewhere an item of a list or table, and bare that it is somewhere not part of another value.
	alone, bare bool
	// holders are the URLs and mail addresses on this host.
	holders []*candidate
	// inFile says that it is one of several things said of one file.
	inFile       bool
	nearestGroup uint32
	note         note
	judgment     sdk.Finding
}

// mention is one place where a candidate stands.
type mention struct {
	sdk.Span
	*candidate
	block int
	// value is the index in report.values of the mention, or of the one around it.
	value int
	// alone says that it has no sentence to speak for it.
	alone bool
}

func (r *report) read(document *sdk.Document) {
	clear(r.hosts)
	clear(r.parents)
	clear(r.parsed)
	r.Document, r.publisher, r.defanged, r.listed = document, "", [familyCount]int{}, [familyCount]int{}
	r.candidates, r.mentions, r.values, r.outer = r.candidates[:0], r.mentions[:0], r.values[:0], r.outer[:0]
	r.settings, r.tokens = r.settings[:0], r.tokens[:0]
	if address, err := url.Parse(document.URL); err == nil {
		r.publisher = registeredDomain(strings.ToLower(address.Hostname()))
	}
	for i := range document.Findings {
		if family := familyOf(document.Findings[i].Type); family != noFamily {
			r.candidates = append(r.candidates, r.newCandidate(&document.Findings[i], family))
		}
	}
	r.orderMentions()
	r.survey()
	for i := range r.mentions {
		r.place(&r.mentions[i])
	}
	r.relateHosts()
}

func (r *report) newCandidate(finding *sdk.Finding, family family) candidate {
	c := candidate{Finding: finding, family: family, host: HostOf(finding)}
	c.defanged = slices.ContainsFunc(finding.Evidence, func(e sdk.Evidence) bool { return e.Defanged })
	// A URL's host is mostly the candidate before or after it.
	if previous := len(r.candidates) - 1; previous >= 0 && r.candidates[previous].host == c.host {
		c.site, c.class = r.candidates[previous].site, r.candidates[previous].class
	} else if c.host != "" && !known.IsRange(c.host) {
		c.site, c.class = known.Site(c.host)
	}
	return c
}

// HostOf returns the domain, address or network that a finding is, or is on, or "".
func HostOf(finding *sdk.Finding) string {
	switch finding.Type {
	case sdk.TypeDomain, sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR:
		return finding.Value
	}
	if i := slices.IndexFunc(finding.Links, func(l sdk.Link) bool { return l.Relation == sdk.RelationHost }); i >= 0 {
		return finding.Links[i].Value
	}
	return ""
}

func (r *report) orderMentions() {
	for i := range r.candidates {
		for _, evidence := range r.candidates[i].Evidence {
			if len(r.Blocks) > 0 && evidence.Start < min(evidence.End, r.Blocks[len(r.Blocks)-1].End) {
				r.mentions = append(r.mentions, mention{Span: evidence.Span, candidate: &r.candidates[i]})
			}
		}
	}
	// One array holds every candidate's list of mentions.
	r.lists = slices.Grow(r.lists[:0], len(r.mentions))
	for i, free := 0, r.lists[:len(r.mentions)]; i < len(r.candidates); i++ {
		count := min(len(r.candidates[i].Evidence), len(free))
		r.candidates[i].mentions, free = free[:0:count], free[count:]
	}
	slices.SortStableFunc(r.mentions, func(a, b mention) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return b.End - a.End
	})
	block := 0
	for i := range r.mentions {
		m := &r.mentions[i]
		for r.Blocks[block].End <= m.Start {
			block++
		}
		m.block = block
		if len(r.values) == 0 || m.Start >= r.values[len(r.values)-1].End {
			r.values, r.outer, m.bare = append(r.values, m.Span), append(r.outer, i), true
		}
		m.value, m.mentions = len(r.values)-1, append(m.mentions, m)
	}
}

func (r *report) place(m *mention) {
	const fewWords = 3
	where := inProse
	if r.isMarkdownLink(m.Start) {
		where = inLink
	} else if m.block < len(r.settings) {
		where = r.settings[m.block].place
	}
	block := &r.Blocks[m.block]
	// A list's last item may have run into the text after it.
	isFirstLine := m.Start-block.Start <= len("• ") && strings.HasPrefix(r.Text[r.values[m.value].End:], "\n")
	m.alone = isFirstLine || block.Kind == sdk.BlockCode || block.Kind == sdk.BlockLink || r.plainWordsAround(m, fewWords) < fewWords
	m.places |= where
	m.candidate.alone = m.candidate.alone || m.alone && where != inLink
}

// plainWordsAround counts, up to enough, the lower-case words near a mention in its block.
func (r *report) plainWordsAround(m *mention, enough int) (count int) {
	const reach, nearValues = 100, 4
	block, value := r.Blocks[m.block].Span, r.values[m.value]
	start, end := max(block.Start, value.Start-reach), min(block.End, value.End+reach)
	for v := max(0, m.value-nearValues); start < end && count < enough; v++ {
		stop := end
		if v < len(r.values) {
			stop = min(end, r.values[v].Start)
		}
		for i := start; i+2 < stop; i++ {
			if r.Text[i] == ' ' && r.Text[i+1]-'a' < 26 && r.Text[i+2]-'a' < 26 {
				count++
			}
		}
		if stop == end {
			break
		}
		start = max(start, r.values[v].End)
	}
	// "It calls X." is short, but a sentence.
	if count > 0 && r.Text[block.End-1] == '.' {
		count += 2
	}
	return count
}

func (r *report) relateHosts() {
	for i := range r.candidates {
		c := &r.candidates[i]
		if c.host == c.Value {
			r.hosts[c.Value] = c
		}
		if c.family == familyDomain {
			if _, parent, _ := strings.Cut(strings.TrimPrefix(c.Value, "www."), "."); strings.Contains(parent, ".") {
				r.parents[parent] = true
			}
		}
		if c.defanged {
			r.defanged[c.family]++
		}
		if c.isListed() {
			r.listed[c.family]++
		}
	}
	for i := range r.candidates {
		if c, host := &r.candidates[i], r.hosts[r.candidates[i].host]; host != nil && host != c {
			host.holders = append(host.holders, c)
		}
	}
}

func (c *candidate) isListed() bool { return c.alone && c.places&(inIndicatorList|inTypedList) != 0 }

// sentenceAt returns the index of the sentence that holds an offset, or -1.
func (r *report) sentenceAt(offset int) int {
	i := sort.Search(len(r.Sentences), func(i int) bool { return r.Sentences[i].End > offset })
	if i == len(r.Sentences) || r.Sentences[i].Start > offset {
		return -1
	}
	return i
}

// tokenize appends the tokens of a span, with each candidate as one.
func (r *report) tokenize(tokens []syntax.Token, span sdk.Span) []syntax.Token {
	first := sort.Search(len(r.values), func(i int) bool { return r.values[i].End > span.Start })
	return syntax.Tokenize(tokens, r.Text, span, r.values[first:])
}

func registeredDomain(host string) string {
	domain, _ := publicsuffix.EffectiveTLDPlusOne(host)
	return domain
}
