package attack_test

import (
	"context"
	"strings"
	"testing"

	"github.com/assay-cti/assay/plugins/extractor/attack"
	"github.com/assay-cti/assay/plugins/extractor/entities"
	"github.com/assay-cti/assay/plugins/extractor/indicators"
	"github.com/assay-cti/assay/plugins/extractor/text"
	"github.com/assay-cti/assay/sdk"
)

func FuzzFindingsAreSound(f *testing.F) {
	f.Add("APT28's Play ransomware used `net user`, and then dumped LSASS (T1003.001, T1086).\n\nMitigations\nPatch.", false)
	f.Add("SQL injection in é "+strings.Repeat("中", 300)+" allows code execution via Mimikatz", true)
	ctx, steps := context.Background(), []sdk.Step{text.New(), indicators.New(), entities.New(), attack.New()}
	for _, step := range steps {
		if err := step.Configure(ctx, sdk.Setup{}); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, content string, isVulnerability bool) {
		document := &sdk.Document{Text: strings.ToValidUTF8(content, ""), Kind: map[bool]string{true: sdk.KindVulnerability, false: sdk.KindReport}[isVulnerability]}
		reading := steps[0].Process(ctx, []*sdk.Document{document})[0].Reading
		if reading == nil {
			return
		}
		document.Text, document.Blocks, document.Sentences = document.Text+reading.Text, reading.Blocks, reading.Sentences
		for _, step := range steps[1:] {
			result := step.Process(ctx, []*sdk.Document{document})[0]
			if result.Err != nil {
				t.Fatal(result.Err)
			}
			document.Findings = append(document.Findings, result.Findings...)
		}
		confidences := map[string]float64{}
		for _, finding := range document.Findings {
			if confidences[finding.Value] = finding.Confidence; len(finding.Evidence) == 0 || !(finding.Confidence >= 0 && finding.Confidence < 1) {
				t.Fatalf("%+v", finding)
			}
			for _, evidence := range finding.Evidence {
				if !evidence.Within(document.Text) {
					t.Fatalf("%+v", finding)
				}
			}
		}
		for _, finding := range document.Findings {
			if parent, _, _ := strings.Cut(finding.Value, "."); finding.Type == sdk.TypeTechnique && confidences[parent] < finding.Confidence {
				t.Fatalf("%s outranks its parent", finding.Value)
			}
		}
	})
}
