package integration

import (
	"database/sql"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

func TestAnEditUpdatesAndAReplayChangesNothing(t *testing.T) {
	d := newDesk(t, "etc/inbox/a.txt", "first-host[.]com", "etc/inbox/b.txt", "second-host[.]com",
		"etc/inbox/log.jsonl", `{"id": "same", "text": "old-host[.]com"}`, "etc/a.hcl", `
		source "file" { paths = ["inbox"] }
		sink "json" { path = "out/records.jsonl" }
		sink "csv"  { path = "out/findings.csv" }
		sink "stix" { path = "out/bundle.json" }
		sink "each" {
			plugin = "stix"
			path   = "out/each/"
		}`)
	run := func(summary string) { t.Helper(); d.run(0, "run", "-c", "etc/a.hcl", "--once").says(summary) }
	objects := func() string { _, rest, _ := strings.Cut(d.read("etc/out/bundle.json"), "\n"); return rest }
	run("3 documents enriched, 0 unchanged")
	records, bundle := d.read("etc/out/records.jsonl"), objects()
	run("0 documents enriched, 3 unchanged")
	equal(t, d.read("etc/out/records.jsonl"), records)
	equal(t, objects(), bundle)

	d.write("etc/inbox/a.txt", "edited-host[.]com")
	run("1 document enriched, 2 unchanged")
	equal(t, ids(parseRecords(t, d.read("etc/out/records.jsonl"))), []string{"a.txt", "b.txt", "same", "a.txt"})
	equal(t, strings.Count(d.read("etc/out/findings.csv"), "document,title"), 1)
	contains(t, objects(), "edited-host.com", "second-host.com")
	lacks(t, objects(), "first-host.com")
	equal(t, len(must(os.ReadDir(d.path("etc/out/each")))), 3)
	equal(t, must(os.Stat(d.path("etc/state"))).Mode().Perm(), os.FileMode(0o700))
	equal(t, must(os.Stat(d.path("etc/state/assay.db"))).Mode().Perm(), os.FileMode(0o600))
}

func TestEnrichDoesNotHideADocumentFromRun(t *testing.T) {
	d := newDesk(t, "inbox/a.txt", "a-host[.]com", "private.txt", "private-host[.]com", "a.hcl", `
		state_dir = "state"
		source "file" { paths = ["inbox"] }
		sink "out" {
			plugin = "stix"
			path   = "bundle.json"
		}`)
	d.run(0, "enrich", "inbox", "private.txt", "-c", "a.hcl")
	d.run(0, "run", "-c", "a.hcl", "--once").says("1 document enriched")
	lacks(t, d.read("bundle.json"), "private-host")
}

func TestSourceResumesAndIsAcknowledgedAfterDelivery(t *testing.T) {
	d := newDesk(t, "down", "", "a.hcl", `
		source "test" {
			count    = 600
			crash_at = 400
			acks     = "acks"
		}
		sink "test" {
			file = "delivered"
			down = "down"
		}`)
	d.run(1, "run", "-c", "a.hcl", "--once")
	equal(t, d.read("acks"), "")

	_ = os.Remove(d.path("down"))
	d.run(0, "run", "-c", "a.hcl", "--once").says("600 documents enriched")
	want := "connected\nconnected\n"
	for n := 1; n <= 600; n++ {
		want += strconv.Itoa(n) + " origin-" + strconv.Itoa(n) + " 0\n"
	}
	equal(t, d.read("delivered"), want)
	equal(t, strings.HasSuffix(d.read("acks"), "600\n"), true)
	d.run(0, "run", "-c", "a.hcl", "--once").says("0 documents enriched, 0 unchanged")
}

func TestWhenAndMarkingsFilterSinks(t *testing.T) {
	d := newDesk(t, "in.jsonl", `{"id": "plain", "text": "Nothing here."}
{"id": "hosts", "text": "One. It calls a-host[.]com and 10.0.0.1.", "meta": {"team": "blue"}}
{"id": "red", "text": "TLP:RED\nIt calls b-host[.]com."}`, "a.hcl", `
		source "file" {
			paths = ["in.jsonl"]
			tlp   = "green"
		}
		extractor "test" {}
		sink "test" { file = "remote" }
		sink "json" { path = "all.jsonl" }
		sink "chosen" {
			plugin = "json"
			path   = "chosen.jsonl"
			when   = score.sentences > 1 && meta.team == "blue" && contains(found.domain, "a-host.com") || count.all == 0 && tlp == "amber"
		}`)
	d.run(0, "run", "-c", "a.hcl", "--once").says(`sink "test": withheld 1 document`, "3 documents")
	equal(t, d.read("remote"), "connected\nplain  0\nhosts  1\n")
	equal(t, ids(parseRecords(t, d.read("chosen.jsonl"))), []string{"hosts"})
	all := parseRecords(t, d.read("all.jsonl"))
	equal(t, []string{all[0].TLP, all[2].TLP}, []string{"green", "red"})
}

func TestAStricterMarkingTakesADocumentBack(t *testing.T) {
	d := newDesk(t, "p[1]/a.txt", "a-host[.]com", "p[1]/b.txt", "b-host[.]com")
	configure := func(marking string) {
		d.write("p[1]/a.hcl", `source "file" {
			paths = ["**/*.{txt,json,db}"]
			tlp   = "`+marking+`"
		}
		sink "stix" {
			path    = "share/"
			max_tlp = "green"
		}
		sink "bundle" {
			plugin  = "stix"
			path    = "bundle.json"
			max_tlp = "green"
		}`)
	}
	configure("clear")
	d.run(0, "run", "-c", "p[1]/a.hcl", "--once").says("2 documents enriched")
	d.write("p[1]/a.txt", "TLP:RED\na-host[.]com")
	contains(t, d.run(0, "run", "-c", "p[1]/a.hcl", "--once").stderr, "1 document enriched, 1 unchanged")
	equal(t, len(must(os.ReadDir(d.path("p[1]/share")))), 1)
	lacks(t, d.read("p[1]/bundle.json"), "a-host")

	configure("red")
	_ = os.Remove(d.path("p[1]/b.txt"))
	d.run(0, "run", "-c", "p[1]/a.hcl", "--once")
	lacks(t, d.read("p[1]/bundle.json"), "b-host")
}

func TestTwoRevisionsInOneInputSettle(t *testing.T) {
	d := newDesk(t, "in/a.jsonl", jsonLines("a-host[.]com"), "in/b.jsonl", jsonLines("b-host[.]com"),
		"a.hcl", "source \"file\" { paths = [\"in\"] }\nsink \"json\" { path = \"out\" }")
	contains(t, d.run(0, "run", "-c", "a.hcl", "--once").stderr, "2 documents enriched")
	d.run(0, "run", "-c", "a.hcl", "--once").says("0 documents enriched, 2 unchanged")
	d.write("in/b.jsonl", jsonLines("c-host[.]com"))
	d.run(0, "run", "-c", "a.hcl", "--once").says("1 document enriched")
}

func TestNewerStateIsRefused(t *testing.T) {
	d := newDesk(t, "a.txt", "a", "a.hcl", "source \"file\" { paths = [\"a.txt\"] }\nsink \"json\" {}")
	d.run(0, "run", "-c", "a.hcl", "--once")
	db := must(sql.Open("sqlite", d.path("state/assay.db")))
	must(db.Exec("PRAGMA user_version = 99"))
	_ = db.Close()
	d.run(2, "run", "-c", "a.hcl", "--once").says("schema version 99")
}

func TestConfigurationErrors(t *testing.T) {
	d := newDesk(t, "key", "SR-\n")
	for source, want := range map[string]string{
		"\nsink \"json\" { pth = \"x\" }":                  `a.hcl:2:15: sink "json" has no setting "pth": did you mean "path"?`,
		`sorce "file" {}`:                                  `Did you mean "source"?`,
		`stat_dir = "x"`:                                   `Did you mean "state_dir"?`,
		`profile = "fsat"`:                                 `a.hcl:1:11: profile: "fsat" is not allowed: did you mean "fast"?`,
		`source "file" {}`:                                 `a.hcl:1:1: source "file": the setting "paths" is required`,
		`source "file" { paths = "inbox" }`:                "paths: list of string required",
		`sink "stx" {}`:                                    `did you mean "stix"?`,
		`scorer "contxt" { enabled = false }`:              `did you mean "context"?`,
		`extractor "text" { enabled = false }` + "\n#":     `needs "text", which no enabled step produces`,
		`extractor "text" { timeout = 5 }`:                 `such as "30s"`,
		`sink "stix" { author = env("NOT_SET") }`:          "NOT_SET is not set",
		`sink "stix" { author = file("gone") }`:            "no such file",
		"sink \"stix\" {\n schemas = \"gone\"\n}":          `a.hcl:2:2: sink "stix": schemas:`,
		`scorer "context" { warning_lists = ["key"] }`:     "is not a MISP warning list",
		`sink "json" { when = score.relevance > 0.5 }`:     `no step gives the score "relevance"`,
		`sink "json" { when = tlp != "RED" }`:              `tlp is never "RED": did you mean "red"?`,
		`sink "json" { when = titel == "x" }`:              `did you mean "title"?`,
		`sink "json" { when = "kind == 1" }`:               "without quotes",
		"sink \"json\" {}\nsink \"csv\" {}":                "also writes to standard output",
		"sink \"json\" { path = \"a\" }\nsink \"json\" {}": "already used on line 1",
		`sink "json" {`:                                    "a.hcl:1:",
		"extractor \"second\" { plugin = \"text\" }":       "also produces the text",
		"extractor \"test\" { when = count.url > 0 }":      "wait for each other",
	} {
		d.write("a.hcl", source)
		contains(t, d.run(2, "validate", "-c", "a.hcl").stderr, want)
	}
	d.write("a.hcl", "\ufeffextractor \"test\" { prefix = \"${file(\"key\")}${env(\"NOT_SET\", \"x\")}\" }\r\n")
	equal(t, d.run(0, "plugin", "run", "-c", "a.hcl", "test", "echo").stdout, "SR-x []\n")
}

func TestValidateChangesNothing(t *testing.T) {
	d := newDesk(t, "a.hcl", "source \"file\" { paths = [\"inbox\"] }\nsink \"test\" { file = \"remote\" }\nsink \"json\" { path = \"out/a\" }")
	d.run(0, "validate", "-c", "a.hcl").says()
	equal(t, len(must(os.ReadDir(d.dir))), 1)
	for _, example := range must(filepath.Glob("../configs/*.hcl")) {
		d.run(0, "validate", "-c", must(filepath.Abs(example))).says()
	}
}
