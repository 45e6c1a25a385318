package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

// built holds the binary, a folder of outside plugins, and the PDF engine's cache.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "assay-test-"); err != nil {
		log.Fatal(err)
	}
	for output, source := range map[string]string{"assay": "..", "plugins/assay-plugin-test": "./testplugin"} {
		build := exec.Command("go", "build", fmt.Sprintf("-race=%t", hasRaceDetector()), "-o", filepath.Join(built, output), source)
		if message, err := build.CombinedOutput(); err != nil {
			log.Fatalf("%v\n%s", err, message)
		}
	}
	status := m.Run()
	_ = os.RemoveAll(built)
	os.Exit(status)
}

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// missing skips a test that lacks something, except in CI, where nothing may be skipped.
func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("ASSAY_NO_SKIP") != "" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

func shared(t testing.TB, path string) string {
	t.Helper()
	if os.Getenv("ASSAY_SHARED") == "" {
		missing(t, "the shared data in ASSAY_SHARED")
	}
	return filepath.Join(os.Getenv("ASSAY_SHARED"), path)
}

func tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on the PATH")
	}
	return path
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// desk is a user's working folder.
type desk struct {
	t     testing.TB
	dir   string
	env   []string
	stdin string
}

// newDesk returns a folder with these files, given as name and content in turn.
func newDesk(t *testing.T, files ...string) *desk {
	t.Parallel()
	d := &desk{t: t, dir: t.TempDir()}
	for i := 0; i < len(files); i += 2 {
		d.write(files[i], files[i+1])
	}
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) write(name, content string) {
	d.t.Helper()
	if err := os.MkdirAll(filepath.Dir(d.path(name)), 0o755); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(d.path(name), []byte(content), 0o644); err != nil {
		d.t.Fatal(err)
	}
}

// read returns "" for a file that does not exist.
func (d *desk) read(name string) string {
	content, _ := os.ReadFile(d.path(name))
	return string(content)
}

func (d *desk) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(built, "assay"), args...)
	command.Dir, command.Stdin = d.dir, strings.NewReader(d.stdin)
	command.Env = slices.Concat([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + d.dir, "XDG_CACHE_HOME=" + filepath.Join(built, "cache"),
		"ASSAY_PLUGIN_DIR=" + filepath.Join(built, "plugins"), "GORACE=atexit_sleep_ms=0",
	}, d.env)
	return command
}

type outcome struct {
	t              testing.TB
	stdout, stderr string
}

// run runs assay and fails the test unless it exits with this status.
func (d *desk) run(status int, args ...string) outcome {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	command := d.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if command.ProcessState == nil || command.ProcessState.ExitCode() != status || strings.Contains(stderr.String(), "DATA RACE") {
		d.t.Fatalf("assay %s: %v, want status %d\n%s", strings.Join(args, " "), err, status, &stderr)
	}
	return outcome{d.t, stdout.String(), stderr.String()}
}

// says checks that standard error has exactly one line for each of these, holding it.
func (o outcome) says(lines ...string) outcome {
	o.t.Helper()
	got := slices.Collect(strings.Lines(o.stderr))
	if len(got) != len(lines) {
		o.t.Fatalf("standard error has %d lines, want %d:\n%s", len(got), len(lines), o.stderr)
	}
	for i, want := range lines {
		contains(o.t, got[i], want)
	}
	return o
}

type record struct {
	ID, Kind, Title, TLP, URL, Published, Language, Parent, Text string

	Meta     json.RawMessage
	Findings []finding
	Scores   []rating
	Steps    []struct{ Name, Plugin, Model, Error string }
}

type rating struct {
	Name    string
	Value   float64
	Reasons []struct{ Text string }
}

// pluginScore returns the score that no default step gave.
func (r record) pluginScore() rating {
	return r.Scores[slices.IndexFunc(r.Scores, func(s rating) bool { return s.Name != "indicator-topic" })]
}

type finding struct {
	Type, Value, Role, Reason, Step string

	Attributes map[string]any
	Links      []struct{ Relation, Value string }

	Accepted   *bool
	Confidence float64
	Evidence   []struct {
		Start, End, Page int
		Quote            string
		OCR              bool
	}
}

func parseRecords(t testing.TB, lines string) []record {
	t.Helper()
	var records []record
	for line := range strings.Lines(lines) {
		var r record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		records = append(records, r)
	}
	return records
}

func (o outcome) records() []record { return parseRecords(o.t, o.stdout) }

func (o outcome) record() record {
	o.t.Helper()
	records := o.records()
	if len(records) != 1 {
		o.t.Fatalf("got %d records, want 1:\n%s", len(records), o.stdout)
	}
	return records[0]
}

// values returns "type value" for each finding of these types, or of all, in alphabetical order.
func (r record) values(types ...string) []string {
	var values []string
	for _, f := range r.Findings {
		if len(types) == 0 || slices.Contains(types, f.Type) {
			values = append(values, f.Type+" "+f.Value)
		}
	}
	slices.Sort(values)
	return values
}

func (r record) finding(t testing.TB, value string) finding {
	t.Helper()
	i := slices.IndexFunc(r.Findings, func(f finding) bool { return f.Value == value })
	if i < 0 {
		t.Fatalf("%s is not among %q", value, r.values())
	}
	return r.Findings[i]
}

func ids(records []record) []string {
	var ids []string
	for _, r := range records {
		ids = append(ids, filepath.Base(r.ID))
	}
	return ids
}

// jsonLines makes a document of each text, with ids from 1.
func jsonLines(texts ...string) string {
	var lines strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&lines, "{\"id\": \"%d\", \"text\": %s}\n", i+1, must(json.Marshal(text)))
	}
	return lines.String()
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if g, w := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want); g != w {
		t.Errorf("got  %s\nwant %s", g, w)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// eventually waits for something that another process brings about.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
