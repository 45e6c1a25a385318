// Package entities is the extractor that finds the groups, malware, tools and campaigns that ATT&CK knows.
package entities

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/attack/names"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

const maxEvidence = 20

// Extractor is the plugin.
type Extractor struct {
	sdk.Base
	grammar *syntax.Model
}

// New returns the plugin with its default settings.
func New() *Extractor { return &Extractor{} }

// Describe implements [sdk.Plugin].
func (*Extractor) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindExtractor, Name: "entities", Version: sdk.Version,
		Summary:  "Finds ATT&CK's groups, malware, tools and campaigns by name and alias",
		Consumes: []string{sdk.ProductText, sdk.ProductSentences},
		Produces: []string{sdk.ProductEntities},
	}
}

// Configure implements [sdk.Plugin].
func (e *Extractor) Configure(context.Context, sdk.Setup) (err error) {
	e.grammar, err = syntax.BuiltIn()
	return err
}

// Process implements [sdk.Step].
func (e *Extractor) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, func(_ context.Context, document *sdk.Document) (sdk.Result, error) {
		mentions := names.Find(document.Text)
		// A CVE names the flawed product, and that is no attacker's tool.
		isVulnerability := document.Kind == sdk.KindVulnerability
		mentions = slices.DeleteFunc(mentions, func(m names.Mention) bool { return isVulnerability && m.Type == sdk.TypeTool })
		var findings []sdk.Finding
		index := map[sdk.Link]int{}
		for _, mention := range mentions {
			i, known := index[linkTo(mention, "")]
			if !known {
				i, index[linkTo(mention, "")] = len(findings), len(findings)
				findings = append(findings, newFinding(document.Text, mention))
			}
			if len(findings[i].Evidence) < maxEvidence {
				findings[i].Evidence = append(findings[i].Evidence, sdk.Evidence{Span: mention.Span})
			}
		}
		for _, sentence := range document.Sentences {
			for len(mentions) > 0 && mentions[0].Start < sentence.Start {
				mentions = mentions[1:]
			}
			count := 0
			for count < len(mentions) && mentions[count].End <= sentence.End {
				count++
			}
			e.relate(document.Text, sentence, mentions[:count], func(source names.Mention, link sdk.Link) {
				if finding := &findings[index[linkTo(source, "")]]; !slices.Contains(finding.Links, link) {
					finding.Links = append(finding.Links, link)
				}
			})
		}
		return sdk.Result{Findings: findings}, nil
	})
}

func typeOf(mention names.Mention) string {
	if mention.Type == "intrusion-set" {
		return sdk.TypeGroup
	}
	return mention.Type
}

func linkTo(mention names.Mention, relation string) sdk.Link {
	return sdk.Link{Relation: relation, Type: typeOf(mention), Value: mention.Name}
}

// newFinding gives fixed confidences, since no labelled data has entities to calibrate on.
func newFinding(text string, first names.Mention) sdk.Finding {
	written := strings.Join(strings.Fields(text[first.Start:first.End]), " ")
	finding := sdk.Finding{
		Type: typeOf(first), Value: first.Name, Verdict: sdk.Accepted, Confidence: 0.95, Reason: "the text names it",
	}
	if first.ID != "" {
		finding.Attributes = map[string]any{"attack_id": first.ID, "stix_id": first.STIXID, "stix_created": first.Created}
	}
	if !strings.EqualFold(written, first.Name) {
		finding.Confidence, finding.Reason = 0.9, "the text names it as “"+written+"”"
	}
	if first.Cue != "" {
		finding.Confidence, finding.Reason = 0.85, "“"+written+"” is a name here, by the cue “"+first.Cue+"”"
	}
	return finding
}

// relate finds "X uses Y" and "X is attributed to Y" in a sentence's grammar. Two names that only share a sentence are not related.
func (e *Extractor) relate(text string, sentence sdk.Span, mentions []names.Mention, add func(source names.Mention, link sdk.Link)) {
	const maxNames = 12 // more make a list, not a statement
	if len(mentions) > maxNames || !slices.ContainsFunc(mentions, func(m names.Mention) bool { return m.Entity != mentions[0].Entity }) {
		return
	}
	spans := make([]sdk.Span, len(mentions))
	for i, mention := range mentions {
		spans[i] = mention.Span
	}
	parts := names.Parts(e.grammar, text, sentence, spans)
	for i, doer := range mentions {
		for j, thing := range mentions {
			isSoftware := typeOf(thing) == sdk.TypeMalware || typeOf(thing) == sdk.TypeTool
			switch verb := parts[j].Verb; {
			case !parts[i].Acts || !parts[j].Undergoes || parts[i].Clause != parts[j].Clause || doer.Entity == thing.Entity:
			case isSoftware && typeOf(doer) != sdk.TypeTool && isAmong(verb, usingVerbs):
				add(doer, linkTo(thing, sdk.RelationUses))
			case typeOf(doer) == sdk.TypeGroup && typeOf(thing) == sdk.TypeCampaign && isAmong(verb, conductingVerbs):
				add(thing, linkTo(doer, sdk.RelationAttributedTo))
			}
		}
	}
}

const (
	usingVerbs      = "use deploy drop deliver install execute run ran launch load download distribute spread employ leverage utilize utilise rely operate"
	conductingVerbs = "attribute conduct run ran launch carry orchestrate operate"
)

func isAmong(verb, verbs string) bool {
	return slices.ContainsFunc(strings.Fields(verbs), func(other string) bool { return syntax.StemOf(other) == syntax.StemOf(verb) })
}
