package attack

import (
	"context"
	"math"
	"strings"

	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/sdk"
)

// The settings of the method, chosen on the dev splits.
const (
	// A sentence is read if the gate gives it worthReading, or if it is one of fewSentences, which get a ranking whatever they say.
	worthReading, worthSplitting, fewSentences = 0.35, 0.5, 4
	// A sentence counts by the gate's probability to the power of gateTrust, and hardly at all if it is advice or clearly no attack.
	gateTrust, adviceWeight = 0.3, 0.01
	// One word alone is accepted only if it is a technique's own, such as Kerberoasting.
	loneWordWeight = 0.2
	// A part counts less than a sentence: it lacks its context, and the best of many parts is often an accident.
	clauseWeight, frameWeight = 0.5, 0.3
	// A phrase of up to oneVectorBytes is an attack vector already.
	oneVectorBytes = 60
	deepShare      = 0.5
)

// sighting is how well a sentence shows a technique.
type sighting struct {
	probability      float32
	sentence, vector sdk.Span
}

// sightings has, for each class, the two best sentences so far.
type sightings [][2]sighting

func (s sightings) note(probabilities []float32, weight float32, sentence, vector sdk.Span) {
	for class, probability := range probabilities {
		best := &s[class]
		if probability *= weight; probability <= best[1].probability {
			continue
		}
		switch seen := (sighting{probability, sentence, vector}); {
		case probability > best[0].probability && sentence == best[0].sentence:
			best[0] = seen
		case probability > best[0].probability:
			best[0], best[1] = seen, best[0]
		case sentence != best[0].sentence:
			best[1] = seen
		}
	}
}

// observe scores the sentences that may tell of an attack, each as a whole and by its attack vectors.
func (m *Model) observe(ctx context.Context, text string, sentences []sdk.Span, isVulnerability bool) (sightings, error) {
	type vector struct {
		sentence sdk.Span
		weight   float32
	}
	var spans []sdk.Span
	var vectors []vector
	var gate gateScratch
	for _, sentence := range sentences {
		whole, weight, split := sentence, float32(1), true
		if !isVulnerability {
			voices := gate.voices(m.gate, text[sentence.Start:sentence.End])
			// In "it did not phish, but it dumped credentials" the denial ends at the "but".
			if _, rest, turns := strings.Cut(text[sentence.Start:sentence.End], " but "); turns && voices[voiceAttack] < 0.5 {
				voices, whole = gate.voices(m.gate, rest), sdk.Span{Start: sentence.End - len(rest), End: sentence.End}
			}
			if weight = float32(math.Pow(float64(voices[voiceAttack]), gateTrust)); voices[voiceAdvice] > 0.5 || voices[voiceAttack] < worthReading/2 {
				weight *= adviceWeight
			} else if len(sentences) == 1 && countWords(text[whole.Start:whole.End]) == 1 {
				weight *= loneWordWeight
			}
			if voices[voiceAttack] < worthReading && len(sentences) > fewSentences {
				continue
			}
			split = voices[voiceAttack] >= worthSplitting && whole.End-whole.Start > oneVectorBytes
		}
		spans, vectors = append(spans, whole), append(vectors, vector{sentence, weight})
		if split && m.transformer != nil {
			spans, weight = frames(spans, text, whole, m.grammar), weight*frameWeight
		} else if split {
			spans, weight = clauses(spans, text, whole), weight*clauseWeight
		}
		for len(vectors) < len(spans) {
			vectors = append(vectors, vector{sentence, weight})
		}
	}
	seen := make(sightings, len(m.parents))
	return seen, m.score(ctx, textsOf(text, spans), behaviourHead, func(i int, logits []float32) {
		seen.note(m.probabilities(logits), vectors[i].weight, vectors[i].sentence, spans[i])
	})
}

func behaviourHead(p *profile) *linear.Model { return p.behaviour }

func textsOf(text string, spans []sdk.Span) []string {
	texts := make([]string, len(spans))
	for i, span := range spans {
		texts[i] = text[span.Start:span.End]
	}
	return texts
}

// score calls use with each text's logits, in order, under one of the profile's heads.
func (m *Model) score(ctx context.Context, texts []string, head func(*profile) *linear.Model, use func(int, []float32)) error {
	const atOnce = 1024 // bounds the deep logits that wait for their turn
	buffer := make([]float32, 0, 2*len(m.parents))
	for start := 0; start < len(texts); start += atOnce {
		part := texts[start:min(start+atOnce, len(texts))]
		var deep [][]float32
		if m.transformer != nil {
			deep = make([][]float32, len(part))
			if err := m.transformer.Encode(ctx, part, func(i int, vector []linear.Feature) { deep[i] = head(m.deep).Logits(vector, nil) }); err != nil {
				return err
			}
		}
		err := m.ngrams.Encode(ctx, part, func(i int, vector []linear.Feature) {
			logits := head(m.fast).Logits(vector, buffer)
			for class := 0; deep != nil && class < len(logits); class++ {
				logits[class] += deepShare * (deep[i][class] - logits[class])
			}
			use(start+i, logits)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// probabilities gives a parent the probability of its whole family.
func (m *Model) probabilities(logits []float32) []float32 {
	probabilities := linear.Softmax(logits)
	for class, parent := range m.parents {
		if parent != class {
			probabilities[parent] += probabilities[class]
		}
	}
	return probabilities
}
