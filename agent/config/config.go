// Package config reads the HCL configuration and decodes each block against its plugin's settings.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-cti/assay/sdk"
)

// Config is the default pipeline with the user's file laid over it.
type Config struct {
	// StateDir and PluginDir are absolute, or empty when the file names none.
	StateDir  string
	PluginDir string
	Profile   string
	// Blocks is in file order, the default steps first. It includes those that are turned off.
	Blocks []*Block
}

var topSettings = []sdk.Setting{
	{Name: "state_dir", Type: sdk.SettingPath},
	{Name: "plugin_dir", Type: sdk.SettingPath},
	{Name: "profile", Type: sdk.SettingString, Choices: []string{sdk.ProfileFast, sdk.ProfileDeep}},
}

// Load reads the default pipeline, then the file at path unless that is empty.
func Load(defaults []byte, path string) (*Config, error) {
	config := &Config{Profile: sdk.ProfileFast}
	if err := config.overlay(defaults, "default configuration", "."); err != nil || path == "" {
		return config, err
	}
	source, err := readText(path)
	if err != nil {
		return nil, err
	}
	return config, config.overlay(source, path, filepath.Dir(path))
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

func (c *Config) overlay(source []byte, name, folder string) error {
	file, diagnostics := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return fromDiagnostics(diagnostics[:1]) // the rest are echoes of the first
	}
	schema := &hcl.BodySchema{}
	for _, setting := range topSettings {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: setting.Name})
	}
	for _, kind := range sdk.Kinds {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: string(kind), LabelNames: []string{"name"}})
	}
	content, diagnostics := file.Body.Content(schema)
	scope := newScope(folder)
	values, err := scope.decodeAll(content.Attributes, topSettings)
	take(values, "state_dir", &c.StateDir)
	take(values, "plugin_dir", &c.PluginDir)
	take(values, "profile", &c.Profile)
	problems := []error{fromDiagnostics(diagnostics), err}

	defaults := slices.Clone(c.Blocks)
	for _, parsed := range content.Blocks {
		block, err := newBlock(parsed, scope)
		problems = append(problems, err)
		switch i := slices.IndexFunc(c.Blocks, block.clashesWith); {
		case i < 0:
			c.Blocks = append(c.Blocks, block)
		case slices.Contains(defaults, c.Blocks[i]):
			c.Blocks[i] = block
		default:
			problems = append(problems, block.Blame(fmt.Errorf("the name is already used on line %d", c.Blocks[i].header.Start.Line)))
		}
	}
	return errors.Join(problems...)
}

// Enabled returns the blocks of these kinds that are not turned off.
func (c *Config) Enabled(kinds ...sdk.Kind) []*Block {
	return slices.DeleteFunc(slices.Clone(c.Blocks), func(b *Block) bool { return !b.Enabled || !slices.Contains(kinds, b.Kind) })
}

// take stores the named value, when the user gave one.
func take[T any](values map[string]any, name string, target *T) {
	if value, given := values[name].(T); given {
		*target = value
	}
}

// at prefixes an error with its file, line and column, when it has them. The source line is never
// quoted, since it may hold a secret.
func at(place hcl.Range, err error) error {
	if place.Filename == "" {
		return err
	}
	return fmt.Errorf("%s:%d:%d: %w", place.Filename, place.Start.Line, place.Start.Column, err)
}

func fromDiagnostics(diagnostics hcl.Diagnostics) error {
	var problems []error
	for _, diagnostic := range diagnostics {
		err := errors.New(strings.Join(strings.Fields(diagnostic.Summary+": "+diagnostic.Detail), " "))
		if diagnostic.Subject != nil {
			err = at(*diagnostic.Subject, err)
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
