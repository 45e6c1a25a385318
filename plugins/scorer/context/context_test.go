package context_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay-cti/assay/plugins/extractor/indicators"
	"github.com/assay-cti/assay/plugins/extractor/text"
	scorer "github.com/assay-cti/assay/plugins/scorer/context"
	"github.com/assay-cti/assay/sdk"
)

var steps = sync.OnceValue(func() []sdk.Step {
	steps := []sdk.Step{text.New(), indicators.New(), scorer.New()}
	for _, step := range steps {
		if err := step.Configure(context.Background(), sdk.Setup{}); err != nil {
			panic(err)
		}
	}
	return steps
})

func judge(t testing.TB, report string) sdk.Result {
	t.Helper()
	ctx, batch := context.Background(), []*sdk.Document{{Text: report, URL: "https://blog.publisher-labs.co.uk/post"}}
	reading := steps()[0].Process(ctx, batch)[0].Reading
	if reading == nil {
		return sdk.Result{}
	}
	batch[0].Text, batch[0].Blocks, batch[0].Sentences = report+reading.Text, reading.Blocks, reading.Sentences
	batch[0].Findings = steps()[1].Process(ctx, batch)[0].Findings
	result := steps()[2].Process(ctx, batch)[0]
	if result.Err != nil || len(result.Judgments) != len(batch[0].Findings) {
		t.Fatalf("%q: %d judgments of %d findings, %v", report, len(result.Judgments), len(batch[0].Findings), result.Err)
	}
	return result
}

func judgmentOf(t *testing.T, report, value string) sdk.Finding {
	t.Helper()
	judgments := judge(t, report).Judgments
	if i := slices.IndexFunc(judgments, func(j sdk.Finding) bool { return j.Value == value }); i >= 0 {
		return judgments[i]
	}
	return sdk.Finding{Reason: "it was not found"}
}

const (
	md5A, md5B       = "0f3a9c5be1d74286ab90c3e7d5128f46", "9b7757bdf77e2601b0cb3c2e532f40cc"
	sha256A, sha256B = "5f1d7c0b9a3e48d2b6c47e19f08a53d7c2e96b41a7d0385fe4b91c6a2d870f3e", "c83a61e4d90f27b5a1c8e3d6047b92f5e6a10d3c8b74f29e05d1a6c3b9e8472d"
)

func TestFacts(t *testing.T) {
	for _, c := range [][3]string{
		{"Mail help@publisher-labs.co.uk.", "help@publisher-labs.co.uk", "publisher"},
		{"From hxxp://10.1.2[.]3/a", "http://10.1.2.3/a", "private networks"},
		{"From fd00::5 and 8.8.8[.]8", "8.8.8.8", "resolver"},
		{"The C2 resolves to 104.21.5[.]77.", "104.21.5.77", "Cloudflare"},
		{"From c2.example[.]com", "c2.example.com", "reserved"},
		{"From hxxps://github[.]com/x/y", "github.com", "platform"},
		{"From duckdns[.]org", "duckdns.org", "shared"},
		{"Write to crook@gmail[.]com", "gmail.com", "platform"},
		{"MD5 d41d8cd98f00b204e9800998ecf8427e", "d41d8cd98f00b204e9800998ecf8427e", "empty"},
		{"https://cdn.some-paper.com/img/" + md5A, md5A, "part of a URL"},
		{"The malware runs cmd.exe.", "cmd.exe", "ordinary"},
		{`It runs C:\Windows\System32\cmd.exe`, `C:\Windows\System32\cmd.exe`, "ordinary"},
		{`Under HKCU\Software\Microsoft\Windows\CurrentVersion\Run`, `HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run`, "ordinary"},
		{"User-Agent: Mozilla/5.0 (X11) Firefox/120.0", "Mozilla/5.0 (X11) Firefox/120.0", "ordinary"},
		{"C2: tcp://45.77.12[.]9:465", "tcp://45.77.12.9:465", "socket"},
		{strings.Repeat("Harbor Labs | www.harbor-labs.net\n\n"+strings.Repeat("The loader is analysed on this page. ", 20)+"\n\n", 5), "www.harbor-labs.net", "footer"},
	} {
		if got := judgmentOf(t, c[0], c[1]); got.Verdict != sdk.Rejected || !strings.Contains(got.Reason, c[2]) {
			t.Errorf("%s in %.80q: verdict %d, %s", c[1], c[0], got.Verdict, got.Reason)
		}
	}
}

