package integration

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-cti/assay/plugins/extractor/indicators"
	"github.com/assay-cti/assay/sdk"
)

// Each figure is the median of this many runs, and the contenders take turns.
const rounds = 3

type report struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

func readReports(reader io.Reader) []report {
	var reports []report
	for decoder := json.NewDecoder(reader); decoder.More(); {
		var r report
		if err := decoder.Decode(&r); err != nil {
			panic(err)
		}
		reports = append(reports, r)
	}
	return reports
}

func realReports(b *testing.B) []report {
	var reports []report
	for _, path := range must(filepath.Glob(shared(b, "data/reports/weak_*.jsonl.gz"))) {
		file := must(os.Open(path))
		reports = append(reports, readReports(must(gzip.NewReader(file)))...)
		_ = file.Close()
	}
	return reports
}

func (d *desk) writeReports(name string, reports []report) {
	var lines []byte
	for _, r := range reports {
		lines = append(append(lines, must(json.Marshal(r))...), '\n')
	}
	d.write(name, string(lines))
}

type cost struct {
	cpu, wall float64 // seconds
}

// measure counts a command's children too, since it waits for them.
func measure(b *testing.B, command *exec.Cmd) cost {
	b.Helper()
	started := time.Now()
	if err := command.Run(); err != nil {
		b.Fatal(command, err)
	}
	return cost{(command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), time.Since(started).Seconds()}
}

func measureCall(call func()) cost {
	cpu := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	before, started := cpu(), time.Now()
	call()
	return cost{cpu() - before, time.Since(started).Seconds()}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func medians(contenders ...func() cost) []cost { return mediansOf(rounds, contenders...) }

func mediansOf(rounds int, contenders ...func() cost) []cost {
	cpu, wall := make([][]float64, len(contenders)), make([][]float64, len(contenders))
	for range rounds {
		for i, run := range contenders {
			spent := run()
			cpu[i], wall[i] = append(cpu[i], spent.cpu), append(wall[i], spent.wall)
		}
	}
	costs := make([]cost, len(contenders))
	for i := range costs {
		costs[i] = cost{median(cpu[i]), median(wall[i])}
	}
	return costs
}

func (d *desk) timed(b *testing.B, args ...string) func() cost {
	return func() cost { return measure(b, d.command(args...)) }
}

func BenchmarkIndicators(b *testing.B) {
	d := &desk{t: b, dir: b.TempDir()}
	peer := func(args ...string) *exec.Cmd {
		return exec.Command(tool(b, "node"), append([]string{"peers/ioc-extractor.cjs"}, args...)...)
	}
	all := realReports(b)
	d.writeReports("all.jsonl", all)
	d.write("in.jsonl", string(must(peer(d.path("all.jsonl"), "5000").Output())))
	var documents []*sdk.Document
	bytes := 0
	for _, r := range readReports(strings.NewReader(d.read("in.jsonl"))) {
		documents, bytes = append(documents, &sdk.Document{Text: r.Text}), bytes+len(r.Text)
	}
	d.write("run.hcl", "source \"file\" { paths = [\"in.jsonl\"] }\nsink \"json\" { path = \"/dev/null\" }")
	costs := medians(
		func() cost { return measure(b, peer(d.path("in.jsonl"))) },
		func() cost { return measureCall(func() { indicators.New().Process(context.Background(), documents) }) },
		d.timed(b, "enrich", "in.jsonl", "--only", "indicators"),
		d.timed(b, "enrich", "in.jsonl"),
		d.timed(b, "enrich", "in.jsonl", "--to", "stix"),
		d.timed(b, "enrich", "in.jsonl", "--to", "openioc"),
		d.timed(b, "enrich", "in.jsonl", "--to", "navigator"),
		d.timed(b, "enrich", "in.jsonl", "--to", "csv"),
		d.timed(b, "enrich", "in.jsonl", "--to", "table"),
		func() cost {
			_ = os.RemoveAll(d.path("state"))
			return measure(b, d.command("run", "-c", "run.hcl", "--once"))
		})
	b.Logf("%d reports, %.1f MB; left out %d that the peer does not finish in 5 s", len(documents), float64(bytes)/1e6, len(all)-len(documents))
	for i, name := range []string{"ioc-extractor", "scanner alone", "--only indicators", "all steps, json", "all steps, stix", "all steps, openioc", "all steps, navigator", "all steps, csv", "all steps, table", "run --once"} {
		b.Logf("%-20s CPU %.2f s, %.3f of the peer's; wall %.2f s", name, costs[i].cpu, costs[i].cpu/costs[0].cpu, costs[i].wall)
	}
}

func BenchmarkOneFile(b *testing.B) {
	d := &desk{t: b, dir: b.TempDir()}
	d.write("scans.hcl", `extractor "text" { ocr = "scans" }`)
	b.Logf("the first PDF on a machine: %.1f s", measure(b, d.command("enrich", shared(b, "data/reports/raw/prism-247bc49a.pdf"))).wall)
	for _, name := range []string{"cisa-aa20-302a.pdf", "prism-44318107.pdf", "prism-b9da9325.pdf", "cisa-aa20-302a.docx", "unit42-mallox.html", "unit42-jinxloader.txt"} {
		path := shared(b, "data/reports/raw/"+name)
		costs := medians(func() cost { return measure(b, exec.Command(tool(b, "iocsearcher"), "-f", path, "-o", d.path("out"))) },
			d.timed(b, "enrich", path), d.timed(b, "enrich", path, "-c", "scans.hcl"))
		b.Logf("%-22s wall: iocsearcher %.2f s, assay %.2f s, without OCR of pictures %.2f s", name, costs[0].wall, costs[1].wall, costs[2].wall)
	}
}

// peakMegabytes samples the proportional set size of the agent and its plugins together.
func peakMegabytes(b *testing.B, command *exec.Cmd) float64 {
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() { _ = command.Wait() }()
	peak := 0
	for pid := command.Process.Pid; isAlive(pid); time.Sleep(5 * time.Millisecond) {
		processes, total := children(pid), 0
		processes[pid] = "agent"
		for process := range processes {
			rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", process))
			var kilobytes int
			_, field, _ := strings.Cut(string(rollup), "\nPss:")
			_, _ = fmt.Sscan(field, &kilobytes)
			total += kilobytes
		}
		peak = max(peak, total)
	}
	return float64(peak) / 1000
}

func (d *desk) logCost(b *testing.B, name string) {
	command := d.command("enrich", name)
	peak := peakMegabytes(b, command)
	b.Logf("%-18s CPU %.2f s, peak %.0f MB", name, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), peak)
}

