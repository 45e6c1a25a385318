// Package json is the sink that writes a JSON record a line.
package json

import (
	"context"
	"io"

	"github.com/goccy/go-json/jsontext"
	"github.com/goccy/go-json/v2"

	"github.com/assay-cti/assay/sdk"
)

// Sink is the plugin.
type Sink struct {
	sdk.Base
	Text bool `setting:"text" help:"Include the extracted text, which the evidence offsets point into."`
}

// New returns the plugin with its default settings.
func New() *Sink { return &Sink{} }

// Describe implements [sdk.Plugin].
func (s *Sink) Describe() sdk.Spec {
	spec := sdk.Spec{
		Kind: sdk.KindSink, Name: "json", Version: sdk.Version,
		Summary:    "Writes a JSON record a line, with every finding's reason and evidence",
		Format:     &sdk.Format{MediaType: "application/jsonl", Extension: ".jsonl", Appendable: true},
		Candidates: true,
	}
	if s.Text {
		spec.Consumes = []string{sdk.ProductText}
	}
	return spec
}

// Open implements [sdk.Renderer].
func (*Sink) Open(_ context.Context, w io.Writer, _ sdk.Output) (sdk.Rendering, error) {
	return rendering{w}, nil
}

// options let the user's meta pass through as it came.
var options = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type rendering struct {
	w io.Writer
}

func (r rendering) Write(document *sdk.Document) error {
	err := json.MarshalWrite(r.w, newRecord(document), options)
	if err == nil {
		_, err = io.WriteString(r.w, "\n")
	}
	return err
}

func (rendering) Finish() error { return nil }
