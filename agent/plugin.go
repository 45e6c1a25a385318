package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-cti/assay/agent/config"
	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

func (a *app) pluginCommand() *cobra.Command {
	var configPath string
	// withCatalog adapts a subcommand that needs the configuration and the catalog.
	withCatalog := func(work func(*config.Config, *host.Catalog, []string) error) func(*cobra.Command, []string) error {
		return func(_ *cobra.Command, args []string) error {
			cfg, err := config.Load(a.defaults, configPath)
			if err != nil {
				return err
			}
			catalog, err := host.NewCatalog(a.builtin, cfg.PluginDir)
			if err != nil {
				return err
			}
			return work(cfg, catalog, args)
		}
	}
	names := cobra.FixedCompletions(a.builtinNames(func(sdk.Spec) bool { return true }), cobra.ShellCompDirectiveNoFileComp)
	list := &cobra.Command{Use: "list", Short: "List the built-in plugins and those in the plugin folder", Args: cobra.NoArgs, RunE: withCatalog(a.listPlugins)}
	show := &cobra.Command{
		Use: "show NAME", Short: "Describe a plugin and its settings", Example: "  assay plugin show stix",
		Args: usage(cobra.ExactArgs(1)), ValidArgsFunction: names, RunE: withCatalog(a.showPlugin),
	}
	run := &cobra.Command{
		Use: "run [-c FILE] NAME COMMAND [ARGUMENT...]", Short: "Run one of a plugin's own commands",
		Args: usage(cobra.MinimumNArgs(2)), ValidArgsFunction: names, RunE: withCatalog(a.runPlugin),
	}
	run.Flags().SetInterspersed(false) // later flags are the plugin's
	parent := &cobra.Command{
		Use: "plugin", Short: "List, describe and run plugins",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("there is no command 'plugin %s': %s", args[0], suggest.Hint(args[0], []string{"list", "show", "run"}))
			}
			return command.Help()
		},
	}
	for _, command := range []*cobra.Command{list, show, run} {
		configFlag(command, &configPath, "take the plugin folder and settings from this `file`")
		parent.AddCommand(command)
	}
	return parent
}

// usage words a wrong number of arguments as the command's form.
func usage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if check(command, args) != nil {
			return errors.New("usage: " + command.UseLine())
		}
		return nil
	}
}

func (a *app) builtinNames(keep func(sdk.Spec) bool) []string {
	var names []string
	for _, plugin := range a.builtin {
		if spec := plugin.Describe(); keep(spec) && !slices.Contains(names, spec.Name) {
			names = append(names, spec.Name)
		}
	}
	return names
}

func listed(names []string) string { return strings.Join(names, ", ") }

func (a *app) listPlugins(_ *config.Config, catalog *host.Catalog, _ []string) error {
	entries, err := catalog.List(a.stop)
	table := tabwriter.NewWriter(a.console, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tNAME\tVERSION\tFROM\tSUMMARY")
	for _, entry := range entries {
		spec := entry.Spec
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", spec.Kind, spec.Name, spec.Version, cmp.Or(entry.Executable, "built in"), spec.Summary)
	}
	return errors.Join(table.Flush(), err)
}

func (a *app) showPlugin(_ *config.Config, catalog *host.Catalog, args []string) error {
	entries, err := catalog.Named(a.stop, args[0])
	for _, entry := range entries {
		describePlugin(a.console, entry)
	}
	return err
}

func describePlugin(w io.Writer, entry host.Entry) {
	spec := entry.Spec
	fmt.Fprintf(w, "%s %q %s (%s)\n%s\n", spec.Kind, spec.Name, spec.Version, cmp.Or(entry.Executable, "built in"), spec.Summary)
	for _, fact := range [][2]string{{"Consumes", listed(spec.Consumes)}, {"Produces", listed(spec.Produces)}, {"Only for", listed(spec.DocumentKinds)}} {
		if fact[1] != "" {
			fmt.Fprintf(w, "%s: %s\n", fact[0], fact[1])
		}
	}
	if len(spec.Settings) > 0 {
		fmt.Fprintln(w, "\nSettings:")
	}
	for _, setting := range spec.Settings {
		fmt.Fprintf(w, "  %s (%s)\n      %s\n", setting.Name, listed(settingFacts(setting)), setting.Help)
	}
	if len(spec.Commands) > 0 {
		fmt.Fprintln(w, "\nCommands:")
	}
	for _, command := range spec.Commands {
		fmt.Fprintf(w, "  %s\n      %s\n", command.Name, command.Summary)
	}
}

func settingFacts(setting sdk.Setting) []string {
	facts := []string{string(setting.Type)}
	if setting.Required {
		facts = append(facts, "required")
	}
	if setting.Secret {
		facts = append(facts, "secret")
	}
	if len(setting.Choices) > 0 {
		facts = append(facts, strings.Join(setting.Choices, " | "))
	}
	if value := string(setting.Default); value != "" {
		if duration, err := time.ParseDuration(value + "ns"); setting.Type == sdk.SettingDuration && err == nil {
			value = fmt.Sprintf("%q", duration)
		}
		facts = append(facts, "default "+value)
	}
	return facts
}

// runPlugin takes NAME as a configured block, so that the command has its settings, or else as a plugin.
func (a *app) runPlugin(cfg *config.Config, catalog *host.Catalog, args []string) error {
	name, commandName := args[0], args[1]
	blocks := slices.DeleteFunc(slices.Clone(cfg.Blocks), func(block *config.Block) bool { return block.Name != name })
	if len(blocks) == 0 {
		entries, err := catalog.Named(a.stop, name)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			blocks = append(blocks, config.Implied(entry.Spec.Kind, name, name, nil))
		}
	}
	var known []string
	for _, block := range blocks {
		entry, err := catalog.Find(a.stop, block.Kind, block.Plugin)
		if err != nil {
			return block.Blame(err)
		}
		for _, command := range entry.Spec.Commands {
			if known = append(known, command.Name); command.Name == commandName {
				return a.runPluginCommand(cfg, catalog, block, commandName, args[2:])
			}
		}
	}
	return fmt.Errorf("%s has no command %q: %s", name, commandName, suggest.Hint(commandName, known))
}

func (a *app) runPluginCommand(cfg *config.Config, catalog *host.Catalog, block *config.Block, name string, args []string) error {
	process, err := catalog.Prepare(a.stop, block, sdk.Setup{Profile: cfg.Profile}, a.console.Notice)
	if err == nil {
		err = process.Start(a.stop)
	}
	if err != nil {
		return err
	}
	err = process.Stream(a.stop, func(ctx context.Context, client *sdk.Client) error {
		return client.RunCommand(ctx, name, args, a.console)
	})
	if err = errors.Join(err, process.Stop(a.stop)); err != nil {
		return runError{err}
	}
	return nil
}
