package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const withText = `sink "json" { text = true }`

func TestPDFLayout(t *testing.T) {
	margins := func(n int) string {
		return at(50, 30, "Acme Research") + at(480, 30, "TLP:AMBER") + at(280, 780, fmt.Sprintf("Page %d of 3", n))
	}
	// The columns are drawn line by line across the page, so only their places show the order.
	columns := "BT /F 20 Tf 50 690 Td (A loader in invoices) Tj ET\n" + at(50, 130, "12 March 2026")
	for i, words := range []string{"first", "second", "third", "fourth"} {
		columns += at(50, 160+12*i, "the left column has its "+words+" line") + at(320, 160+12*i, "the right column has its "+words+" line")
	}
	columns += at(50, 260, "It uploads to \x01lesync-host[.]com, as our earlier post says, and then to stage-", "two-host[.]net for more.")
	table := at(50, 120, "SHA-256") + at(270, 120, "URL") + at(450, 120, "JA3") +
		at(50, 145, "5f1d7c0b9a3e48d2b6c47e19f08a53d7", "c2e96b41a7d0385fe4b91c6a2d870f3e") +
		at(270, 145, "hxxps://cdn.orrimere[.]top", "/static/v2/upd-ate/loaderx", "y.bin") + at(450, 145, "c2c997bdad0b32fbe514", "a5cc29a45211") +
		at(50, 690, "c83a61e4d90f27b5a1c8e3d6047b92f5e6") + at(270, 690, "a-rather-long-hostile-doma", "in[.]com")
	d := newDesk(t, "a.hcl", withText, "REPORT", pdfOf("",
		pdfPage{content: margins(1) + columns, extra: "/Annots[<</Subtype/Link/Rect[270 535 380 550]/A<</S/URI/URI(https://blog.acme-research.com/post)>>>>]"},
		pdfPage{content: margins(2) + table},
		pdfPage{content: margins(3) + at(50, 120, "a10d3c8b74f29e05d1a6c3b9e8472d") + at(50, 200, "The end.")}))
	r := d.run(0, "enrich", "REPORT", "-c", "a.hcl", "--all", "--only", "context").says().record()
	equal(t, []string{r.Title, r.Published, r.TLP}, []string{"A loader in invoices", "2026-03-12T00:00:00Z", "amber"})
	contains(t, r.Text, "its third line\nthe left column has its fourth line\n\nthe right column has its first")
	lacks(t, r.Text, "Acme Research", "Page 2")
	equal(t, r.values(), []string{
		"domain a-rather-long-hostile-domain.com", "domain blog.acme-research.com", "domain cdn.orrimere.top", "domain filesync-host.com",
		"domain stage-two-host.net", "ja3 c2c997bdad0b32fbe514a5cc29a45211",
		"sha256 5f1d7c0b9a3e48d2b6c47e19f08a53d7c2e96b41a7d0385fe4b91c6a2d870f3e", "sha256 c83a61e4d90f27b5a1c8e3d6047b92f5e6a10d3c8b74f29e05d1a6c3b9e8472d",
		"url https://blog.acme-research.com/post", "url https://cdn.orrimere.top/static/v2/upd-ate/loaderxy.bin",
	})
	equal(t, []int{r.finding(t, "filesync-host.com").Evidence[0].Page, r.finding(t, "cdn.orrimere.top").Evidence[0].Page}, []int{1, 2})
}

func TestPDFListsAndSidewaysPages(t *testing.T) {
	var pages []pdfPage
	for n := range 3 {
		pages = append(pages, pdfPage{content: at(50, 40, fmt.Sprintf("45.77.58.%d", n+1), fmt.Sprintf("hxxp://host%d-name[.]com/gate/", n), "next-host[.]com", "Dropper")})
	}
	for _, turn := range []string{"0 1 -1 0 700 100", "0 -1 1 0 -200 700"} {
		pages = append(pages, pdfPage{content: turn + " cm\n" + at(50, 300, "9b7757bdf77e2601b0cb", "3c2e532f40cc") + at(250, 300, "Dropper")})
	}
	r := newDesk(t, "a.pdf", pdfOf("", pages...)).run(0, "enrich", "a.pdf").record()
	equal(t, []int{len(r.values("ipv4")), len(r.values("url")), len(r.values("domain"))}, []int{3, 3, 4})
	r.finding(t, "http://host1-name.com/gate/")
	equal(t, len(r.finding(t, "9b7757bdf77e2601b0cb3c2e532f40cc").Evidence), 2)
}

