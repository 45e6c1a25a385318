// Package text is the extractor that turns a document's bytes into text, blocks and sentences.
package text

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

// Extractor is the plugin.
type Extractor struct {
	sdk.Base
	OCR          string `setting:"ocr" choices:"all,scans,off" help:"What Tesseract reads, if it is installed: scans, images and the pictures inside reports; only scans and images; or nothing."`
	OCRLanguages string `setting:"ocr_languages" help:"Tesseract's languages, such as eng+deu."`

	ocr      *ocr.Engine
	unwanted []string
}

// New returns the plugin with its default settings.
func New() *Extractor { return &Extractor{OCR: ocr.ModeAll, OCRLanguages: "eng"} }

// Describe implements [sdk.Plugin].
func (*Extractor) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindExtractor, Name: "text", Version: sdk.Version,
		Summary:  "Reads a document's text and structure, with its title, date, language and TLP marking",
		Timeout:  5 * time.Minute, // OCR takes seconds a page
		Consumes: []string{sdk.ProductContent},
		Produces: []string{sdk.ProductText, sdk.ProductBlocks, sdk.ProductCells, sdk.ProductSentences},
	}
}

// Configure implements [sdk.Plugin].
func (e *Extractor) Configure(_ context.Context, setup sdk.Setup) error {
	e.ocr, e.unwanted = ocr.New(e.OCR, e.OCRLanguages), setup.Unwanted
	return nil
}

// Process implements [sdk.Step].
func (e *Extractor) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, e.extract)
}

func (e *Extractor) extract(ctx context.Context, document *sdk.Document) (sdk.Result, error) {
	var d draft.Draft
	text, blocks, err := e.read(ctx, &d, document)
	if err != nil {
		return sdk.Result{}, err
	}
	title := strings.Join(strings.Fields(cmp.Or(document.Title, d.Title)), " ")
	if len(blocks) == 0 && (title == "" || len(document.Content) > 0) && len(d.Children) == 0 {
		return sdk.Result{}, errors.New("it holds no text")
	}
	reading := &sdk.Reading{URL: d.URL, Published: d.Published, Title: title}
	if title == "" {
		reading.Title = prose.Title(text, blocks)
	}
	if len(blocks) > 0 || len(d.Children) == 0 {
		text, blocks = withTitle(text, blocks, title)
	}
	if reading.Blocks = blocks; !slices.Contains(e.unwanted, sdk.ProductSentences) {
		reading.Sentences = prose.Sentences(text, blocks)
	}
	reading.TLP = max(d.TLP, prose.Marking(text, blocks), prose.Label(document.FileName))
	if document.Parent != "" { // its folder in the archive
		reading.TLP = max(reading.TLP, prose.Label(strings.TrimPrefix(document.ID, document.Parent)))
	}
	reading.Language = cmp.Or(prose.Language(text), primaryLanguage(d.Language))
	if reading.Published.IsZero() && document.Published.IsZero() {
		reading.Published = cmp.Or(prose.Date(text, blocks), d.Created)
	}
	if document.Kind == "" {
		reading.Kind = prose.Kind(text)
	}
	if slices.Contains(e.unwanted, sdk.ProductBlocks) {
		// The agent still takes each piece of evidence's page from its block.
		reading.Blocks = slices.DeleteFunc(blocks, func(b sdk.Block) bool { return !b.IsHeadedCell() && b.Page == 0 && !b.OCR })
	}
	reading.Text = text[len(document.Text):]
	return sdk.Result{Reading: reading, Children: d.Children}, nil
}

// withTitle adds a title that the text lacks at its end, so that offsets into the user's own text hold.
func withTitle(text string, blocks []sdk.Block, title string) (string, []sdk.Block) {
	if title == "" || strings.Contains(text, title) {
		return text, blocks
	}
	if text != "" {
		text += "\n\n"
	}
	return text + title, append(blocks, sdk.Block{Kind: sdk.BlockTitle, Span: sdk.Span{Start: len(text), End: len(text) + len(title)}})
}

// primaryLanguage turns "en-US" into "en". A declared language is only the fallback, since templates declare theirs for every text.
func primaryLanguage(tag string) string {
	primary, _, _ := strings.Cut(strings.ReplaceAll(tag, "_", "-"), "-")
	return strings.ToLower(primary)
}
