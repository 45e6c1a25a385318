package file

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assay-cti/assay/plugins/internal/clutter"
)

const standardInput = "-"

// entry is one thing to read, or the reason why a path gives nothing.
type entry struct {
	// input is the index of the configured path that led here.
	input int
	path  string
	info  fs.FileInfo
	err   error
}

func (e entry) size() int64 {
	if e.info == nil {
		return 0
	}
	return e.info.Size()
}

func (e entry) modified() time.Time {
	if e.info == nil {
		return time.Time{}
	}
	return e.info.ModTime()
}

// place is the path for a cursor. A URL may hold a password, and its input's index is enough.
func (e entry) place() string {
	if isURL(e.path) {
		return "url"
	}
	return e.path
}

// comparePaths orders paths as a walk meets them.
func comparePaths(a, b string) int {
	separator := string(filepath.Separator)
	return slices.Compare(strings.Split(a, separator), strings.Split(b, separator))
}

// entries lists what the paths stand for: in their order, and within each by comparePaths.
func (s *Source) entries() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for input, path := range s.Paths {
			if !expand(path, func(e entry) bool { e.input = input; return s.isOutput(e.path) || yield(e) }) {
				return
			}
		}
	}
}

// isOutput keeps the agent from enriching what it wrote, round and round.
func (s *Source) isOutput(path string) bool {
	absolute, _ := filepath.Abs(path)
	return slices.ContainsFunc(s.outputs, func(output string) bool { return isWithin(absolute, output) })
}

func isWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
}

// glob takes the folders of the pattern that exist literally, whatever characters they have.
func glob(pattern string) ([]string, error) {
	base := filepath.Dir(pattern)
	for _, err := os.Stat(base); err != nil && base != filepath.Dir(base); _, err = os.Stat(base) {
		base = filepath.Dir(base)
	}
	rest, err := filepath.Rel(base, pattern)
	if err != nil {
		return nil, err
	}
	matches, err := doublestar.Glob(os.DirFS(base), filepath.ToSlash(rest), doublestar.WithNoFollow(), doublestar.WithNoHidden())
	for i, match := range matches {
		matches[i] = filepath.Join(base, match)
	}
	return matches, err
}

func expand(path string, yield func(entry) bool) bool {
	if path == standardInput || isURL(path) {
		return yield(entry{path: path})
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return walk(path, yield)
	case err == nil || !strings.ContainsAny(path, "*?[{"):
		return yield(entry{path: path, info: info, err: err})
	}
	matches, err := glob(path)
	if err == nil && len(matches) == 0 {
		err = errors.New("no file matches")
	}
	if err != nil {
		return yield(entry{path: path, err: err})
	}
	slices.SortFunc(matches, comparePaths)
	walked := "\x00"
	for _, match := range matches {
		if strings.HasPrefix(match, walked) {
			continue // it lies in a folder that also matched
		}
		walked = match + string(filepath.Separator)
		if !expand(match, yield) {
			return false
		}
	}
	return true
}

// walk follows links to files but not to folders, which could loop.
func walk(folder string, yield func(entry) bool) bool {
	children, err := os.ReadDir(folder)
	if err != nil {
		return yield(entry{path: folder, err: err})
	}
	for _, child := range children {
		path, more := filepath.Join(folder, child.Name()), true
		if clutter.Is(child.Name()) {
			continue
		}
		if child.IsDir() {
			more = walk(path, yield)
		} else if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
			more = yield(entry{path: path, info: info, err: err})
		}
		if !more {
			return false
		}
	}
	return true
}
