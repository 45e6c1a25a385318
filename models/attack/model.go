// Package attack maps text to ATT&CK techniques, after SMET (Abdeen and others, 2023).
//
// A sentence and its attack vectors are encoded, a multinomial regression scores each for every
// technique, and a document's score is the maximum, calibrated.
package attack

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/encoder"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/modelfile"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

//go:embed attack.model
var builtIn []byte

const (
	kind = "attack"
	// EncoderFile is the name under which the deep profile's encoder is installed.
	EncoderFile = "attack-encoder.model"
)

// Model is safe for use by many goroutines. Class 0 of its heads is "no technique", and the labels follow.
type Model struct {
	ID string
	// Threshold, unless it is zero, takes the place of the gauges' own.
	Threshold float64
	catalog
	ngrams     *encoder.NGrams
	procedures procedures
	gate       *linear.Model
	// fast is always there. deep is nil in a model that was refitted without the runtime.
	fast, deep *profile
	// transformer is set once the deep profile is on.
	transformer encoder.Encoder
	grammar     *syntax.Model

	// classes is by technique id, and parents has each class's parent, or the class itself.
	classes map[string]int
	parents []int
}

type catalog struct {
	Releases   map[string]string `json:"releases"`
	Labels     []Label           `json:"labels"`
	Successors map[string]string `json:"successors"`
}

// Label is a technique that the model knows.
type Label struct {
	kb.Technique
	// Uses counts its procedures in ATT&CK, those of its sub-techniques included.
	Uses int `json:"uses"`
	// Role is what it mostly is to a vulnerability: [RoleExploitation] or [RoleImpact].
	Role string `json:"role"`
}

// The roles of a technique in a vulnerability.
const (
	RoleExploitation = "exploitation"
	RoleImpact       = "impact"
)

// profile is the heads that were fitted to one encoder. The deep profile adds its logits to the fast one's.
type profile struct {
	tuning
	// behaviour reads a report's sentences, and flaw a whole description of a vulnerability.
	behaviour, flaw *linear.Model
}

type tuning struct {
	// Encoder is the id of the transformer.
	Encoder         string `json:"encoder"`
	Reports         Gauge  `json:"reports"`
	Vulnerabilities Gauge  `json:"vulnerabilities"`
}

// Gauge turns a technique's signals into a confidence and a verdict.
type Gauge struct {
	Calibration linear.Calibration `json:"calibration"`
	Threshold   float64            `json:"threshold"`
}

// Load reads a model file, or the built-in model if path is empty.
func Load(path string) (*Model, error) {
	f, err := modelfile.Open(path, builtIn, kind)
	if err != nil {
		return nil, err
	}
	m := &Model{ID: f.ID(), ngrams: encoder.GetNGrams(f), gate: linear.Get(f, "gate", voiceCount)}
	f.GetJSON("catalog", &m.catalog)
	f.Expect(m.index() == nil, "catalog")
	m.procedures = getProcedures(f, len(m.parents))
	if m.fast = m.getProfile(f, sdk.ProfileFast); f.Has(sdk.ProfileDeep) {
		m.deep = m.getProfile(f, sdk.ProfileDeep)
	}
	if f.Err() != nil {
		return nil, fmt.Errorf("%s: %w", path, f.Err())
	}
	m.grammar, err = syntax.BuiltIn()
	return m, err
}

func (m *Model) getProfile(f *modelfile.File, name string) *profile {
	p := &profile{behaviour: linear.Get(f, name+".behaviour", len(m.parents)), flaw: linear.Get(f, name+".flaw", len(m.parents))}
	f.GetJSON(name, &p.tuning)
	f.Expect(len(p.Reports.Calibration) == signalCount+1 && len(p.Vulnerabilities.Calibration) == signalCount+1, name)
	return p
}

// Save writes the model.
func (m *Model) Save(path string) error {
	f := modelfile.New(kind)
	f.PutJSON("catalog", m.catalog)
	m.ngrams.Put(f)
	m.procedures.put(f)
	m.gate.Put(f, "gate")
	for name, p := range map[string]*profile{sdk.ProfileFast: m.fast, sdk.ProfileDeep: m.deep} {
		if p != nil {
			f.PutJSON(name, p.tuning)
			p.behaviour.Put(f, name+".behaviour")
			p.flaw.Put(f, name+".flaw")
		}
	}
	return f.Save(path)
}

func (m *Model) index() error {
	m.classes, m.parents = make(map[string]int, len(m.Labels)), make([]int, len(m.Labels)+1)
	for i, label := range m.Labels {
		m.classes[label.ID] = i + 1
	}
	for i, label := range m.Labels {
		if m.parents[i+1] = m.classes[kb.Parent(label.ID)]; m.parents[i+1] == 0 {
			return fmt.Errorf("%s is there without its parent", label.ID)
		}
	}
	return nil
}

// Deepen turns the deep profile on, with the encoder at path, or the installed one if path is empty.
func (m *Model) Deepen(path string) error {
	if m.deep == nil {
		return errors.New(`the model was refitted for the fast profile only: refit it with profile = "deep"`)
	}
	transformer, err := encoder.OpenTransformer(path, EncoderFile)
	if err != nil {
		return err
	}
	if transformer.ID != m.deep.Encoder {
		return fmt.Errorf("the model was fitted to %s, but the encoder is %s: run `make deep` again, or refit your own model", m.deep.Encoder, transformer.ID)
	}
	m.transformer, m.ID = transformer, m.ID+"+"+transformer.ID
	return nil
}

func (m *Model) profile() *profile {
	if m.transformer != nil {
		return m.deep
	}
	return m.fast
}

// Current returns the technique that an id stands for today: itself, or the successor of a revoked one.
func (m *Model) Current(id string) (*Label, bool) {
	if successor := m.Successors[id]; successor != "" {
		id = successor
	}
	if class := m.classes[id]; class > 0 {
		return &m.Labels[class-1], true
	}
	return nil, false
}

// FullName puts a sub-technique's parent before it, since "Keychain" or "DNS" says little alone.
func (m *Model) FullName(label *Label) string {
	if parent, known := m.Current(kb.Parent(label.ID)); known && strings.Contains(label.ID, ".") {
		return parent.Name + ": " + label.Name
	}
	return label.Name
}

// roleByTactic is for the techniques that no labelled vulnerability has.
func roleByTactic(technique kb.Technique) string {
	if slices.ContainsFunc(technique.Tactics, func(tactic string) bool {
		return tactic == "initial-access" || tactic == "reconnaissance" || tactic == "resource-development"
	}) {
		return RoleExploitation
	}
	return RoleImpact
}
