// Package corpus reads the data files that models learn from.
package corpus

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/goccy/go-json/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is ten times ATT&CK's largest bundle.
const maxBytes = 512 << 20

// Read returns a file's text as UTF-8, unpacked if its name ends in .gz.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err == nil && len(data) > maxBytes {
		err = fmt.Errorf("it is over the limit of %d MiB", maxBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// EachRow reads a JSON Lines file, and puts the line in any error.
func EachRow[Row any](path string, use func(Row) error) error {
	data, err := Read(path)
	if err != nil {
		return err
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var row Row
		if err = json.Unmarshal(line, &row); err == nil {
			err = use(row)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	return nil
}

// Rows returns all the rows of a JSON Lines file.
func Rows[Row any](path string) (rows []Row, err error) {
	err = EachRow(path, func(row Row) error { rows = append(rows, row); return nil })
	return rows, err
}

// Table splits tab-separated text into rows, without its comment lines.
func Table(text string) [][]string {
	var rows [][]string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
			rows = append(rows, strings.Split(line, "\t"))
		}
	}
	return rows
}

// Must ends a trainer at the first error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check is [Must] for a call that returns only an error.
func Check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
