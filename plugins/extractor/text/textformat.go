package text

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/markup"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/office"
)

type format uint8

const (
	formatUnknown format = iota
	formatPlain
	formatHTML
	formatMarkdown
	formatASCIIDoc
	formatDelimited
	formatFeed
	formatMail
	formatMailbox
	formatJSON
	formatXML
)

// sniffBytes is how much of a text is looked at to tell its format.
const sniffBytes = 16 << 10

// textFormat goes by what the content unmistakably is, then by its name or media type, then by what it most looks like.
func textFormat(source, extension, mediaType string) format {
	opening := strings.TrimSpace(source[:min(len(source), sniffBytes)])
	named := formatNamed(extension)
	if essence, _, _ := strings.Cut(mediaType, ";"); essence != "text/plain" || named == formatUnknown {
		named = cmp.Or(formatNamed(strings.TrimSpace(essence)), named)
	}
	switch root := rootElement(opening); {
	case root == "rss" || root == "feed" || root == "rdf" && strings.Contains(opening, "<channel"):
		return formatFeed
	case root == "html" && named != formatMarkdown:
		return formatHTML
	case named != formatUnknown && named != formatPlain:
		return named
	case isMailHeader(opening):
		return formatMail
	case strings.HasPrefix(opening, "From ") && isMailHeader(opening[strings.IndexByte(opening, '\n')+1:]):
		return formatMailbox
	case strings.HasPrefix(opening, "{") || strings.HasPrefix(opening, "[") && strings.HasPrefix(strings.TrimLeft(opening, "[{ \t\n"), `"`):
		return formatJSON
	case named == formatPlain:
		return named
	case strings.HasPrefix(opening, "<?xml"):
		return formatXML
	case root != "" && strings.Contains(opening, "</"):
		return formatHTML
	}
	return guessFormat("\n" + opening)
}

func formatNamed(name string) format {
	switch name {
	case ".txt", ".text", ".log":
		return formatPlain
	case ".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml":
		return formatHTML
	case ".md", ".markdown", ".mdx", "text/markdown":
		return formatMarkdown
	case ".adoc", ".asciidoc":
		return formatASCIIDoc
	case ".csv", ".tsv", ".tab", "text/csv", "text/tab-separated-values":
		return formatDelimited
	case ".eml", ".mht", ".mhtml", "message/rfc822":
		return formatMail
	case ".mbox", "application/mbox":
		return formatMailbox
	}
	return formatUnknown
}

// rootElement returns the name, in lower case, of the element that the text opens with.
func rootElement(opening string) string {
	if !strings.HasPrefix(opening, "<") {
		return ""
	}
	for decoder := markup.NewXMLDecoder(opening); ; {
		token, err := decoder.RawToken()
		if directive, ok := token.(xml.Directive); ok && strings.HasPrefix(strings.ToLower(string(directive)), "doctype html") {
			return "html"
		}
		if element, ok := token.(xml.StartElement); ok || err != nil {
			return strings.ToLower(element.Name.Local)
		}
	}
}

// isMailHeader tells a message from notes that quote a From and a Subject.
func isMailHeader(opening string) bool {
	header, _, _ := strings.Cut(opening, "\n\n")
	var names []string
	for line := range strings.Lines(header) {
		name, _, isField := strings.Cut(line, ":")
		if line[0] != ' ' && line[0] != '\t' && (!isField || strings.Contains(name, " ")) {
			return len(header) >= sniffBytes-1 && slices.Contains(names, "received") // the sample ended inside a line
		}
		names = append(names, strings.ToLower(name))
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	return has("received") || has("from") && (has("mime-version") || has("message-id") || has("content-type") || has("date") && has("subject"))
}

// guessFormat is for text without a name. opening starts with a line break.
func guessFormat(opening string) format {
	has := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(opening, mark) })
	}
	if _, regular := office.Separator(opening); regular || strings.HasPrefix(opening, "\nsep=") {
		return formatDelimited
	}
	switch {
	case has("\n= ", "\n== ") && has("\n----\n", "\n|===", "\n=== ", "\n* ", "\n- "):
		return formatASCIIDoc
	case strings.HasPrefix(opening, "\n---\n") && has("\ntitle:"), has("\n# ", "\n## ") && has("](", "\n```", "|\n|", "\n* ", "\n- "):
		return formatMarkdown
	}
	return formatPlain
}
