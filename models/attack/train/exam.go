package main

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/models/linear"
)

// question is a labelled document, and the model's answer with every technique in it.
type question struct {
	row
	mappings []attack.Mapping
}

var statedID = regexp.MustCompile(`T1\d{3}([./]\d{3})?`)

// ask maps each row as the extractor would, with the ids that the text states taken out.
func ask(model *attack.Model, rows []row, isVulnerability bool) []question {
	questions := make([]question, len(rows))
	for i, r := range rows {
		content, sentences := narrative(statedID.ReplaceAllString(r.Text, ""))
		questions[i] = question{r, corpus.Must(model.Map(context.Background(), content, sentences, isVulnerability, len(model.Labels)))}
	}
	return questions
}

// join makes documents of runs of up to size rows of one report.
func join(rows []row, size int) (joined []row) {
	count := 0
	for _, r := range rows {
		if count++; len(joined) == 0 || joined[len(joined)-1].Doc != r.Doc || count > size {
			joined, count = append(joined, row{Doc: r.Doc}), 1
		}
		last := &joined[len(joined)-1]
		last.Text, last.Techniques = last.Text+r.Text+"\n\n", append(last.Techniques, r.Techniques...)
	}
	return joined
}

func parents(ids []string) (all []string) {
	for _, id := range ids {
		if !slices.Contains(all, kb.Parent(id)) {
			all = append(all, kb.Parent(id))
		}
	}
	return all
}

// ranking is the parents of the best 50 techniques, as `--all` lists them, that are among some if those are given.
func (q question) ranking(among []string) []string {
	var ids []string
	for _, mapping := range q.mappings[:min(50, len(q.mappings))] {
		ids = append(ids, mapping.ID)
	}
	return slices.DeleteFunc(parents(ids), func(id string) bool { return among != nil && !slices.Contains(among, id) })
}

// ranks returns the mean recall at 1 and at 5, and the label ranking average precision.
func ranks(questions []question, among []string) string {
	var first, five, precision, count float64
	for _, q := range questions {
		wanted, hits := parents(q.Techniques), 0.0
		if len(wanted) > 0 {
			count++
		}
		for n, id := range q.ranking(among) {
			if share := 1 / float64(len(wanted)); slices.Contains(wanted, id) {
				hits++
				precision += share * hits / float64(n+1)
				first += share * float64(max(0, 1-n))
				five += share * float64(min(1, max(0, 5-n)))
			}
		}
	}
	return fmt.Sprintf("r1 %.3f r5 %.3f lrap %.3f", first/count, five/count, precision/count)
}

// outcomes pairs each technique's signals with the truth: for exactly the ids among, or else for the parents.
func outcomes(questions []question, among []string) (all []linear.Outcome) {
	for _, q := range questions {
		wanted := q.wanted(among)
		for n, mapping := range q.mappings {
			// Nobody acts on the far tail, and it would outweigh the head.
			if counts(mapping.ID, among) && (n < 60 || mapping.Signals[0] > -5) {
				all = append(all, linear.Outcome{Scores: slices.Clone(mapping.Signals[:]), True: slices.Contains(wanted, mapping.ID)})
			}
		}
	}
	return all
}

func counts(id string, among []string) bool {
	return slices.Contains(among, id) || among == nil && !strings.Contains(id, ".")
}

func (q question) wanted(among []string) []string {
	if among == nil {
		return parents(q.Techniques)
	}
	return slices.Compact(slices.Sorted(slices.Values(q.Techniques)))
}

// meanF1 is over the documents that have a technique.
func meanF1(questions []question, among []string, gauge attack.Gauge) float64 {
	total, count := 0.0, 0.0
	for _, q := range questions {
		wanted, hits, accepted := q.wanted(among), 0.0, 0.0
		for _, mapping := range q.mappings {
			if linear.Sigmoid(gauge.Calibration.Odds(mapping.Signals[:]...)) >= gauge.Threshold && counts(mapping.ID, among) {
				if accepted++; slices.Contains(wanted, mapping.ID) {
					hits++
				}
			}
		}
		if len(wanted) > 0 {
			total, count = total+2*hits/(accepted+float64(len(wanted))), count+1
		}
	}
	return total / count
}

// gaugeOf calibrates on some questions, and sets the threshold in the middle of the best stretch on others.
func gaugeOf(calibration, threshold []question, among []string) attack.Gauge {
	const step, spread = 0.02, 0.06
	gauge, best := attack.Gauge{Calibration: linear.Calibrate(outcomes(calibration, among))}, 0.0
	for at := 0.2; at < 0.55; at += step {
		sum := 0.0
		for _, near := range []float64{at - spread, at, at + spread} {
			sum += meanF1(threshold, among, attack.Gauge{Calibration: gauge.Calibration, Threshold: near})
		}
		if sum > best {
			best, gauge.Threshold = sum, float64(int(at*100+0.5))/100
		}
	}
	return gauge
}

