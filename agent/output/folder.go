package output

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/sdk"
)

// IsFolder reports whether an output path asks for a file for each document.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// Folder renders each record into a file of its own, which a later revision replaces.
type Folder struct {
	Process *host.Process
	Path    string
	nothingPending
}

// Deliver implements [Destination].
func (f Folder) Deliver(ctx context.Context, records []*sdk.Document) ([]error, error) {
	outcomes := make([]error, len(records))
	for i, record := range records {
		var err error
		if outcomes[i], err = f.write(ctx, record); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (f Folder) write(ctx context.Context, record *sdk.Document) (outcome, err error) {
	target, err := Replace(f.pathOf(record))
	if err != nil {
		return nil, err
	}
	stream := NewStream(f.Process, target, sdk.Output{})
	defer stream.Discard()
	outcomes, err := stream.Deliver(ctx, []*sdk.Document{record})
	if err != nil {
		return nil, err
	}
	if outcomes[0] != nil {
		stream.abandon(ctx)
		return outcomes[0], nil
	}
	return nil, stream.Finish(ctx)
}

// Withdraw implements [Destination].
func (f Folder) Withdraw(record *sdk.Document) error {
	if err := os.Remove(f.pathOf(record)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

func (f Folder) pathOf(record *sdk.Document) string {
	return filepath.Join(f.Path, fileName(record.ID)+f.Process.Entry.Spec.Format.Extension)
}

// fileName keeps the readable end of an id, and adds a hash so that different ids never share a file.
func fileName(id string) string {
	const maxReadable = 60
	readable := strings.Join(strings.FieldsFunc(filepath.Base(id), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}), "-")
	hash := sha256.Sum256([]byte(id))
	return strings.TrimPrefix(fmt.Sprintf("%.*s-%x", maxReadable, readable, hash[:8]), "-")
}
