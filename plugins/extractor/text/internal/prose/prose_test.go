package prose

import (
	"slices"
	"testing"
	"time"

	"github.com/assay-cti/assay/sdk"
)

const glossary = `
TLP:RED
Not for disclosure, restricted to participants only.
TLP:AMBER
Limited disclosure, restricted to participants' organizations.
TLP:GREEN
Limited disclosure, restricted to the community.
TLP:CLEAR
Recipients can spread this to the world.`

func TestMarking(t *testing.T) {
	for text, want := range map[string]sdk.TLP{
		"TLP:RED\nA report.":                                                                  sdk.TLPRed,
		"A report.\n\n**TLP: Amber + Strict**":                                                sdk.TLPAmberStrict,
		"[tlp:green] Weekly notes":                                                            sdk.TLPGreen,
		"Acme Threat Bulletin TLP-AMBER\nText.":                                               sdk.TLPAmber,
		"Classification: TLP RED":                                                             sdk.TLPRed,
		"TLP:RED - do not forward\nText.":                                                     sdk.TLPRed,
		"TLP:RED For the eyes of named recipients only.\nText":                                sdk.TLPRed,
		"Traffic Light Protocol: AMBER":                                                       sdk.TLPAmber,
		"Note that this report is marked TLP:RED by its team.":                                sdk.TLPRed,
		"We saw it in May. Please treat it as TLP:RED.":                                       sdk.TLPRed,
		"The actor used a loader. TLP:AMBER":                                                  sdk.TLPAmber,
		"TLP:GREEN\nText.\nAppendix (TLP:RED)\nMore.":                                         sdk.TLPRed,
		"TLP:AMBER\nA report.\nAbout the markings" + glossary:                                 sdk.TLPAmber,
		"For internal use only TLP:RED":                                                       sdk.TLPRed,
		"This report describes an intrusion, must not be passed on and is marked TLP:RED.":    sdk.TLPRed,
		"This notice has been released TLP: AMBER: keep it close.":                            sdk.TLPAmber,
		"TLP Level: [RED]":                                                                    sdk.TLPRed,
		"T L P : R E D":                                                                       sdk.TLPRed,
		"TLP:GREEN a-host[.]com\nTLP:AMBER b-host[.]com\nTLP:RED c-host[.]com":                sdk.TLPRed,
		"The labels\n- TLP:RED\n- TLP:AMBER\n- TLP:GREEN":                                     sdk.TLPUnmarked,
		"In this post we compare TLP:GREEN to TLP:RED. Please send samples to us as TLP:RED.": sdk.TLPUnmarked,
		"value | tlp\na | green\nb | red":                                                     sdk.TLPRed,

		"Understanding the Traffic Light Protocol" + glossary:                                 sdk.TLPUnmarked,
		"What does TLP:RED mean?\nInformation marked TLP:RED may not be passed on.":           sdk.TLPUnmarked,
		"TLP:RED means that it stays in the room. The labels are TLP:RED, TLP:AMBER and more": sdk.TLPUnmarked,
		"This report was previously released as TLP:AMBER.":                                   sdk.TLPUnmarked,
		"rule a {\n  meta:\n    sharing = \"TLP:AMBER\"\n}":                                   sdk.TLPUnmarked,
		"See https://example.com/tlp/red and the file outlp-red.txt":                          sdk.TLPUnmarked,
	} {
		if got := Marking(text, Blocks(text)); got != want {
			t.Errorf("%q is marked %q, want %q", text, got, want)
		}
	}
}

func TestSentences(t *testing.T) {
	const text = "Overview\n\nThe U.S. team (Dr. J. Roe) saw v1.2 call a[.]com, e.g. At noon. It used .NET! “Why?” Nobody\nknows. 它连接。然后退出。\n- an item\n```\nx = 1. Y\n```"
	var got []string
	for _, sentence := range Sentences(text, Blocks(text)) {
		got = append(got, text[sentence.Start:sentence.End])
	}
	want := []string{"Overview", "The U.S. team (Dr. J. Roe) saw v1.2 call a[.]com, e.g. At noon.", "It used .NET!", "“Why?”", "Nobody\nknows.", "它连接。", "然后退出。", "- an item"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheOpeningSays(t *testing.T) {
	for text, want := range map[string][4]string{
		"TLP:CLEAR\nA New Loader\nBy Ann | March 3rd, 2026\nThe actor and the tool that it used are in the list of the week.": {"A New Loader", "2026-03-03", "en", "report"},
		"On 3 March 2026 it began.\nLast updated 2026-04-01":                                                                  {"", "0001-01-01", "", "report"},
		"Der Angreifer nutzt eine Datei, die mit dem Dienst und der Aufgabe startet.":                                         {"", "0001-01-01", "de", "report"},
		"# Exploit Title: Shop 1.0 - SQL Injection\n# Date: 2026-01-05\n# Tested on: Linux":                                   {"Exploit Title: Shop 1.0 - SQL Injection", "2026-01-05", "", "advisory"},
		"SQL injection in Shop 1.0 allows remote attackers to run commands.":                                                  {"", "0001-01-01", "", "vulnerability"},
	} {
		blocks := Blocks(text)
		if got := [4]string{Title(text, blocks), Date(text, blocks).Format(time.DateOnly), Language(text), Kind(text)}; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