func TestPDFCellsThatCutValuesAndCellsThatDoNot(t *testing.T) {
	narrow := at(50, 200, "update.cdn-cloud.info", "rmation-sync.net") + at(250, 200, "C2") + at(50, 240, "d0e1f2a3b4c5d6e7f8a9b", "0.trycloudflare.com") + at(250, 240, "C2") +
		at(50, 280, "hxxp://45.61.136[.]14", "4:8080/gate/index.php", "?id=7") + at(250, 280, "C2")
	roomy := at(50, 200, "hxxp://evil-cdn[.]top/gate.php", "N/A") + at(400, 200, "Up") + at(50, 240, "hxxp://evil-cdn[.]top/load.php", "2026-03-01") + at(400, 240, "Down")
	form := "/Annots[<</Subtype/Widget/Rect[0 0 9 9]/FT/Tx/V(TLP:RED form-host[.]com)>>]"
	r := newDesk(t, "a.pdf", pdfOf("", pdfPage{content: narrow}, pdfPage{content: roomy, extra: form})).run(0, "enrich", "a.pdf", "--all").record()
	equal(t, append(r.values("url", "domain"), r.TLP), []string{
		"domain d0e1f2a3b4c5d6e7f8a9b0.trycloudflare.com", "domain evil-cdn.top", "domain form-host.com", "domain update.cdn-cloud.information-sync.net",
		"url http://45.61.136.144:8080/gate/index.php?id=7", "url http://evil-cdn.top/gate.php", "url http://evil-cdn.top/load.php", "red",
	})
}

func TestBadPDFs(t *testing.T) {
	page := pdfPage{content: at(50, 200, "evil-host[.]com")}
	whole, key := pdfOf("", page), strings.Repeat("ab", 32)
	d := newDesk(t, "cut.pdf", whole[:len(whole)-150], "junk.pdf", "%PDF-1.7\n\x00\x01\x02\n%%EOF", "blank.pdf", pdfOf("", pdfPage{}), "good.pdf", whole,
		"rotten.pdf", strings.Replace(whole, "stream\nx\x9c", "stream\nx\x00", 1),
		"locked.pdf", pdfOf("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>", page))
	result := d.run(1, "enrich", "cut.pdf", "junk.pdf", "locked.pdf", "blank.pdf", "rotten.pdf", "good.pdf").says(
		"cut.pdf: the PDF is cut short", "junk.pdf: the PDF is damaged", "locked.pdf: the PDF is encrypted", "blank.pdf: it holds no text",
		"rotten.pdf!pages: some of the PDF is damaged")
	equal(t, result.record().values(), []string{"domain evil-host.com"})
}

func TestOnlyAPDFStartsTheEngine(t *testing.T) {
	d := newDesk(t, "a.txt", "text")
	d.env = []string{"XDG_CACHE_HOME=" + d.path("cache")}
	d.run(0, "enrich", "a.txt", sampleReport)
	if _, err := os.Stat(d.path("cache")); err == nil {
		t.Error("the engine was compiled")
	}
}

func TestOCR(t *testing.T) {
	tool(t, "tesseract")
	lines := []string{"The loader calls 45.77.58.49 and then 45.77.60.138 today", "and it mentions nothing else of note"}
	d := newDesk(t, "shot.PNG", pngOf(lines...), "scan.pdf", pdfOf("", pdfPage{picture: pictureOf(lines...)}),
		"report.pdf", pdfOf("", pdfPage{content: at(50, 200, "The server is 45.77.58.49, as the picture shows."), picture: pictureOf(lines...)}),
		"scans.hcl", `extractor "text" { ocr = "scans" }`)
	result := d.run(0, "enrich", "shot.PNG", "scan.pdf", "report.pdf", "--all")
	contains(t, result.stderr, "shot.PNG: its indicators were read by OCR alone")
	records := result.records()
	for _, r := range records {
		unconfirmed := r.finding(t, "45.77.60.138")
		contains(t, unconfirmed.Reason, "OCR")
		if *unconfirmed.Accepted || !unconfirmed.Evidence[0].OCR || unconfirmed.Confidence >= 0.5 {
			t.Errorf("%s: %+v", r.ID, unconfirmed)
		}
	}
	confirmed := records[2].finding(t, "45.77.58.49")
	equal(t, []any{*confirmed.Accepted, len(confirmed.Evidence), confirmed.Evidence[1].Page}, []any{true, 2, 1})
	equal(t, d.run(0, "enrich", "report.pdf", "-c", "scans.hcl", "--all", "--only", "context").record().values(), []string{"ipv4 45.77.58.49"})
}

func TestWithoutTesseractAScanIsAnError(t *testing.T) {
	picture := pictureOf("45.77.58.49")
	d := newDesk(t, "shot.png", pngOf("45.77.58.49"), "scan.pdf", pdfOf("", pdfPage{content: at(300, 780, "Page 1"), picture: picture}),
		"report.pdf", pdfOf("", pdfPage{content: at(50, 200, "The picture shows evil-host[.]com"), picture: picture}))
	d.env = []string{"PATH="}
	result := d.run(1, "enrich", "shot.png", "scan.pdf", "report.pdf").says("shot.png: it is an image, and reading it needs Tesseract: install it", "scan.pdf: the PDF is a scan")
	equal(t, result.record().values(), []string{"domain evil-host.com"})
}
