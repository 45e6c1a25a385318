package markup

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
)

// NewXMLDecoder reads XML as people write it, with bare ampersands and HTML's entities, from text that is already decoded.
func NewXMLDecoder(source string) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder
}

// DeclaredXMLCharset returns the charset that an XML declaration names, if the content starts with one.
func DeclaredXMLCharset(content []byte) (label string) {
	if bytes.HasPrefix(content, []byte("<?xml")) {
		decoder := xml.NewDecoder(bytes.NewReader(content))
		decoder.CharsetReader = func(named string, rest io.Reader) (io.Reader, error) { label = named; return rest, nil }
		_, _ = decoder.RawToken()
	}
	return label
}

// XML reads any XML as values under the names of their elements and attributes. From where it stops being XML, the rest is returned.
func XML(d *draft.Draft, source string) (rest string) {
	decoder := NewXMLDecoder(source)
	var element string
	for !d.Full() {
		offset := decoder.InputOffset()
		token, err := decoder.RawToken()
		if err != nil {
			return source[min(int(offset), len(source)):]
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			var values, names []string
			for _, a := range token.Attr {
				if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" && a.Name.Local != "schemaLocation" {
					values, names = append(values, a.Value), append(names, a.Name.Local)
				}
			}
			d.Row(values, names)
		case xml.CharData:
			d.Row([]string{string(token)}, []string{element})
		}
	}
	return ""
}
