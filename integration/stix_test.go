package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// everyType has each type of indicator, with values that STIX is particular about.
const everyType = `Indicators of compromise
45.77.58.49 45.77.60.0/24 2a00:1a48:7808::61e1 2a00:1a48::/32 02:5e:10:a4:7c:d3 AS64500 _cmd.evil-host[.]com bücherhalm[.]de
drop@evil-host[.]com hxxps://evil-host[.]com/?a=1&b=2 hxxp://bücherhalm[.]de/{id}/it's/100%/é#a#b evil-host[.]com/bare hxxp://[2a00:1a48::1]:81/x
9b7757bdf77e2601b0cb3c2e532f40cc ec312ba03f37391d861e540e67faab67dac433e7
5f1d7c0b9a3e48d2b6c47e19f08a53d7c2e96b41a7d0385fe4b91c6a2d870f3e
5f1d7c0b9a3e48d2b6c47e19f08a53d7c2e96b41a7d0385fe4b91c6a2d870f3ec83a61e4d90f27b5a1c8e3d6047b92f5e6a10d3c8b74f29e05d1a6c3b9e8472d
384:kQx7Lm2vB9tzRr4wPa+Hd8Ne:kQx7vB9Rr4Pa+ T1A4C2F07D3E5B8196C0D24E7F3A9B15D8E6027C4F9A3B58D1E07C62F4A9D3B8E15C70F2
JA3: c2c997bdad0b32fbe514a5cc29a45211
t13d1516h2_8daaf6152771_02713d6af862 loader.dll C:\Users\Public\HKU\a.exe /dev/shm/.x %TEMP%\stage7\ HKCU\Software\ThinHKU\State HKLM\Software\Odd
It makes the mutex "it's\one". User-Agent: Updater/7.1
1BitcoinEaterAddressDontSendf59kuE 0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed CVE-2024-3400 CWE-79 T1059.001`

type stixObject map[string]any

func parseBundle(t *testing.T, bundle string) map[string]stixObject {
	t.Helper()
	var parsed struct{ Objects []stixObject }
	if err := json.Unmarshal([]byte(bundle), &parsed); err != nil {
		t.Fatal(err)
	}
	objects := map[string]stixObject{}
	for _, object := range parsed.Objects {
		objects[object["id"].(string)] = object
	}
	equal(t, len(objects), len(parsed.Objects))
	for id, object := range objects {
		for property, value := range object {
			references, _ := value.([]any)
			if strings.HasSuffix(property, "_ref") {
				references = []any{value}
			} else if !strings.HasSuffix(property, "_refs") {
				continue
			}
			for _, reference := range references {
				if objects[reference.(string)] == nil {
					t.Errorf("%s of %s dangles", property, id)
				}
			}
		}
	}
	return objects
}

func TestBundlesValidate(t *testing.T) {
	validator, raw := tool(t, "stix2_validator"), shared(t, "data/reports/raw")
	d := newDesk(t, "every.txt", everyType, "a.hcl", fmt.Sprintf(`sink "stix" { schemas = %q }`, shared(t, "specs/stix")))
	args := []string{"enrich", "-c", "a.hcl", "--to", "stix", "-o", "bundles/", "every.txt", filepath.Join(raw, "*.{html,md,txt}")}
	for _, marking := range []string{"green", "amber", "amber+strict", "red"} {
		d.write(marking+".txt", "TLP:"+marking+"\nNo indicators.")
		args = append(args, marking+".txt")
	}
	d.run(0, args...).says()
	bundles := must(filepath.Glob(d.path("bundles/*.json")))
	equal(t, len(bundles), 1+17+4)
	for _, bundle := range bundles {
		parseBundle(t, string(must(os.ReadFile(bundle))))
	}
	report, err := exec.Command(validator, append([]string{"--version", "2.1", "--no-cache"}, bundles...)...).CombinedOutput()
	if err != nil || strings.Count(string(report), "STIX JSON: Valid") != len(bundles) {
		problems := slices.DeleteFunc(strings.Split(string(report), "\n"), func(line string) bool { return !strings.Contains(line, "[X]") })
		t.Errorf("%v\n%s", err, strings.Join(problems, "\n"))
	}
}

