package output

import (
	"context"
	"os"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/sdk"
)

// Log is a file that records are appended to. When it is rotated away or emptied, a new one is begun.
type Log struct {
	*Stream
	path string
	file os.FileInfo
}

// NewLog opens the file at path, and goes on from what it holds.
func NewLog(process *host.Process, path string) (*Log, error) {
	target, info, err := appendTo(path)
	if err != nil {
		return nil, err
	}
	return &Log{NewStream(process, target, sdk.Output{Continued: info.Size() > 0}), path, info}, nil
}

// Deliver implements [Destination].
func (l *Log) Deliver(ctx context.Context, records []*sdk.Document) ([]error, error) {
	now, err := os.Stat(l.path)
	if err != nil || !os.SameFile(now, l.file) || now.Size() == 0 && now.Mode().IsRegular() && l.output.Continued {
		fresh, err := NewLog(l.process, l.path)
		if err != nil {
			return nil, err
		}
		l.abandon(ctx)
		l.Discard()
		*l = *fresh
	}
	return l.Stream.Deliver(ctx, records)
}
