package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/assay-cti/assay/agent/config"
	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/output"
	"github.com/assay-cti/assay/agent/pipeline"
	"github.com/assay-cti/assay/agent/store"
	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

// commandLineSource names the inputs of enrich in records, apart from any configured source.
const commandLineSource = "command-line"

var profiles = []string{sdk.ProfileFast, sdk.ProfileDeep}

type enrichOptions struct {
	format, outputPath, configPath, profile, kind, tlp string
	only                                               []string
	all                                                bool
}

func (a *app) enrichCommand() *cobra.Command {
	var options enrichOptions
	command := &cobra.Command{
		Use:   "enrich INPUT...",
		Short: "Enrich files and print the result",
		Long: `Enrich files and print the result. An INPUT is a file, a folder, a glob, a URL, or - for standard input.

Exit status: 0 all done; 1 some documents failed, each named on standard error, and the rest were
written; 2 bad usage or configuration.`,
		Example: `  assay enrich report.html
  assay enrich reports/ --to stix -o bundle.json
  assay enrich 'feeds/**/*.jsonl.gz' --to csv -o indicators.csv
  cat alert.txt | assay enrich - --all`,
		RunE: func(_ *cobra.Command, inputs []string) error { return a.enrich(a.stop, inputs, options) },
	}
	flags := command.Flags()
	flags.StringVar(&options.format, "to", "", fmt.Sprintf("output `format`: %s (default table on a terminal, else json)", listed(a.formats())))
	flags.StringVarP(&options.outputPath, "output", "o", "", "write to this `path`; a folder gets a file for each document")
	configFlag(command, &options.configPath, "take the steps, the state folder and the format's settings from this `file`")
	flags.StringVar(&options.profile, "profile", "", "model `profile`: fast or deep (default fast)")
	flags.StringSliceVar(&options.only, "only", nil, "run only these `steps` and those they need")
	flags.StringVar(&options.kind, "kind", "", "`kind` of the documents that state none: "+listed(sdk.DocumentKinds))
	flags.StringVar(&options.tlp, "tlp", "", "give every document at least this TLP `marking`")
	flags.BoolVar(&options.all, "all", false, "include rejected findings, each with its reason")
	completeFlag(command, "to", a.formats())
	completeFlag(command, "profile", profiles)
	completeFlag(command, "kind", sdk.DocumentKinds)
	completeFlag(command, "tlp", sdk.TLPNames())
	completeFlag(command, "only", a.builtinNames(func(spec sdk.Spec) bool { return spec.Kind == sdk.KindExtractor || spec.Kind == sdk.KindScorer }))
	return command
}

func (a *app) formats() []string {
	return a.builtinNames(func(spec sdk.Spec) bool { return spec.Format != nil })
}

func (o enrichOptions) check(inputs []string) error {
	switch {
	case len(inputs) == 0:
		return errors.New("enrich needs a file, a folder or - for standard input; see 'assay enrich --help'")
	case o.kind != "" && !slices.Contains(sdk.DocumentKinds, o.kind):
		return fmt.Errorf("--kind: there is no kind %q: %s", o.kind, suggest.Hint(o.kind, sdk.DocumentKinds))
	case o.profile != "" && !slices.Contains(profiles, o.profile):
		return fmt.Errorf("--profile: there is no profile %q: %s", o.profile, suggest.Hint(o.profile, profiles))
	}
	if target, err := os.Stat(o.outputPath); err == nil && target.Mode().IsRegular() {
		if slices.ContainsFunc(inputs, func(input string) bool { return covers(input, o.outputPath, target) }) {
			return fmt.Errorf("-o: %s is also an input, and would be overwritten: remove it, or write elsewhere", o.outputPath)
		}
	}
	return nil
}

// covers reports whether an input is the file at path, a folder above it or a glob that matches either.
func covers(input, path string, file os.FileInfo) bool {
	if info, err := os.Stat(input); err == nil && os.SameFile(info, file) {
		return true
	}
	pattern, patternErr := filepath.Abs(input)
	path, pathErr := filepath.Abs(path)
	matches := func(pattern string) bool { matched, _ := doublestar.PathMatch(pattern, path); return matched }
	return patternErr == nil && pathErr == nil && (strings.HasPrefix(path, pattern+string(filepath.Separator)) || matches(pattern) || matches(filepath.Join(pattern, "**")))
}

// sinkBlock returns the configured block that has the format's name, or one with default settings.
func (o enrichOptions) sinkBlock(cfg *config.Config) *config.Block {
	format := o.format
	if format == "" {
		format = "json"
		if o.outputPath == "" && isTerminal(os.Stdout) {
			format = "table"
		}
	}
	for _, block := range cfg.Enabled(sdk.KindSink) {
		if block.Name == format {
			return block
		}
	}
	return config.Implied(sdk.KindSink, format, format, nil)
}

func (a *app) enrich(ctx context.Context, inputs []string, options enrichOptions) error {
	if err := options.check(inputs); err != nil {
		return err
	}
	marking, err := sdk.ParseTLP(options.tlp)
	if err != nil {
		return fmt.Errorf("--tlp: %w", err)
	}
	cfg, err := config.Load(a.defaults, options.configPath)
	if err != nil {
		return err
	}
	cfg.Profile = cmp.Or(options.profile, cfg.Profile)
	source := config.Implied(sdk.KindSource, commandLineSource, "file", map[string][]string{"paths": inputs})
	built, err := a.assemble(ctx, cfg, []*config.Block{source, options.sinkBlock(cfg)}, options.only)
	if err != nil {
		return err
	}
	sink := built.sinks[0]
	if sink.Entry.Spec.Format == nil {
		return fmt.Errorf("--to: %s delivers by itself and writes no output: use it with 'assay run'", sink.Block)
	}
	source.TLP, source.DocumentKind = marking, options.kind
	sink.Block.All, sink.Block.Path = sink.Block.All || options.all, options.outputPath

	defer built.stop(ctx) //nolint:errcheck // execute reports this, unless an earlier error matters more
	if err := built.start(ctx, options.outputPath, cfg.StateDir); err != nil {
		return err
	}
	run := &pipeline.Pipeline{}
	if cfg.StateDir == "" && built.plan.NeedsStore() {
		if cfg.StateDir, err = os.MkdirTemp("", "assay-state-"); err != nil {
			return err
		}
		defer os.RemoveAll(cfg.StateDir)
	}
	if cfg.StateDir != "" {
		if run.Store, err = store.Open(ctx, cfg.StateDir); err != nil {
			return err
		}
		defer run.Store.Close()
	}
	destination, err := a.enrichDestination(sink, options.outputPath)
	if err != nil {
		return fmt.Errorf("-o: %w", err)
	}
	defer destination.Discard()
	run.Sinks = []*pipeline.Sink{{Process: sink, Destination: destination}}
	counts, err := built.execute(ctx, ctx, run)
	if err == nil && counts.Records == 0 {
		a.console.Notice("the input holds no documents")
	}
	return err
}

func (a *app) enrichDestination(sink *host.Process, path string) (output.Destination, error) {
	switch {
	case isStdout(path):
		return output.NewStream(sink, output.Pipe(a.console), stdoutOutput()), nil
	case output.IsFolder(path):
		return output.Folder{Process: sink, Path: path}, nil
	}
	target, err := output.Replace(path)
	return output.NewStream(sink, target, sdk.Output{}), err
}

func isStdout(path string) bool { return path == "" || path == "-" || path == "/dev/stdout" }
