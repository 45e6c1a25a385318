package integration

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func inBothProfiles(t *testing.T, test func(t *testing.T, d *desk, profile string)) {
	for _, profile := range []string{"fast", "deep"} {
		t.Run(profile, func(t *testing.T) {
			d := newDesk(t)
			if profile == "deep" {
				d.withDeep()
			}
			test(t, d, profile)
		})
	}
}

func TestTechniquesOfSentences(t *testing.T) {
	cases := [][2]string{
		{"The intruders dumped credentials from the memory of LSASS.", "T1003.001"},
		{"It creates a scheduled task so that it starts again after a reboot.", "T1053.005"},
		{"The actor forged SAML tokens with the stolen signing certificate.", "T1606.002"},
		{"They broke out of the container to the host through the mounted Docker socket.", "T1611"},
		{"The implant takes screenshots, and then it deletes the volume shadow copies.", "T1113 T1490"},
		{"Organizations should enable multi-factor authentication and disable macros to prevent phishing.", ""},
		{"Watch for PowerShell execution and for newly created scheduled tasks.", ""},
		{"Our product detects and blocks credential dumping and ransomware encryption.", ""},
		{"We found no evidence of lateral movement over RDP.", ""},
		{"The team enjoyed the conference in Lisbon.", ""},
		{"Nobody was phished, but the attackers dumped credentials from the memory of LSASS.", "T1003.001"},
		{"# A loader\n\n## Disable security protections\n\nIt dumps credentials from the memory of LSASS.", "T1003.001"},
		{"rule stealer {\nmeta:\ndescription = \"Malware that steals passwords from web browsers\"\nstrings:\n$a = \"vssadmin delete shadows\"\ncondition:\n$a\n}", ""},
		{"A loader\n\nIt was seen in May.\n\nRecommendations\n\nAttackers often use PowerShell to download their payloads.", ""},
	}
	inBothProfiles(t, func(t *testing.T, d *desk, profile string) {
		var texts []string
		for _, c := range cases {
			texts = append(texts, c[0])
		}
		d.write("in.jsonl", jsonLines(texts...))
		for i, r := range d.run(0, "enrich", "in.jsonl", "--profile", profile).says().records() {
			got := strings.Join(r.values("technique"), " ")
			if contains(t, got, strings.Fields(cases[i][1])...); cases[i][1] == "" && got != "" {
				t.Errorf("%q gave %s", cases[i][0], got)
			}
		}
	})
}

func TestAVulnerabilitysTechniquesHaveRoles(t *testing.T) {
	inBothProfiles(t, func(t *testing.T, d *desk, profile string) {
		d.write("a.txt", "Cross-site scripting in Acme Portal lets remote attackers inject arbitrary web script through the name parameter.")
		r := d.run(0, "enrich", "a.txt", "--kind", "vulnerability", "--profile", profile).record()
		equal(t, []string{r.finding(t, "T1189").Role, r.finding(t, "T1059.007").Role}, []string{"exploitation", "impact"})
	})
}

func TestATechniqueExplainsItself(t *testing.T) {
	const sentence = "The intruders dumped credentials from the memory of LSASS with a renamed ProcDump."
	d := newDesk(t, "a.txt", "It began in May. "+sentence+" See T1086 and T1566.",
		"quote.hcl", fmt.Sprintf(`extractor "attack" { bundles = [%q] }`, shared(t, "data/attack/kb/enterprise-attack.json.gz")))
	r := d.run(0, "enrich", "a.txt").record()
	found := r.finding(t, "T1003.001")
	equal(t, []any{found.Evidence[0].Quote, found.Attributes["name"], found.Attributes["tactics"], found.Attributes["procedure"]},
		[]any{sentence, "OS Credential Dumping: LSASS Memory", []any{"credential-access"}, nil})
	contains(t, fmt.Sprint(found.Attributes), "procedure_id:relationship--", "procedure_url:https://attack.mitre.org/")
	contains(t, r.finding(t, "T1059.001").Reason, "T1086, which ATT&CK has replaced")
	contains(t, r.finding(t, "T1566").Reason, "states this id")

	all := d.run(0, "enrich", "a.txt", "--all", "-c", "quote.hcl").record()
	contains(t, strings.ToLower(fmt.Sprint(all.finding(t, "T1003.001").Attributes["procedure"])), "procdump")
	if count := len(all.values("technique")); count < 50 || count > 53 {
		t.Errorf("--all gave %d techniques, want the best 50 and those stated", count)
	}
}

func TestEntities(t *testing.T) {
	cases := [][2]string{
		{"Fancy Bear and APT 41 were seen, as were CobaltStrike and mimikatz.exe.", "group APT28|group APT41|malware Cobalt Strike|tool Mimikatz"},
		{"The Play group claimed the breach. Play has not commented.", "group Play"},
		{"They ran net user and the at command.", "tool Net|tool at"},
		{"The Page backdoor was found.", "malware Elise"},
		{"Get it on Google Play. Page 3 shows the Net income at year end. We play at the command line.", ""},
		{"Lazarus and Fancy\u00a0Bear used LockBit, and the actor deployed Carbanak.", "group APT28|group Lazarus Group|malware Carbanak|malware LockBit"},
		{"Chromium browsers have a flaw, said Maria Conti, a first responder under embargo.", ""},
		{"See https://blog.some-site.com/emotet-returns for more.", ""},
	}
	var texts []string
	for _, c := range cases {
		texts = append(texts, c[0])
	}
	for i, r := range newDesk(t, "in.jsonl", jsonLines(texts...)).run(0, "enrich", "in.jsonl", "--only", "entities").records() {
		equal(t, strings.Join(r.values(), "|"), cases[i][1])
	}
}

