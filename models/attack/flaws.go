package attack

import (
	"context"
	"slices"

	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/sdk"
)

func flawHead(p *profile) *linear.Model { return p.flaw }

// readFlaw scores a vulnerability's description as a whole, as it was labelled.
func (m *Model) readFlaw(ctx context.Context, text string, sentences []sdk.Span) (probabilities []float32, err error) {
	err = m.score(ctx, textsOf(text, []sdk.Span{opening(sentences)}), flawHead, func(_ int, logits []float32) { probabilities = slices.Clone(m.probabilities(logits)) })
	return probabilities, err
}

// opening is as much of a description as states the flaw. What follows in a long one is stack traces and version lists.
func opening(sentences []sdk.Span) sdk.Span {
	const maxBytes = 2000
	span := sentences[0]
	for _, sentence := range sentences {
		if sentence.End-span.Start <= maxBytes {
			span.End = sentence.End
		}
	}
	return span
}

// locate points each of a vulnerability's techniques at the clause that speaks most for it.
func (m *Model) locate(ctx context.Context, text string, sentences []sdk.Span, mappings []Mapping) error {
	var vectors, owners []sdk.Span
	for _, sentence := range sentences {
		if before := len(vectors); sentence.End <= opening(sentences).End {
			if vectors = clauses(vectors, text, sentence); len(vectors) == before {
				vectors = append(vectors, sentence)
			}
			owners = append(owners, slices.Repeat([]sdk.Span{sentence}, len(vectors)-before)...)
		}
	}
	best, buffer := make([]float32, len(mappings)), make([]float32, 0, 2*len(m.parents))
	return m.ngrams.Encode(ctx, textsOf(text, vectors), func(i int, vector []linear.Feature) {
		probabilities := m.probabilities(m.fast.flaw.Logits(vector, buffer))
		for n := range mappings {
			if probability := probabilities[m.classes[mappings[n].ID]]; probability > best[n] {
				best[n], mappings[n].Evidence, mappings[n].Vector = probability, []sdk.Span{owners[i]}, vectors[i]
			}
		}
	})
}
