package integration

import (
	"encoding/xml"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type iocGroup struct {
	Operator string `xml:"operator,attr"`
	Items    []struct {
		Condition string `xml:"condition,attr"`
		Context   struct {
			Search string `xml:"search,attr"`
		}
		Content struct {
			Type  string `xml:"type,attr"`
			Value string `xml:",chardata"`
		}
	} `xml:"IndicatorItem"`
	Groups []iocGroup `xml:"Indicator"`
}

func (g iocGroup) String() string {
	var parts []string
	for _, item := range g.Items {
		parts = append(parts, fmt.Sprintf("%s %s %s:%s", item.Context.Search, item.Condition, item.Content.Type, item.Content.Value))
	}
	for _, group := range g.Groups {
		parts = append(parts, group.String())
	}
	return g.Operator + "(" + strings.Join(parts, "; ") + ")"
}

type openIOC struct {
	Description string   `xml:"metadata>description"`
	Keywords    string   `xml:"metadata>keywords"`
	Criteria    iocGroup `xml:"criteria>Indicator"`
}

func parseIOC(t *testing.T, text string) (ioc openIOC) {
	t.Helper()
	if err := xml.Unmarshal([]byte(text), &ioc); err != nil {
		t.Fatal(err)
	}
	return ioc
}

func TestOpenIOCValidatesAndLoads(t *testing.T) {
	python, raw, specs := tool(t, "python3"), shared(t, "data/reports/raw"), shared(t, "specs/openioc")
	d := newDesk(t, "in/every.txt", everyType, "in/empty.txt", "Nothing here.", "in/hostile.txt", "<a> & \"b\" ]]> \x01 --\n\nIt beacons to hxxp://evil-host[.]com/?a=<1>&b=2.",
		"1.1.hcl", "", "1.0.hcl", `sink "openioc" { version = "1.0" }`)
	for _, version := range []string{"1.1", "1.0"} {
		d.run(0, "enrich", "in", raw+"/*.html", raw+"/*.txt", "-c", version+".hcl", "--to", "openioc", "-o", version+"/")
		d.run(0, "enrich", "in", "-c", version+".hcl", "--to", "openioc", "-o", version+"/together.ioc")
		files := must(filepath.Glob(d.path(version + "/*.ioc")))
		equal(t, len(files), 18)
		if report, err := exec.Command(python, slices.Concat([]string{"peers/check_openioc.py", specs, version}, files)...).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, report)
		}
	}
}

const freightReport = `The loader reaches freight companies by mail. The loader then steals documents from the freight companies that it reaches.
Lunch was served early because the kitchen closed. The loader sends stolen documents onward by mail.

Indicators of compromise
Name | MD5 | SHA256
stage2.dll | 9b7757bdf77e2601b0cb3c2e532f40cc | 5f1d7c0b9a3e48d2b6c47e19f08a53d7c2e96b41a7d0385fe4b91c6a2d870f3e

C2: 45.77.12[.]9, 45.77.60.0/23
Dropped file: %APPDATA%\Tallow\svc.exe
Dropped file: %TEMP%\<random>\krel.exe
Mutex: Global\Tfn_7731
SSDEEP: 384:kQx7Lm2vB9tzRr4wPa+Hd8Ne:kQx7vB9Rr4Pa+

The loader starts cmd.exe before it steals documents from companies.`

func TestOpenIOCSaysValuesAsHostsRecordThem(t *testing.T) {
	d := newDesk(t, "a.txt", freightReport)
	output := d.run(0, "enrich", "a.txt", "--to", "openioc", "--tlp", "amber", "--all").stdout
	ioc := parseIOC(t, output)
	contains(t, ioc.Criteria.String(),
		"OR(FileItem/Sha256sum is sha256:5f1d7c0b9a3e48d2b6c47e19f08a53d7c2e96b41a7d0385fe4b91c6a2d870f3e; FileItem/Md5sum is md5:9b7757bdf77e2601b0cb3c2e532f40cc; FileItem/FileName is string:stage2.dll)",
		"PortItem/remoteIP is IP:45.77.12.9", "starts-with IP:45.77.60.;", "starts-with IP:45.77.61.;", `FileItem/FullPath ends-with string:\AppData\Roaming\Tallow\svc.exe`,
		"AND(ProcessItem/HandleList/Handle/Name ends-with string:Tfn_7731; ProcessItem/HandleList/Handle/Type is string:Mutant)")
	lacks(t, ioc.Criteria.String(), "cmd.exe")
	contains(t, ioc.Description, "The loader then steals documents", "cannot express them: 1 filepath, 1 ssdeep")
	lacks(t, ioc.Description, "Lunch")
	equal(t, ioc.Keywords, "TLP:AMBER")

	ids := regexp.MustCompile(` id="[^"]+"`)
	equal(t, ids.FindAllString(d.run(0, "enrich", "a.txt", "--to", "openioc").stdout, -1), ids.FindAllString(output, -1))
}

func TestOneOpenIOCFileCarriesTheStrictestMarking(t *testing.T) {
	d := newDesk(t, "a.jsonl", jsonLines("It beacons to one-host[.]com.", "TLP:RED\n\nIt beacons to two-host[.]com."))
	ioc := parseIOC(t, d.run(0, "enrich", "a.jsonl", "--to", "openioc").stdout)
	equal(t, ioc.Criteria.String(), "OR(OR(DnsEntryItem/Host is string:one-host.com); OR(DnsEntryItem/Host is string:two-host.com))")
	equal(t, ioc.Keywords, "TLP:RED")
}

func TestOneFileInSTIX(t *testing.T) {
	var files []string
	objects := parseBundle(t, newDesk(t, "a.txt", freightReport).run(0, "enrich", "a.txt", "--to", "stix").stdout)
	for id, object := range objects {
		if object["type"] == "file" && object["name"] == "stage2.dll" {
			based := 0
			for _, other := range objects {
				if other["relationship_type"] == "based-on" && other["target_ref"] == id {
					based++
				}
			}
			files = append(files, fmt.Sprint(len(object["hashes"].(map[string]any)), " hashes, ", based, " indicators"))
		}
	}
	equal(t, files, []string{"2 hashes, 3 indicators"})
}