func TestSchemasStopAnInvalidObject(t *testing.T) {
	d := newDesk(t, "in.jsonl", jsonLines("evil-host[.]com", "45.77.58.49"), "a.hcl", `sink "stix" { schemas = "schemas" }`)
	if err := os.CopyFS(d.path("schemas"), os.DirFS(shared(t, "specs/stix/schemas"))); err != nil {
		t.Fatal(err)
	}
	const schema = "schemas/observables/domain-name.json"
	d.write(schema, strings.Replace(d.read(schema), `"format": "idn-hostname"`, `"maxLength": 3`, 1))
	result := d.run(1, "enrich", "in.jsonl", "-c", "a.hcl", "--to", "stix").says("does not fit its schema")
	parseBundle(t, result.stdout)
	contains(t, result.stdout, "45.77.58.49")
	lacks(t, result.stdout, "evil-host")
}

func TestPatternsAndObservableIDs(t *testing.T) {
	d := newDesk(t, "every.txt", everyType+"\n10.1.2.3")
	bundle := d.run(0, "enrich", "every.txt", "--to", "stix", "--all").stdout
	lacks(t, bundle, "10.1.2.3", d.dir)
	var patterns []string
	for _, object := range parseBundle(t, bundle) {
		if object["type"] == "indicator" {
			patterns = append(patterns, object["pattern"].(string))
		}
	}
	contains(t, strings.Join(patterns, "\n"),
		`[mutex:name = 'it\'s\\one']`, `[ipv4-addr:value ISSUBSET '45.77.60.0/24']`, `[autonomous-system:number = 64500]`,
		`[file:hashes.'SHA-1' = 'ec312ba03f37391d861e540e67faab67dac433e7']`, `file:hashes.TLSH = 'A4C2`, "file:hashes.SSDEEP", "x_ja3", "x_ja4",
		`[url:value = 'http://xn--bcherhalm-q9a.de/%7Bid%7D/it\'s/100%25/%C3%A9#a%23b']`, `OR url:value = 'https://evil-host.com/bare']`,
		`[file:name = 'a.exe' AND file:parent_directory_ref.path = 'C:\\Users\\Public\\HKU']`, "'User-Agent' = 'Updater/7.1'", "0x5aAeb6053F")
	// Computed with Python's uuid.uuid5 over {"value":"https://evil-host.com/?a=1&b=2"}.
	contains(t, bundle, "url--c53eabd2-54ab-590a-829a-c8a15cfc4e48")
}

func TestIDsRepeatAndKeepTheirCreated(t *testing.T) {
	d := newDesk(t,
		"first.jsonl", `{"id": "r", "published": "2024-01-01", "text": "a-host[.]com CVE-2024-3400"}`,
		"edited.jsonl", `{"id": "r", "published": "2025-02-02", "text": "a-host[.]com b-host[.]com CVE-2024-3400"}
{"id": "other", "tlp": "red", "text": "a-host[.]com CVE-2024-3400 secret-host[.]com"}`)
	first := parseBundle(t, d.run(0, "enrich", "first.jsonl", "--to", "stix").stdout)
	edited := parseBundle(t, d.run(0, "enrich", "edited.jsonl", "--to", "stix").stdout)
	for id, before := range first {
		equal(t, edited[id]["created"], before["created"])
		equal(t, edited[id]["object_marking_refs"], before["object_marking_refs"])
		if before["type"] == "report" && edited[id]["modified"].(string) <= before["modified"].(string) {
			t.Error("the edited report is not a later version")
		}
	}
	for _, object := range edited {
		if object["name"] == "secret-host.com" || object["value"] == "secret-host.com" || object["name"] == "other" {
			equal(t, edited[object["object_marking_refs"].([]any)[0].(string)]["name"], "TLP:RED")
		}
	}
}
