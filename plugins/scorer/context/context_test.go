package context_test

import (
	"context"
	"strings"
	"testing"

	"github.com/assay-cti/assay/plugins/extractor/indicators"
	"github.com/assay-cti/assay/plugins/extractor/text"
	scorer "github.com/assay-cti/assay/plugins/scorer/context"
	"github.com/assay-cti/assay/sdk"
)

func judge(t *testing.T, report string) []sdk.Finding {
	t.Helper()
	ctx, reader := context.Background(), text.New()
	if err := reader.Configure(ctx, sdk.Setup{}); err != nil {
		t.Fatal(err)
	}
	batch := []*sdk.Document{{Text: report, URL: "https://blog.publisher-labs.co.uk/post"}}
	batch[0].Blocks = reader.Process(ctx, batch)[0].Reading.Blocks
	batch[0].Findings = indicators.New().Process(ctx, batch)[0].Findings
	return scorer.New().Process(ctx, batch)[0].Judgments
}

func TestVerdicts(t *testing.T) {
	const hash = "0f3a9c5be1d74286ab90c3e7d5128f46"
	for _, c := range []struct {
		report, value string
		verdict       sdk.Verdict
		reason        string
	}{
		{"It calls evil-host.com.", "evil-host.com", sdk.Accepted, "neither reserved"},
		{"It calls a-host[.]com, says some-paper.com.", "some-paper.com", sdk.Rejected, "left this one live"},
		{"It calls a-host[.]com.\n\nIndicators\nb-host.com", "b-host.com", sdk.Accepted, "lists it"},
		{"References\n- https://some-paper.com/a", "https://some-paper.com/a", sdk.Rejected, "references"},
		{"See [this](https://some-paper.com/a).", "some-paper.com", sdk.Rejected, "live link"},
		{"Mail help@publisher-labs.co.uk.", "help@publisher-labs.co.uk", sdk.Rejected, "publisher"},
		{"From hxxp://10.1.2[.]3/a", "http://10.1.2.3/a", sdk.Rejected, "private networks"},
		{"From fd00::5 and 8.8.8[.]8", "8.8.8.8", sdk.Rejected, "resolver"},
		{"From c2.example[.]com", "c2.example.com", sdk.Rejected, "reserved"},
		{"From hxxps://github[.]com/x/y", "https://github.com/x/y", sdk.Accepted, "well known"},
		{"From hxxps://github[.]com/x/y", "github.com", sdk.Rejected, "platform"},
		{"From x1.duckdns[.]org and x2.github[.]io", "x1.duckdns.org", sdk.Accepted, "defanged"},
		{"From duckdns[.]org", "duckdns.org", sdk.Rejected, "shared"},
		{"Write to crook@gmail[.]com", "crook@gmail.com", sdk.Accepted, "defanged"},
		{"Write to crook@gmail[.]com", "gmail.com", sdk.Rejected, "platform"},
		{"MD5 d41d8cd98f00b204e9800998ecf8427e", "d41d8cd98f00b204e9800998ecf8427e", sdk.Rejected, "empty"},
		{"https://cdn.some-paper.com/img/" + hash, hash, sdk.Rejected, "part of a URL"},
		{`It runs C:\Windows\System32\cmd.exe`, `C:\Windows\System32\cmd.exe`, sdk.Rejected, "ordinary"},
		{`It runs C:\Users\Public\svchost.exe`, `C:\Users\Public\svchost.exe`, sdk.Accepted, "no part"},
		{`Under HKCU\Software\Microsoft\Windows\CurrentVersion\Run`, `HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run`, sdk.Rejected, "ordinary"},
		{"It drops these:\n- stage2.dll", "stage2.dll", sdk.Accepted, "dropped"},
		{"We used ghidra.jar.", "ghidra.jar", sdk.Rejected, "in passing"},
		{"User-Agent: Mozilla/5.0 (X11) Firefox/120.0", "Mozilla/5.0 (X11) Firefox/120.0", sdk.Rejected, "ordinary"},
	} {
		got := sdk.Finding{Reason: "it was not found"}
		for _, judgment := range judge(t, c.report) {
			if judgment.Value == c.value {
				got = judgment
			}
		}
		if got.Verdict != c.verdict || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s in %q: verdict %d, %s", c.value, c.report, got.Verdict, got.Reason)
		}
	}
}
