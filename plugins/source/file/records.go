package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"
	"github.com/goccy/go-json/v2"

	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// record is one line of JSON Lines: a document, or a CVE record.
type record struct {
	ID        jsontext.Value `json:"id"`
	Kind      string         `json:"kind"`
	Title     string         `json:"title"`
	Text      string         `json:"text"`
	URL       string         `json:"url"`
	Published string         `json:"published"`
	Language  string         `json:"language"`
	TLP       string         `json:"tlp"`
	Meta      jsontext.Value `json:"meta"`
	cveRecord
}

var documentFields = []string{"id", "kind", "title", "text", "url", "published", "language", "tlp", "meta"}

func parseRecord(line []byte) (*sdk.Document, error) {
	if !utf8.Valid(line) {
		return nil, errors.New("it is not UTF-8: save the file as UTF-8")
	}
	var r record
	// Half of a surrogate pair, which cutting a string in JavaScript leaves, is no reason to lose a report.
	if err := json.Unmarshal(line, &r, jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true)); err != nil {
		return nil, describeJSON(err)
	}
	if r.Metadata.ID != "" {
		return r.vulnerability()
	}
	if strings.TrimSpace(r.Text) == "" && strings.TrimSpace(r.Title) == "" {
		return nil, errors.New(`it has no "text" and no "title"`)
	}
	document := &sdk.Document{Kind: strings.ToLower(strings.TrimSpace(r.Kind)), Title: r.Title, Text: r.Text, URL: r.URL, Language: r.Language}
	switch r.ID.Kind() {
	case '"':
		_ = json.Unmarshal(r.ID, &document.ID, jsontext.AllowInvalidUTF8(true)) // it has been checked to be a string
	case '0':
		document.ID = string(r.ID)
	case '{', '[', 't', 'f':
		return nil, errors.New(`"id" must be a string or a number`)
	}
	if r.Meta.Kind() == '{' {
		document.Meta = []byte(r.Meta)
	} else if len(r.Meta) > 0 && r.Meta.Kind() != 'n' {
		return nil, errors.New(`"meta" must be an object`)
	}
	var isDate bool
	if document.Published, isDate = dates.Parse(r.Published); !isDate && strings.TrimSpace(r.Published) != "" {
		return nil, fmt.Errorf(`"published" is %.40q: write it as 2026-03-01 or 2026-03-01T09:30:00Z`, r.Published)
	}
	var err error
	document.TLP, err = sdk.ParseTLP(r.TLP)
	return document, err
}

func describeJSON(err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if wrong.JSONPointer == "" {
			return errors.New("it is not a JSON object")
		}
		return fmt.Errorf("%q has the wrong type: a %s is required", string(wrong.JSONPointer)[1:], wrong.GoType.Kind())
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not valid JSON at byte %d: %w", broken.ByteOffset+1, describeDamage(broken.Err))
	}
	return err
}

// isRecord tells a document or CVE record, perhaps cut short, from other JSON, which is read as text.
func isRecord(object []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(object), jsontext.AllowInvalidUTF8(true))
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return false
	}
	titled, foreign := false, false
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := strings.ToLower(token.String())
		if name == "cvemetadata" || name == "containers" || name == "text" && decoder.PeekKind() == '"' {
			return true
		}
		titled, foreign = titled || name == "title", foreign || !slices.Contains(documentFields, name)
		if decoder.SkipValue() != nil {
			break
		}
	}
	return titled && !foreign
}

// holdsRecordLines recognises JSON Lines, also without a telling name, as on standard input.
func holdsRecordLines(reader *bufio.Reader, namedSo bool) bool {
	// Waiting for more than a line would stall a pipe that is fed slowly.
	var start []byte
	for more := true; more && !bytes.Contains(bytes.TrimLeft(start, "\r\n"), []byte("\n")); {
		_, err := reader.Peek(len(start) + 1)
		start, _ = reader.Peek(reader.Buffered())
		more = err == nil
	}
	text, _ := io.ReadAll(decoded(bytes.NewReader(start)))
	line, _, whole := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	if namedSo {
		isList := bytes.HasPrefix(line, []byte("[")) && (len(bytes.TrimSpace(line)) == 1 || isRecord(line[1:]))
		return !isList && string(bytes.TrimSpace(line)) != "{"
	}
	return isRecord(line) && (!whole || bytes.HasSuffix(bytes.TrimSpace(line), []byte("}")))
}

// wholeFileRecords returns the records of a JSON file that is one record or a list of them.
func wholeFileRecords(content []byte) []jsontext.Value {
	start, _ := io.ReadAll(decoded(bytes.NewReader(content[:min(len(content), bufferBytes)])))
	if !isRecord(bytes.TrimLeft(start, "[ \t\r\n")) {
		return nil
	}
	var records []jsontext.Value
	decoder := jsontext.NewDecoder(decoded(bytes.NewReader(content)), jsontext.AllowInvalidUTF8(true))
	if decoder.PeekKind() == '[' {
		_, _ = decoder.ReadToken()
	}
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return append(records, bytes.TrimLeft(decoder.UnreadBuffer(), ", \t\r\n")) // parsing it gives the reason
		}
		records = append(records, value.Clone())
	}
	return records
}
