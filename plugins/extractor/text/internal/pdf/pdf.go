// Package pdf reads PDF files with PDFium, and rebuilds paragraphs and tables from where the characters stand.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

const maxPages = 5000

// file is an open PDF.
type file struct {
	engine   pdfium.Pdfium
	document references.FPDF_DOCUMENT
}

// Read reads a PDF. name is for warnings.
func Read(ctx context.Context, d *draft.Draft, content []byte, name string, reader *ocr.Engine) error {
	// The engine would quietly repair a download that broke off, and read a part of it.
	if end := bytes.LastIndex(content, []byte("%%EOF")); end < 0 || bytes.Contains(content[end:], []byte("endobj")) {
		return errors.New("the PDF is cut short")
	}
	if err := checkStreams(content); errors.Is(err, errDamagedStream) {
		d.Child("pages", nil, err) // the rest is still read
	} else if err != nil {
		return err
	}
	pool, err := engine()
	if err != nil {
		return fmt.Errorf("the PDF engine did not start: %w", err)
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("the PDF engine did not start: %w", err)
	}
	defer instance.Close()
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &content})
	switch {
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		return errors.New("the PDF is encrypted: save a copy without the password")
	case err != nil:
		return damaged(err)
	}
	f := file{instance, opened.Document}
	pages, err := f.readPages(ctx)
	if err != nil {
		return err
	}
	layOut(d, pages)
	f.readMetadata(d, pages)
	if err := f.readPictures(ctx, d, pages, name, reader); err != nil {
		return err
	}
	return f.readAttachments(d)
}

func damaged(err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n") // the rest is the engine's stack
	if strings.Contains(cause, "wasm error") || strings.Contains(cause, "exit_code") {
		return fmt.Errorf("the PDF is damaged, or needs more than the limit of %d MiB of memory", maxEngineBytes>>20)
	}
	return fmt.Errorf("the PDF is damaged (%s)", strings.TrimLeft(cause, "0123456789: "))
}

func (f file) readPages(ctx context.Context) ([]*page, error) {
	count, err := f.engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.document})
	if err != nil {
		return nil, damaged(err)
	}
	if count.PageCount > maxPages {
		return nil, fmt.Errorf("it has more than the limit of %d pages", maxPages)
	}
	pages := make([]*page, count.PageCount)
	characters := 0
	for i := range pages {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if pages[i], err = f.readPage(i); err != nil {
			return nil, fmt.Errorf("page %d: %w", i+1, damaged(err))
		}
		if characters += pages[i].characters; characters > sdk.MaxTextBytes {
			return nil, draft.ErrTooLong
		}
	}
	return pages, nil
}

func (f file) readMetadata(d *draft.Draft, pages []*page) {
	stated := func(tag string) string {
		if text, err := f.engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.document, Tag: tag}); err == nil {
			return strings.TrimSpace(text.Value)
		}
		return ""
	}
	if digits := strings.TrimPrefix(stated("CreationDate"), "D:"); len(digits) >= len("20060102") {
		d.Created, _ = time.Parse("20060102", digits[:8])
	}
	for _, tag := range []string{"Title", "Subject", "Keywords"} {
		d.TLP = max(d.TLP, prose.Label(stated(tag)))
	}
	if len(pages) > 0 {
		d.Title = chooseTitle(stated("Title"), pages[0])
	}
}

// readPictures sends pages without text, and the pictures on the others, through OCR.
func (f file) readPictures(ctx context.Context, d *draft.Draft, pages []*page, name string, reader *ocr.Engine) error {
	var scans []int
	for _, p := range pages {
		if p.isScan() {
			scans = append(scans, p.number)
		}
	}
	if err := reader.Unavailable(); err != nil && 2*len(scans) >= len(pages) && len(scans) > 0 {
		return fmt.Errorf("the PDF is a scan, and %w", err)
	} else if err != nil {
		if len(scans) > 0 {
			log.Printf("%s: left out pages %v, which have no text layer: %v", name, scans, err)
		}
		return nil
	}
	batch := reader.NewBatch(ctx)
	seen := map[picture]bool{}
	var err error
	for _, p := range pages {
		if err == nil && p.isScan() {
			err = f.scanPage(p, batch)
		} else if err == nil && reader.ReadsPictures() {
			err = f.scanPictures(p, seen, batch)
		}
	}
	if batchErr := batch.AddTo(d); err == nil {
		return batchErr
	}
	return damaged(err)
}

func (f file) readAttachments(d *draft.Draft) error {
	attached, err := f.engine.GetAttachments(&requests.GetAttachments{Document: f.document})
	if err != nil {
		return damaged(err)
	}
	for _, attachment := range attached.Attachments {
		if len(attachment.Content) > 0 && !strings.HasSuffix(attachment.Name, ".joboptions") { // the printer's settings
			d.Child(attachment.Name, attachment.Content, nil)
		}
	}
	return nil
}
