// Package navigator is the sink that writes a layer for MITRE's ATT&CK Navigator.
package navigator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/goccy/go-json/jsontext"
	"github.com/goccy/go-json/v2"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

const enterprise = "enterprise-attack"

// Sink is the plugin.
type Sink struct {
	sdk.Base
	Name   string `setting:"name" help:"The layer's name. By default it is the document's title, or the number of documents."`
	Domain string `setting:"domain" choices:"enterprise-attack,mobile-attack,ics-attack" help:"The matrix to show. A layer has only one."`
}

// New returns the plugin with its default settings.
func New() *Sink { return &Sink{Domain: enterprise} }

// Describe implements [sdk.Plugin].
func (*Sink) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindSink, Name: "navigator", Version: sdk.Version,
		Summary: "Writes an ATT&CK Navigator layer of the accepted techniques, with their evidence",
		Format:  &sdk.Format{MediaType: "application/json", Extension: ".json"},
	}
}

// Open implements [sdk.Renderer].
func (s *Sink) Open(_ context.Context, w io.Writer, output sdk.Output) (sdk.Rendering, error) {
	if output.Continued {
		return nil, errors.New("the plugin was restarted, and lost the part of the layer that it held")
	}
	return &rendering{Sink: s, w: w, techniques: map[string]*technique{}, seen: map[string]bool{}}, nil
}

// layer is format 4.5.
type layer struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Domain      string            `json:"domain"`
	Versions    map[string]string `json:"versions"`
	Sorting     int               `json:"sorting"`
	Techniques  []*technique      `json:"techniques"`
	Gradient    gradient          `json:"gradient"`
	Metadata    []entry           `json:"metadata"`
}

type technique struct {
	ID       string  `json:"techniqueID"`
	Score    int     `json:"score"`
	Comment  string  `json:"comment"`
	Metadata []entry `json:"metadata"`
	Expanded bool    `json:"showSubtechniques,omitzero"`

	documents  int
	confidence float64
}

type gradient struct {
	Colors []string `json:"colors"`
	Min    int      `json:"minValue"`
	Max    int      `json:"maxValue"`
}

type entry struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type rendering struct {
	*Sink
	w              io.Writer
	techniques     map[string]*technique
	seen           map[string]bool
	title, release string
	tlp            sdk.TLP
	elsewhere      int
}

func (r *rendering) Write(document *sdk.Document) error {
	isNew := !r.seen[document.ID]
	r.seen[document.ID], r.tlp = true, max(r.tlp, document.TLP)
	r.title = scan.Defang(cmp.Or(document.Title, document.FileName, "Untitled"))
	for _, finding := range document.Findings {
		text := func(name string) string { value, _ := finding.Attributes[name].(string); return value }
		if finding.Type != sdk.TypeTechnique {
			continue
		} else if cmp.Or(text("domain"), enterprise) != r.Domain {
			r.elsewhere++
			continue
		}
		t := r.techniques[finding.Value]
		if t == nil {
			t = &technique{ID: finding.Value}
			r.techniques[finding.Value] = t
		}
		if r.release = cmp.Or(text("attack_version"), r.release); isNew || t.documents == 0 {
			t.documents++
		}
		if finding.Confidence >= t.confidence {
			t.confidence, t.Comment, t.Metadata = finding.Confidence, finding.Reason, []entry{{"best evidence in", r.title}}
			if len(finding.Evidence) > 0 && finding.Evidence[0].Quote != finding.Value {
				t.Comment = finding.Evidence[0].Quote
			}
			t.Comment = scan.Defang(strings.Join(strings.Fields(t.Comment), " "))
		}
	}
	return nil
}

// Finish scores one document's techniques by confidence, and those of several by how many show each.
func (r *rendering) Finish() error {
	const byScore = 3
	l := layer{
		Name: cmp.Or(r.Name, r.title), Description: "Techniques that assay found, scored by confidence in percent.", Domain: r.Domain, Sorting: byScore,
		Versions: map[string]string{"layer": "4.5", "navigator": "4.9.0"}, Gradient: gradient{[]string{"#fff3d6", "#d9480f"}, 0, 100},
		Metadata: []entry{{"TLP", strings.ToUpper(r.tlp.String())}},
	}
	if major, _, _ := strings.Cut(r.release, "."); major != "" {
		l.Versions["attack"] = major
	}
	if len(r.seen) != 1 {
		l.Name, l.Gradient.Max = cmp.Or(r.Name, fmt.Sprintf("%d documents", len(r.seen))), 1
		l.Description = "Techniques that assay found, scored by the number of documents that show each."
	}
	for _, id := range slices.Sorted(maps.Keys(r.techniques)) {
		t := r.techniques[id]
		if t.Score = int(math.Round(100 * t.confidence)); len(r.seen) > 1 {
			t.Score, l.Gradient.Max = t.documents, max(l.Gradient.Max, t.documents)
		}
		if parent := r.techniques[kb.Parent(id)]; parent != nil && parent != t {
			parent.Expanded = true
		}
		l.Techniques = append(l.Techniques, t)
	}
	if r.elsewhere > 0 {
		log.Printf("left out %d findings of techniques that are not in %s", r.elsewhere, r.Domain)
	}
	err := json.MarshalWrite(r.w, l, json.Deterministic(true), jsontext.WithIndent("  "))
	fmt.Fprintln(r.w)
	return err
}
