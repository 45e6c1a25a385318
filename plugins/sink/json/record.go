package json

import (
	"time"

	"github.com/goccy/go-json/jsontext"

	"github.com/assay-cti/assay/sdk"
)

// record is the format that docs/outputs.md describes.
type record struct {
	ID        string         `json:"id"`
	Kind      string         `json:"kind"`
	Title     string         `json:"title"`
	TLP       string         `json:"tlp"`
	URL       string         `json:"url,omitzero"`
	Published time.Time      `json:"published,omitzero"`
	Language  string         `json:"language,omitzero"`
	Parent    string         `json:"parent,omitzero"`
	Revision  string         `json:"revision"`
	Meta      jsontext.Value `json:"meta,omitzero"`
	Findings  []finding      `json:"findings"`
	Scores    []score        `json:"scores"`
	Steps     []step         `json:"steps"`
	Text      string         `json:"text,omitzero"`
}

type finding struct {
	Type       string         `json:"type"`
	Value      string         `json:"value"`
	Accepted   *bool          `json:"accepted,omitzero"`
	Confidence float64        `json:"confidence,omitzero"`
	Role       string         `json:"role,omitzero"`
	Reason     string         `json:"reason,omitzero"`
	Term       string         `json:"openioc_term,omitzero"`
	Step       string         `json:"step"`
	Evidence   []evidence     `json:"evidence"`
	Attributes map[string]any `json:"attributes,omitzero"`
	Links      []link         `json:"links,omitzero"`
}

type evidence struct {
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Quote    string `json:"quote"`
	Defanged bool   `json:"defanged,omitzero"`
	Page     int    `json:"page,omitzero"`
	OCR      bool   `json:"ocr,omitzero"`
}

type link struct {
	Relation string `json:"relation"`
	Type     string `json:"type"`
	Value    string `json:"value"`
}

type score struct {
	Name       string         `json:"name"`
	Subject    string         `json:"subject,omitzero"`
	Value      *float64       `json:"value,omitzero"`
	Accepted   *bool          `json:"accepted,omitzero"`
	Step       string         `json:"step"`
	Reasons    []reason       `json:"reasons"`
	Attributes map[string]any `json:"attributes,omitzero"`
}

type reason struct {
	Text     string     `json:"text"`
	Weight   float64    `json:"weight,omitzero"`
	URL      string     `json:"url,omitzero"`
	Evidence []evidence `json:"evidence,omitzero"`
}

type step struct {
	Name    string `json:"name"`
	Plugin  string `json:"plugin"`
	Version string `json:"version"`
	Model   string `json:"model,omitzero"`
	Error   string `json:"error,omitzero"`
}

func convert[From, To any](items []From, one func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}

func newRecord(d *sdk.Document) *record {
	return &record{
		ID: d.ID, Kind: d.Kind, Title: d.Title, TLP: d.TLP.String(), URL: d.URL, Published: d.Published, Language: d.Language,
		Parent: d.Parent, Revision: d.Revision, Meta: jsontext.Value(d.Meta), Text: d.Text,
		Findings: convert(d.Findings, newFinding), Scores: convert(d.Scores, newScore),
		Steps: convert(d.Steps, func(s sdk.StepRun) step { return step(s) }),
	}
}

func newFinding(f sdk.Finding) finding {
	return finding{
		Type: f.Type, Value: f.Value, Accepted: accepted(f.Verdict), Confidence: f.Confidence, Role: f.Role, Reason: f.Reason,
		Term: f.Term, Step: f.Step, Evidence: convert(f.Evidence, newEvidence), Attributes: f.Attributes,
		Links: convert(f.Links, func(l sdk.Link) link { return link(l) }),
	}
}

func newEvidence(e sdk.Evidence) evidence {
	return evidence{e.Start, e.End, e.Quote, e.Defanged, e.Page, e.OCR}
}

func newScore(s sdk.Score) score {
	converted := score{
		Name: s.Name, Subject: s.Subject, Accepted: accepted(s.Verdict), Step: s.Step, Attributes: s.Attributes,
		Reasons: convert(s.Reasons, func(r sdk.Reason) reason { return reason{r.Text, r.Weight, r.URL, convert(r.Evidence, newEvidence)} }),
	}
	if !s.Unknown {
		converted.Value = &s.Value
	}
	return converted
}

func accepted(verdict sdk.Verdict) *bool {
	if verdict == sdk.Unjudged {
		return nil
	}
	return new(verdict == sdk.Accepted)
}
