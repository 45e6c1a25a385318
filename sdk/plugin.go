package sdk

import (
	"context"
	"io"
	"time"
)

// Version is the release of assay that this package belongs to.
const Version = "0.1.0"

// Kind is a plugin's place in the pipeline, and the word that opens its configuration block.
type Kind string

// The kinds of plugin. Extractors and scorers both implement [Step].
const (
	KindSource    Kind = "source"
	KindExtractor Kind = "extractor"
	KindScorer    Kind = "scorer"
	KindSink      Kind = "sink"
)

// Kinds lists the kinds of plugin in pipeline order.
var Kinds = []Kind{KindSource, KindExtractor, KindScorer, KindSink}

// The model profiles.
const (
	ProfileFast = "fast"
	ProfileDeep = "deep"
)

// Plugin is what all kinds share. Embed [Base] for a Configure, Connect and Close that do nothing.
type Plugin interface {
	// Describe is called before Configure and again after it. It must be quick and have no effect.
	// The second answer may differ in Model and, for a sink, in Consumes.
	Describe() Spec

	// Configure is called once, alone, after the user's settings are in the plugin's fields. It checks
	// them and loads what they name. `assay validate` calls it too, so it must not use the network or
	// write anything. Return a [SettingError] to have the user shown the line at fault. Cancellation
	// means that the run was abandoned.
	Configure(ctx context.Context, setup Setup) error

	// Connect is called once, alone, after Configure, except by `assay validate`. It is the place to find
	// a wrong address or key: an error stops the run before anything is read. Cancellation abandons the run.
	Connect(ctx context.Context) error

	// Close is the last call of an orderly stop, when no other is running. The process is ended when
	// ctx expires. A crash skips it, so correctness must not depend on it.
	Close(ctx context.Context) error
}

// Base supplies the methods of [Plugin] that many plugins have no use for.
type Base struct{}

// Configure accepts any settings.
func (Base) Configure(context.Context, Setup) error { return nil }

// Connect does nothing.
func (Base) Connect(context.Context) error { return nil }

// Close does nothing.
func (Base) Close(context.Context) error { return nil }

// Setup is what a plugin is told about the run, beside its settings.
type Setup struct {
	// Profile is ProfileFast or ProfileDeep.
	Profile string
	// Unwanted lists those of a step's products that nothing in this run consumes. It may leave them out.
	Unwanted []string
	// Outputs lists the files and folders that the agent writes in this run, which a source must not read back.
	Outputs []string
}

// Spec says what a plugin is and needs.
type Spec struct {
	Kind    Kind
	Name    string
	Version string
	// Summary is one line for `assay plugin list`.
	Summary string
	// Model names the weights in use and their version, for the record.
	Model string
	// Settings is filled in from the plugin's tagged fields.
	Settings []Setting
	Commands []Command
	// Timeout bounds one call unless the user sets another. Zero means one minute.
	Timeout time.Duration

	// Consumes and Produces name products, such as [ProductText]. A step runs after every step that
	// produces what it consumes. A sink lists only the parts of the text that it needs.
	Consumes []string
	Produces []string
	// DocumentKinds limits a step to these kinds of document; its process starts with the first one.
	DocumentKinds []string
	Lookups       []Lookup
	// Deep says that the step has a deep profile.
	Deep bool

	// Format is set by a sink that is a [Renderer], and nil for a [Sink].
	Format *Format
	// MaxTLP is the strictest marking that a sink gets unless the user sets max_tlp. Left unset, a
	// Renderer gets everything and a Sink all but TLP:RED.
	MaxTLP TLP
	// Candidates says that a sink can show unjudged and rejected findings as such. Other sinks only
	// ever get accepted ones.
	Candidates bool
}

// Command is a task of the plugin's own, run as `assay plugin run NAME COMMAND`.
type Command struct {
	Name    string
	Summary string
	// Run is called alone, after Configure, in the user's working folder. It has no time limit;
	// cancellation means that the user interrupted it.
	Run func(ctx context.Context, args []string, stdout io.Writer) error
}
