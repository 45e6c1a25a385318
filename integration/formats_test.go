package integration

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	ja3Hash = "c2c997bdad0b32fbe514a5cc29a45211"
	md5Hash = "9b7757bdf77e2601b0cb3c2e532f40cc"
)

// Each of these holds one table, whose header tells a JA3 from an MD5 and names a mutex.
var tables = map[string]string{
	"a.csv":  "Host,MD5,JA3,Mutex\nbücherhalm[.]de," + md5Hash + "," + ja3Hash + ",one run\nnone,,,\n",
	"b.csv":  "Indicators of March;;;\n\nHost;MD5;JA3;Mutex\nbücherhalm[.]de;" + md5Hash + ";" + ja3Hash + ";\"one run\"\nnone;;;\n",
	"a.tsv":  "Host\tMD5\tJA3\tMutex\nbücherhalm[.]de\t" + md5Hash + "\t" + ja3Hash + "\tone run\nnone\t\t\t\n",
	"a.txt":  "Host | MD5 | JA3 | Mutex\nbücherhalm[.]de | " + md5Hash + " | " + ja3Hash + " | one run\n",
	"a.md":   "# Notes\n\n|Host|MD5|JA3|Mutex|\n|-|-|-|-|\n|bücherhalm\\[.\\]de|" + md5Hash + "|`" + ja3Hash + "`|one run|\n",
	"a.adoc": "= Notes\n\n|===\n|Host |MD5 |JA3 |Mutex\n\n|bücherhalm[.]de\n|" + md5Hash + "\n|" + ja3Hash + "\n|one run\n|===\n",
	"a.html": "<html><p>" + strings.Repeat("Words. ", 900) + "<table><tr><td>Host<td>MD5<td>JA3<td>Mutex<tr><td>bücher<b>halm</b>[.]de<td>" + md5Hash + "<td>" + ja3Hash + "<td>one run</table>",
	"a.json": `{"rows": [{"host": "x\nbücherhalm[.]de", "md5": "` + md5Hash + `", "ja3": "` + ja3Hash + `", "mutex": "one run"}]}`,
	"a.xml":  `<?xml version="1.0"?><row host="bücherhalm[.]de"><md5>` + md5Hash + `</md5><ja3>` + ja3Hash + `</ja3><mutex>one run</mutex></row>`,
}

var tableValues = []string{"domain xn--bcherhalm-q9a.de", "ja3 " + ja3Hash, "md5 " + md5Hash, "mutex one run"}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	d := newDesk(t)
	utf16 := func(order unicode.Endianness, text string) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
	}
	for name, content := range tables {
		windows := strings.ReplaceAll(content, "\n", "\r\n")
		d.write("in/clean/"+name, content)
		d.write("in/upper/"+strings.ToUpper(name), "\ufeff"+windows)
		d.write("in/unnamed/"+strings.ReplaceAll(name, ".", "-"), content)
		d.write("in/little/"+name, utf16(unicode.LittleEndian, windows))
		d.write("in/big/"+name, utf16(unicode.BigEndian, content))
		d.write("in/legacy/"+name, must(charmap.Windows1252.NewEncoder().String(strings.Replace(windows, `"1.0"`, `"1.0" encoding="windows-1252"`, 1))))
	}
	d.write("in/declared.html", must(charmap.Macintosh.NewEncoder().String(strings.Replace(tables["a.html"], "<p>", `<meta charset="macintosh"><p>`, 1))))
	records := d.run(0, "enrich", "--only", "context", "in").says().records()
	equal(t, len(records), 6*len(tables)+1)
	for _, r := range records {
		equal(t, append(r.values(), r.ID), append(tableValues[:4:4], r.ID))
	}

	lines := jsonLines("bücherhalm[.]de", "b")
	d.write("lines/utf16.JSONL", utf16(unicode.LittleEndian, strings.ReplaceAll(lines, "\n", "\r\n\r\n")))
	d.write("lines/unnamed", "\ufeff"+lines)
	d.write("lines/mac.jsonl", strings.ReplaceAll(lines, "\n", "\r"))
	d.write("lines/list.jsonl", "[\n"+strings.Replace(lines, "\n", ",\n", 1)+"]")
	equal(t, ids(d.run(0, "enrich", "lines").says().records()), strings.Fields("1 2 1 2 1 2 1 2"))
}

