package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-cti/assay/agent/config"
	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/output"
	"github.com/assay-cti/assay/agent/pipeline"
	"github.com/assay-cti/assay/agent/store"
	"github.com/assay-cti/assay/sdk"
)

func (a *app) runCommand() *cobra.Command {
	var configPath string
	var once bool
	command := &cobra.Command{
		Use:   "run -c FILE",
		Short: "Run the agent: read the configured sources and feed the sinks",
		Long: `Run the agent: read the configured sources and feed the sinks. It remembers what it has seen, so a
document is enriched again only when it changes. An interrupt stops the sources and finishes what
was read; a second one stops at once.`,
		Example: `  assay run -c assay.hcl
  assay run -c assay.hcl --once`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.run(command.Context(), configPath, once) },
	}
	configFlag(command, &configPath, "the configuration `file`")
	_ = command.MarkFlagRequired("config")
	command.Flags().BoolVar(&once, "once", false, "drain the sources and exit")
	return command
}

func (a *app) validateCommand() *cobra.Command {
	var configPath string
	command := &cobra.Command{
		Use:     "validate -c FILE",
		Short:   "Check a configuration, offline and without changing anything",
		Example: "  assay validate -c assay.hcl",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, built, err := a.assembleFile(a.stop, configPath)
			if err != nil {
				return err
			}
			err = sideBySide(built.processes(), func(_ int, process *host.Process) error {
				process.Offline = true
				return process.Start(a.stop)
			})
			if err = errors.Join(err, built.stop(a.stop)); err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "%s is valid: %s, %s, steps %s\n",
				configPath, plural(len(built.sources), "source"), plural(len(built.sinks), "sink"), built.plan)
			return nil
		},
	}
	configFlag(command, &configPath, "the configuration `file`")
	_ = command.MarkFlagRequired("config")
	return command
}

func (a *app) assembleFile(ctx context.Context, path string) (*config.Config, *assembly, error) {
	if path == "" {
		return nil, nil, errors.New("-c needs the name of a file")
	}
	cfg, err := config.Load(a.defaults, path)
	if err != nil {
		return nil, nil, err
	}
	built, err := a.assemble(ctx, cfg, cfg.Enabled(sdk.KindSource, sdk.KindSink), nil)
	if err != nil {
		return nil, nil, err
	}
	writers := map[string]*config.Block{}
	for _, sink := range built.sinks {
		place := sink.Block.Path
		if isStdout(place) {
			place = "standard output"
		} else if output.IsFolder(place) && sink.Entry.Spec.Format != nil {
			place = filepath.Join(place, "*"+sink.Entry.Spec.Format.Extension)
		}
		if sink.Entry.Spec.Format == nil {
			continue
		}
		if other := writers[place]; other != nil {
			return nil, nil, sink.Block.Blame(fmt.Errorf("%s also writes to %s: give each a path of its own", other, place))
		}
		writers[place] = sink.Block
	}
	return cfg, built, nil
}

func (a *app) run(ctx context.Context, configPath string, once bool) error {
	cfg, built, err := a.assembleFile(a.stop, configPath)
	if err != nil {
		return err
	}
	if len(built.sources) == 0 {
		return fmt.Errorf(`%s has no source: add one, such as source "file" { paths = ["inbox"] }`, configPath)
	}
	if len(built.sinks) == 0 {
		return fmt.Errorf(`%s has no sink: add one, such as sink "json" { path = "records.jsonl" }`, configPath)
	}
	outputs := []string{cmp.Or(cfg.StateDir, filepath.Join(filepath.Dir(configPath), "state"))}
	for _, sink := range built.sinks {
		outputs = append(outputs, sink.Block.Path)
	}
	defer built.stop(ctx) //nolint:errcheck // execute reports this, unless an earlier error matters more
	if err := built.start(a.stop, outputs...); err != nil {
		return err
	}
	run := &pipeline.Pipeline{Resume: true, Follow: !once}
	if run.Store, err = store.Open(ctx, outputs[0]); err != nil {
		return err
	}
	defer run.Store.Close()
	for _, sink := range built.sinks {
		destination, err := a.runDestination(sink)
		if err != nil {
			return sink.Block.Blame(&sdk.SettingError{Setting: "path", Err: err})
		}
		if destination != nil {
			defer destination.Discard()
		}
		run.Sinks = append(run.Sinks, &pipeline.Sink{Process: sink, Destination: destination})
	}
	a.console.showProgress = a.console.showProgress && once
	counts, err := built.execute(ctx, a.stop, run)
	if err == nil || errors.Is(err, errReported) {
		a.console.Notice(fmt.Sprintf("%s enriched, %d unchanged, %s", plural(counts.Records, "document"), counts.Unchanged, plural(counts.Failures, "failure")))
	}
	switch {
	case a.stop.Err() == nil || err != nil && !errors.Is(err, errReported):
		return err
	case once:
		a.console.Notice("interrupted: the next run goes on from here")
		return a.stop.Err()
	}
	return nil // a service that was asked to stop has not failed
}

// runDestination returns nil for a file that has to be written whole.
func (a *app) runDestination(sink *host.Process) (output.Destination, error) {
	format, path := sink.Entry.Spec.Format, sink.Block.Path
	switch {
	case format == nil:
		return output.Remote{Process: sink}, nil
	case isStdout(path) || output.IsFolder(path):
		return a.enrichDestination(sink, path)
	case !format.Appendable:
		trial, err := output.Replace(path)
		if err == nil {
			trial.Discard()
		}
		return nil, err
	}
	return output.NewLog(sink, path)
}
