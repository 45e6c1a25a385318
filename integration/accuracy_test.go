package integration

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func score(t *testing.T, task string, floors ...string) {
	t.Helper()
	d := newDesk(t)
	if strings.HasSuffix(task, "deep") {
		d.withDeep()
	}
	command := exec.Command(tool(t, "python3"), slices.Concat([]string{shared(t, "tools/score")}, strings.Fields(task), []string{"--assay", filepath.Join(built, "assay"), "--min"}, floors)...)
	command.Env = d.command().Env
	report, err := command.CombinedOutput()
	if t.Log(strings.TrimSpace(string(report))); err != nil {
		t.Error(err)
	}
}

func TestSharedCases(t *testing.T) { score(t, "cases", "pass=0.98") }

func TestSharedFiles(t *testing.T) {
	tool(t, "tesseract")
	score(t, "files", "read=1", "recall=0.97")
}

func TestOneAdvisoryInThreeFormats(t *testing.T) {
	records := newDesk(t).run(0, "enrich", shared(t, "data/reports/raw/cisa-aa20-302a.*")).records()
	equal(t, len(records), 3)
	types := []string{"md5", "sha1", "sha256", "ipv4", "domain"}
	if len(records[0].values(types...)) < 40 {
		t.Errorf("only %q", records[0].values(types...))
	}
	for _, r := range records[1:] {
		equal(t, r.values(types...), records[0].values(types...))
	}
}

func TestSharedIndicators(t *testing.T) { score(t, "indicators", "f1=0.95", "f1_refanged=0.94") }

func TestSharedTechniques(t *testing.T) {
	for _, c := range [][]string{
		{"attack-phrases", "r1=0.84", "r5=0.96"}, {"attack-cves", "r5=0.72", "lrap=0.54"}, {"attack-reports", "mean_f1=0.68"},
		{"attack-phrases --profile deep", "r1=0.87", "r5=0.975"}, {"attack-cves --profile deep", "r5=0.77", "lrap=0.59"},
	} {
		t.Run(c[0], func(t *testing.T) { score(t, c[0], c[1:]...) })
	}
}
