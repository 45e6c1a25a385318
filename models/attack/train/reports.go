package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/plugins/extractor/attack/passage"
	"github.com/assay-cti/assay/plugins/extractor/text"
	"github.com/assay-cti/assay/sdk"
)

// narrative reads a text as the agent would, and returns the sentences that the extractor would map.
func narrative(content string) (string, []sdk.Span) {
	ctx, reader, document := context.Background(), text.New(), &sdk.Document{Text: content}
	reader.OCR = "off"
	corpus.Check(reader.Configure(ctx, sdk.Setup{}))
	if reading := reader.Process(ctx, []*sdk.Document{document})[0].Reading; reading != nil {
		document.Text, document.Blocks, document.Sentences = document.Text+reading.Text, reading.Blocks, reading.Sentences
	}
	return document.Text, passage.Narrative(document)
}

// sentenceKey lets a label name its sentence without holding it.
func sentenceKey(sentence string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(sentence))) }

// runs returns the checksum of every run of eight words.
func runs(content string) (all []uint32) {
	const length = 8
	words := slices.Collect(syntax.Words(strings.ToLower(content)))
	for i := length; i <= len(words); i++ {
		all = append(all, checksum(strings.Join(words[i-length:i], " ")))
	}
	return all
}

// reportSentences returns the sentences of the clearly licensed training reports. Some of those reports
// are also in a dev or test split of the ATT&CK sets; they are left out, and so is any sentence that shares a run with one.
func (d data) reportSentences() (sentences []string) {
	const minWords, maxBytes, maxSharedRuns = 6, 400, 150
	held := map[uint32]bool{}
	for _, path := range corpus.Must(filepath.Glob(d.path("attack/labelled/t*.[dt]e*.jsonl.gz"))) {
		for _, r := range corpus.Must(corpus.Rows[row](path)) {
			for _, run := range runs(r.Text) {
				held[run] = true
			}
		}
	}
	shared := func(content string) int {
		return len(slices.DeleteFunc(runs(content), func(run uint32) bool { return !held[run] }))
	}
	type report struct {
		Licence string `json:"licence"`
		Text    string `json:"text"`
	}
	seen := map[string]bool{}
	for _, r := range corpus.Must(corpus.Rows[report](d.path("reports/weak_train.jsonl.gz"))) {
		if r.Licence != "cc-by-sa-4.0" || shared(r.Text) > maxSharedRuns {
			continue
		}
		content, spans := narrative(statedID.ReplaceAllString(r.Text, ""))
		for _, span := range spans {
			sentence := content[span.Start:span.End]
			if len(sentence) <= maxBytes && strings.Count(sentence, " ") >= minWords && !seen[sentence] && shared(sentence) == 0 {
				sentences, seen[sentence] = append(sentences, sentence), true
			}
		}
	}
	return sentences
}

// unlabelled returns the texts on which the deep profile teaches the fast one: real reports' sentences, whose clauses have no labels.
func (d data) unlabelled(course attack.Course) []string {
	texts := d.reportSentences()
	for _, example := range course.Behaviours {
		if example.Source == "tram_multi" && len(example.Techniques) > 0 && len(example.Text) < 400 {
			texts = append(texts, example.Text)
		}
	}
	return texts
}
