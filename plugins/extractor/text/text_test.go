package text

import (
	"context"
	"strings"
	"testing"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
	"github.com/assay-cti/assay/sdk"
)

// read calls the step without the guard that would hide a panic.
func read(name, content string) (sdk.Result, error) {
	e := &Extractor{OCR: ocr.ModeOff}
	_ = e.Configure(context.Background(), sdk.Setup{})
	return e.extract(context.Background(), &sdk.Document{FileName: name, Content: []byte(content)})
}

var samples = []struct{ name, content, want string }{
	{"a.html", `<body class="has-sidebar"><header><a href="/">Home</a><p>TLP:AMBER</header><ul><li><a href="/a">A</a><li><a href="/b">B</a><li><a href="/c">C</a></ul>
		<div class="ad-slot">Buy now</div><h1>Title</h1><p>One <b>t</b>wo<sup>1</sup> <a href="https://cited.org/">cited</a><script>var x</script> and a good many more words, so that it is the larger part of the page.
		<aside class="related"><ul><li>a-host.com<li>b-host.com</ul></aside><footer class="share"><pre> x  y</pre></footer>`,
		"Home|TLP:AMBER|Title|One two 1 cited and a good many more words, so that it is the larger part of the page.|a-host.com|b-host.com|x  y|cited=https://cited.org/"},
	{"b.html", `<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2><p>2<p>3<tr><td>4<td>5</table>`, "A|B|C|A=1|B=2\n3|B=4|C=5"},
	{"a.md", "---\ntitle: T\n---\n# T\nSee [it](https://cited.org/), a\\_b.exe, C:\\x\\_y\\<user>, __init__.py &amp; h**p://a h**p://b\n\n|A|\n|-|\n|1.2.3.4|extra|\n",
		"T|See it, a_b.exe, C:\\x\\_y\\<user>, __init__.py & h**p://a h**p://b|A|A=1.2.3.4|extra|it=https://cited.org/"},
	{"a.adoc", ":toc:\n= T\n\n* `++a.com++` and https://cited.org/[the post], http://b[.]com\n\n----\ncode\n----\n", "T|`a.com` and the post, http://b[.]com|code|the post=https://cited.org/"},
	{"a.csv", "sep=;\nA;B\n\"1;\"\"2\";x\n\"a\" b;c\n3;4", "A|B|A=1;\"2|B=x|A=\"a\" b|B=c|A=3|B=4"},
	{"b.csv", "URL\nhttp://a.com/?x=1,2\nhttp://a.com/?x=3,4", "URL|URL=http://a.com/?x=1,2|URL=http://a.com/?x=3,4"},
	{"c.html", `<article><p>` + strings.Repeat("Words. ", 20) + `<section id="social-engineering"><p>Kept.</section><div id="share">Share</div>` + strings.Repeat("<font>", 600) + "Old.",
		strings.TrimSpace(strings.Repeat("Words. ", 20)) + "|Kept.|Old."},
	{"a.json", `{"a": ["x\/y", 1], "192.0.2.1": "b"} and more`, "a=x/y|192.0.2.1|b|and more"},
	{"MZ.txt", "MZ starts the file.\x00\n", "MZ starts the file.\x00"},
	{"a.eml", "From: a@b.org\nSubject: S\n\nBody", "From=a@b.org|S|Body"},
	{"a.rss", "<rss><channel><item><title>T</title></item></channel></rss>", ""},
}

func TestBlocks(t *testing.T) {
	for _, sample := range samples {
		result, err := read(sample.name, sample.content)
		if err != nil {
			t.Fatal(sample.name, err)
		}
		var blocks []string
		for _, block := range result.Reading.Blocks {
			blocks = append(blocks, strings.TrimPrefix(block.Label+"="+result.Reading.Text[block.Start:block.End], "="))
		}
		if got := strings.Join(blocks, "|"); got != sample.want {
			t.Errorf("%s:\ngot  %q\nwant %q", sample.name, got, sample.want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.name, sample.content)
		f.Add("", sample.content)
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		result, err := read(name, content)
		if err != nil {
			return
		}
		end := 0
		for _, block := range result.Reading.Blocks {
			if !block.Within(result.Reading.Text) || block.Start < end {
				t.Fatalf("block %+v in %q", block, result.Reading.Text)
			}
			end = block.End
		}
		for _, sentence := range result.Reading.Sentences {
			if !sentence.Within(result.Reading.Text) {
				t.Fatalf("sentence %+v in %q", sentence, result.Reading.Text)
			}
		}
	})
}
