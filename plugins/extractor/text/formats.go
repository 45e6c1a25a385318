package text

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/container"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/markup"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/office"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/pdf"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

// read picks the reader: by content for a binary format, and for text by name first.
func (e *Extractor) read(ctx context.Context, d *draft.Draft, document *sdk.Document) (string, []sdk.Block, error) {
	content := document.Content
	if document.Text != "" || len(content) == 0 {
		return e.plain(document.Text)
	}
	detected := mimetype.Detect(content)
	var err error
	switch {
	case detected.Is("application/pdf"):
		err = pdf.Read(ctx, d, content, document.Name(), e.ocr)
	case descendsFrom(detected, "application/zip"):
		var isOffice bool
		if isOffice, err = office.Read(ctx, d, content, e.ocr); !isOffice {
			err = container.Zip(d, content)
		}
	case detected.Is("application/x-tar"):
		err = container.Tar(d, content)
	case detected.Is("application/gzip"):
		err = container.Gzip(d, content, document.FileName)
	case descendsFrom(detected, "application/x-ole-storage"):
		err = errors.New("it is an encrypted Office file, or in an old Office or Outlook format: save it without a password as DOCX, XLSX, EML or PDF")
	case detected.Is("text/rtf"):
		err = errors.New("it is RTF, which assay does not read: save it as DOCX or PDF")
	case descendsFrom(detected, "text/plain") || isText(content): // prose can start like a program, with "MZ"
		return e.readText(ctx, d, document)
	case slices.ContainsFunc(imageTypes, func(imageType string) bool { return descendsFrom(detected, imageType) }):
		err = e.readImage(ctx, d, content, detected.Is("image/tiff"))
	default:
		err = fmt.Errorf("it is a binary file (%s), not a format that assay reads", detected)
	}
	return finish(d, err)
}

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/tiff"}

func finish(d *draft.Draft, err error) (string, []sdk.Block, error) {
	if err != nil {
		return "", nil, err
	}
	return d.Finish()
}

func descendsFrom(detected *mimetype.MIME, mediaType string) bool {
	return detected != nil && (detected.Is(mediaType) || descendsFrom(detected.Parent(), mediaType))
}

// isText allows for the stray control characters of logs and pasted strings.
func isText(content []byte) bool {
	return utf8.Valid(content) && !isBinary(string(content[:min(len(content), sniffBytes)]))
}

func isBinary(opening string) bool {
	controls := 0
	for _, c := range []byte(opening) {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls > 1+len(opening)/50
}

func (e *Extractor) readImage(ctx context.Context, d *draft.Draft, content []byte, isTIFF bool) error {
	picture, err := ocr.Decode(content)
	if err != nil {
		return err
	}
	if err := e.ocr.Unavailable(); err != nil {
		return fmt.Errorf("it is an image, and %w", err)
	}
	batch := e.ocr.NewBatch(ctx)
	if isTIFF {
		batch.ReadTIFF(content)
	} else {
		batch.Read(picture, 0)
	}
	return batch.AddTo(d)
}

// decode reads bytes as a browser does. That looks at only the first kilobyte, and so would take UTF-8 that starts as ASCII for Windows-1252.
func decode(content []byte, mediaType string) (string, error) {
	if label := markup.DeclaredXMLCharset(content); label != "" && !utf8.Valid(content) {
		mediaType = "text/xml; charset=" + label
	}
	encoding, _, declared := charset.DetermineEncoding(content, mediaType)
	if !declared && utf8.Valid(content) {
		encoding = unicode.UTF8
	}
	decoded, err := encoding.NewDecoder().Bytes(content)
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(string(decoded), "\uFEFF"), "\r\n", "\n"), "\r", "\n"), err
}

func (e *Extractor) readText(ctx context.Context, d *draft.Draft, document *sdk.Document) (string, []sdk.Block, error) {
	source, err := decode(document.Content, document.MediaType)
	if err != nil {
		return "", nil, err
	}
	if isBinary(source[:min(len(source), sniffBytes)]) {
		return "", nil, errors.New("it is a binary file, not a format that assay reads")
	}
	switch textFormat(source, strings.ToLower(path.Ext(document.FileName)), document.MediaType) {
	case formatHTML:
		if err = markup.Page(d, source); err == nil {
			err = e.readInlinePictures(ctx, d, source)
		}
	case formatMarkdown:
		if err = markup.Markdown(d, source); err == nil {
			err = e.readInlinePictures(ctx, d, source)
		}
	case formatASCIIDoc:
		markup.ASCIIDoc(d, source)
	case formatDelimited:
		office.Delimited(d, source)
	case formatFeed:
		err = container.Feed(d, source)
	case formatMail:
		err = container.Mail(ctx, d, mailBytes(document.Content, source), e.ocr)
	case formatMailbox:
		err = container.Mailbox(d, mailBytes(document.Content, source))
	case formatJSON:
		addPlain(d, markup.JSON(d, source))
	case formatXML:
		addPlain(d, markup.XML(d, source))
	default:
		return e.plain(source)
	}
	return finish(d, err)
}

// mailBytes prefers the bytes as they came, since each part of a message declares its own charset.
func mailBytes(content []byte, decoded string) []byte {
	if content[0] >= utf8.RuneSelf { // an editor added a byte-order mark
		return []byte(decoded)
	}
	return content
}

func addPlain(d *draft.Draft, text string) { d.Blocks(text, prose.Blocks(text)) }

func (e *Extractor) plain(text string) (string, []sdk.Block, error) {
	switch {
	case len(text) > sdk.MaxTextBytes:
		return "", nil, draft.ErrTooLong
	case slices.Contains(e.unwanted, sdk.ProductBlocks) && slices.Contains(e.unwanted, sdk.ProductSentences):
		return text, prose.OpeningAndTables(text), nil
	}
	return text, prose.Blocks(text), nil
}

// readInlinePictures reads the pictures that a page carries inside itself. Others are never fetched.
func (e *Extractor) readInlinePictures(ctx context.Context, d *draft.Draft, source string) error {
	if !e.ocr.ReadsPictures() {
		return nil
	}
	batch := e.ocr.NewBatch(ctx)
	for content := range markup.InlinePictures(source) {
		batch.ReadEmbedded(content)
	}
	return batch.AddTo(d)
}
