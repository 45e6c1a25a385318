package output

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Target is where rendered bytes go.
type Target interface {
	io.Writer
	// Commit keeps what was written, and Discard drops what can be dropped. Discard does nothing after Commit.
	Commit() error
	Discard()
}

// Pipe returns a target that writes straight through.
func Pipe(w io.Writer) Target { return pipe{w} }

type pipe struct{ io.Writer }

func (pipe) Commit() error { return nil }
func (pipe) Discard()      {}

// Replace returns a target that becomes the file at path only on Commit, so that it is never half written.
func Replace(path string) (Target, error) {
	existing, err := os.Stat(path)
	if err == nil && (!existing.Mode().IsRegular() || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/")) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) // a device or a named pipe must not be replaced
		return &appended{file: file}, err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	mode := os.FileMode(0o666)
	if existing != nil {
		mode = existing.Mode().Perm()
	}
	// The dot hides the draft from a file source that reads the same folder.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".assay-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		failure.Path = path
	}
	if err == nil && existing != nil {
		err = draft.Chmod(mode) // past the umask
	}
	return &replaced{File: draft, path: path}, err
}

type replaced struct {
	*os.File
	path string
}

func (r *replaced) Commit() error {
	if err := errors.Join(r.Sync(), r.Close()); err != nil {
		return err
	}
	return os.Rename(r.Name(), r.path)
}

func (r *replaced) Discard() {
	_ = r.Close()
	_ = os.Remove(r.Name())
}

// appendTo returns a target that extends the file at path. Each write is on disk when it returns, or is taken back.
func appendTo(path string) (Target, os.FileInfo, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return &appended{file: file, regular: info.Mode().IsRegular()}, info, nil
}

type appended struct {
	file    *os.File
	regular bool
}

func (a *appended) Write(data []byte) (int, error) {
	if !a.regular {
		return a.file.Write(data)
	}
	end, err := a.file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	if _, err := a.file.Write(data); err != nil {
		return 0, errors.Join(err, a.file.Truncate(end))
	}
	return len(data), a.file.Sync()
}

func (a *appended) Commit() error { return a.file.Close() }
func (a *appended) Discard()      { _ = a.file.Close() }
