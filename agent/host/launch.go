package host

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/assay-cti/assay/sdk"
)

// passedVariables is all of the agent's environment that a plugin sees.
var passedVariables = []string{
	"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "TZ", "XDG_CACHE_HOME", "XDG_DATA_HOME", "ASSAY_DEEP", "GOMAXPROCS", "TESSDATA_PREFIX",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"SystemRoot", "TEMP", "TMP", "USERPROFILE", "LOCALAPPDATA", "PATHEXT",
}

// instance is one life of a plugin's process.
type instance struct {
	*sdk.Client
	log  *pluginLog
	once sync.Once
}

func launch(command *exec.Cmd, relay func(line string)) (*instance, error) {
	for _, name := range passedVariables {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	log := &pluginLog{relay: relay}
	defer relaxTimers()()
	client, err := sdk.Launch(command, log)
	if err != nil {
		// go-plugin follows the cause with many lines of guesses.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("the plugin did not start: %s%s", strings.TrimRight(cause, ": "), log.lastWords())
	}
	return &instance{Client: client, log: log}, nil
}

// Kill may be called by every call that saw the process fail; each returns once it is gone.
func (i *instance) Kill() { i.once.Do(i.Client.Kill) }

// pluginLog passes on what a plugin prints, a line at a time, but only the first line of a Go crash dump.
type pluginLog struct {
	relay   func(line string)
	mutex   sync.Mutex
	partial []byte
	last    string
	// panicked says that last is the first line of a crash dump, and dumping that its stacks have begun.
	panicked, dumping bool
}

const maxLogLine = 4 << 10

func (l *pluginLog) Write(data []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for piece := range bytes.Lines(data) {
		// A line is cut rather than split, so that a secret is never shown in two halves.
		if len(l.partial) < maxLogLine {
			l.partial = append(l.partial, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			l.take(strings.TrimSpace(string(l.partial)))
			l.partial = l.partial[:0]
		}
	}
	return len(data), nil
}

func (l *pluginLog) take(line string) {
	switch {
	case line == "" || l.dumping:
	case strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "):
		l.last, l.panicked = line, true
	case l.panicked && strings.HasPrefix(line, "goroutine "):
		l.dumping = true
	default:
		if !l.panicked {
			l.last = line
		}
		l.relay(line)
	}
}

// lastWords returns the last line printed, in brackets, as the likeliest cause of a crash.
func (l *pluginLog) lastWords() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.last == "" {
		return ""
	}
	return " (" + l.last + ")"
}
