// Package file is the source that reads files, folders, globs, URLs and standard input.
package file

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/assay-cti/assay/sdk"
)

// Source is the plugin.
type Source struct {
	sdk.Base
	Paths []string      `setting:"paths,required,path" help:"Files, folders, globs and URLs to read; - is standard input."`
	Poll  time.Duration `setting:"poll" help:"How often a running agent looks for new and changed files."`

	outputs []string
}

// New returns the plugin with its default settings.
func New() *Source { return &Source{Poll: 2 * time.Second} }

// Describe implements [sdk.Plugin].
func (*Source) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindSource, Name: "file", Version: sdk.Version,
		Summary: "Reads files, folders, globs, URLs and standard input; splits JSON Lines; unpacks gzip",
	}
}

// Configure implements [sdk.Plugin].
func (s *Source) Configure(_ context.Context, setup sdk.Setup) error {
	s.outputs = setup.Outputs
	if len(s.Paths) == 0 {
		return &sdk.SettingError{Setting: "paths", Err: errors.New("name at least one file or folder")}
	}
	for _, path := range s.Paths {
		if path != standardInput && !isURL(path) && s.isOutput(path) {
			return &sdk.SettingError{Setting: "paths", Err: fmt.Errorf("%s is in a place that this run writes to: write elsewhere", path)}
		}
	}
	return nil
}

// Acknowledge implements [sdk.Source]. Files stay where they are.
func (*Source) Acknowledge(context.Context, []byte) error { return nil }

// position is a place within one pass over the paths. A finished pass leaves no cursor: the next run
// reads everything again, and the agent skips what has not changed.
type position struct {
	PassStarted time.Time `json:"started"`
	Input       int       `json:"input"`
	Path        string    `json:"path"`
	// Line is the last line read from a stream of records, or 0 when the whole file is done.
	Line int `json:"line,omitempty"`
}

// Read implements [sdk.Source].
func (s *Source) Read(ctx context.Context, request sdk.ReadRequest, emit func(sdk.Item) error) error {
	first := pass{emit: emit, started: time.Now(), restarted: request.Restarted}
	if len(request.Cursor) > 0 {
		if err := json.Unmarshal(request.Cursor, &first.resume); err != nil {
			return fmt.Errorf("the stored cursor is damaged: %w", err)
		}
		first.started = first.resume.PassStarted
	}
	if request.Follow {
		return s.follow(ctx, first)
	}
	for entry := range s.entries() {
		first.totalBytes += entry.size()
	}
	return first.run(ctx, s.entries(), func(entry) bool { return true })
}

// follow makes a pass at every poll. It reads a file once it has looked the same twice, and so is no longer being written.
func (s *Source) follow(ctx context.Context, current pass) error {
	type sighting struct {
		size     int64
		modified time.Time
		read     bool
	}
	known := map[string]sighting{}
	for {
		seen := make(map[string]sighting, len(known))
		err := current.run(ctx, s.entries(), func(e entry) bool {
			now := sighting{size: e.size(), modified: e.modified()}
			before, met := known[e.path]
			same := met && before.size == now.size && before.modified.Equal(now.modified)
			now.read = same || time.Since(now.modified) > s.Poll && !met && len(known) == 0
			seen[e.path] = now
			return now.read && (!same || !before.read)
		})
		if err != nil {
			return err
		}
		select {
		case <-time.After(s.Poll):
		case <-ctx.Done():
			return ctx.Err()
		}
		known, current = seen, pass{emit: current.emit, started: time.Now()}
	}
}
