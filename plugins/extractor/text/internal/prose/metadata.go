package prose

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// openingBytes is how much of a text its title, date, kind and language are taken from.
const openingBytes = 1500

// Title returns the heading or short line that opens the text, if more follows it.
func Title(text string, blocks []sdk.Block) string {
	const maxLength, maxSkipped = 160, 8
	for _, block := range blocks[:min(max(len(blocks)-1, 0), maxSkipped)] {
		line := text[block.Start:block.End]
		if len(line) > maxLength || block.OCR && block.Page == 0 || block.Kind != sdk.BlockHeading && block.Kind != sdk.BlockParagraph {
			break
		}
		if _, isDate := dates.Parse(line); isDate || len(line) < 24 && MentionsTLP(line) || !strings.Contains(line, " ") && line == strings.ToUpper(line) {
			continue
		}
		if block.Kind == sdk.BlockHeading || strings.Count(line, " ") >= 2 && !strings.ContainsAny(line, "\n[\\") && !strings.HasSuffix(line, ".") {
			return strings.TrimRight(line, ":")
		}
		break
	}
	return ""
}

// Date returns the date on a short line near the top, where a byline stands. Dates inside sentences tell of events.
func Date(text string, blocks []sdk.Block) time.Time {
	const maxLineLength = 100
	for _, block := range blocks {
		if block.Start > openingBytes {
			break
		}
		if block.Kind != sdk.BlockParagraph && block.Kind != sdk.BlockHeading && (block.Row != 1 || block.Label != "") {
			continue
		}
		for line := range strings.Lines(text[block.Start:min(block.End, block.Start+openingBytes)]) {
			if line = strings.TrimSpace(line); len(line) <= maxLineLength && (strings.Contains(line, "20") || strings.Contains(line, "19")) {
				if date, found := bylineDate(line); found {
					return date
				}
			}
		}
	}
	return time.Time{}
}

var ordinals = strings.NewReplacer("st,", ",", "nd,", ",", "rd,", ",", "th,", ",")

func bylineDate(line string) (time.Time, bool) {
	words := strings.Fields(line)
	isByline := containsAny(strings.ToLower(line), "publish", "posted", "date", "released", "issued", "by ", "|", "•", "·")
	for i, word := range words {
		if hasAnyPrefix(strings.ToLower(word), "updated", "revised", "modified") {
			break
		}
		year := strings.TrimRight(word, ",.):")
		if len(year) < 4 || !hasAnyPrefix(year, "19", "20") {
			continue
		}
		first := i
		if len(year) == 4 {
			first = max(i-2, 0)
		}
		candidate := strings.TrimLeft(strings.Join(append(words[first:i:i], year), " "), "(")
		inSentence := strings.HasSuffix(line, ".") || first > 1 && i < len(words)-1 || first > 0 && unicode.IsLower(rune(words[first-1][0]))
		if len(candidate) > len("20060102") && (isByline || !inSentence) {
			if date, ok := dates.Parse(ordinals.Replace(candidate)); ok {
				return date, true
			}
		}
	}
	return time.Time{}, false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// advisoryLabels open the lines of an advisory's or exploit post's header.
var advisoryLabels = []string{
	"exploit title", "vendor", "software link", "tested on", "affected", "vulnerable version", "fixed version", "product",
	"proof of concept", "security advisory", "advisory id", "cvss",
}

// Kind tells a vulnerability's description and an advisory from a report.
func Kind(text string) string {
	const longestLabel = 24
	signs := 0
	for line := range strings.Lines(text[:min(len(text), openingBytes)]) {
		label, _, labelled := strings.Cut(line[:min(len(line), longestLabel+8)], ":")
		if labelled || len(line) < longestLabel {
			label = strings.ToLower(strings.TrimLeft(label, "#*/[+]- \t"))
			if slices.ContainsFunc(advisoryLabels, func(known string) bool { return strings.HasPrefix(label, known) && (labelled || known != "product") }) {
				signs++
			}
		}
	}
	switch {
	case signs >= 2:
		return sdk.KindAdvisory
	case len(text) < openingBytes && containsAny(text, "allows ", "could allow", "may allow") && containsAny(text, "attacker", "vulnerability"):
		return sdk.KindVulnerability
	}
	return sdk.KindReport
}