func calibrationError(questions []question, among []string, gauge attack.Gauge) float64 {
	var stated []linear.Outcome
	for _, outcome := range outcomes(questions, among) {
		// Counting the many near-zeros would flatter the figure.
		if confidence := linear.Sigmoid(gauge.Calibration.Odds(outcome.Scores...)); confidence >= 0.1 {
			stated = append(stated, linear.Outcome{Scores: []float64{confidence}, True: outcome.True})
		}
	}
	return linear.CalibrationError(stated)
}

// tune sets the gauges on the dev splits.
func (d data) tune(model *attack.Model) (reports, vulnerabilities attack.Gauge) {
	model.Tune(attack.RawGauge(), attack.RawGauge())
	sentences := d.rows("dev", "tram_multi")
	whole, cves := ask(model, join(sentences, len(sentences)), false), ask(model, d.cves("dev"), true)
	// Users send sentences and paragraphs too, which are mostly chosen for telling of an attack.
	short := ask(model, slices.DeleteFunc(slices.Concat(join(sentences, 1), join(sentences, 8)), func(r row) bool {
		return checksum(r.Text)%8 >= 1+3*uint32(min(1, len(r.Techniques)))
	}), false)
	reports, vulnerabilities = gaugeOf(slices.Concat(whole, short), slices.Concat(short, slices.Repeat(whole, 3*len(short)/len(whole))), d.tramLabels()), gaugeOf(cves, cves, nil)
	model.Tune(reports, vulnerabilities)
	fmt.Printf("  dev reports: mean F1 %.3f, with %.2f; CVEs: mean F1 %.3f, with %.2f\n", meanF1(whole, d.tramLabels(), reports), reports,
		meanF1(cves, nil, vulnerabilities), vulnerabilities)
	return reports, vulnerabilities
}

// report prints the figures on one split.
func (d data) report(model *attack.Model, split string, reports, vulnerabilities attack.Gauge) {
	tram := d.tramLabels()
	phrases := ask(model, d.rows(split, "tram_single"), false)
	fmt.Printf("  tram_single, among TRAM's: %s; among all: %s\n", ranks(phrases, parents(tram)), ranks(phrases, nil))
	for _, set := range []string{"ttp_expert", "ttp_derived"} {
		questions := ask(model, d.rows(split, set), false)
		fmt.Printf("  %s: %s, mean F1 %.3f\n", set, ranks(questions, nil), meanF1(questions, nil, reports))
	}
	sets := map[string][]row{"cve_ctid and cve_kev": d.rows(split, "cve_ctid", "cve_kev"), "cve2attack": d.rows(split, "cve2attack")}
	if split == "dev" {
		sets["model-labelled CVEs"] = slices.DeleteFunc(d.cves(split), func(r row) bool { return r.source != "cve_model_labelled" })
	} else {
		sets["cve_smet"] = d.rows(split, "cve_smet")
		sentences := d.rows(split, "tram_multi")
		whole := ask(model, join(sentences, len(sentences)), false)
		fmt.Printf("  tram_multi: mean F1 %.3f, calibration error %.3f\n", meanF1(whole, tram, reports), calibrationError(whole, tram, reports))
	}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		questions := ask(model, sets[name], true)
		fmt.Printf("  %s: %s, calibration error %.3f%s\n", name, ranks(questions, nil), calibrationError(questions, nil, vulnerabilities), roleAccuracy(model, sets[name]))
	}
}

func roleAccuracy(model *attack.Model, rows []row) string {
	right, total := 0, 0
	for _, r := range rows {
		for id, role := range r.roles() {
			if label, known := model.Current(id); known {
				if total++; label.Role == role {
					right++
				}
			}
		}
	}
	if total == 0 {
		return ""
	}
	return fmt.Sprintf(", role right for %d of %d", right, total)
}

// reportAsSMET uses all splits of TRAM's phrases, as the paper did. That is fair only to a model that saw none of them.
func (d data) reportAsSMET(model *attack.Model) {
	phrases := ask(model, corpus.Must(corpus.Rows[row](d.path("attack/smet/tram_single.all.jsonl.gz"))), false)
	fmt.Printf("  tram_single.all, among TRAM's: %s; among all: %s\n", ranks(phrases, parents(d.tramLabels())), ranks(phrases, nil))
}
