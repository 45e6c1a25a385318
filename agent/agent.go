// Package agent is the assay command line.
package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/sdk"
)

const (
	exitFailures    = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// gcPercent trades a few megabytes a process for a fifth less CPU time: the live heaps are tiny and the garbage is not.
const gcPercent = 250

// app is what every command shares.
type app struct {
	builtin  []sdk.Plugin
	defaults []byte
	console  *console
	// stop is done at the first interrupt. A command's own context is done at the second.
	stop context.Context
}

// runError is a failure after the work began. Any other error is bad usage or configuration.
type runError struct{ error }

// errReported says that documents failed and each has had its line.
var errReported = errors.New("some documents failed")

// Main runs the command line with these built-in plugins and this default pipeline, and returns the exit status.
func Main(builtin []sdk.Plugin, defaults []byte) int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if len(os.Args) > 1 && os.Args[1] == host.ServeCommand {
		sdk.Serve(builtin...)
		return 0
	}
	ctx, stop := interruptions()
	a := &app{builtin: builtin, defaults: defaults, console: newConsole(), stop: stop}
	err := a.rootCommand().ExecuteContext(ctx)
	a.console.clearProgress()
	_, duringRun := errors.AsType[runError](err)
	switch {
	case err == nil:
		return 0
	case stop.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errReported):
		return exitFailures
	}
	a.console.Failed(err)
	if duringRun {
		return exitFailures
	}
	return exitUsage
}

func interruptions() (second, first context.Context) {
	first, stop := context.WithCancel(context.Background())
	second, abandon := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		stop()
		<-signals
		abandon()
		time.Sleep(time.Second) // time to tidy up, unless a write to a full pipe is stuck
		os.Exit(exitInterrupted)
	}()
	return second, first
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Find the indicators in threat reports, with a reason for each",
		Example: `  assay enrich report.html
  assay enrich reports/ --to stix -o bundle.json
  assay run -c assay.hcl`,
		Version:       sdk.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	root.AddCommand(a.enrichCommand(), a.runCommand(), a.validateCommand(), a.pluginCommand(), versionCommand())
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of assay and of its plugin protocol",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintf(command.OutOrStdout(), "assay %s (plugin protocol %d, %s, %s/%s)\n",
				sdk.Version, sdk.ProtocolVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func configFlag(command *cobra.Command, path *string, usage string) {
	command.Flags().StringVarP(path, "config", "c", "", usage)
	_ = command.MarkFlagFilename("config", "hcl")
}

func completeFlag(command *cobra.Command, flag string, choices []string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
