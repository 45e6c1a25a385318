package iace

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// TopicScore is the name of the score for how likely a document is to carry indicators at all.
const TopicScore = "indicator-topic"

// The topic classifier reads excerpts spread over the text, so that its cost does not grow with the length.
const excerpts, excerptBytes = 3, 220

// topicFeatures returns the paper's three kinds: topic words, length, and the density of what is no word.
// r.scratch is left with the token behind each of the first features.
func (r *report) topicFeatures() []linear.Feature {
	tokens, stride := r.scratch[:0], max(excerptBytes, len(r.Text)/excerpts)
	for start := 0; start < len(r.Text) && start < stride*excerpts; start += stride {
		excerpt := sdk.Span{Start: start, End: min(len(r.Text), start+excerptBytes)}
		if stride == excerptBytes {
			excerpt.End, start = len(r.Text), len(r.Text)
		}
		tokens = r.tokenize(tokens, excerpt)
	}
	all := len(tokens)
	r.scratch = slices.DeleteFunc(tokens, func(t syntax.Token) bool { return !t.IsWord() || t.End-t.Start < 2 })
	r.features = r.features[:0]
	weight := float32(4 / math.Sqrt(float64(len(r.scratch)+20)))
	for i := range r.scratch {
		r.features = append(r.features, linear.Feature{Index: hashing.Join(0, r.scratch[i].Stem), Value: weight})
	}
	band := func(kind uint32, value float64) {
		r.features = append(r.features, linear.Feature{Index: hashing.Join(kind, uint32(value)), Value: 0.4})
	}
	band(1, math.Log2(float64(len(r.Text)+1)))
	band(2, 10*float64(len(r.scratch))/float64(all+1))
	var counts [familyCount]float64
	for i := range r.candidates {
		if c := &r.candidates[i]; c.judgment.Verdict == sdk.Unjudged && c.site == "" && c.places != inLink {
			counts[c.family]++
		}
	}
	band(3+uint32(familyCount), min(slices.Max(counts[:]), 1))
	for family := familyAddress; family <= familyHash; family++ {
		band(2+uint32(family), min(math.Log2(counts[family]+1), 4))
	}
	return r.features
}

func (r *report) topicScore(model linear.Binary) (sdk.Score, float64) {
	const cited = 4
	features := r.topicFeatures()
	odds := model.Odds(features)
	score := sdk.Score{Name: TopicScore, Value: rounded(linear.Sigmoid(odds)), Verdict: verdictOf(odds > 0)}
	share := func(features []linear.Feature) float64 { return model.Odds(features) - model.Odds(nil) }

	words := len(r.scratch)
	wordShare := share(features[:words])
	// Only context terms are cited, since they mean something to a reader.
	type term struct {
		word  string
		share float64
	}
	var terms []term
	for i := range r.scratch {
		if t := &r.scratch[i]; model.Share(features[i])*wordShare > 0 && r.meanings.of(t.Stem).group != 0 {
			terms = append(terms, term{r.Text[t.Start:t.End], math.Abs(model.Share(features[i]))})
		}
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(b.share, a.share) })
	terms = slices.CompactFunc(terms, func(a, b term) bool { return a.share == b.share })
	wording := "its wording"
	for i, t := range terms[:min(cited, len(terms))] {
		wording += []string{", as in ", ", "}[min(i, 1)] + "“" + strings.ToLower(t.word) + "”"
	}
	score.Reasons = []sdk.Reason{
		{Text: wording, Weight: rounded(wordShare)},
		{Text: "its length, and the number and kinds of its candidates", Weight: rounded(share(features[words:]))},
	}
	return score, odds
}
