package attack

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/attack/names"
	"github.com/assay-cti/assay/sdk"
)

// newFinding describes a technique, with the procedure that is nearest to what the text says.
func (e *Extractor) newFinding(document *sdk.Document, label *attack.Label, said sdk.Span) sdk.Finding {
	finding := sdk.Finding{Type: sdk.TypeTechnique, Value: label.ID, Attributes: map[string]any{
		"name": e.model.FullName(label), "tactics": label.Tactics, "stix_id": label.STIXID, "stix_created": label.Created,
	}}
	if release := e.model.Releases[label.Domain]; release != "" {
		finding.Attributes["attack_version"] = release
	}
	if label.Domain != "enterprise-attack" {
		finding.Attributes["domain"] = label.Domain
	}
	if document.Kind == sdk.KindVulnerability {
		finding.Role = label.Role
	}
	if nearest, found := e.model.NearestProcedure(label, document.Text[said.Start:said.End]); found {
		finding.Attributes["procedure_id"], finding.Attributes["procedure_url"] = nearest.STIXID, kb.Link(nearest.User)
		if text := e.procedures[nearest.STIXID]; text != "" {
			finding.Attributes["procedure"] = text
		}
	}
	return finding
}

func (e *Extractor) mapped(document *sdk.Document, mapping attack.Mapping) sdk.Finding {
	finding := e.newFinding(document, mapping.Label, mapping.Vector)
	// Four digits keep the order of the unlikely ones.
	scale := math.Pow(10, 3-math.Floor(math.Log10(mapping.Confidence)))
	finding.Verdict, finding.Confidence = sdk.Accepted, math.Round(mapping.Confidence*scale)/scale
	if finding.Reason = "the text says “" + excerpt(document.Text, mapping.Vector) + "”"; !mapping.Accepted {
		finding.Verdict, finding.Reason = sdk.Rejected, "the text comes no nearer than “"+excerpt(document.Text, mapping.Vector)+"”"
	}
	for _, span := range mapping.Evidence {
		finding.Evidence = append(finding.Evidence, sdk.Evidence{Span: span})
	}
	return finding
}

func excerpt(text string, span sdk.Span) string {
	const maxBytes = 200
	words := strings.Join(strings.Fields(text[span.Start:span.End]), " ")
	if len(words) > maxBytes {
		return strings.ToValidUTF8(words[:maxBytes], "") + "…"
	}
	return strings.TrimRight(words, ".,;:")
}

// stated takes the ids in the text at their word. A sub-technique brings its parent, as it does when it is inferred.
func (e *Extractor) stated(document *sdk.Document) (findings []sdk.Finding) {
	add := func(label *attack.Label, id sdk.Finding, reason string) {
		i := slices.IndexFunc(findings, func(f sdk.Finding) bool { return f.Value == label.ID })
		if i < 0 {
			i, findings = len(findings), append(findings, e.newFinding(document, label, sentenceAround(document, id.Evidence[0].Span)))
			findings[i].Verdict, findings[i].Confidence = sdk.Accepted, 0.99
		}
		if findings[i].Reason == "" || label.ID == id.Value {
			findings[i].Reason = reason
		}
		findings[i].Evidence = append(findings[i].Evidence, id.Evidence[0])
	}
	for _, id := range document.Findings {
		// One character that OCR misread makes another valid id.
		if id.Type != sdk.TypeAttackID || !slices.ContainsFunc(id.Evidence, func(e sdk.Evidence) bool { return !e.OCR }) {
			continue
		}
		label, known := e.model.Current(id.Value)
		if !known {
			continue
		}
		if label.ID == id.Value {
			add(label, id, "the text states this id")
		} else {
			add(label, id, "the text states "+id.Value+", which ATT&CK has replaced with it")
		}
		if parent, _ := e.model.Current(kb.Parent(label.ID)); parent != label {
			add(parent, id, "the text states "+id.Value+", which falls under it")
		}
	}
	return findings
}

func sentenceAround(document *sdk.Document, span sdk.Span) sdk.Span {
	const reach = 300
	i, _ := slices.BinarySearchFunc(document.Sentences, span.End, func(s sdk.Span, end int) int { return s.End - end })
	if i == len(document.Sentences) || document.Sentences[i].Start > span.Start {
		return span
	}
	return sdk.Span{Start: max(document.Sentences[i].Start, span.Start-reach), End: min(document.Sentences[i].End, span.End+reach)}
}

// users links each entity to the techniques whose evidence has it as the doer.
func (e *Extractor) users(document *sdk.Document, mappings []attack.Mapping) (judgments []sdk.Finding) {
	type mention struct {
		sdk.Span
		*sdk.Finding
	}
	if document.Kind == sdk.KindVulnerability {
		return nil
	}
	var mentions []mention
	for i := range document.Findings {
		switch finding := &document.Findings[i]; finding.Type {
		case sdk.TypeGroup, sdk.TypeMalware, sdk.TypeTool, sdk.TypeCampaign:
			for _, evidence := range finding.Evidence {
				mentions = append(mentions, mention{evidence.Span, finding})
			}
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return a.Start - b.Start })
	doers := map[sdk.Span][]mention{}
	doersIn := func(sentence sdk.Span) (acting []mention) {
		var inside []mention
		var spans []sdk.Span
		for _, m := range mentions {
			if m.Start >= sentence.Start && m.End <= sentence.End && (len(spans) == 0 || m.Start >= spans[len(spans)-1].End) {
				inside, spans = append(inside, m), append(spans, m.Span)
			}
		}
		if len(spans) == 0 {
			return nil
		}
		for i, part := range names.Parts(e.grammar, document.Text, sentence, spans) {
			// With a second doer, named or not, there is no telling whose technique it is.
			if part.Acts && part.IsSole {
				acting = append(acting, inside[i])
			}
		}
		return acting
	}
	for _, mapping := range mappings {
		for _, sentence := range mapping.Evidence {
			if _, done := doers[sentence]; !done && mapping.Accepted {
				doers[sentence] = doersIn(sentence)
			}
			for i := 0; i < len(doers[sentence]) && mapping.Accepted; i++ {
				link := sdk.Link{Relation: sdk.RelationUses, Type: sdk.TypeTechnique, Value: mapping.ID}
				judgments = append(judgments, sdk.Finding{Type: doers[sentence][i].Type, Value: doers[sentence][i].Value, Links: []sdk.Link{link}})
			}
		}
	}
	return judgments
}
