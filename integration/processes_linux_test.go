package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// children maps the ids of a process's children to their arguments.
func children(pid int) map[int]string {
	found := map[int]string{}
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		content, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(content)) {
			arguments, _ := os.ReadFile("/proc/" + child + "/cmdline")
			_, rest, _ := strings.Cut(string(arguments), "\x00")
			found[must(strconv.Atoi(child))] = strings.TrimSpace(strings.ReplaceAll(rest, "\x00", " "))
		}
	}
	return found
}

func isAlive(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(status), ") Z ")
}

func TestPluginsAreProcessesThatDieWithTheAgent(t *testing.T) {
	d := newDesk(t, "inbox/a.txt", "evil-host[.]com", "a.hcl", `
		source "file" { paths = ["inbox"] }
		extractor "unneeded" {
			plugin = "test"
			when   = kind == "advisory"
		}
		sink "json" { path = "out.jsonl" }`)
	sockets := must(os.MkdirTemp("", "s"))
	defer os.RemoveAll(sockets)
	d.env = []string{"TMPDIR=" + sockets}
	agent := d.command("run", "-c", "a.hcl")
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = agent.Process.Kill() }()
	eventually(t, "the first file is written", func() bool { return d.read("out.jsonl") != "" })

	var running []string
	for pid, arguments := range children(agent.Process.Pid) {
		running = append(running, strings.TrimPrefix(arguments, "serve-plugin "))
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	slices.Sort(running)
	equal(t, running, []string{"extractor attack", "extractor entities", "extractor indicators", "extractor text", "scorer context", "sink json", "source file"})
	d.write("inbox/b.txt", "other-host[.]com")
	eventually(t, "the restarted plugins write the second", func() bool { return strings.Contains(d.read("out.jsonl"), "other-host.com") })
	equal(t, ids(parseRecords(t, d.read("out.jsonl"))), []string{"a.txt", "b.txt"})

	for _, folder := range must(os.ReadDir(sockets)) {
		equal(t, must(folder.Info()).Mode().Perm(), os.FileMode(0o700))
	}
	plugins := children(agent.Process.Pid)
	equal(t, len(plugins), 7)
	_ = agent.Process.Kill()
	_ = agent.Wait()
	for pid, name := range plugins {
		eventually(t, name+" has exited", func() bool { return !isAlive(pid) })
	}
	equal(t, len(must(os.ReadDir(sockets))), 0)
}

func TestTerminationDrains(t *testing.T) {
	d := newDesk(t, "inbox/a.txt", "evil-host[.]com", "a.hcl", `
		source "file" { paths = ["inbox"] }
		sink "json" { path = "out.jsonl" }
		sink "stix" { path = "bundle.json" }`)
	agent := d.command("run", "-c", "a.hcl")
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the file is written", func() bool { return d.read("out.jsonl") != "" })
	_ = os.Remove(d.path("out.jsonl")) // as log rotation does
	d.write("inbox/b.txt", "other-host[.]com")
	eventually(t, "a new file is begun", func() bool { return strings.Contains(d.read("out.jsonl"), "other-host.com") })
	for pid := range children(agent.Process.Pid) { // every process, as systemd does
		_ = syscall.Kill(pid, syscall.SIGTERM)
	}
	_ = agent.Process.Signal(syscall.SIGTERM)
	if err := agent.Wait(); err != nil {
		t.Fatal(err)
	}
	contains(t, d.read("bundle.json"), "evil-host.com")
}
