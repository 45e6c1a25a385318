// Package attack is the extractor that maps reports and vulnerabilities to ATT&CK techniques.
package attack

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/plugins/extractor/attack/passage"
	"github.com/assay-cti/assay/sdk"
)

// ranked is how many techniques a document gets when rejected findings are wanted too.
const ranked = 50

// Extractor is the plugin.
type Extractor struct {
	sdk.Base
	Threshold float64  `setting:"threshold" help:"The least confidence that is accepted. Zero takes the model's own, which gave the best F1."`
	Bundles   []string `setting:"bundles,path" help:"ATT&CK STIX bundles, from which the nearest procedure is quoted."`
	Model     string   `setting:"model,path" help:"A model file to use in place of the built-in one, such as refit writes."`
	Encoder   string   `setting:"encoder,path" help:"An encoder file for the deep profile, in place of the installed one."`

	model   *attack.Model
	grammar *syntax.Model
	atLeast int
	// procedures is by STIX id.
	procedures map[string]string
}

// New returns the plugin with its default settings.
func New() *Extractor { return &Extractor{} }

// Describe implements [sdk.Plugin].
func (e *Extractor) Describe() sdk.Spec {
	spec := sdk.Spec{
		Kind: sdk.KindExtractor, Name: "attack", Version: sdk.Version, Deep: true,
		Summary:  "Maps reports and vulnerabilities to ATT&CK techniques, with the evidence for each",
		Timeout:  15 * time.Minute, // the deep profile reads about two megabytes a minute
		Consumes: []string{sdk.ProductText, sdk.ProductBlocks, sdk.ProductSentences, sdk.ProductIndicators, sdk.ProductEntities},
		Produces: []string{sdk.ProductTechniques},
		Commands: []sdk.Command{{Name: "refit", Summary: refitUsage, Run: e.refit}},
	}
	if e.model != nil {
		spec.Model = e.model.ID
	}
	return spec
}

// Configure implements [sdk.Plugin].
func (e *Extractor) Configure(_ context.Context, setup sdk.Setup) (err error) {
	if !(e.Threshold >= 0 && e.Threshold < 1) {
		return &sdk.SettingError{Setting: "threshold", Err: errors.New("it must be between 0 and 1")}
	}
	if e.model, err = attack.Load(e.Model); err != nil {
		return &sdk.SettingError{Setting: "model", Err: err}
	}
	if e.model.Threshold = e.Threshold; setup.Profile == sdk.ProfileDeep {
		if err := e.model.Deepen(e.Encoder); err != nil {
			return err
		}
	}
	if !slices.Contains(setup.Unwanted, sdk.ProductRejected) {
		e.atLeast = ranked
	}
	if len(e.Bundles) > 0 {
		base, err := kb.Read(e.Bundles...)
		if err != nil {
			return &sdk.SettingError{Setting: "bundles", Err: err}
		}
		e.procedures = make(map[string]string, len(base.Procedures))
		for _, procedure := range base.Procedures {
			e.procedures[procedure.STIXID] = procedure.Text
		}
	}
	e.grammar, err = syntax.BuiltIn()
	return err
}

// Process implements [sdk.Step].
func (e *Extractor) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, e.extract)
}

func (e *Extractor) extract(ctx context.Context, document *sdk.Document) (sdk.Result, error) {
	findings := e.stated(document)
	// The models read English. In another language they would answer to the few words that happen to look so.
	if document.Language != "" && document.Language != "en" {
		return sdk.Result{Findings: findings}, nil
	}
	mappings, err := e.model.Map(ctx, document.Text, passage.Narrative(document), document.Kind == sdk.KindVulnerability, e.atLeast)
	if err != nil {
		return sdk.Result{}, err
	}
	statedCount := len(findings)
	for _, mapping := range mappings {
		finding := e.mapped(document, mapping)
		if child := slices.IndexFunc(mappings, func(other attack.Mapping) bool {
			return other.Accepted && other.Vector == mapping.Vector && other.Label != mapping.Label && kb.Parent(other.ID) == mapping.ID
		}); child >= 0 {
			finding.Reason = "the text shows " + mappings[child].ID + ", which falls under it"
		}
		i := slices.IndexFunc(findings[:statedCount], func(f sdk.Finding) bool { return f.Value == finding.Value })
		if i < 0 {
			findings = append(findings, finding)
		} else if mapping.Accepted {
			findings[i].Evidence = append(finding.Evidence, findings[i].Evidence...)
		}
	}
	return sdk.Result{Findings: findings, Judgments: e.users(document, mappings)}, nil
}
