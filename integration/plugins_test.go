package integration

import (
	"strings"
	"testing"
)

const withTestStep = `extractor "tickets" {
	plugin  = "test"
	timeout = "5s"
	token   = "hunter2"
}`

func TestOutsidePluginReplacesAStep(t *testing.T) {
	d := newDesk(t, "a.txt", "See SR-77 on evil-host[.]com. Thanks.", "a.hcl", `extractor "indicators" {
		plugin = "test"
		prefix = "SR-"
	}`)
	r := d.run(0, "enrich", "a.txt", "-c", "a.hcl").says().record()
	equal(t, r.values(), []string{"ticket SR-77"})
	equal(t, r.Findings[0].Evidence[0].Quote, "SR-77")
	equal(t, r.Scores[0].Value, 2.0)
	equal(t, []string{r.Steps[1].Name, r.Steps[1].Plugin, r.Steps[1].Model}, []string{"indicators", "test", "tickets-SR-"})
	contains(t, d.run(0, "validate", "-c", "a.hcl").stdout, "text → indicators + entities → attack + context")
}

func TestOnlyTheGuiltyDocumentFails(t *testing.T) {
	d := newDesk(t, "a.hcl", withTestStep, "in.jsonl", jsonLines("INC-1", "crash", "INC-3", "hang", "panic", "bad span", "retry", "INC-8"))
	result := d.run(1, "enrich", "in.jsonl", "-c", "a.hcl").says(
		"in.jsonl:2: step tickets: the plugin crashed (panic: out of cheese)",
		"in.jsonl:4: step tickets: the plugin did not answer within its timeout of 5s",
		"in.jsonl:5: step tickets: the plugin panicked: bad luck",
		"in.jsonl:6: step tickets: the plugin gave the span 0-999")
	var summary []string
	for _, r := range result.records() {
		summary = append(summary, r.ID+":"+strings.Join(r.values(), "")+r.Steps[len(r.Steps)-1].Error)
	}
	const skipped = "not run, because tickets failed"
	equal(t, summary, []string{"1:ticket INC-1", "2:" + skipped, "3:ticket INC-3", "4:" + skipped, "5:" + skipped, "6:" + skipped, "7:", "8:ticket INC-8"})
}

func TestSecretsAndEnvironmentStayWithTheAgent(t *testing.T) {
	d := newDesk(t, "a.hcl", withTestStep, "in.jsonl", jsonLines("leak", "environment"))
	d.env = []string{"CLOUD_KEY=swordfish"}
	result := d.run(1, "enrich", "in.jsonl", "-c", "a.hcl")
	contains(t, result.stderr, "tickets: using [secret]", "[secret] was refused")
	contains(t, result.stdout, "HOME=")
	lacks(t, result.stdout+result.stderr, "hunter2", "swordfish")
}

func TestLookupsRespectMarkings(t *testing.T) {
	d := newDesk(t, "a.hcl", "state_dir = \"state\"\nscorer \"history\" { plugin = \"test\" }", "temporary.hcl", `scorer "test" {}`,
		"earlier.jsonl", `{"cveMetadata": {"cveId": "CVE-2024-3400"}, "containers": {"cna": {"descriptions": [{"lang": "en", "value": "A flaw."}], "metrics": [{"cvssV3_1": {"baseScore": 9.8}}]}}}
{"id": "open", "text": "evil-host[.]com"}
{"id": "secret", "tlp": "red", "text": "evil-host[.]com"}`,
		"new.txt", "CVE-2024-3400 is used by evil-host[.]com")
	d.run(0, "enrich", "earlier.jsonl", "-c", "a.hcl")
	score := d.run(0, "enrich", "new.txt", "-c", "a.hcl").record().pluginScore()
	equal(t, score.Reasons, []struct{ Text string }{{"CVE-2024-3400 9.8"}, {"open"}})
	equal(t, d.run(0, "enrich", "new.txt", "-c", "a.hcl", "--tlp", "red").record().pluginScore().Value, 3.0)
	equal(t, d.run(0, "enrich", "new.txt", "-c", "temporary.hcl").record().pluginScore().Value, 0.0)
}

func TestPluginCommands(t *testing.T) {
	d := newDesk(t, "a.hcl", `extractor "test" { prefix = "SR-" }`, "broken/assay-plugin-broken", "#!/bin/sh\necho 'no licence' >&2\nexit 1\n")
	contains(t, d.run(0, "plugin", "list").stdout, "stix", "built in", "assay-plugin-test", "Finds tickets")
	contains(t, d.run(0, "plugin", "show", "test").stdout, `prefix (string, default "INC-")`, "token (string, secret)", "echo")
	contains(t, d.run(0, "plugin", "show", "file").stdout, `poll (duration, default "2s")`)
	equal(t, d.run(0, "plugin", "run", "-c", "a.hcl", "test", "echo", "--flag", "x").stdout, "SR- [--flag x]\n")
	d.run(2, "plugin", "run", "test", "eco").says(`did you mean "echo"?`)
	d.run(2, "plugin", "show", "broken/assay-plugin-broken").says("permission denied")
	contains(t, d.run(0, "version").stdout, "plugin protocol 1")
	contains(t, d.run(0, "completion", "bash").stdout, "__start_assay")
	contains(t, d.run(0, "__complete", "enrich", "--to", "").stdout, "stix")
}
