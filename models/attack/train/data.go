package main

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-json/v2"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/internal/corpus"
)

const cveLabels, reportLabels = "models/attack/examples/cves.tsv", "models/attack/examples/reports.tsv"

// row is a line of a labelled set.
type row struct {
	Doc        string              `json:"doc"`
	Text       string              `json:"text"`
	Techniques []string            `json:"techniques"`
	Roles      map[string][]string `json:"roles"`
	source     string
}

// roles maps the techniques whose role the row gives to that role.
func (r row) roles() map[string]string {
	roles := map[string]string{}
	for _, id := range slices.Concat(r.Roles["primary_impact"], r.Roles["secondary_impact"]) {
		roles[id] = attack.RoleImpact
	}
	for _, id := range r.Roles["exploitation_technique"] {
		roles[id] = attack.RoleExploitation
	}
	return roles
}

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// data is the folder of corpora.
type data string

func (d data) path(name string) string { return filepath.Join(string(d), name) }

func (d data) base() *kb.Base {
	return corpus.Must(kb.Read(d.path("attack/kb/enterprise-attack.json.gz")))
}

func (d data) rows(split string, sets ...string) []row {
	var rows []row
	for _, set := range sets {
		for _, r := range corpus.Must(corpus.Rows[row](d.path("attack/labelled/" + set + "." + split + ".jsonl.gz"))) {
			r.source = set
			rows = append(rows, r)
		}
	}
	return rows
}

func (d data) tramLabels() []string {
	var sets struct {
		TRAM []string `json:"tram_50"`
	}
	corpus.Check(json.Unmarshal(corpus.Must(os.ReadFile(d.path("attack/smet/label_sets.json"))), &sets))
	return sets.TRAM
}

// behaviours returns the examples for reports that do not come from ATT&CK itself.
func (d data) behaviours() []attack.Example {
	examples, tram := attack.WrittenExamples(), d.tramLabels()
	for _, r := range d.rows("train", "tram_multi", "tram_single", "tram_bootstrap", "atomic", "capec") {
		example := attack.Example{Text: r.Text, Techniques: r.Techniques, Source: r.source}
		if strings.HasPrefix(r.source, "tram") {
			example.Among = tram
		}
		examples = append(examples, example)
	}
	labels := map[string]string{}
	for _, fields := range corpus.Table(string(corpus.Must(os.ReadFile(reportLabels)))) {
		labels[fields[0]] = fields[1]
	}
	for _, sentence := range d.reportSentences() {
		if list, labelled := labels[sentenceKey(sentence)]; labelled {
			examples = append(examples, attack.Example{Text: sentence, Techniques: ids(list), Source: "annoctr"})
		}
	}
	return examples
}

func ids(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '-' })
}

// cves returns the public mappings of a split with our own, of which one in eight is kept for tuning.
func (d data) cves(split string) []row {
	type record struct {
		ID          string `json:"id"`
		Description string `json:"description"`
	}
	descriptions := map[string]string{}
	for _, r := range corpus.Must(corpus.Rows[record](d.path("vulns/train.jsonl.gz"))) {
		descriptions[r.ID] = r.Description
	}
	rows := d.rows(split, "cve_ctid", "cve_kev")
	for _, fields := range corpus.Table(string(corpus.Must(os.ReadFile(cveLabels)))) {
		if isDev := checksum(fields[0])%8 == 0; isDev == (split == "dev") {
			exploitation, impact := ids(fields[1]), ids(fields[2])
			rows = append(rows, row{
				Doc: fields[0], Text: descriptions[fields[0]], source: "cve_model_labelled",
				Techniques: slices.Compact(slices.Sorted(slices.Values(slices.Concat(exploitation, impact)))),
				Roles:      map[string][]string{"exploitation_technique": exploitation, "primary_impact": impact},
			})
		}
	}
	return rows
}

func examplesOf(rows []row) []attack.Example {
	examples := make([]attack.Example, len(rows))
	for i, r := range rows {
		examples[i] = attack.Example{Text: r.Text, Techniques: r.Techniques, Source: r.source}
	}
	return examples
}

// course is all that may be learned from or, for the paper's setting, ATT&CK's text alone.
func (d data) course(attackOnly bool) attack.Course {
	course := attack.Course{Base: d.base(), Roles: map[string]string{}}
	if course.Behaviours = attack.ExamplesOf(course.Base); attackOnly {
		return course
	}
	cves, votes := d.cves("train"), map[string]int{}
	course.Behaviours, course.Flaws = append(course.Behaviours, d.behaviours()...), examplesOf(cves)
	for _, r := range cves {
		for id, role := range r.roles() {
			if votes[id]--; role == attack.RoleExploitation {
				votes[id] += 2
			}
		}
	}
	for id, margin := range votes {
		if course.Roles[id] = attack.RoleImpact; margin > 0 {
			course.Roles[id] = attack.RoleExploitation
		}
	}
	return course
}

// dump writes what the encoder's trainer reads, so that it sees the very texts that the heads do.
func (d data) dump(folder string) {
	for name, examples := range map[string][]attack.Example{
		"attack": attack.ExamplesOf(d.base()), "reports": d.behaviours(), "cves": examplesOf(d.cves("train")),
		"phrases-dev": examplesOf(d.rows("dev", "tram_single")), "cves-dev": examplesOf(d.cves("dev")),
	} {
		var lines []byte
		for _, example := range examples {
			if example.Source != attack.SourceAdvice {
				lines = append(append(lines, corpus.Must(json.Marshal(example))...), '\n')
			}
		}
		corpus.Check(os.WriteFile(filepath.Join(folder, name+".jsonl"), lines, 0o644))
	}
}
