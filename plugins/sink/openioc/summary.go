package openioc

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-cti/assay/sdk"
)

// summary returns the most central sentences in their order, by TextRank (Mihalcea and Tarau, 2004).
func summary(text string, sentences []sdk.Span) string {
	// The graph is quadratic, and a report says what it is about well before its 150th sentence.
	const length, maxSentences, minWords, maxBytes = 3, 150, 4, 400
	var texts []string
	var words [][]string
	for _, span := range sentences {
		sentence := text[span.Start:span.End]
		if len(texts) == maxSentences {
			break
		} else if len(sentence) > maxBytes || !strings.HasSuffix(sentence, ".") {
			continue
		}
		// Short words are mostly grammar, which every sentence shares.
		content := slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }),
			func(word string) bool { return len(word) < 4 })
		slices.Sort(content)
		plain := strings.Join(strings.Fields(sentence), " ")
		if content = slices.Compact(content); len(content) >= minWords && !slices.Contains(texts, plain) {
			texts, words = append(texts, plain), append(words, content)
		}
	}
	ranks, order := rank(words), make([]int, len(texts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[b], ranks[a]) })
	var chosen []string
	for _, i := range slices.Sorted(slices.Values(order[:min(length, len(order))])) {
		chosen = append(chosen, texts[i])
	}
	return strings.Join(chosen, " ")
}

// rank is PageRank over sentences, joined by the words that they share.
func rank(words [][]string) []float64 {
	const damping, rounds = 0.85, 20
	n := len(words)
	weights, totals, holders := make([]float64, n*n), make([]float64, n), map[string][]int{}
	for i, sentence := range words {
		for _, word := range sentence {
			for _, j := range holders[word] {
				share := 1 / math.Log(float64(len(sentence)*len(words[j])))
				weights[i*n+j], weights[j*n+i] = weights[i*n+j]+share, weights[j*n+i]+share
				totals[i], totals[j] = totals[i]+share, totals[j]+share
			}
			holders[word] = append(holders[word], i)
		}
	}
	ranks := slices.Repeat([]float64{1}, n)
	for range rounds {
		next := slices.Repeat([]float64{1 - damping}, n)
		for i := range n {
			for j, weight := range weights[i*n:][:n] {
				if weight > 0 {
					next[j] += damping * ranks[i] * weight / totals[i]
				}
			}
		}
		ranks = next
	}
	return ranks
}