func BenchmarkManyDocuments(b *testing.B) {
	d := &desk{t: b, dir: b.TempDir()}
	thousand := realReports(b)[:1000]
	for _, count := range []int{1000, 10_000} {
		reports := slices.Repeat(thousand, count/1000)
		for i := range reports {
			reports[i].ID = fmt.Sprint(i)
		}
		d.writeReports(fmt.Sprint(count, ".jsonl"), reports)
		d.logCost(b, fmt.Sprint(count, ".jsonl"))
	}
}

func BenchmarkLongLine(b *testing.B) {
	const size = 10_000_000
	d := &desk{t: b, dir: b.TempDir()}
	var all strings.Builder
	for _, r := range realReports(b) {
		all.WriteString(r.Text + "\n\n")
	}
	prose := strings.ToValidUTF8(all.String()[:size], "")
	repeated := func(piece string) string { return strings.Repeat(piece, size/len(piece)) }
	for _, file := range [][2]string{
		{"prose", prose}, {"prose-on-a-line", strings.NewReplacer("\n", " ", "\r", " ").Replace(prose)},
		{"one-word", repeated("Q")}, {"dotted", repeated("x1.")}, {"spaces", "a" + repeated(" ") + "b"}, {"one-url", "http://a-host.com" + repeated("/../t")},
	} {
		d.write(file[0]+".txt", file[1])
		d.logCost(b, file[0]+".txt")
	}
}
