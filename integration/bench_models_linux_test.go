package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/encoder"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/plugins/extractor/text"
	"github.com/assay-cti/assay/sdk"
)

func BenchmarkContext(b *testing.B) {
	d := &desk{t: b, dir: b.TempDir()}
	d.writeReports("in.jsonl", realReports(b))
	costs := mediansOf(7, d.timed(b, "enrich", "in.jsonl", "--only", "indicators"), d.timed(b, "enrich", "in.jsonl", "--only", "context"))
	before, added := costs[0].cpu, costs[1].cpu-costs[0].cpu
	b.Logf("text and indicators: CPU %.2f s; context adds %.2f s, %.2f of that, or %.2f ms a report", before, added, added/before, 1000*added/float64(len(realReports(b))))
}

func sentencesOf(b *testing.B, reports []report) (sentences []string) {
	reader := text.New()
	if err := reader.Configure(context.Background(), sdk.Setup{}); err != nil {
		b.Fatal(err)
	}
	for _, r := range reports {
		if reading := reader.Process(context.Background(), []*sdk.Document{{Text: r.Text}})[0].Reading; reading != nil {
			for _, span := range reading.Sentences {
				if sentence := (r.Text + reading.Text)[span.Start:span.End]; strings.Count(sentence, " ") >= 5 {
					sentences = append(sentences, sentence)
				}
			}
		}
	}
	return sentences
}

// BenchmarkAttack compares the encoders on the same sentences, and then whole commands on the reports that those came from.
func BenchmarkAttack(b *testing.B) {
	const reportCount = 12
	d := (&desk{t: b, dir: b.TempDir()}).withDeep()
	python := os.Getenv("ASSAY_TORCH_PYTHON")
	if python == "" {
		missing(b, "a Python with sentence-transformers in ASSAY_TORCH_PYTHON")
	}
	var reports []report
	for i, r := range realReports(b) {
		if i%190 == 0 && len(reports) < reportCount {
			reports = append(reports, r)
		}
	}
	d.writeReports("in.jsonl", reports)
	sentences := sentencesOf(b, reports)
	peer := func(model string) func() cost {
		return func() cost {
			command := exec.Command(python, "peers/time_sentence_transformers.py", "sentence-transformers/"+model)
			command.Stdin = bytes.NewReader(must(json.Marshal(sentences)))
			return cost{wall: must(strconv.ParseFloat(strings.TrimSpace(string(must(command.Output()))), 64))}
		}
	}
	own := func(e encoder.Encoder) func() cost {
		return func() cost {
			return measureCall(func() { _ = e.Encode(context.Background(), sentences, func(int, []linear.Feature) {}) })
		}
	}
	costs := medians(peer("all-mpnet-base-v2"), peer("all-MiniLM-L6-v2"), own(must(encoder.OpenTransformer("", attack.EncoderFile))), own(encoder.FitNGrams(sentences)),
		d.timed(b, "enrich", "in.jsonl", "--profile", "deep"), d.timed(b, "enrich", "in.jsonl"))
	b.Logf("%d sentences of %d reports", len(sentences), len(reports))
	for i, name := range []string{"sentence-transformers, mpnet", "sentence-transformers, MiniLM", "deep encoder", "fast encoder", "enrich, deep", "enrich, fast"} {
		b.Logf("%-30s wall %7.3f s, %7.0f sentences a second", name, costs[i].wall, float64(len(sentences))/costs[i].wall)
	}
}

// BenchmarkProfiles takes enough reports that start-up does not count.
func BenchmarkProfiles(b *testing.B) {
	d := (&desk{t: b, dir: b.TempDir()}).withDeep()
	d.writeReports("in.jsonl", realReports(b)[:200])
	d.write("one.txt", realReports(b)[0].Text)
	for _, input := range []string{"one.txt", "in.jsonl"} {
		costs := medians(d.timed(b, "enrich", input, "--only", "attack", "--profile", "deep"), d.timed(b, "enrich", input, "--only", "attack"))
		b.Logf("%-9s wall: deep %.2f s, fast %.2f s, %.0f times; deep peaks at %.0f MB", input, costs[0].wall, costs[1].wall, costs[0].wall/costs[1].wall,
			peakMegabytes(b, d.command("enrich", input, "--profile", "deep")))
	}
}
