package file

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/assay-cti/assay/sdk"
)

// pass is one reading of all the paths.
type pass struct {
	emit    func(sdk.Item) error
	started time.Time
	// resume is where an unfinished pass stopped, if Path is set.
	resume    position
	restarted bool

	totalBytes, doneBytes int64
}

func (p *pass) run(ctx context.Context, entries iter.Seq[entry], wanted func(entry) bool) error {
	emitted := p.resume.Path != ""
	for e := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if line, unread := p.linesDone(e); wanted(e) && unread {
			if err := p.readEntry(ctx, e, line); err != nil {
				return err
			}
			emitted = true
		}
		p.doneBytes += e.size()
	}
	if !emitted {
		return nil
	}
	return p.emit(sdk.Item{Cursor: []byte{}})
}

// linesDone says whether a resumed pass still has to read the entry, and from after which line.
func (p *pass) linesDone(e entry) (line int, unread bool) {
	order := cmp.Or(e.input-p.resume.Input, comparePaths(e.place(), p.resume.Path))
	if p.resume.Path == "" || order > 0 || !p.restarted && p.changedMeanwhile(e) {
		return 0, true
	}
	return p.resume.Line, order == 0 && p.resume.Line > 0
}

// changedMeanwhile looks at the folders too, since a file that is moved in keeps its old time.
func (p *pass) changedMeanwhile(e entry) bool {
	const clockSlack = 2 * time.Second
	since := p.started.Add(-clockSlack)
	folder, err := os.Stat(filepath.Dir(e.path))
	return e.info == nil || err != nil || e.modified().After(since) || folder.ModTime().After(since)
}

// readEntry emits the entry's documents and failures. Its own error means that the agent has stopped listening.
func (p *pass) readEntry(ctx context.Context, e entry, afterLine int) error {
	var opened input
	progress := countingReader{}
	send := func(line int, document *sdk.Document, err error) error {
		item := sdk.Item{Document: document}
		item.Cursor, _ = json.Marshal(position{p.started, e.input, e.place(), line})
		if p.totalBytes > 0 {
			item.Progress = float64(p.doneBytes+progress.bytes) / float64(p.totalBytes)
		}
		location := opened.name
		if line > 0 {
			location = fmt.Sprintf("%s:%d", location, line)
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			item.Document, item.Err = nil, fmt.Errorf("%s: %w", location, err)
		} else if document != nil {
			document.Location = location
		}
		return p.emit(item)
	}
	opened, err := p.open(ctx, e)
	if err != nil {
		return send(0, nil, err)
	}
	defer opened.Close()
	progress.Reader = opened
	return split(&progress, opened, afterLine, send)
}

// input is an opened entry.
type input struct {
	io.ReadCloser
	// name is for messages, and id is the key of the document, if the input is one.
	name, id  string
	fileName  string
	mediaType string
	url       string
	size      int64
}

func (p *pass) open(ctx context.Context, e entry) (input, error) {
	opened := input{name: e.path, size: e.size()}
	switch {
	case e.err != nil:
		return opened, e.err
	case isURL(e.path):
		return fetch(ctx, e.path)
	case e.path == standardInput:
		opened.name, opened.ReadCloser = "standard input", io.NopCloser(os.Stdin)
		if p.restarted {
			return opened, errors.New("the source crashed, and what it had read from here cannot be read again")
		}
		return opened, nil
	}
	file, err := os.Open(e.path)
	opened.ReadCloser = file
	// A pipe's path, such as /dev/fd/63, does not identify what comes through it.
	if err == nil && e.info.Mode().IsRegular() {
		opened.fileName = filepath.Base(e.path)
		opened.id, err = filepath.Abs(e.path)
	}
	return opened, err
}

type countingReader struct {
	io.Reader
	bytes int64
}

func (c *countingReader) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.bytes += int64(n)
	return n, err
}