func TestOfficeFiles(t *testing.T) {
	paragraph := func(runs ...string) string {
		return "<w:p><w:r><w:t>" + strings.Join(runs, "</w:t></w:r><w:r><w:t>") + "</w:t></w:r></w:p>"
	}
	row := func(cells ...string) string {
		return "<w:tr><w:tc>" + strings.Join(cells, "</w:tc><w:tc>") + "</w:tc></w:tr>"
	}
	word := zipped("_rels/.rels", relationships("1", "officeDocument", "word/document.xml"),
		"word/_rels/document.xml.rels", relationships("h", "header", "header1.xml", "l", "hyperlink", "https://cited-site.org/a"),
		"word/header1.xml", "<w:hdr>"+paragraph("TLP:", "RED")+"</w:hdr>",
		"docProps/core.xml", "<p><dc:title>Loader notes</dc:title><dcterms:created>2026-03-01T00:00:00Z</dcterms:created></p>",
		"word/document.xml", `<w:body><w:p><w:hyperlink r:id="l"><w:r><w:t>a post</w:t></w:r></w:hyperlink><w:del><w:delText>gone-host[.]com</w:delText></w:del></w:p><w:tbl>`+
			row(paragraph("Host"), paragraph("MD5"), paragraph("JA3"), paragraph("Mutex"))+
			row(paragraph("bücher", "halm[.]de"), paragraph(md5Hash[:20])+paragraph(md5Hash[20:]), paragraph(ja3Hash), paragraph("one run"))+"</w:tbl></w:body>")
	inline := func(at, text string) string {
		return `<c r="` + at + `" t="inlineStr"><is><t>` + text + `</t></is></c>`
	}
	workbook := zipped("_rels/.rels", relationships("1", "officeDocument", "/xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels", relationships("s", "sharedStrings", "strings.xml", "1", "worksheet", "one.xml"),
		"xl/workbook.xml", `<workbook><sheet name="IOCs" r:id="1"/></workbook>`,
		"xl/strings.xml", "<sst><si><t>Host</t></si><si><r><t>bücher</t></r><r><t>halm[.]de</t></r></si></sst>",
		"xl/one.xml", "<worksheet><row>"+inline("A1", "March")+`</row><row><c r="A3" t="s"><v>0</v></c>`+inline("B3", "Note")+inline("C3", "JA3")+inline("D3", "MD5")+inline("E3", "Mutex")+
			`</row><row><c r="A4" t="s"><v>1</v></c>`+inline("C4", ja3Hash)+inline("D4", md5Hash)+inline("E4", "one run")+"</row><oddFooter>&amp;CTLP:GREEN</oddFooter></worksheet>")
	d := newDesk(t, "word", word, "book.XLSX", workbook, "cut.docx", word[:len(word)/2],
		"locked.docx", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"+strings.Repeat("\x00", 600), "talk.pptx", zipped("_rels/.rels", relationships("1", "officeDocument", "ppt/p.xml")))
	records := d.run(1, "enrich", "word", "book.XLSX", "cut.docx", "locked.docx", "talk.pptx").says(
		"cut.docx: it is damaged or cut short", "locked.docx: it is an encrypted Office file", "talk.pptx: it is a kind of package").records()
	equal(t, []string{records[0].Title, records[0].Published, records[0].TLP, records[1].TLP}, []string{"Loader notes", "2026-03-01T00:00:00Z", "red", "green"})
	equal(t, records[0].values(), tableValues)
	equal(t, records[1].values(), tableValues)
	contains(t, d.run(0, "enrich", "word", "--all").record().finding(t, "cited-site.org").Reason, "live link")
}

func TestMailPassesItsMarkingToAttachments(t *testing.T) {
	message := strings.ReplaceAll(`From: CERT <alerts@national-cert-team.org>
To: me@victim-corp.com
Subject: =?utf-8?q?=5BTLP=3ARED=5D_New_loader?=
Date: Thu, 12 Mar 2026 10:00:00 +0100
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<p>It calls b=FCcher=
halm[.]de. <a href=3D"https://login-lure.top/in">https://www.paypal.com/signin</a>
--b
Content-Type: application/zip
Content-Disposition: attachment; filename="../../iocs.zip"
Content-Transfer-Encoding: base64

`+base64.StdEncoding.EncodeToString([]byte(zipped("a.csv", tables["a.csv"], "__MACOSX/._a.csv", "\x00", "dir/", "")))+`
--b--
`, "\n", "\r\n")
	d := newDesk(t, "message", message, "box", "From a@b Thu Mar 12\n"+message+"\nFrom a@b Thu Mar 12\n"+message)
	records := d.run(0, "enrich", "message").says().records()
	equal(t, ids(records), []string{"message", "iocs.zip!a.csv"})
	equal(t, []string{records[0].Title, records[0].Published, records[0].TLP, records[1].TLP}, []string{"[TLP:RED] New loader", "2026-03-12T09:00:00Z", "red", "red"})
	equal(t, records[0].values(), []string{"domain login-lure.top", "domain xn--bcherhalm-q9a.de", "url https://login-lure.top/in"})
	equal(t, records[1].values(), tableValues)
	equal(t, filepath.Base(records[1].Parent), "iocs.zip")
	equal(t, len(d.run(0, "enrich", "box").records()), 4)
}

func TestFeedsGiveADocumentForEachEntry(t *testing.T) {
	rss := `<?xml version="1.0"?><rss><channel><title>News & views&nbsp;</title>
<item><title>One</title><guid>one</guid><link>https://blog.vendor-site.com/1</link><pubDate>Thu, 12 Mar 2026 10:00:00 GMT</pubDate>
<description>&lt;p&gt;It calls a-host[.]com, says blog.vendor-site.com&lt;/p&gt;</description></item>
<item><title>Two: b-host[.]com</title><guid>one</guid></item></channel></rss>`
	d := newDesk(t, "a.xml", rss, "cut.rss", rss[:200], "b", `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>three</id><title>Three</title><category term="tlp:amber"/>
<content type="xhtml"><div><ul><li>c-host[.]com</li><li>d-host[.]com</li></ul></div></content></entry></feed>`)
	var summary []string
	for _, r := range d.run(1, "enrich", "a.xml", "b", "cut.rss").says("cut.rss: the feed is damaged or cut short").records() {
		summary = append(summary, fmt.Sprint(filepath.Base(r.ID), " ", r.TLP, " ", r.Published, r.values()))
	}
	equal(t, summary, []string{
		"a.xml!one clear 2026-03-12T10:00:00Z[domain a-host.com]", "a.xml!one#2 clear [domain b-host.com]", "b!three amber [domain c-host.com domain d-host.com]",
	})
}

func TestArchiveLimits(t *testing.T) {
	nested := zipped("a.txt", "deep")
	for range 4 {
		nested = zipped("in.zip", nested)
	}
	var hundred, tenThousand []string
	for n := range 101 {
		hundred = append(hundred, fmt.Sprint(n, ".txt"), "x")
	}
	for n, inner := 0, zipped(hundred...); n < 101; n++ {
		tenThousand = append(tenThousand, fmt.Sprint(n, ".zip"), inner)
	}
	// The flag stands eight bytes into a member's entry in the directory.
	locked := []byte(zipped("secret.txt", "x", "open.txt.gz", gzipped("open-host[.]com")))
	locked[strings.Index(string(locked), "PK\x01\x02")+8] |= 1
	d := newDesk(t, "bomb.zip", zipped("zeros.txt", strings.Repeat("0", 8<<20)), "nested.zip", nested, "wide.zip", zipped(tenThousand...), "locked.zip", string(locked))
	result := d.run(1, "enrich", "bomb.zip", "nested.zip", "wide.zip", "locked.zip").says(
		"bomb.zip: it unpacks to more than the limit", "nested.zip!in.zip!in.zip!in.zip!in.zip: it is nested deeper than the limit of 4",
		"wide.zip: it unpacks to more than the limit of 10000 documents", "locked.zip!secret.txt: it is encrypted")
	equal(t, result.record().values(), []string{"domain open-host.com"})
}
