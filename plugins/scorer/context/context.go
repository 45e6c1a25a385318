// Package context is the scorer that tells true indicators from look-alikes.
package context

import (
	"context"
	"log"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/scorer/context/warninglist"
	"github.com/assay-cti/assay/sdk"
)

// Scorer is the plugin.
type Scorer struct {
	sdk.Base
	Allow        []string `setting:"allow" help:"Values that are never indicators. A domain covers its subdomains, URLs and mail addresses; a range its addresses."`
	AllowLists   []string `setting:"allow_lists,path" help:"Files of such values, one a line, with # comments."`
	WarningLists []string `setting:"warning_lists,path" help:"MISP warning lists, as files or folders. A match rejects the candidate."`

	lists []*warninglist.List
}

// New returns the plugin with its default settings.
func New() *Scorer { return &Scorer{} }

// Describe implements [sdk.Plugin].
func (*Scorer) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindScorer, Name: "context", Version: sdk.Version,
		Summary:  "Accepts or rejects each indicator candidate, with a reason",
		Consumes: []string{sdk.ProductText, sdk.ProductBlocks, sdk.ProductIndicators},
		Produces: []string{sdk.ProductVerdicts},
	}
}

// Configure implements [sdk.Plugin].
func (s *Scorer) Configure(context.Context, sdk.Setup) error {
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
		r := newReport(document)
		judgments := make([]sdk.Finding, 0, len(document.Findings))
		for _, finding := range document.Findings {
			if ruled := s.judge(r.candidate(finding)); ruled.verdict != sdk.Unjudged {
				judgments = append(judgments, sdk.Finding{
					Type: finding.Type, Value: finding.Value, Verdict: ruled.verdict, Confidence: ruled.confidence, Reason: ruled.reason,
				})
			}
		}
		if !slices.ContainsFunc(judgments, func(j sdk.Finding) bool { return j.Verdict == sdk.Accepted }) &&
			slices.ContainsFunc(judgments, func(j sdk.Finding) bool { return j.Reason == ocrReason }) {
			log.Printf("%s: its indicators were read by OCR alone, so none is accepted; --all shows them", document.Name())
		}
		return sdk.Result{Judgments: judgments}, nil
	})
}

func (s *Scorer) judge(c candidate) ruling {
	for _, list := range s.lists {
		if list.Has(c.Finding, c.host) {
			return reject(ruledOut, "it is on "+list.Name)
		}
	}
	ruled := c.rule()
	if ruled.verdict != sdk.Accepted || !c.isOnlyInPictures() {
		return ruled
	}
	// A misread character breaks a wallet's checksum, but turns any other value into a valid wrong one.
	if c.Type == sdk.TypeBTC || c.Type == sdk.TypeXMR || c.Type == sdk.TypeETH && c.Value != strings.ToLower(c.Value) {
		return accept(plausible, "OCR read it from a picture, and its checksum holds")
	}
	return reject(doubtful, ocrReason)
}
