package markup

import (
	"strings"

	"github.com/goccy/go-json/jsontext"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/sdk"
)

// stixMarkings are the ids by which STIX refers to the levels of TLP 1.0 and 2.0.
var stixMarkings = map[string]sdk.TLP{
	"marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da": sdk.TLPGreen,
	"marking-definition--bab4a63c-aed9-4cf5-a766-dfca5abac2bb": sdk.TLPGreen,
	"marking-definition--f88d31f6-486f-44da-b317-01333bde0b82": sdk.TLPAmber,
	"marking-definition--55d920b0-5e8b-4f79-9ee9-91f868d9b421": sdk.TLPAmber,
	"marking-definition--939a9414-2ddd-4d32-a0cd-375ea402b003": sdk.TLPAmberStrict,
	"marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed": sdk.TLPRed,
	"marking-definition--e828b379-4e03-4974-9ac4-e53a884c97c1": sdk.TLPRed,
}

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
			d.TLP = max(d.TLP, stixMarkings[token.String()])
		}
	}
	return ""
}
