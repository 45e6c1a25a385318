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
	command := exec.Command(tool(t, "python3"), slices.Concat([]string{shared(t, "tools/score"), task, "--assay", filepath.Join(built, "assay"), "--min"}, floors)...)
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
