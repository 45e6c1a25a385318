package text

import (
	"context"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/markup"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

func (e *Extractor) read(ctx context.Context, d *draft.Draft, document *sdk.Document) (string, []sdk.Block, error) {
	if document.Text != "" || len(document.Content) == 0 {
		return e.plain(document.Text)
	}
	mimetype.SetLimit(0)
	detected := mimetype.Detect(document.Content)
	mediaType, parameters, _ := mime.ParseMediaType(detected.String())
	if !strings.HasPrefix(mediaType, "text/") && mediaType != "application/json" {
		return "", nil, fmt.Errorf("it is not a format that assay reads (%s)", mediaType)
	}
	source := string(document.Content)
	if encoding, _ := charset.Lookup(parameters["charset"]); encoding != nil {
		source, _ = encoding.NewDecoder().String(source)
	}
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	var err error
	switch extension := strings.ToLower(path.Ext(document.FileName)); {
	case extension == ".md":
		err = markup.Markdown(d, source)
	case mediaType == "text/html" || extension == ".html":
		err = markup.Page(d, source)
	default:
		return e.plain(source)
	}
	if err != nil {
		return "", nil, err
	}
	return d.Finish()
}

func (e *Extractor) plain(text string) (string, []sdk.Block, error) {
	if slices.Contains(e.unwanted, sdk.ProductBlocks) && slices.Contains(e.unwanted, sdk.ProductSentences) {
		return text, prose.OpeningAndTables(text), nil
	}
	return text, prose.Blocks(text), nil
}
