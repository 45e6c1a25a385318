// Package modelfile is the container of every trained model: named sections under a kind, a format version and a checksum.
package modelfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/goccy/go-json/v2"
)

// Version changes with the layout of a section and with the features that weights stand for.
const Version = 1

const (
	magic = "ASSAYMDL"
	// maxBytes is ten times the largest model that ships.
	maxBytes = 256 << 20
)

var order = binary.LittleEndian

// File is a model being written or read. The first failure to read a section is kept for [File.Err].
type File struct {
	kind     string
	sections map[string][]byte
	checksum uint32
	err      error
}

// New returns an empty file.
func New(kind string) *File { return &File{kind: kind, sections: map[string][]byte{}} }

// ID names these very weights, for the record.
func (f *File) ID() string { return fmt.Sprintf("%s-%08x", f.kind, f.checksum) }

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

// Bytes lays the file out: magic, version, then the kind and each section's name and content behind their lengths, then a CRC-32 of it all.
func (f *File) Bytes() []byte {
	data := order.AppendUint32([]byte(magic), Version)
	field := func(content []byte) { data = append(order.AppendUint32(data, uint32(len(content))), content...) }
	field([]byte(f.kind))
	for _, name := range slices.Sorted(maps.Keys(f.sections)) {
		field([]byte(name))
		field(f.sections[name])
	}
	return order.AppendUint32(data, checksum(data))
}

// Save replaces the file at path only once the new one is whole.
func (f *File) Save(path string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".model-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(f.Bytes())
	if err := errors.Join(err, draft.Chmod(0o644), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Open reads the user's file at path, or builtIn if path is empty.
func Open(path string, builtIn []byte, kind string) (*File, error) {
	if path == "" {
		return Parse(builtIn, kind)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a model", path, maxBytes>>20)
	}
	f, err := Parse(data, kind)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// IsModel reports whether the file at path starts as a model does.
func IsModel(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// Parse checks data and keeps it, without a copy.
func Parse(data []byte, kind string) (*File, error) {
	rest, isModel := bytes.CutPrefix(data, []byte(magic))
	if !isModel || len(rest) < 8 {
		return nil, errors.New("it is not an assay model file")
	}
	if version := order.Uint32(rest); version != Version {
		return nil, fmt.Errorf("the model has format version %d, and this assay reads version %d", version, Version)
	}
	f := New("")
	if f.checksum = order.Uint32(data[len(data)-4:]); f.checksum != checksum(data[:len(data)-4]) {
		return nil, errors.New("the model is damaged or cut short: its checksum does not match")
	}
	rest = rest[4 : len(rest)-4]
	field := func() (content []byte) {
		if len(rest) < 4 || uint64(order.Uint32(rest)) > uint64(len(rest)-4) {
			f.Expect(false, "layout")
			rest = nil
			return nil
		}
		end := 4 + int(order.Uint32(rest))
		content, rest = rest[4:end], rest[end:]
		return content
	}
	if f.kind = string(field()); f.kind != kind {
		return nil, fmt.Errorf("it is a model of the kind %q, where one of the kind %q is needed", f.kind, kind)
	}
	for len(rest) > 0 {
		name := string(field())
		f.sections[name] = field()
	}
	return f, f.err
}

// Expect records a failure unless a section's content is as its reader needs it.
func (f *File) Expect(holds bool, section string) bool {
	if !holds && f.err == nil {
		f.err = fmt.Errorf("the model's %s is missing or malformed", section)
	}
	return f.err == nil
}

// Err returns the first failure.
func (f *File) Err() error { return f.err }

// Has reports whether there is such a section.
func (f *File) Has(name string) bool { return f.sections[name] != nil }

// Put stores a section.
func (f *File) Put(name string, content []byte) { f.sections[name] = content }

// Get returns a section, which must not be changed.
func (f *File) Get(name string) []byte {
	content, found := f.sections[name]
	f.Expect(found, name)
	return content
}

// PutJSON stores a value of a type that JSON can hold.
func (f *File) PutJSON(name string, value any) {
	content, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	f.Put(name, content)
}

// GetJSON fills value from a section.
func (f *File) GetJSON(name string, value any) {
	f.Expect(json.Unmarshal(f.Get(name), value) == nil, name)
}
