package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/iace"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/plugins/extractor/indicators"
	"github.com/assay-cti/assay/plugins/extractor/text"
	"github.com/assay-cti/assay/sdk"
)

const examples = "models/iace/examples/"

// How far each kind of label is trusted. Rules made the weak ones, and a long list is not many lessons.
const (
	weakWeight     = 0.5
	labelledWeight = 1.5
	writtenWeight  = 1.2
	// falseShare corrects for the passages, which hold far more look-alikes than real text does.
	falseShare = 0.6
	// assumedShare is for the rules that never look at the text: every hash is true, and all on a popular site false.
	assumedShare = 0.25
)

type row struct {
	ID         string `json:"id"`
	Title      string `json:"title"`
	URL        string `json:"url"`
	Licence    string `json:"licence"`
	Origin     string `json:"label_origin"`
	Text       string `json:"text"`
	Indicators []struct {
		Type      string `json:"type"`
		Value     string `json:"value"`
		Malicious bool   `json:"malicious"`
		Basis     string `json:"basis"`
	} `json:"indicators"`
}

func readRows(data, name string) []row {
	return corpus.Must(corpus.Rows[row](filepath.Join(data, "reports", name+".jsonl.gz")))
}

// prepare runs the steps that come before the scorer.
func prepare(document sdk.Document) *sdk.Document {
	ctx, reader, batch := context.Background(), text.New(), []*sdk.Document{&document}
	reader.OCR = "off"
	corpus.Check(reader.Configure(ctx, sdk.Setup{}))
	if reading := reader.Process(ctx, batch)[0].Reading; reading != nil {
		document.Text, document.Blocks, document.Sentences = document.Text+reading.Text, reading.Blocks, reading.Sentences
		document.Findings = indicators.New().Process(ctx, batch)[0].Findings
	}
	return &document
}

var (
	defangedDot  = regexp.MustCompile(`(?i)[\[({]\s?(?:\.|dot)\s?[\])}]`)
	defangedMark = regexp.MustCompile(`\[(://|:|@)\]`)
	defangedWeb  = regexp.MustCompile(`(?i)\bhxxp`)
)

func refanged(text string) string {
	return defangedWeb.ReplaceAllString(defangedMark.ReplaceAllString(defangedDot.ReplaceAllString(text, "."), "$1"), "http")
}

// identity is how the corpus compares values.
func identity(findingType, value string) [2]string {
	if scheme, rest, found := strings.Cut(value, "://"); found && !strings.Contains(scheme, "/") {
		value = rest
	}
	return [2]string{findingType, strings.TrimRight(strings.ToLower(value), "/")}
}

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// modelLabels maps a report, a type and the checksum of a value to its role.
func modelLabels() map[[3]string]string {
	roles := map[[3]string]string{}
	for _, fields := range corpus.Table(string(corpus.Must(os.ReadFile(examples + "labels.tsv")))) {
		roles[[3]string(fields[1:4])] = fields[4]
	}
	return roles
}

// lesson labels a report's candidates: by the corpus unless onlyRoles, and by our own labels where there are any.
func (r row) lesson(content string, roles map[[3]string]string, onlyRoles bool) iace.Lesson {
	lesson := iace.Lesson{
		Document: prepare(sdk.Document{Title: r.Title, URL: r.URL, Text: content}), Labels: map[[2]string]iace.Label{},
		Fold: int(checksum(r.ID) % iace.Folds), IsCopy: content != r.Text,
	}
	truths, counts := map[[2]string]iace.Label{}, map[string]float64{}
	for _, indicator := range r.Indicators {
		label := iace.Label{True: indicator.Malicious, Weight: weakWeight}
		if indicator.Basis == "hash" || indicator.Basis == "popular" {
			label.Weight *= assumedShare
		}
		truths[identity(indicator.Type, indicator.Value)] = label
		counts[fmt.Sprint(indicator.Type, indicator.Malicious)]++
	}
	for _, finding := range lesson.Findings {
		key := [2]string{finding.Type, finding.Value}
		if role := roles[[3]string{r.ID, finding.Type, fmt.Sprintf("%08x", checksum(finding.Value))}]; role != "" {
			lesson.Labels[key] = iace.Label{True: iace.IsTrueRole(role), Role: role, Weight: labelledWeight}
		} else if truth, labelled := truths[identity(finding.Type, finding.Value)]; labelled && !onlyRoles {
			truth.Weight /= float32(math.Sqrt(counts[fmt.Sprint(finding.Type, truth.True)]))
			lesson.Labels[key] = truth
		}
	}
	return lesson
}

// newsLessons gives the articles in which we labelled a candidate, and every tenth of the rest.
// The BBC's are for research only.
func newsLessons(data, split string) (lessons []iace.Lesson) {
	roles := modelLabels()
	for n, r := range corpus.Must(corpus.Rows[row](filepath.Join(data, "news", "articles-"+split+".jsonl.gz"))) {
		if r.Origin == "bbc-section" {
			continue
		}
		if lesson := r.lesson(r.Text, roles, true); len(lesson.Labels) > 0 || n%10 == 0 {
			lessons = append(lessons, lesson)
		}
	}
	return lessons
}

// rehosted moves a report's first hostile URL to a shared host, where the weak labels have hardly any.
func (r row) rehosted(n int) (_ row, changed bool) {
	hosts := strings.Fields(sharedHosts)
	for _, indicator := range r.Indicators {
		host, path, _ := strings.Cut(identity("", indicator.Value)[1], "/")
		if indicator.Type == sdk.TypeURL && indicator.Malicious && path != "" {
			shared := hosts[n/3%len(hosts)]
			r.Text, r.Indicators = strings.ReplaceAll(refanged(r.Text), host+"/", shared+"/"), slices.Clone(r.Indicators)
			for i := range r.Indicators {
				r.Indicators[i].Value = strings.Replace(r.Indicators[i].Value, host+"/", shared+"/", 1)
			}
			return r, true
		}
	}
	return r, false
}

// reportLessons gives each report as it is and refanged, so that defanging is one clue among others.
// Every tenth also gives its indicators as a bare list, which is how analysts paste them.
func reportLessons(rows []row, onlyRoles bool) (lessons []iace.Lesson) {
	roles := modelLabels()
	for n, r := range rows {
		lessons = append(lessons, r.lesson(r.Text, roles, onlyRoles))
		if plain := refanged(r.Text); plain != r.Text {
			lessons = append(lessons, r.lesson(plain, roles, onlyRoles))
		}
		if moved, changed := r.rehosted(n); changed && n%3 == 0 && !onlyRoles {
			lesson := moved.lesson(moved.Text, nil, false)
			maps.DeleteFunc(lesson.Labels, func(key [2]string, _ iace.Label) bool { return key[0] != sdk.TypeURL })
			lesson.IsCopy = true
			lessons = append(lessons, lesson)
		}
		var list []string
		for _, indicator := range r.Indicators {
			if indicator.Malicious && n%10 == 0 && !onlyRoles && len(list) <= n/10%12 {
				list = append(list, indicator.Value)
			}
		}
		if r.Title, r.URL, r.Text = "", "", strings.Join(list, "\n"); len(list) > 0 {
			lessons = append(lessons, r.lesson(r.Text, nil, false))
		}
	}
	return lessons
}