func TestContextDecides(t *testing.T) {
	const intrusion = "The victim's IP address was 81.22.45.7, and the implant connected to 45.77.12.9."
	for _, c := range []struct {
		report, value string
		verdict       sdk.Verdict
		role, term    string
	}{
		{intrusion, "81.22.45.7", sdk.Rejected, "victim", ""},
		{intrusion, "45.77.12.9", sdk.Accepted, "c2", "PortItem/remoteIP"},
		{"We ran the sample in our sandbox at 52.14.88[.]201.", "52.14.88.201", sdk.Rejected, "researcher", ""},
		{"The payload is hosted at https://github.com/x/y/raw/main/a.exe today.", "https://github.com/x/y/raw/main/a.exe", sdk.Accepted, "download", "FileDownloadHistoryItem/SourceURL"},
		{"The phishing mail came from hr@payroll-notice.com last week.", "hr@payroll-notice.com", sdk.Accepted, "sender", "Email/From"},
		{"The ransom note tells victims to write to crook@gmail[.]com.", "crook@gmail.com", sdk.Accepted, "contact", "Email/To"},
		{"The link opens a fake login page at https://login-portal.site/o365.", "https://login-portal.site/o365", sdk.Accepted, "phishing", ""},
		{`It persists through HKCU\Software\Microsoft\Windows\CurrentVersion\Run\Updtr.`, `HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run\Updtr`, sdk.Accepted, "persistence", "RegistryItem/Path"},
		{`The loader drops C:\Users\Public\svchost.exe.`, `C:\Users\Public\svchost.exe`, sdk.Accepted, "dropped-file", "FileItem/FullPath"},
		{"The hash of the clean file is " + md5A + ".", md5A, sdk.Rejected, "legitimate", "FileItem/Md5sum"},
		{"It calls a-host[.]com, according to some-paper.com.", "some-paper.com", sdk.Rejected, "reference", ""},
		{"References\n- https://some-paper.com/a", "https://some-paper.com/a", sdk.Rejected, "reference", ""},
		{"See [this](https://some-paper.com/a).", "some-paper.com", sdk.Rejected, "", ""},
		{"Host | Use\nfirst-host.com | C2 server\nother-host.com | Phishing page", "other-host.com", sdk.Accepted, "phishing", ""},
		{"## Indicators\nValue | Note\nshop-site.com | Legitimate domain\nbad-site[.]com | C2", "shop-site.com", sdk.Rejected, "legitimate", ""},
		{"## Indicators\nValue | Note\nshop-site[.]com | Legitimate site, compromised", "shop-site.com", sdk.Accepted, "", ""},
		{"## Indicators\nValue | Note\n45.77.12[.]9 | Exfiltration server", "45.77.12.9", sdk.Accepted, "exfiltration", ""},
		{"## Indicators\n### Victims\n- 81.22.45[.]7\n### Servers\n- 45.77.12[.]9", "81.22.45.7", sdk.Rejected, "victim", ""},
		{"## Indicators\n### Victims\n- 81.22.45[.]7\n### Servers\n- 45.77.12[.]9", "45.77.12.9", sdk.Accepted, "", ""},
		{`The loader copies itself to C:\Windows\svchost.exe.`, `C:\Windows\svchost.exe`, sdk.Accepted, "", ""},
		{"Indicators\nUser-Agent: Mozilla/5.0 (compatible; KrelBot)", "Mozilla/5.0 (compatible; KrelBot)", sdk.Accepted, "marker", "Network/UserAgent"},
		{"It calls x1.duckdns[.]org.", "x1.duckdns.org", sdk.Accepted, "", ""},
		{"first-host.com\n45.77.12.9\nsecond-host.net", "second-host.net", sdk.Accepted, "infrastructure", "DnsEntryItem/Host"},
	} {
		got := judgmentOf(t, c.report, c.value)
		if got.Verdict != c.verdict || c.role != "" && got.Role != c.role || c.term != "" && got.Term != c.term {
			t.Errorf("%s in %q: %+v", c.value, c.report, got)
		}
	}
}

func accepted(result sdk.Result) (values []string) {
	for _, judgment := range result.Judgments {
		if judgment.Verdict == sdk.Accepted {
			values = append(values, judgment.Value)
		}
	}
	return values
}

// The six sentences of Figure 2 in the iACE paper, in other words.
func TestFigureTwo(t *testing.T) {
	for sentence, want := range map[string]string{
		"From its server, the Trojan pulls down a file called fine.zip.":                             "fine.zip",
		"Every message that was gathered came with the attachment openme.zip.":                       "openme.zip",
		"Inside is shellcode at offset 5120, which fetches a PE32 file from the server and runs it.": "5120",
		"The malware never alters AppManifest.xml like that.":                                        "",
		"You can get it as a download that is free for 14 days.":                                     "",
		"The vendor has already shipped an emergency patch, VSv12-Fix2.zip.":                         "",
	} {
		if got := strings.Join(accepted(judge(t, sentence)), " "); got != want {
			t.Errorf("%q: accepted %q, want %q", sentence, got, want)
		}
	}
}

