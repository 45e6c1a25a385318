package integration

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var sampleReport = must(filepath.Abs("../configs/samples/report.html"))

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write([]byte(content)))
	_ = writer.Close()
	return packed.String()
}

func TestSampleReport(t *testing.T) {
	d := newDesk(t, "text.hcl", `sink "json" { text = true }`)
	r := d.run(0, "enrich", sampleReport, "--all", "-c", "text.hcl").says().record()
	equal(t, []string{r.Title, r.Published, r.Language, r.TLP, r.Kind},
		[]string{"Tallowfinch hides a loader in freight invoices", "2026-03-12T09:00:00Z", "en", "clear", "report"})
	lacks(t, r.Text, "Pricing", "Try our scanner")
	for _, f := range r.Findings {
		if f.Reason == "" || f.Accepted == nil {
			t.Errorf("%s has no verdict or reason", f.Value)
		}
		for _, evidence := range f.Evidence {
			equal(t, evidence.Quote, r.Text[evidence.Start:evidence.End])
		}
	}
	accepted := d.run(0, "enrich", sampleReport).record()
	equal(t, accepted.values("url", "ipv4", "filename"), []string{
		"filename Invoice_4471.zip", "filename fnchsvc.exe",
		"url https://cdn.orrimere.top/static/v2/update.bin", "url https://pastebin.com/raw/Zq7sample",
	})
	contains(t, r.finding(t, "research.quillhaven-labs.com").Reason, "publisher")
}

func TestInputsComeOutInOrder(t *testing.T) {
	texts, want := make([]string, 1500), []string{"b.txt", "a.txt", "c.md", "d.txt.gz", "piped"}
	for i := range texts {
		texts[i], want = strings.Repeat("word ", 1+i%7*200), append(want, strconv.Itoa(i+1))
	}
	d := newDesk(t, "b.txt", "b", "folder/a.txt", "a", "folder/.hidden", "no", "folder/sub/c.md", "c",
		"deep/er/d.txt.gz", gzipped("d"), "many.jsonl.gz", gzipped(jsonLines(texts...)))
	d.stdin = `{"id": "piped", "title": "only a title", "meta": {"n": 12345678901234567890}}`
	records := d.run(0, "enrich", "b.txt", "folder", "deep/**/*.gz", "-", "many.jsonl.gz").says().records()
	equal(t, ids(records), want)
	equal(t, string(records[4].Meta), `{"n":12345678901234567890}`)
}

func TestOffsetsPointIntoTheGivenText(t *testing.T) {
	text := "\ufeffé\r\nsee evil-ﬁles[.]com"
	d := newDesk(t, "in.jsonl", strings.Replace(jsonLines(text), `"text"`, `"title": "On CVE-2024-3400", "text"`, 1))
	r := d.run(0, "enrich", "in.jsonl").record()
	evidence := r.finding(t, "evil-files.com").Evidence[0]
	equal(t, text[evidence.Start:evidence.End], "evil-ﬁles[.]com")
	equal(t, r.finding(t, "CVE-2024-3400").Evidence[0].Quote, "CVE-2024-3400")
}

func TestBadInputCostsOnlyItself(t *testing.T) {
	whole := gzipped(strings.Repeat("some text ", 1000))
	d := newDesk(t, "empty.txt", "", "blank.txt", " \n", "program", "\x7fELF\x02\x01\x01"+strings.Repeat("\x00", 200), "huge.txt", "",
		"cut.txt.gz", whole[:len(whole)/2], "long.txt", strings.Repeat("a", 20<<20+1), "good.txt", "fine",
		"lines.jsonl", `{"id": 1, "text": "a"}
{"id": "x", "text":
[1]
{"id": "x"}
{"text": "a", "published": "01/02/2024"}
{"text": 5}
{"text": "a", "kind": "reprot"}
{"id": 2, "text": "b"}`)
	if err := os.Truncate(d.path("huge.txt"), 100<<20+1); err != nil {
		t.Fatal(err)
	}
	result := d.run(1, "enrich", "gone.txt", "*.nothing", "empty.txt", "blank.txt", "program", "huge.txt", "cut.txt.gz", "long.txt", "lines.jsonl", "good.txt")
	result.says("gone.txt: no such file", "*.nothing: no file matches", "empty.txt: it is empty", "blank.txt: it holds no text",
		"program: it is a binary file", "huge.txt: it is larger than the limit of 100 MiB", "cut.txt.gz: it is cut short",
		"long.txt: its text is longer than the limit of 20 MiB", "lines.jsonl:2: it is not valid JSON", "lines.jsonl:3: it is not a JSON object",
		`lines.jsonl:4: it has no "text"`, `lines.jsonl:5: "published" is "01/02/2024"`, `lines.jsonl:6: "text" has the wrong type`,
		`lines.jsonl:7: there is no kind "reprot": did you mean "report"?`)
	equal(t, ids(result.records()), []string{"1", "2", "good.txt"})
}

func TestBadUsage(t *testing.T) {
	d := newDesk(t, "a.txt", "a")
	for args, want := range map[string]string{
		"enrich":                      "needs a file",
		"enrich a.txt --to stx":       `did you mean "stix"?`,
		"enrich a.txt --to text":      "of kind extractor",
		"enrich a.txt --to test":      `"file" is required`,
		"enrich a.txt --only indica":  "choose from attack, context, entities, indicators, text",
		"enrich a.txt --kind news":    "choose from advisory",
		"enrich a.txt --tlp purple":   "not a TLP marking",
		"enrich a.txt --profile deep": "the deep profile is not installed",
		"enrich a.txt -o a.txt":       "also an input",
		"enrich . -o a.txt":           "also an input",
		"enrich *.txt -o a.txt":       "also an input",
		"enrich a.txt -o ./":          "a place that this run writes to",
		"enrich a.txt --nope":         "unknown flag",
		"enrich a.txt -c gone.hcl":    "gone.hcl",
		"run":                         "config",
		"enrch":                       "Did you mean this? enrich",
	} {
		d.run(2, strings.Fields(args)...).says(want)
	}
	equal(t, d.read("a.txt"), "a")
}

