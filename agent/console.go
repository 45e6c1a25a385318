package agent

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/assay-cti/assay/agent/pipeline"
	"github.com/assay-cti/assay/sdk"
)

const (
	// progressAfter keeps the bar away from work that is over at once.
	progressAfter    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// console shares the terminal between output, messages and the progress bar.
type console struct {
	mutex        sync.Mutex
	showProgress bool
	barDrawn     bool
	started      time.Time
	nextDraw     time.Time
}

func newConsole() *console {
	now := time.Now()
	return &console{showProgress: isTerminal(os.Stderr), started: now, nextDraw: now.Add(progressAfter)}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// stdoutOutput describes standard output to a renderer.
func stdoutOutput() sdk.Output {
	if !isTerminal(os.Stdout) {
		return sdk.Output{}
	}
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	return sdk.Output{Width: width, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Write writes to standard output.
func (c *console) Write(data []byte) (int, error) {
	c.clearProgress()
	return os.Stdout.Write(data)
}

// Notice prints a message on one line.
func (c *console) Notice(message string) {
	c.clearProgress()
	fmt.Fprintln(os.Stderr, "assay:", sdk.Printable(message))
}

// Failed prints an error on one line, or each of several joined errors on a line of its own.
func (c *console) Failed(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			c.Failed(part)
		}
		return
	}
	c.Notice(strings.Join(strings.Fields(err.Error()), " "))
}

// Progress draws the bar, or a running count when the total is unknown.
func (c *console) Progress(counts pipeline.Counts, share float64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	if !c.showProgress || now.Before(c.nextDraw) {
		return
	}
	c.nextDraw, c.barDrawn = now.Add(progressInterval), true
	bar := ""
	columns, _, _ := term.GetSize(int(os.Stderr.Fd()))
	if share, progressWidth := min(share, 1), min(columns-len("100%  1000000 documents  10m00s "), 30); share > 0 && progressWidth > 0 {
		filled := int(share * float64(progressWidth))
		bar = fmt.Sprintf("%s%s %3.0f%%  ", strings.Repeat("█", filled), strings.Repeat("░", progressWidth-filled), 100*share)
	}
	fmt.Fprintf(os.Stderr, "\r\x1b[K%s%s  %s", bar, plural(counts.Records+counts.Unchanged, "document"), now.Sub(c.started).Round(time.Second))
}

func (c *console) clearProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.barDrawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.barDrawn = false
	}
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
