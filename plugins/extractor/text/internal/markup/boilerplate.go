package markup

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// furnitureWords, as a word of a class, id or role, mark what surrounds an article.
const furnitureWords = " nav navbar navigation menu menus megamenu submenu breadcrumb breadcrumbs sidebar footer masthead banner" +
	" contentinfo complementary cookie cookies consent gdpr ad ads advert adverts advertisement advertising sponsor sponsored" +
	" promo promotion cta share sharing social related recommended popular trending newsletter subscribe signup login search" +
	" pagination pager comments disqus modal popup dialog toolbar skip "

// tally is what an element holds.
type tally struct {
	text, linkText, links int
	// precious says that it holds something that is never dropped.
	precious bool
	// hasProse says that it holds a sentence that is not a link.
	hasProse bool
}

// removeBoilerplate drops menus, adverts and the like. It removes what is known to be furniture rather
// than keeping what looks like an article, since an appendix of indicators does not.
func removeBoilerplate(root *html.Node) {
	tallies := map[*html.Node]tally{}
	total := count(root, tallies).text
	var prune func(n *html.Node, inArticle bool)
	prune = func(n *html.Node, inArticle bool) {
		for _, child := range slices.Collect(n.ChildNodes()) {
			if child.Type != html.ElementNode || child.DataAtom == atom.Pre || child.DataAtom == atom.Code {
				continue
			}
			// Themes put names such as "has-sidebar" on the element that holds everything.
			if t := tallies[child]; !t.precious && t.text*2 < total && isFurniture(child, t, inArticle) {
				n.RemoveChild(child)
			} else {
				prune(child, inArticle || child.DataAtom == atom.Article || child.DataAtom == atom.Main)
			}
		}
	}
	prune(root, false)
}

func count(n *html.Node, tallies map[*html.Node]tally) tally {
	if n.Type == html.TextNode {
		text := strings.TrimSpace(n.Data)
		return tally{text: len(text), precious: len(text) > 2 && isPrecious(text), hasProse: len(text) > 60}
	}
	var t tally
	if isInvisible(n) {
		return t
	}
	for child := range n.ChildNodes() {
		inner := count(child, tallies)
		t = tally{t.text + inner.text, t.linkText + inner.linkText, t.links + inner.links, t.precious || inner.precious, t.hasProse || inner.hasProse}
	}
	switch n.DataAtom {
	case atom.A:
		t.linkText, t.links, t.hasProse = t.text, 1, false
	case atom.Img:
		t.precious = prose.MentionsTLP(attribute(n, "alt"))
	case atom.Pre, atom.Main, atom.H1:
		t.precious = true
	case atom.Table:
		t.precious = t.precious || t.linkText*2 < t.text
	}
	tallies[n] = t
	return t
}

// isPrecious reports whether the text has a marking or what can only be an indicator, or is one.
func isPrecious(text string) (precious bool) {
	scan.Scan(text, nil, func(match scan.Match) {
		switch match.Type {
		case sdk.TypeCVE, sdk.TypeFileName:
		case sdk.TypeDomain, sdk.TypeURL, sdk.TypeEmail:
			precious = precious || match.Defanged
		default:
			precious = true
		}
	})
	return precious || prose.MentionsTLP(text) || strings.HasSuffix(strings.TrimRight(text, ":"), "TLP") && len(text) <= len("TLP:")
}

func isFurniture(n *html.Node, t tally, inArticle bool) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Button, atom.Dialog, atom.Menu:
		return true
	case atom.Form: // some frameworks put a whole page in one
		return !t.hasProse
	case atom.Header, atom.Footer, atom.Aside:
		if !inArticle {
			return !listsHosts(n)
		}
	case atom.Ul:
		if t.links >= 3 && t.linkText*10 >= t.text*9 && linksStayOnSite(n) {
			return true
		}
	case atom.Html, atom.Body, atom.Article, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Td, atom.Th, atom.Tr:
		return false // a heading's id repeats its words
	}
	names := strings.ToLower(attribute(n, "class") + " " + attribute(n, "role"))
	// Generators make a section's id from its heading, such as "social-engineering".
	if id := attribute(n, "id"); !t.hasProse && n.DataAtom != atom.Section || id == "comments" {
		names += " " + strings.ToLower(id)
	}
	for word := range strings.FieldsFuncSeq(names, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.Contains(furnitureWords, " "+word+" ") {
			return !listsHosts(n) && (!inArticle || !t.hasProse || word == "comments" || word == "related" || strings.HasPrefix(word, "ad"))
		}
	}
	return false
}

func linksStayOnSite(list *html.Node) bool {
	for n := range list.Descendants() {
		if n.DataAtom == atom.A && strings.Contains(attribute(n, "href"), "//") {
			return false
		}
	}
	return !listsHosts(list)
}

// listsHosts reports whether several items are each nothing but a host or URL, as under "Related domains".
func listsHosts(n *html.Node) bool {
	items := 0
	for inner := range n.Descendants() {
		if text := strings.TrimSpace(inner.Data); inner.Type == html.TextNode && !strings.Contains(text, " ") {
			scan.Scan(text, nil, func(match scan.Match) {
				if match.End-match.Start == len(text) && (match.Type == sdk.TypeDomain || match.Type == sdk.TypeURL) {
					items++
				}
			})
		}
	}
	return items >= 2
}
