package markup

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// readMetadata takes the title, address, date, language and marking that a page declares.
func readMetadata(d *draft.Draft, root *html.Node) {
	stated := map[string]string{}
	note := func(name, value string) {
		if value = strings.TrimSpace(value); stated[name] == "" {
			stated[name] = value
		}
	}
	for n := range root.Descendants() {
		switch n.DataAtom {
		case atom.Html:
			note("lang", attribute(n, "lang"))
		case atom.Meta:
			note(strings.ToLower(cmp.Or(attribute(n, "property"), attribute(n, "name"), attribute(n, "itemprop"))), attribute(n, "content"))
		case atom.Link:
			note("link:"+attribute(n, "rel"), attribute(n, "href"))
		case atom.Title, atom.H1:
			if n.Namespace == "" {
				note("<"+n.Data+">", textOf(n))
			}
		case atom.Time:
			note("<time>", attribute(n, "datetime"))
		case atom.Script:
			if attribute(n, "type") == "application/ld+json" && n.FirstChild != nil {
				_, rest, _ := strings.Cut(n.FirstChild.Data, `"datePublished"`)
				value, _, _ := strings.Cut(strings.TrimLeft(rest, ": \t\r\n\""), `"`)
				note("datepublished", value)
			}
		}
	}
	// The heading is the title without the site's name, if the two agree.
	d.Title = cmp.Or(stated["og:title"], stated["<title>"], stated["<h1>"])
	if heading := stated["<h1>"]; len(heading)*2 > len(d.Title) && strings.Contains(d.Title, heading) {
		d.Title = heading
	}
	for _, name := range []string{"link:canonical", "og:url"} {
		if d.URL == "" && strings.HasPrefix(stated[name], "http") {
			d.URL = stated[name]
		}
	}
	for _, name := range []string{"article:published_time", "datepublished", "date", "dc.date", "dcterms.issued", "pubdate", "publish_date", "<time>"} {
		if date, ok := dates.Parse(stated[name]); ok && d.Published.IsZero() {
			d.Published = date
		}
	}
	d.Language = stated["lang"]
	d.TLP, _ = sdk.ParseTLP(stated["tlp"])
}
