// Package stix is the sink that writes a STIX 2.1 bundle.
package stix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/goccy/go-json/v2"
	"github.com/google/uuid"

	"github.com/assay-cti/assay/sdk"
)

// Sink is the plugin.
type Sink struct {
	sdk.Base
	Author  string `setting:"author" help:"Name of the organisation that the objects are created by."`
	Schemas string `setting:"schemas,path" help:"A checkout of oasis-open/cti-stix2-json-schemas. Every object is validated against it before it is written."`

	validator *validator
}

// New returns the plugin with its default settings.
func New() *Sink { return &Sink{Author: "assay"} }

// Describe implements [sdk.Plugin].
func (*Sink) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindSink, Name: "stix", Version: sdk.Version,
		Summary: "Writes a STIX 2.1 bundle of reports, indicators, observables, techniques and actors",
		Format:  &sdk.Format{MediaType: "application/stix+json;version=2.1", Extension: ".json"},
	}
}

// Configure implements [sdk.Plugin].
func (s *Sink) Configure(context.Context, sdk.Setup) error {
	if strings.TrimSpace(s.Author) == "" {
		return &sdk.SettingError{Setting: "author", Err: errors.New("it cannot be empty")}
	}
	if s.Schemas != "" {
		var err error
		if s.validator, err = loadSchemas(s.Schemas); err != nil {
			return &sdk.SettingError{Setting: "schemas", Err: err}
		}
	}
	return nil
}

// Open implements [sdk.Renderer]. The author comes first, so every later object follows a comma.
func (s *Sink) Open(_ context.Context, w io.Writer, output sdk.Output) (sdk.Rendering, error) {
	b := &bundle{w: w, validator: s.validator, author: identity(s.Author), shared: map[string]bool{}, versions: map[string]version{}}
	if output.Continued {
		return b, nil
	}
	fmt.Fprintf(w, `{"type":"bundle","id":"bundle--%s","objects":[`, uuid.New())
	return b, b.write("\n", b.author)
}

type bundle struct {
	w         io.Writer
	validator *validator
	author    *object
	buffer    bytes.Buffer
	// shared holds the ids written so far that several documents can have in common.
	shared map[string]bool
	// versions is by document id.
	versions map[string]version
}

type version struct {
	revision string
	modified time.Time
}

func (b *bundle) Write(document *sdk.Document) error {
	current := version{document.Revision, document.Enriched}
	earlier, repeated := b.versions[document.ID]
	if repeated && earlier.revision == current.revision {
		return nil
	}
	if repeated && !current.modified.After(earlier.modified) {
		current.modified = earlier.modified.Add(time.Millisecond)
	}
	objects := convert(document, b.author.ID, current.modified)
	for _, o := range objects {
		if !b.shared[o.ID] {
			if err := b.write(",\n", o); err != nil {
				return err
			}
		}
	}
	// Only now, since a failure takes back all that was written for the document.
	for _, o := range objects {
		if o.isShared {
			b.shared[o.ID] = true
		}
	}
	b.versions[document.ID] = current
	return nil
}

func (b *bundle) write(separator string, o *object) error {
	b.buffer.Reset()
	if err := json.MarshalWrite(&b.buffer, o, json.Deterministic(true), json.OmitZeroStructFields(true)); err != nil {
		return err
	}
	if b.validator != nil {
		if err := b.validator.check(o.Type, b.buffer.Bytes()); err != nil {
			return fmt.Errorf("%s does not fit its schema: %w", o.ID, err)
		}
	}
	_, _ = io.WriteString(b.w, separator)
	_, err := b.w.Write(b.buffer.Bytes())
	return err
}

func (b *bundle) Finish() error {
	_, err := io.WriteString(b.w, "\n]}\n")
	return err
}
