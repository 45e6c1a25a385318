// Package context is the scorer that tells true indicators from look-alikes.
package context

import (
	"context"
	"errors"
	"log"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/iace"
	"github.com/assay-cti/assay/plugins/scorer/context/warninglist"
	"github.com/assay-cti/assay/sdk"
)

// Scorer is the plugin.
type Scorer struct {
	sdk.Base
	Allow        []string `setting:"allow" help:"Values that are never indicators. A domain covers its subdomains, URLs and mail addresses; a range its addresses."`
	AllowLists   []string `setting:"allow_lists,path" help:"Files of such values, one a line, with # comments."`
	WarningLists []string `setting:"warning_lists,path" help:"MISP warning lists, as files or folders. A match rejects the candidate."`
	Threshold    float64  `setting:"threshold" help:"The least confidence that is accepted. Raise it where a wrong indicator costs more than a missed one."`
	Model        string   `setting:"model,path" help:"A model file to use in place of the built-in one."`

	lists []*warninglist.List
	model *iace.Model
}

// New returns the plugin with its default settings.
func New() *Scorer { return &Scorer{Threshold: 0.5} }

// Describe implements [sdk.Plugin].
func (s *Scorer) Describe() sdk.Spec {
	spec := sdk.Spec{
		Kind: sdk.KindScorer, Name: "context", Version: sdk.Version,
		Summary:  "Accepts or rejects each indicator candidate, with a confidence, a role and a reason",
		Consumes: []string{sdk.ProductText, sdk.ProductBlocks, sdk.ProductSentences, sdk.ProductIndicators},
		Produces: []string{sdk.ProductVerdicts, "score." + iace.TopicScore},
	}
	if s.model != nil {
		spec.Model = s.model.ID
	}
	return spec
}

// Configure implements [sdk.Plugin].
func (s *Scorer) Configure(context.Context, sdk.Setup) (err error) {
	if !(s.Threshold > 0 && s.Threshold < 1) {
		return &sdk.SettingError{Setting: "threshold", Err: errors.New("it must be between 0 and 1")}
	}
	if s.model, err = iace.Load(s.Model); err != nil {
		return &sdk.SettingError{Setting: "model", Err: err}
	}
	s.model.Threshold = s.Threshold
	if len(s.Allow) > 0 {
		s.lists = append(s.lists, warninglist.OfValues("the allow list", s.Allow))
	}
	for _, path := range s.AllowLists {
		list, err := warninglist.LoadValues(path)
		if err != nil {
			return &sdk.SettingError{Setting: "allow_lists", Err: err}
		}
		s.lists = append(s.lists, list)
	}
	for _, path := range s.WarningLists {
		lists, err := warninglist.Load(path)
		if err != nil {
			return &sdk.SettingError{Setting: "warning_lists", Err: err}
		}
		s.lists = append(s.lists, lists...)
	}
	return nil
}

// Process implements [sdk.Step].
func (s *Scorer) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, func(_ context.Context, document *sdk.Document) (sdk.Result, error) {
		judgments, topic := s.model.Judge(document)
		next := 0
		for i := range document.Findings {
			switch finding := &document.Findings[i]; {
			case next < len(judgments) && judgments[next].Type == finding.Type && judgments[next].Value == finding.Value:
				doubtOCR(finding, &judgments[next])
				s.applyLists(finding, &judgments[next])
				next++
			case finding.Type == sdk.TypeCVE || finding.Type == sdk.TypeCWE || finding.Type == sdk.TypeAttackID:
				stated := sdk.Finding{Type: finding.Type, Value: finding.Value, Verdict: sdk.Accepted, Confidence: 0.99, Reason: "the text states this id"}
				doubtOCR(finding, &stated)
				s.applyLists(finding, &stated)
				judgments = append(judgments, stated)
			}
		}
		if !slices.ContainsFunc(judgments, func(j sdk.Finding) bool { return j.Verdict == sdk.Accepted }) &&
			slices.ContainsFunc(judgments, func(j sdk.Finding) bool { return j.Reason == ocrReason }) {
			log.Printf("%s: its indicators were read by OCR alone, so none is accepted; --all shows them", document.Name())
		}
		return sdk.Result{Judgments: judgments, Scores: []sdk.Score{topic}}, nil
	})
}

func (s *Scorer) applyLists(finding, judgment *sdk.Finding) {
	for _, list := range s.lists {
		if list.Has(*finding, iace.HostOf(finding)) {
			judgment.Verdict, judgment.Confidence, judgment.Role, judgment.Reason = sdk.Rejected, 0.01, "legitimate", "it is on "+list.Name
			return
		}
	}
}

const ocrReason = "only OCR read it, and one misread character would make it another indicator"

// doubtOCR rejects what only a picture shows. A misread character breaks a wallet's checksum, but turns any other value into a valid wrong one.
func doubtOCR(finding, judgment *sdk.Finding) {
	if judgment.Verdict != sdk.Accepted || len(finding.Evidence) == 0 || slices.ContainsFunc(finding.Evidence, func(e sdk.Evidence) bool { return !e.OCR }) {
		return
	}
	if finding.Type == sdk.TypeBTC || finding.Type == sdk.TypeXMR || finding.Type == sdk.TypeETH && finding.Value != strings.ToLower(finding.Value) {
		judgment.Reason = "OCR read it from a picture, and its checksum holds"
		return
	}
	judgment.Verdict, judgment.Confidence, judgment.Reason = sdk.Rejected, min(judgment.Confidence, 0.4), ocrReason
}
