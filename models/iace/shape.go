package iace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-cti/assay/models/known"
	"github.com/assay-cti/assay/sdk"
)

// The parts of a value that have weights of their own.
const (
	partSuffix uint32 = iota + 1
	partForm
	partExtension
	partSegment
	partLast
	partScheme
)

// gatherShape collects what the value itself shows.
func (r *report) gatherShape(c *candidate, e *evidence) {
	if c.host != "" && !known.IsRange(c.host) {
		e.word(clueShape, partSuffix, c.host[strings.LastIndexByte(c.host, '.'):], 0.7)
		e.word(clueShape, partForm, formOf(c.host), 0.7)
		if strings.HasPrefix(c.host, "www.") {
			e.word(clueShape, partForm, "www", 1)
		}
	}
	switch c.family {
	case familyDomain:
		e.note(clueParent, r.parents[c.Value])
		e.note(clueWildcard, slices.ContainsFunc(c.mentions, func(m *mention) bool { return strings.HasSuffix(r.Text[:m.Start], "*.") }))
		e.note(clueBrand, slices.ContainsFunc(c.mentions, func(m *mention) bool { return isBrand(r.Text[m.Start:m.End]) }))
		if !c.bare && len(c.holders) > 0 {
			e.note(clueOnlyURLHost, c.holders[0].family == familyURL)
			e.note(clueOnlyMailHost, c.holders[0].family == familyEmail)
		}
	case familyURL:
		path := pathOf(c.Value)
		scheme, _, _ := strings.Cut(c.Value[:min(len(c.Value), len("https://"))], "://")
		e.word(clueShape, partScheme, scheme, 0.7)
		e.word(clueShape, partExtension, extensionOf(path), 1)
		if path == "" {
			e.word(clueShape, partForm, "no path", 1)
		}
		if c.site != "" && c.class != known.Customer {
			e.note(clueHostedFile, isHostedFile(c.host, path))
			e.word(clueListed, partForm, strconv.FormatBool(c.class == known.Platform)+strconv.FormatBool(c.isListed())+strconv.FormatBool(isArticle(path)), 1)
		}
		e.note(clueAddressHost, known.IsRange(c.host))
		e.note(clueArticle, isArticle(path))
	case familyEmail:
		e.word(clueShape, partLast, c.Value[:max(0, strings.IndexByte(c.Value, '@'))], 1)
	case familyAddress:
		// Version numbers have small parts, and ranges end in zero.
		if c.Type == sdk.TypeIPv4 && (len(c.Value) <= len("10.0.10.1") || strings.HasSuffix(c.Value, ".0")) {
			e.word(clueShape, partForm, "short", 1)
		}
	case familyFileName, familyPath, familyKey, familyMarker:
		gatherSegments(c.Value, e)
	}
}

func gatherSegments(value string, e *evidence) {
	const maxSegments = 12
	segments := strings.FieldsFunc(value, func(r rune) bool { return r == '\\' || r == '/' })
	if len(segments) == 0 {
		return
	}
	last := segments[len(segments)-1]
	for _, segment := range segments[max(0, len(segments)-maxSegments) : len(segments)-1] {
		e.word(clueShape, partSegment, segment, 0.5)
	}
	e.word(clueShape, partLast, last, 1)
	e.word(clueShape, partExtension, extensionOf(last), 1)
	e.word(clueShape, partForm, formOf(last), 0.7)
	if len(segments) > 1 {
		e.word(clueShape, partSuffix, segments[len(segments)-2], 1)
	}
	isOrdinary := known.IsOrdinary(last)
	inOrdinaryFolder := len(segments) < 3 || known.IsOrdinary(segments[len(segments)-2]) && !isWritable(value)
	e.note(clueOrdinary, isOrdinary && (inOrdinaryFolder || extensionOf(last) == ""))
	e.note(clueDisguise, isOrdinary && !inOrdinaryFolder && extensionOf(last) != "")
	e.note(clueUnusual, !isOrdinary)
	e.note(cluePlaceholder, strings.ContainsAny(last, "<>[]*") || strings.Contains(last, "%s"))
}

func isWritable(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc([]string{"appdata", "temp", "tmp", "public", "programdata"}, func(folder string) bool { return strings.Contains(path, folder) })
}

// extensionOf is "" for a name without one.
func extensionOf(path string) string {
	path, _, _ = strings.Cut(path, "?")
	if dot := strings.LastIndexAny(path, "./"); dot >= 0 && path[dot] == '.' && len(path)-dot <= len(".docx") {
		return path[dot:]
	}
	return ""
}

// formOf sums up a name by its length and the kinds of character in it.
func formOf(name string) string {
	form := []byte{'a' + byte(min(len(name)/6, 4)), 'a' + byte(min(strings.Count(name, "."), 3)), 'n', 'n'}
	if strings.ContainsAny(name, "0123456789") {
		form[2] = 'y'
	}
	if strings.ContainsAny(name, "-_") {
		form[3] = 'y'
	}
	return string(form)
}

// isBrand tells Booking.com from a host, which nobody writes with capitals unless all are.
func isBrand(written string) bool {
	return written[0]-'A' < 26 && written[len(written)-1]-'a' < 26 && !strings.Contains(written, "[")
}

const payloadExtensions = ".exe.dll.zip.rar.7z.ps1.bat.vbs.hta.js.msi.iso.lnk.apk.bin.txt.sh.jar.dat."

func isHostedFile(host, path string) bool {
	extension := extensionOf(path)
	return extension != "" && strings.Contains(payloadExtensions, extension+".") ||
		strings.HasPrefix(host, "raw.") || slices.ContainsFunc([]string{"raw/", "webhooks/", "attachments/", "download", "bot"}, func(part string) bool {
		return strings.HasPrefix(path, part) || strings.Contains(path, "/"+part)
	})
}

func isArticle(path string) bool {
	path, _, _ = strings.Cut(path, "?")
	first, _, _ := strings.Cut(path, "/")
	switch first {
	case "blog", "blogs", "news", "wiki", "research", "articles", "resources", "en-us", "docs", "techniques", "advisories", "security":
		return true
	}
	slug := path[strings.LastIndexByte(path, '/')+1:]
	return strings.Count(slug, "-")+strings.Count(slug, "_") >= 3 && strings.ContainsAny(slug, "ghijklmnopqrstuvwyz") && !strings.Contains(slug, "=")
}
