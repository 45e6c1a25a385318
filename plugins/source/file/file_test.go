package file

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-cti/assay/sdk"
)

func TestEveryCursorResumesJustAfterItsItem(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string, modified time.Time) {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644),
			os.Chtimes(path, modified, modified), os.Chtimes(filepath.Dir(path), modified, modified)); err != nil {
			t.Fatal(err)
		}
	}
	old := time.Now().Add(-time.Hour)
	write("a/z.txt", "z", old)
	write("a.jsonl", `{"id": "1", "text": "x"}`+"\n\n"+`{"id": "2", "text": "x"}`, old)
	write("b.txt", "b", old)
	read := func(cursor []byte) (ids []string, cursors [][]byte) {
		err := (&Source{Paths: []string{folder}}).Read(context.Background(), sdk.ReadRequest{Cursor: cursor}, func(item sdk.Item) error {
			if item.Document != nil {
				ids, cursors = append(ids, filepath.Base(item.Document.ID)), append(cursors, item.Cursor)
			}
			return item.Err
		})
		if err != nil {
			t.Fatal(err)
		}
		return ids, cursors
	}
	all, cursors := read(nil)
	if want := []string{"z.txt", "1", "2", "b.txt"}; !slices.Equal(all, want) {
		t.Fatalf("read %q", all)
	}
	for i, cursor := range cursors {
		if rest, _ := read(cursor); !slices.Equal(rest, all[i+1:]) {
			t.Errorf("after %s came %q", all[i], rest)
		}
	}
	write("a/new.txt", "arrived while the agent was down", time.Now())
	if rest, _ := read(cursors[2]); !slices.Contains(rest, "new.txt") {
		t.Errorf("a new file before the cursor is not among %q", rest)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		`{"id": 1, "text": "a\ud83d", "meta": {"a": 1}, "published": "2026-03-01"}` + "\r\n{", `[{"title": "a"}, {"text": `, "\xff\xfe{\x00", "\x1f\x8b",
		`{"cveMetadata": {"cveId": "CVE-2024-1"}, "containers": {"cna": {"descriptions": [{"value": "x"}], "metrics": [{}]}}}`,
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, content string, named bool) {
		in := input{}
		if named {
			in.fileName = "a.jsonl"
		}
		answers := 0
		_ = split(strings.NewReader(content), in, 0, func(_ int, document *sdk.Document, err error) error {
			if document != nil || err != nil {
				answers++
			}
			return nil
		})
		if answers == 0 {
			t.Errorf("%q gave neither a document nor an error", content)
		}
	})
}