func TestUnjudgedCandidatesStayOutOfSTIX(t *testing.T) {
	d := newDesk(t, "a.txt", "It calls evil-host[.]com.")
	r := d.run(0, "enrich", "a.txt", "--only", "indicators").record()
	if len(r.Steps) != 2 || r.finding(t, "evil-host.com").Accepted != nil {
		t.Errorf("context ran: %+v", r)
	}
	lacks(t, d.run(0, "enrich", "a.txt", "--only", "indicators", "--to", "stix").stdout, "evil-host")
}

func TestOutputFileIsWholeOrUntouched(t *testing.T) {
	d := newDesk(t, "a.txt", "a", "b.txt", "b", "out.json", "earlier")
	d.run(1, "enrich", "gone.txt", "-o", "out.json")
	equal(t, d.read("out.json"), "earlier")

	command := d.command("enrich", "-", "-o", "out.json")
	command.Stdin = nil
	stdin := must(command.StdinPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	must(stdin.Write([]byte(jsonLines("first"))))
	eventually(t, "a draft has the record", func() bool {
		drafts := must(filepath.Glob(d.path(".assay-*")))
		return len(drafts) == 1 && d.read(filepath.Base(drafts[0])) != ""
	})
	_ = command.Process.Signal(os.Interrupt)
	_ = command.Wait()
	equal(t, command.ProcessState.ExitCode(), 130)
	equal(t, d.read("out.json"), "earlier")
	equal(t, len(must(filepath.Glob(d.path(".assay-*")))), 0)

	d.run(1, "enrich", "a.txt", "gone.txt", "-o", "out.json")
	equal(t, ids(parseRecords(t, d.read("out.json"))), []string{"a.txt"})
	d.run(0, "enrich", "a.txt", "b.txt", "--to", "stix", "-o", "each/")
	equal(t, len(must(filepath.Glob(d.path("each/?-txt-*.json")))), 2)
}

func TestTextStaysText(t *testing.T) {
	d := newDesk(t, "in.jsonl", `{"id": "=1+1", "title": "@SUM(A1);=N(2) \u001b[2J\u202e see http://evil-host.com/", "text": "Mutex named \"-2+3|cmd\" at hxxp://evil-host[.]com/a"}`)
	table := d.run(0, "enrich", "in.jsonl", "--to", "table").stdout
	contains(t, table, "hxxp://evil-host[.]com/a")
	lacks(t, table, "\x1b", "\u202e", "evil-host.com", "http:")

	rows := must(csv.NewReader(strings.NewReader(d.run(0, "enrich", "in.jsonl", "--to", "csv").stdout)).ReadAll())
	equal(t, rows[1][:6], []string{"'=1+1", "'@SUM(A1);'=N(2) \ufffd[2J\ufffd see http://evil-host.com/", "", "clear", "mutex", "'-2+3|cmd"})
}

func TestUsersLists(t *testing.T) {
	d := newDesk(t, "a.txt", "Seen: vpn.partner-corp[.]com, hxxp://partner-corp[.]com/x, 45.77.58.49, 45.77.59.1, cdn.listed-host[.]net, mine[.]org and evil-host[.]com.",
		"conf/allow.txt", "\ufeff# ours\r\n45.77.58[.]0/24  # office\r\nMINE.org\r\n",
		"conf/misp/lists/cdn/list.json", `{"name": "CDNs", "type": "hostname", "list": ["listed-host.net"], "matching_attributes": ["domain|ip"]}`,
		"conf/a.hcl", `scorer "context" {
			allow = ["partner-corp.com"]
			allow_lists = ["allow.txt"]
			warning_lists = ["misp"]
		}`)
	equal(t, d.run(0, "enrich", "a.txt", "-c", "conf/a.hcl").record().values(), []string{"domain evil-host.com", "ipv4 45.77.59.1"})
	all := d.run(0, "enrich", "a.txt", "-c", "conf/a.hcl", "--all").record()
	contains(t, all.finding(t, "45.77.58.49").Reason, "allow.txt")
	contains(t, all.finding(t, "cdn.listed-host.net").Reason, `"CDNs"`)
}

func TestURLAsInput(t *testing.T) {
	d := newDesk(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/old":
			http.Redirect(w, r, "/post.php", http.StatusFound)
		case "/inward": // the same server, under a name that the user did not give
			http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1)+"/post.php", http.StatusFound)
		case "/post.php":
			w.Header().Set("Content-Type", "text/html; charset=windows-1251")
			fmt.Fprint(w, "<title>\xce\xf2\xf7\xe5\xf2</title><p>It calls evil-host[.]com.")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	withPassword := strings.Replace(server.URL, "//", "//me:hunter2@", 1)
	result := d.run(1, "enrich", withPassword+"/old", withPassword+"/gone", server.URL+"/inward", "hxxp"+server.URL[4:])
	result.says("/gone: the server answered 404", "/inward: dial tcp", "never a defanged one")
	contains(t, result.stderr, "redirects to the internal address")
	lacks(t, result.stdout+result.stderr, "hunter2")
	r := result.record()
	equal(t, []string{r.ID, r.Title, r.values()[0]}, []string{server.URL + "/old", "Отчет", "domain evil-host.com"})
}
