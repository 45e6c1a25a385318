// Package host finds plugins, and runs and supervises their processes.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

const (
	executablePrefix = "assay-plugin-"
	describeTimeout  = 20 * time.Second
)

// Entry is a plugin that can be started.
type Entry struct {
	Spec sdk.Spec
	// Executable is empty for a built-in plugin.
	Executable string
}

// Catalog knows the built-in plugins and the folder of outside ones.
type Catalog struct {
	builtin []Entry
	folder  string
}

// NewCatalog returns a catalog that looks in folder, or if that is empty in $ASSAY_PLUGIN_DIR, or
// else in the user's configuration folder.
func NewCatalog(builtin []sdk.Plugin, folder string) (*Catalog, error) {
	if folder == "" {
		folder = os.Getenv("ASSAY_PLUGIN_DIR")
	}
	if base, err := os.UserConfigDir(); folder == "" && err == nil {
		folder = filepath.Join(base, "assay", "plugins")
	}
	catalog := &Catalog{folder: folder}
	for _, plugin := range builtin {
		spec, err := sdk.SpecOf(plugin)
		if err != nil {
			return nil, err
		}
		catalog.builtin = append(catalog.builtin, Entry{Spec: spec})
	}
	return catalog, nil
}

// outside returns the executables in the plugin folder by the name that they stand for.
func (c *Catalog) outside() map[string]string {
	executables := map[string]string{}
	files, _ := os.ReadDir(c.folder) // most users have no such folder
	for _, file := range files {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(file.Name(), ".exe"), executablePrefix); ok && !file.IsDir() {
			executables[name], _ = filepath.Abs(filepath.Join(c.folder, file.Name()))
		}
	}
	return executables
}

// Named returns the plugins, of any kind, that a name or an executable's path stands for. A built-in
// name always means the built-in plugin.
func (c *Catalog) Named(ctx context.Context, name string) ([]Entry, error) {
	return c.named(ctx, "", name)
}

// named uses the kind only to word its error.
func (c *Catalog) named(ctx context.Context, kind sdk.Kind, name string) ([]Entry, error) {
	if strings.ContainsAny(name, `/\`) {
		return describe(ctx, name)
	}
	otherName := func(e Entry) bool { return e.Spec.Name != name }
	if entries := slices.DeleteFunc(slices.Clone(c.builtin), otherName); len(entries) > 0 {
		return entries, nil
	}
	outside := c.outside()
	if executable, found := outside[name]; found {
		entries, err := describe(ctx, executable)
		if entries = slices.DeleteFunc(entries, otherName); err == nil && len(entries) == 0 {
			err = fmt.Errorf("%s holds no plugin named %q", executable, name)
		}
		return entries, err
	}
	known := slices.Collect(maps.Keys(outside))
	for _, entry := range c.builtin {
		if kind == "" || entry.Spec.Kind == kind {
			known = append(known, entry.Spec.Name)
		}
	}
	return nil, fmt.Errorf("no %s %q is built in or in %s: %s", cmp.Or(kind, "plugin"), name, c.folder, suggest.Hint(name, known))
}

// Find returns the plugin of this kind that a name or an executable's path stands for.
func (c *Catalog) Find(ctx context.Context, kind sdk.Kind, name string) (Entry, error) {
	entries, err := c.named(ctx, kind, name)
	if err != nil {
		return Entry{}, err
	}
	for _, entry := range entries {
		if entry.Spec.Kind == kind {
			return entry, nil
		}
	}
	return Entry{}, fmt.Errorf("the plugin %q is of kind %s, not %s", name, entries[0].Spec.Kind, kind)
}

// List returns every plugin in pipeline order, with an error for those that do not start.
func (c *Catalog) List(ctx context.Context) ([]Entry, error) {
	entries := slices.Clone(c.builtin)
	var problems []error
	for _, executable := range c.outside() {
		described, err := describe(ctx, executable)
		entries, problems = append(entries, described...), append(problems, err)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		if order := slices.Index(sdk.Kinds, a.Spec.Kind) - slices.Index(sdk.Kinds, b.Spec.Kind); order != 0 {
			return order
		}
		return strings.Compare(a.Executable, b.Executable)
	})
	return entries, errors.Join(problems...)
}

// describe starts an outside plugin just long enough to ask what it is.
func describe(ctx context.Context, executable string) ([]Entry, error) {
	running, err := launch(exec.Command(executable), func(string) {})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", executable, err)
	}
	defer running.Kill()
	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	specs, err := running.Describe(ctx)
	if err == nil && len(specs) == 0 {
		err = errors.New("it describes no plugin")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", executable, err)
	}
	entries := make([]Entry, len(specs))
	for i, spec := range specs {
		entries[i] = Entry{spec, executable}
	}
	return entries, nil
}

// command returns the command that serves the plugin. A built-in one's arguments only show in process lists.
func (e Entry) command() (*exec.Cmd, error) {
	if e.Executable != "" {
		return exec.Command(e.Executable), nil
	}
	self, err := os.Executable()
	return exec.Command(self, ServeCommand, string(e.Spec.Kind), e.Spec.Name), err
}

// ServeCommand is the argument that makes the assay binary serve its built-in plugins.
const ServeCommand = "serve-plugin"
