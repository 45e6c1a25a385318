package container

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/markup"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// feed is RSS 1, RSS 2 or Atom.
type feed struct {
	Channel struct {
		Title       feedText `xml:"title"`
		Description feedText `xml:"description"`
		Items       []entry  `xml:"item"`
	} `xml:"channel"`
	Title   feedText `xml:"title"`
	Items   []entry  `xml:"item"`
	Entries []entry  `xml:"entry"`
}

// entry has lists where extensions such as Media RSS reuse an element's name.
type entry struct {
	ID     string     `xml:"id"`
	GUID   string     `xml:"guid"`
	Titles []feedText `xml:"title"`
	Links  []struct {
		Address  string `xml:",chardata"`
		Href     string `xml:"href,attr"`
		Relation string `xml:"rel,attr"`
	} `xml:"link"`
	Published    string     `xml:"published"`
	PubDate      string     `xml:"pubDate"`
	Date         string     `xml:"date"`
	Updated      string     `xml:"updated"`
	Encoded      []feedText `xml:"encoded"`
	Contents     []feedText `xml:"content"`
	Descriptions []feedText `xml:"description"`
	Summaries    []feedText `xml:"summary"`
	Categories   []struct {
		Name string `xml:",chardata"`
		Term string `xml:"term,attr"`
	} `xml:"category"`
}

type feedText struct {
	Type string `xml:"type,attr"`
	Text string `xml:",chardata"`
	XML  string `xml:",innerxml"`
}

// html returns the element as HTML, however the feed wrapped it.
func (t feedText) html() string {
	trimmed := strings.TrimSpace(t.XML)
	switch {
	case t.Type == "xhtml" || strings.Contains(trimmed, "<") && !strings.Contains(trimmed, "<![CDATA["):
		return trimmed
	case t.Type == "text" || !strings.Contains(t.Text, "</") && !strings.Contains(t.Text, "<br") && strings.Contains(strings.TrimSpace(t.Text), "\n"):
		return "<p>" + strings.ReplaceAll(html.EscapeString(t.Text), "\n", "<br>")
	}
	return strings.TrimSpace(t.Text)
}

// Feed makes each entry of a saved RSS or Atom feed a child.
func Feed(d *draft.Draft, source string) error {
	var parsed feed
	if err := markup.NewXMLDecoder(source).Decode(&parsed); err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %s", syntax.Line, syntax.Msg)
		}
		return fmt.Errorf("the feed is damaged or cut short: %w", err)
	}
	entries := slices.Concat(parsed.Channel.Items, parsed.Items, parsed.Entries)
	if len(entries) == 0 {
		return errors.New("the feed has no entries")
	}
	d.TLP = prose.Label(parsed.Title.Text + "\n" + parsed.Channel.Title.Text + "\n" + parsed.Channel.Description.Text)
	for _, e := range entries {
		d.Children = append(d.Children, sdk.Item{Document: e.document()})
	}
	return nil
}

func (e entry) document() *sdk.Document {
	document := &sdk.Document{MediaType: "text/html; charset=utf-8"}
	if len(e.Titles) > 0 {
		document.Title = strings.TrimSpace(html.UnescapeString(e.Titles[0].Text))
	}
	for _, link := range e.Links {
		if link.Relation == "" || link.Relation == "alternate" {
			document.URL = cmp.Or(document.URL, link.Href, strings.TrimSpace(link.Address))
		}
	}
	document.ID = cmp.Or(strings.TrimSpace(e.ID), strings.TrimSpace(e.GUID), document.URL, document.Title)
	document.Published, _ = dates.Parse(cmp.Or(e.Published, e.PubDate, e.Date, e.Updated))
	for _, category := range e.Categories {
		document.TLP = max(document.TLP, prose.Label(cmp.Or(category.Term, category.Name)))
	}
	// A summary mostly repeats the start of the content, but a feed of indicators may put them in either.
	var parts []string
	for _, part := range slices.Concat(e.Encoded, e.Contents, e.Descriptions, e.Summaries) {
		if text := part.html(); text != "" && (len(parts) == 0 || !strings.HasPrefix(parts[0], text)) {
			parts = append(parts, text)
		}
	}
	if len(parts) > 0 {
		document.Content = []byte("<article><h1>" + html.EscapeString(document.Title) + "</h1>" + strings.Join(parts, "<hr>"))
	}
	return document
}
