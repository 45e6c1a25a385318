// Package ocr reads the text in pictures with Tesseract, when it is installed.
package ocr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
)

// Engine runs Tesseract.
type Engine struct {
	program   string
	languages string
	// unavailable says why there is no OCR, and what to do about it.
	unavailable error
	pictures    bool
	// running bounds the processes of all documents together.
	running chan struct{}
}

// The modes of an [Engine].
const (
	ModeAll   = "all"
	ModeScans = "scans"
	ModeOff   = "off"
)

// New looks for Tesseract. languages are its names for them, joined by +.
func New(mode, languages string) *Engine {
	e := &Engine{languages: languages, pictures: mode == ModeAll, running: make(chan struct{}, runtime.GOMAXPROCS(0))}
	var err error
	if e.program, err = exec.LookPath("tesseract"); err != nil {
		e.unavailable = errors.New("reading it needs Tesseract: install it with 'apt install tesseract-ocr' or 'brew install tesseract'")
	}
	if mode == ModeOff {
		e.unavailable = errors.New(`reading it needs OCR, which the text step's "ocr" setting turns off`)
	}
	return e
}

// Unavailable returns why a scan cannot be read, or nil.
func (e *Engine) Unavailable() error { return e.unavailable }

// ReadsPictures reports whether pictures inside a report that has text of its own are read too.
func (e *Engine) ReadsPictures() bool { return e.unavailable == nil && e.pictures }

// Batch reads one document's pictures side by side.
type Batch struct {
	engine  *Engine
	ctx     context.Context
	group   *errgroup.Group
	results []*result
}

type result struct {
	page int
	text string
}

// NewBatch begins a batch. AddTo ends it.
func (e *Engine) NewBatch(ctx context.Context) *Batch {
	group, ctx := errgroup.WithContext(ctx)
	return &Batch{engine: e, ctx: ctx, group: group}
}

// Read queues a scan or an image that is a document of its own. It blocks while all cores are busy, and keeps no reference to the picture.
func (b *Batch) Read(picture image.Image, page int) { b.start(prepare(toGray(picture)), page) }

// ReadPicture queues a picture inside a report, unless it is too small or too like a photograph to hold text.
func (b *Batch) ReadPicture(picture image.Image, page int) {
	if size := picture.Bounds().Size(); IsLargeEnough(size.X, size.Y) {
		if gray := toGray(picture); hasFlatBackground(gray) {
			b.start(prepare(gray), page)
		}
	}
}

func (b *Batch) start(encoded []byte, page int) {
	select {
	case b.engine.running <- struct{}{}:
	case <-b.ctx.Done():
		b.group.Go(b.ctx.Err)
		return
	}
	read := &result{page: page}
	b.results = append(b.results, read)
	b.group.Go(func() (err error) {
		defer func() { <-b.engine.running }()
		read.text, err = b.engine.run(b.ctx, encoded)
		return err
	})
}

func (e *Engine) run(ctx context.Context, encoded []byte) (string, error) {
	command := exec.CommandContext(ctx, e.program, "stdin", "stdout", "-l", e.languages, "-c", "tessedit_do_invert=0")
	// Its own threads cost more than they gain when pictures are read side by side.
	command.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	command.Stdin = bytes.NewReader(encoded)
	text, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		err = fmt.Errorf("tesseract failed: %.300s", bytes.TrimSpace(failed.Stderr))
	}
	return string(text), err
}

// AddTo waits for the batch and appends the text of each picture, marked as OCR.
func (b *Batch) AddTo(d *draft.Draft) error {
	if err := b.group.Wait(); err != nil {
		return err
	}
	for _, read := range b.results {
		text := strings.ReplaceAll(read.text, "\f", "\n")
		d.Page, d.OCR = read.page, true
		d.Blocks(text, prose.Blocks(text))
	}
	d.OCR = false
	return nil
}