const actorReport = `APT28 used Mimikatz to dump credentials from LSASS memory. APT29 did not use Cobalt Strike.
Researchers compared Turla with PlugX. Operation Dream Job was attributed to Lazarus Group. The Emotet loader drops TrickBot.
It is unclear whether FIN7 deployed PsExec. Dridex resembles a stealer that logs keystrokes.`

func TestSTIXHasOnlyTheRelationshipsThatTheTextStates(t *testing.T) {
	d := newDesk(t, "a.txt", actorReport, "a.hcl", fmt.Sprintf(`sink "stix" { schemas = %q }`, shared(t, "specs/stix")))
	d.run(0, "enrich", "a.txt", "--to", "stix", "-c", "a.hcl", "-o", "bundle.json", "--tlp", "amber").says()
	objects := parseBundle(t, d.read("bundle.json"))
	var relationships []string
	for _, o := range objects {
		if o["type"] == "relationship" {
			relationships = append(relationships, fmt.Sprint(objects[o["source_ref"].(string)]["name"], " ", o["relationship_type"], " ", objects[o["target_ref"].(string)]["name"]))
			equal(t, len(o["object_marking_refs"].([]any)), 1)
		}
	}
	slices.Sort(relationships)
	equal(t, relationships, []string{
		"APT28 uses LSASS Memory", "APT28 uses Mimikatz", "APT28 uses OS Credential Dumping", "Emotet uses TrickBot", "Operation Dream Job attributed-to Lazarus Group",
	})
	pattern := objects["attack-pattern--65f2d882-3f41-4d48-8a06-29af77ec9f90"]
	equal(t, fmt.Sprint(pattern["x_mitre_id"], pattern["kill_chain_phases"]), "T1003.001[map[kill_chain_name:mitre-attack phase_name:credential-access]]")
	report, _ := exec.Command(tool(t, "stix2_validator"), "--version", "2.1", "--no-cache", d.path("bundle.json")).CombinedOutput()
	contains(t, string(report), "STIX JSON: Valid")
}

func TestNavigatorLayer(t *testing.T) {
	d := newDesk(t, "a.txt", actorReport, "b.txt", "TLP:GREEN\n\nIt dumps LSASS memory from evil-host[.]com. See T1566.")
	type layer struct {
		Name, Domain string
		Versions     map[string]string
		Techniques   []struct {
			TechniqueID, Comment string
			Score                int
			ShowSubtechniques    bool
		}
	}
	read := func(inputs ...string) (l layer, text string) {
		text = d.run(0, append([]string{"enrich", "--to", "navigator", "--all"}, inputs...)...).says().stdout
		if err := json.Unmarshal([]byte(text), &l); err != nil {
			t.Fatal(err)
		}
		return l, text
	}
	one, _ := read("a.txt")
	equal(t, []any{one.Domain, one.Versions["layer"], one.Versions["attack"], one.Techniques[0].TechniqueID, one.Techniques[0].ShowSubtechniques, one.Techniques[0].Score > 80},
		[]any{"enterprise-attack", "4.5", "19", "T1003", true, true})
	contains(t, one.Techniques[1].Comment, "dump credentials from LSASS")
	both, text := read("a.txt", "b.txt")
	equal(t, []any{both.Name, both.Techniques[1].Score, both.Techniques[len(both.Techniques)-1].Score}, []any{"2 documents", 2, 1})
	contains(t, text, `"GREEN"`)
}

func TestRefit(t *testing.T) {
	const own = "Blue Heron marks its hosts with the quillfeather routine."
	d := newDesk(t, "own.jsonl", "\ufeff"+strings.Repeat(fmt.Sprintf("{\"text\": %q, \"techniques\": [\"t0831\"]}\r\n", own), 2),
		"wrong.jsonl", "\n"+`{"text": "x", "techniques": ["T9999"]}`, "mine.hcl", `extractor "attack" { model = "mine.model" }`,
		"in.jsonl", jsonLines("The malware wrote new ladder logic to the PLC by a program download.", own, "The team enjoyed the conference."))
	bundle := shared(t, "data/attack/kb/ics-attack-18.1-stix21.json.gz")
	d.run(1, "plugin", "run", "attack", "refit", "-o", "mine.model", "--labels", "wrong.jsonl", bundle).says(`wrong.jsonl:2: "T9999" is no live technique`)
	d.run(1, "plugin", "run", "attack", "refit", "-o", "own.jsonl", "--labels", "own.jsonl", bundle).says("would be overwritten")
	d.run(0, "plugin", "run", "attack", "refit", bundle, "--labels", "own.jsonl", "-o", "mine.model").says()

	records := d.run(0, "enrich", "in.jsonl", "-c", "mine.hcl").says().records()
	equal(t, records[0].finding(t, "T0843").Attributes["domain"], "ics-attack")
	equal(t, [][]string{records[1].values("technique"), records[2].values()}, [][]string{{"technique T0831"}, nil})
	d.withDeep().run(2, "enrich", "in.jsonl", "-c", "mine.hcl", "--profile", "deep").says("refitted for the fast profile only")

	d.write("mine.model", d.read("mine.model")[:5000])
	contains(t, d.run(2, "validate", "-c", "mine.hcl").stderr, "mine.hcl:1", "damaged or cut short")
}