func TestNewsHasNoIndicators(t *testing.T) {
	result := judge(t, `Retailer confirms breach

The online shop Parcelnest.com said on Monday that thieves had taken the names of 40,000 customers. The company, which also
runs giftnest.co.uk, has hired outside experts. The theft was first reported by dailyledger.net.

Customers can find advice at https://help.parcelnest.com/security-notice-for-our-customers or write to care@parcelnest.com.`)
	if topic := result.Scores[0]; len(result.Judgments) < 5 || len(accepted(result)) > 0 || topic.Verdict != sdk.Rejected {
		t.Errorf("accepted %q of %d, topic %+v", accepted(result), len(result.Judgments), topic)
	}
}

func TestFilesAreGrouped(t *testing.T) {
	short := strings.NewReplacer(md5A, "m1", md5B, "m2", sha256A, "s1", sha256B, "s2")
	long := strings.NewReplacer("m1", md5A, "m2", md5B, "s1", sha256A, "s2", sha256B)
	for report, want := range map[string]string{
		"Name | MD5 | Note | SHA256\na1.exe | m1 | the loader | s1\nb2.dll | m2 | its library | s2": "s1+a1.exe s1+m1 s2+b2.dll s2+m2",
		"m1  s1  a1.exe\nm2  s2  b2.dll": "s1+m1 s1+a1.exe s2+m2 s2+b2.dll",
		"File name: a1.exe\nMD5: m1\nCompiled: last May\nSHA256: s1\n\nFile name: b2.dll\nMD5: m2\nSHA256: s2": "s1+a1.exe s1+m1 s2+b2.dll s2+m2",
		"Name: a1.exe\nImphash: m2\nMD5: m1\nSHA256: s1":                                                       "s1+a1.exe s1+m1",
		"File: a1.exe (MD5: m1)\nSHA256: s1":                                                                   "s1+a1.exe s1+m1",
		"SHA256 | Note\ns1 | Loader that drops b2.dll":                                                         "",
		"- m1\n- s2\n- b2.dll":                                                                                 "",
		"m1\ns1\nm2\ns2":                                                                                       "s1+m1 s2+m2",
		"The dropper a1.exe (MD5: m1) writes b2.dll (MD5: m2) to the disk.":                                    "m1+a1.exe m2+b2.dll",
		"The dropper with the hash m1 then downloads b2.dll.":                                                  "",
		"m1\nm2\ns1\ns2": "",
		"m1\ns2":         "",
		"The samples m1 and s2 come from two campaigns.": "",
	} {
		var links []string
		for _, judgment := range judge(t, long.Replace(report)).Judgments {
			for _, link := range judgment.Links {
				links = append(links, short.Replace(judgment.Value+"+"+link.Value))
			}
		}
		if got := strings.Join(links, " "); got != want {
			t.Errorf("%q: got %q, want %q", report, got, want)
		}
	}
}

func checkComplete(t *testing.T, report string) {
	t.Helper()
	first := judge(t, report)
	for _, j := range first.Judgments {
		isID := j.Type == sdk.TypeCVE || j.Type == sdk.TypeCWE || j.Type == sdk.TypeAttackID
		if j.Reason == "" || j.Role == "" && !isID || j.Confidence <= 0 || j.Confidence >= 1 || (j.Confidence >= 0.5) != (j.Verdict == sdk.Accepted) {
			t.Fatalf("%q: %+v", report, j)
		}
	}
	if again := judge(t, report); fmt.Sprint(again) != fmt.Sprint(first) {
		t.Fatalf("%q is judged differently the second time", report)
	}
}

func TestEveryCandidateGetsAWholeJudgment(t *testing.T) {
	pieces := []string{
		"evil-host[.]com", "http://45.77.12.9/a.exe", "x@y-host.net", md5A, sha256A, "a1.exe", `C:\Temp\b.dll`, `HKLM\Software\Odd`, "at offset 12",
		"the malware", "does not", "downloads", "victim's", "Indicators", "References", " | ", "\n", "\n\n", ". ", ", ", "(", "é’", "# ", "- ", "```\n",
	}
	random := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		var report strings.Builder
		for range 1 + random.IntN(40) {
			report.WriteString(pieces[random.IntN(len(pieces))] + " "[:random.IntN(2)])
		}
		checkComplete(t, report.String())
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("The victim's host 81.22.45.7 didn't fetch hxxp://evil-host[.]com/a.exe (MD5: " + md5A + ").\n\nIOCs\na | b\nx.dll | " + md5B)
	f.Fuzz(func(t *testing.T, report string) { checkComplete(t, strings.ToValidUTF8(report, "")) })
}
