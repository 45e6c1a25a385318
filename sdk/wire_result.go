package sdk

import (
	"encoding/json"
	"errors"
	"fmt"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

func failureToWire(err error) *pb.Failure {
	if err == nil {
		return nil
	}
	failure := &pb.Failure{Message: valid(err.Error())}
	if retry, ok := errors.AsType[*RetryError](err); ok {
		failure.RetryAfter = durationpb.New(retry.After)
	}
	return failure
}

func failureFromWire(m *pb.Failure) error {
	switch {
	case m == nil:
		return nil
	case m.RetryAfter != nil:
		return Retry(errors.New(m.Message), m.RetryAfter.AsDuration())
	}
	return errors.New(m.Message)
}

func outcomeToWire(err error) *pb.Outcome { return &pb.Outcome{Failure: failureToWire(err)} }

func outcomeFromWire(m *pb.Outcome) error { return failureFromWire(m.GetFailure()) }

func itemToWire(item Item) *pb.Item {
	var c codec
	m := &pb.Item{Document: c.newDocumentToWire(item.Document), Cursor: item.Cursor, Progress: item.Progress}
	if c.fail(item.Err); c.err != nil {
		m.Document, m.Failure = nil, failureToWire(c.err)
	}
	return m
}

func itemFromWire(m *pb.Item) Item {
	var c codec
	item := Item{Document: c.documentFromWire(m.Document), Err: failureFromWire(m.Failure), Cursor: m.Cursor, Progress: m.Progress}
	if c.err != nil {
		item.Document, item.Err = nil, fmt.Errorf("%s: %w", item.Document.Name(), c.err)
	}
	return item
}

func resultToWire(r Result) *pb.Result {
	c := codec{err: r.Err}
	m := &pb.Result{
		Children: mapSlice(r.Children, itemToWire), Findings: c.findingsToWire(r.Findings),
		Judgments: c.findingsToWire(r.Judgments), Scores: mapSlice(r.Scores, c.scoreToWire),
	}
	if read := r.Reading; read != nil {
		m.Reading = c.newDocumentToWire(&Document{
			Text: read.Text, Blocks: read.Blocks, Sentences: read.Sentences, Kind: read.Kind,
			Title: read.Title, URL: read.URL, Language: read.Language, Published: read.Published, TLP: read.TLP,
		})
	}
	if c.err != nil {
		return &pb.Result{Failure: failureToWire(c.err)}
	}
	return m
}

func resultFromWire(m *pb.Result) Result {
	c := codec{err: failureFromWire(m.Failure)}
	r := Result{
		Children: mapSlice(m.Children, itemFromWire), Findings: mapSlice(m.Findings, c.findingFromWire),
		Judgments: mapSlice(m.Judgments, c.findingFromWire), Scores: mapSlice(m.Scores, c.scoreFromWire),
	}
	if d := c.documentFromWire(m.Reading); d != nil {
		r.Reading = &Reading{d.Text, d.Blocks, d.Sentences, d.Kind, d.Title, d.URL, d.Language, d.Published, d.TLP}
	}
	if c.err != nil {
		return Result{Err: c.err}
	}
	return r
}

// findingsToWire allocates all the messages at once, since a report has hundreds.
func (c *codec) findingsToWire(findings []Finding) []*pb.Finding {
	messages, pointers := make([]pb.Finding, len(findings)), make([]*pb.Finding, len(findings))
	for i := range findings {
		f, m := &findings[i], &messages[i]
		m.Type, m.Value, m.Verdict, m.Confidence = valid(f.Type), valid(f.Value), pb.Verdict(f.Verdict), f.Confidence
		m.Role, m.Reason, m.Step = valid(f.Role), valid(f.Reason), valid(f.Step)
		m.Evidence, m.Attributes = mapSlice(f.Evidence, evidenceToWire), c.attributesToWire(f.Attributes)
		m.Links = mapSlice(f.Links, func(l Link) *pb.Link {
			return &pb.Link{Relation: valid(l.Relation), Type: valid(l.Type), Value: valid(l.Value)}
		})
		pointers[i] = m
	}
	return pointers
}

func (c *codec) findingFromWire(m *pb.Finding) Finding {
	return Finding{
		Type: m.Type, Value: m.Value, Verdict: c.verdictFromWire(m.Verdict), Confidence: m.Confidence,
		Role: m.Role, Reason: m.Reason, Step: m.Step,
		Evidence: mapSlice(m.Evidence, evidenceFromWire), Attributes: c.attributesFromWire(m.Attributes),
		Links: mapSlice(m.Links, func(l *pb.Link) Link { return Link{l.Relation, l.Type, l.Value} }),
	}
}

func (c *codec) verdictFromWire(verdict pb.Verdict) Verdict {
	if uint32(verdict) > uint32(Rejected) {
		c.fail(fmt.Errorf("unknown verdict %d", verdict))
	}
	return Verdict(verdict)
}

func evidenceToWire(e Evidence) *pb.Evidence {
	return &pb.Evidence{
		Start: uint32(e.Start), End: uint32(e.End), Defanged: e.Defanged, Quote: valid(e.Quote), Page: uint32(e.Page), Ocr: e.OCR,
	}
}

func evidenceFromWire(m *pb.Evidence) Evidence {
	return Evidence{Span{int(m.Start), int(m.End)}, m.Defanged, m.Quote, int(m.Page), m.Ocr}
}

func (c *codec) scoreToWire(s Score) *pb.Score {
	m := &pb.Score{
		Name: valid(s.Name), Subject: valid(s.Subject), Verdict: pb.Verdict(s.Verdict),
		Attributes: c.attributesToWire(s.Attributes), Step: valid(s.Step),
		Reasons: mapSlice(s.Reasons, func(r Reason) *pb.Reason {
			return &pb.Reason{Text: valid(r.Text), Weight: r.Weight, Url: valid(r.URL), Evidence: mapSlice(r.Evidence, evidenceToWire)}
		}),
	}
	if !s.Unknown {
		m.Value = &s.Value
	}
	return m
}

func (c *codec) scoreFromWire(m *pb.Score) Score {
	return Score{
		Name: m.Name, Subject: m.Subject, Value: m.GetValue(), Unknown: m.Value == nil, Verdict: c.verdictFromWire(m.Verdict),
		Attributes: c.attributesFromWire(m.Attributes), Step: m.Step,
		Reasons: mapSlice(m.Reasons, func(r *pb.Reason) Reason {
			return Reason{r.Text, r.Weight, r.Url, mapSlice(r.Evidence, evidenceFromWire)}
		}),
	}
}

func (c *codec) attributesToWire(attributes map[string]any) []byte {
	if len(attributes) == 0 {
		return nil
	}
	data, err := json.Marshal(attributes)
	if err != nil {
		c.fail(fmt.Errorf("attributes: %w", err))
	}
	return data
}

func (c *codec) attributesFromWire(data []byte) map[string]any {
	if len(data) == 0 {
		return nil
	}
	var attributes map[string]any
	if err := json.Unmarshal(data, &attributes); err != nil {
		c.fail(fmt.Errorf("attributes: %w", err))
	}
	return attributes
}
