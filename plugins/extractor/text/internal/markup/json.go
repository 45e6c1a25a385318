package markup

import (
	"strings"

	"github.com/goccy/go-json/jsontext"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
)

// JSON reads any JSON, or JSON Lines, as rows of strings under their keys, with the escapes resolved.
// From where it stops being JSON, the rest is returned.
func JSON(d *draft.Draft, source string) (rest string) {
	decoder := jsontext.NewDecoder(strings.NewReader(source), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var key string
	var cells, keys []string
	for !d.Full() {
		token, err := decoder.ReadToken()
		kind, length := decoder.StackIndex(decoder.StackDepth())
		switch {
		case err != nil || token.Kind() == '{' || token.Kind() == '}':
			d.Row(cells, keys)
			if cells, keys = cells[:0], keys[:0]; err != nil {
				return source[decoder.InputOffset():]
			}
		case token.Kind() != '"':
		case kind == '{' && length%2 == 1:
			// A key can be the value of interest, as in {"192.0.2.1": "scanner"}.
			if key = token.String(); !draft.IsHeader([]string{key}) {
				cells, keys, key = append(cells, key), append(keys, ""), ""
			}
		default:
			cells, keys = append(cells, token.String()), append(keys, key)
		}
	}
	return ""
}
