package host

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay-cti/assay/agent/config"
	"github.com/assay-cti/assay/sdk"
)

const (
	// configureTimeout is apart from the block's timeout, since loading a model may take longer than any call.
	configureTimeout = 2 * time.Minute
	closeTimeout     = 10 * time.Second
)

// Process is a configured plugin. It starts on first use, and again after it crashed or hung.
type Process struct {
	Block *config.Block
	Entry Entry
	// Setup and Offline, which leaves out the call to Connect, may be changed before the first use.
	Setup   sdk.Setup
	Offline bool

	log func(line string)
	// alone is held for writing while documents are retried one at a time, so that a crash has one suspect.
	alone sync.RWMutex

	mutex      sync.Mutex
	running    *instance
	configured *sdk.Spec
}

// Prepare finds a block's plugin and decodes its settings. It starts nothing that outlives the call.
func (c *Catalog) Prepare(ctx context.Context, block *config.Block, setup sdk.Setup, log func(line string)) (*Process, error) {
	entry, err := c.Find(ctx, block.Kind, block.Plugin)
	if err != nil {
		return nil, block.Blame(err)
	}
	return &Process{Block: block, Entry: entry, Setup: setup, log: log}, block.Decode(entry.Spec)
}

// Spec returns the plugin's spec: as configured, once it has started.
func (p *Process) Spec() sdk.Spec {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.configured != nil {
		return *p.configured
	}
	return p.Entry.Spec
}

// Start starts and configures the plugin, unless it is running.
func (p *Process) Start(ctx context.Context) error {
	_, err := p.current(ctx)
	return err
}

func (p *Process) current(ctx context.Context) (*instance, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.running != nil || ctx.Err() != nil {
		return p.running, ctx.Err()
	}
	command, err := p.Entry.command()
	if err != nil {
		return nil, p.Block.Blame(err)
	}
	started, err := launch(command, func(line string) { p.log(p.Block.Name + ": " + p.redact(line)) })
	if err != nil {
		return nil, p.Block.Blame(p.Redacted(err))
	}
	ctx, cancel := context.WithTimeout(ctx, configureTimeout)
	defer cancel()
	spec, err := started.Configure(ctx, p.Entry.Spec.Kind, p.Entry.Spec.Name, p.Block.Settings, p.Setup)
	if err == nil && !p.Offline {
		err = started.Connect(ctx)
	}
	if err != nil {
		started.Kill()
		return nil, p.Block.Blame(p.explain(started, err, configureTimeout))
	}
	p.running, p.configured = started, &spec
	return started, nil
}

// Call makes one call under the block's timeout. If it fails the process is ended, since its state is unknown.
func (p *Process) Call(ctx context.Context, call func(context.Context, *sdk.Client) error) error {
	return p.Stream(ctx, func(ctx context.Context, client *sdk.Client) error {
		ctx, cancel := context.WithTimeout(ctx, p.Block.Timeout)
		defer cancel()
		return call(ctx, client)
	})
}

// Stream is Call without a time limit.
func (p *Process) Stream(ctx context.Context, call func(context.Context, *sdk.Client) error) error {
	running, err := p.current(ctx)
	if err != nil {
		return &StartError{err}
	}
	if err = call(ctx, running.Client); err == nil || ctx.Err() != nil {
		return err
	}
	p.mutex.Lock()
	if p.running == running {
		p.running = nil
	}
	p.mutex.Unlock()
	running.Kill()
	return p.explain(running, err, p.Block.Timeout)
}

// Acknowledge tells a source its settled cursor. A refusal leaves the process alone, since it is still
// reading, and a crash is left to the reader: the next acknowledgment covers this one.
func (p *Process) Acknowledge(ctx context.Context, cursor []byte) error {
	running, err := p.current(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, p.Block.Timeout)
	defer cancel()
	if err := running.Acknowledge(ctx, cursor); !errors.Is(err, sdk.ErrPluginLost) {
		return p.explain(running, err, p.Block.Timeout)
	}
	return nil
}

// StartError says that a call was never made, because the plugin could not be started.
type StartError struct{ error }

func (e *StartError) Unwrap() error { return e.error }

func (p *Process) explain(ended *instance, err error, limit time.Duration) error {
	switch {
	case errors.Is(err, sdk.ErrPluginLost):
		err = fmt.Errorf("%w%s", err, ended.log.lastWords())
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("the plugin did not answer within its timeout of %s", limit)
	}
	return p.Redacted(err)
}

// Stop lets the plugin close, then ends its process.
func (p *Process) Stop(ctx context.Context) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.running == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	running := p.running
	p.running = nil
	err := running.Close(ctx)
	running.Kill()
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, sdk.ErrPluginLost) {
		return nil
	}
	return fmt.Errorf("%s: closing: %w", p.Block, p.explain(running, err, closeTimeout))
}

// Redacted returns err with the block's secrets blanked from its message.
func (p *Process) Redacted(err error) error {
	if err == nil || len(p.Block.Secrets) == 0 {
		return err
	}
	return redactedError{p.redact(err.Error()), err}
}

func (p *Process) redact(text string) string {
	for _, secret := range p.Block.Secrets {
		// A key of several lines is logged a line at a time.
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); line != "" {
				quoted := strconv.Quote(line)
				for _, form := range []string{line, quoted[1 : len(quoted)-1], url.QueryEscape(line), url.PathEscape(line)} {
					text = strings.ReplaceAll(text, form, "[secret]")
				}
			}
		}
	}
	return text
}

type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.cause }
