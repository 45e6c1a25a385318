package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

// Block is one source, extractor, scorer or sink. The fields after Enabled are set by Decode.
type Block struct {
	Kind sdk.Kind
	Name string
	// Plugin is a plugin's name, or the absolute path of its executable.
	Plugin  string
	Enabled bool

	Timeout time.Duration
	// When filters what a step or sink gets. It is nil when there is no filter.
	When *Condition
	// TLP is the least strict marking of a source's documents, and DocumentKind their kind unless they state one.
	TLP          sdk.TLP
	DocumentKind string
	// MaxTLP, All and Path belong to sinks. Path ends in a separator if the user's did.
	MaxTLP sdk.TLP
	All    bool
	Path   string
	// Settings is the JSON object for the plugin, and Secrets the values in it to keep out of messages.
	Settings []byte
	Secrets  []string
	// PublicSettings is Settings without the secret ones.
	PublicSettings []byte

	header     hcl.Range
	attributes hcl.Attributes
	scope      *scope
}

const defaultTimeout = time.Minute

var identitySettings = []sdk.Setting{
	{Name: "plugin", Type: sdk.SettingString},
	{Name: "enabled", Type: sdk.SettingBool},
}

// agentSettings lists what the agent itself reads from a block of this plugin, beside identitySettings and when.
func agentSettings(spec sdk.Spec) []sdk.Setting {
	markings := append(sdk.TLPNames(), "white")
	settings := []sdk.Setting{{Name: "timeout", Type: sdk.SettingDuration}}
	if spec.Kind == sdk.KindSource {
		settings = append(settings,
			sdk.Setting{Name: "tlp", Type: sdk.SettingString, Choices: markings},
			sdk.Setting{Name: "kind", Type: sdk.SettingString, Choices: sdk.DocumentKinds})
	}
	if spec.Kind == sdk.KindSink {
		settings = append(settings,
			sdk.Setting{Name: "max_tlp", Type: sdk.SettingString, Choices: markings},
			sdk.Setting{Name: "all", Type: sdk.SettingBool})
	}
	if spec.Format != nil {
		settings = append(settings, sdk.Setting{Name: "path", Type: sdk.SettingPath})
	}
	return settings
}

// Implied returns the block that the command line stands for. Its values are as a file would give them.
func Implied(kind sdk.Kind, name, plugin string, values map[string][]string) *Block {
	attributes := hcl.Attributes{}
	for setting, list := range values {
		attributes[setting] = &hcl.Attribute{Name: setting, Expr: literalList(list)}
	}
	return &Block{Kind: kind, Name: name, Plugin: plugin, Enabled: true, attributes: attributes, scope: newScope("")}
}

func newBlock(parsed *hcl.Block, scope *scope) (*Block, error) {
	attributes, diagnostics := parsed.Body.JustAttributes()
	block := &Block{
		Kind: sdk.Kind(parsed.Type), Name: parsed.Labels[0], Plugin: parsed.Labels[0], Enabled: true,
		header: parsed.DefRange, attributes: attributes, scope: scope,
	}
	values, err := scope.decodeAll(attributes, identitySettings)
	take(values, "plugin", &block.Plugin)
	take(values, "enabled", &block.Enabled)
	if strings.ContainsAny(block.Plugin, `/\`) {
		block.Plugin = scope.resolve(block.Plugin)
	}
	return block, errors.Join(fromDiagnostics(diagnostics), err)
}

// clashesWith treats extractors and scorers alike, since records and --only name a step without its kind.
func (b *Block) clashesWith(other *Block) bool {
	return b.Name == other.Name && (b.Kind == other.Kind || b.isStep() && other.isStep())
}

func (b *Block) isStep() bool { return b.Kind == sdk.KindExtractor || b.Kind == sdk.KindScorer }

// OnlyTurnsOff reports whether the block is a step with nothing in it but `enabled = false`.
func (b *Block) OnlyTurnsOff() bool { return b.isStep() && !b.Enabled && len(b.attributes) == 1 }

func (b *Block) String() string { return fmt.Sprintf("%s %q", b.Kind, b.Name) }

// Blame places an error at the setting that it names, or else at the block.
func (b *Block) Blame(err error) error {
	place := b.header
	if blamed, ok := errors.AsType[*sdk.SettingError](err); ok && b.attributes[blamed.Setting] != nil {
		place = b.attributes[blamed.Setting].Range
	}
	return at(place, fmt.Errorf("%s: %w", b, err))
}

// Decode checks the block against its plugin's spec and evaluates it.
func (b *Block) Decode(spec sdk.Spec) error {
	own, ownErr := b.scope.decodeAll(b.attributes, agentSettings(spec))
	values, valuesErr := b.scope.decodeAll(b.attributes, spec.Settings)
	if err := errors.Join(b.checkNames(spec), ownErr, valuesErr); err != nil {
		return err
	}
	public := maps.Clone(values)
	for _, setting := range spec.Settings {
		if _, given := values[setting.Name]; setting.Required && !given {
			return b.Blame(fmt.Errorf("the setting %q is required", setting.Name))
		}
		if setting.Secret {
			b.Secrets = append(b.Secrets, stringsIn(values[setting.Name])...)
			delete(public, setting.Name)
		}
	}
	b.applyOwn(spec, own)
	if when := b.attributes["when"]; when != nil {
		b.When = &Condition{expression: when.Expr, scope: b.scope}
	}
	var err error
	if b.Settings, err = json.Marshal(values); err == nil {
		b.PublicSettings, err = json.Marshal(public)
	}
	return err
}

func (b *Block) applyOwn(spec sdk.Spec, own map[string]any) {
	b.Timeout, b.MaxTLP = spec.Timeout, spec.MaxTLP
	if b.Timeout <= 0 {
		b.Timeout = defaultTimeout
	}
	if b.MaxTLP == sdk.TLPUnmarked {
		b.MaxTLP = sdk.TLPRed
		if spec.Format == nil {
			b.MaxTLP = sdk.TLPAmberStrict
		}
	}
	take(own, "timeout", &b.Timeout)
	take(own, "kind", &b.DocumentKind)
	take(own, "all", &b.All)
	take(own, "path", &b.Path)
	for name, target := range map[string]*sdk.TLP{"tlp": &b.TLP, "max_tlp": &b.MaxTLP} {
		if marking, given := own[name].(string); given {
			*target, _ = sdk.ParseTLP(marking) // already checked against the choices
		}
	}
}

func (b *Block) checkNames(spec sdk.Spec) error {
	var known []string
	for _, setting := range slices.Concat(identitySettings, agentSettings(spec)) {
		known = append(known, setting.Name)
	}
	if b.Kind != sdk.KindSource && !slices.Contains(spec.Produces, sdk.ProductText) { // that step finds the marking, so it sees everything
		known = append(known, "when")
	}
	for _, setting := range spec.Settings {
		if slices.Contains(known, setting.Name) {
			return b.Blame(fmt.Errorf("the plugin declares the setting %q, which belongs to the agent", setting.Name))
		}
		known = append(known, setting.Name)
	}
	var problems []error
	for _, attribute := range inFileOrder(b.attributes) {
		if !slices.Contains(known, attribute.Name) {
			problems = append(problems,
				at(attribute.Range, fmt.Errorf("%s has no setting %q: %s", b, attribute.Name, suggest.Hint(attribute.Name, known))))
		}
	}
	return errors.Join(problems...)
}
