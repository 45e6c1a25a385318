// Package warninglist reads lists of benign values, in MISP's format or a value a line, and matches findings against them.
package warninglist

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-json/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a MISP warning list as it is stored.
type File struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Attributes []string `json:"matching_attributes"`
	Entries    []string `json:"list"`
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var reader io.Reader = bytes.NewReader(data)
	if strings.HasSuffix(path, ".gz") {
		if reader, err = gzip.NewReader(reader); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return io.ReadAll(transform.NewReader(reader, unicode.BOMOverride(transform.Nop)))
}

// Read reads one warning list, gzipped or not.
func Read(path string) (File, error) {
	var file File
	data, err := readText(path)
	if err != nil {
		return file, err
	}
	if err = json.Unmarshal(data, &file); err == nil && (file.Name == "" || file.Entries == nil) {
		err = errors.New(`it has no "name" and "list"`)
	}
	if err != nil {
		return file, fmt.Errorf("%s is not a MISP warning list: %w", path, err)
	}
	return file, nil
}

// Load reads a warning list, or all those under a folder.
func Load(root string) ([]*List, error) {
	if _, err := os.Stat(filepath.Join(root, "lists")); err == nil {
		root = filepath.Join(root, "lists") // a checkout of misp-warninglists
	}
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // or a link to a folder would not be entered
	}
	var lists []*List
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path != root && !strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".json") {
			return err
		}
		file, err := Read(path)
		if err != nil {
			return err
		}
		list, err := file.compile()
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		lists = append(lists, list)
		return nil
	})
	if err == nil && len(lists) == 0 {
		err = fmt.Errorf("%s holds no warning list", root)
	}
	return lists, err
}

// LoadValues reads a file with a value a line. A # at the start of a line or after a space begins a comment.
func LoadValues(path string) (*List, error) {
	data, err := readText(path)
	var values []string
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		value, _, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		values = append(values, value)
	}
	return OfValues("the allow list "+filepath.Base(path), values), err
}
