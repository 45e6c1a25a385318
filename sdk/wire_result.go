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
	m := &pb.Item{Document: c.newDocumentToWire(item.Document), Skipped: valid(item.Skipped), Cursor: item.Cursor, Progress: item.Progress}
	if c.fail(item.Err); c.err != nil {
		m.Document, m.Failure = nil, failureToWire(c.err)
	}
	return m
}

func itemFromWire(m *pb.Item) Item {
	var c codec
	item := Item{Document: c.documentFromWire(m.Document), Err: failureFromWire(m.Failure), Skipped: m.Skipped, Cursor: m.Cursor, Progress: m.Progress}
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
		Children: mapSlice(m.Children, itemFromWire), Findings: c.findingsFromWire(m.Findings),
		Judgments: c.findingsFromWire(m.Judgments), Scores: mapSlice(m.Scores, c.scoreFromWire),
	}
	if d := c.documentFromWire(m.Reading); d != nil {
		r.Reading = &Reading{d.Text, d.Blocks, d.Sentences, d.Kind, d.Title, d.URL, d.Language, d.Published, d.TLP}
	}
	if c.err != nil {
		return Result{Err: c.err}
	}
	return r
}

// findingsToWire allocates all the messages at once, since a report has hundreds. So does findingsFromWire.
func (c *codec) findingsToWire(findings []Finding) []*pb.Finding {
	count := 0
	for i := range findings {
		count += len(findings[i].Evidence)
	}
	messages, evidence := newMessages[pb.Finding](len(findings)), newMessages[pb.Evidence](count)
	for i, m := range messages {
		f := &findings[i]
		m.Type, m.Value, m.Verdict, m.Confidence = valid(f.Type), valid(f.Value), pb.Verdict(f.Verdict), f.Confidence
		m.Term = valid(f.Term)
		m.Role, m.Reason, m.Step, m.Attributes = valid(f.Role), valid(f.Reason), valid(f.Step), c.attributesToWire(f.Attributes)
		m.Evidence, evidence = evidenceToWire(f.Evidence, evidence), evidence[len(f.Evidence):]
		m.Links = mapSlice(f.Links, func(l Link) *pb.Link {
			return &pb.Link{Relation: valid(l.Relation), Type: valid(l.Type), Value: valid(l.Value)}
		})
	}
	return messages
}

func newMessages[Message any](count int) []*Message {
	messages, pointers := make([]Message, count), make([]*Message, count)
	for i := range messages {
		pointers[i] = &messages[i]
	}
	return pointers
}

func (c *codec) findingsFromWire(messages []*pb.Finding) []Finding {
	if len(messages) == 0 {
		return nil
	}
	count := 0
	for _, m := range messages {
		count += len(m.Evidence)
	}
	findings, evidence := make([]Finding, len(messages)), make([]Evidence, count)
	for i, m := range messages {
		f := &findings[i]
		f.Type, f.Value, f.Verdict, f.Confidence = m.Type, m.Value, c.verdictFromWire(m.Verdict), m.Confidence
		f.Term = m.Term
		f.Role, f.Reason, f.Step, f.Attributes = m.Role, m.Reason, m.Step, c.attributesFromWire(m.Attributes)
		f.Evidence, evidence = evidence[:len(m.Evidence):len(m.Evidence)], evidence[len(m.Evidence):]
		for n, e := range m.Evidence {
			f.Evidence[n] = evidenceFromWire(e)
		}
		f.Links = mapSlice(m.Links, func(l *pb.Link) Link { return Link{l.Relation, l.Type, l.Value} })
	}
	return findings
}

func (c *codec) verdictFromWire(verdict pb.Verdict) Verdict {
	if uint32(verdict) > uint32(Rejected) {
		c.fail(fmt.Errorf("unknown verdict %d", verdict))
	}
	return Verdict(verdict)
}

// evidenceToWire fills the first of the blank messages.
func evidenceToWire(evidence []Evidence, blank []*pb.Evidence) []*pb.Evidence {
	for i, e := range evidence {
		m := blank[i]
		m.Start, m.End, m.Defanged, m.Quote, m.Page, m.Ocr = uint32(e.Start), uint32(e.End), e.Defanged, valid(e.Quote), uint32(e.Page), e.OCR
	}
	return blank[:len(evidence)]
}

func evidenceFromWire(m *pb.Evidence) Evidence {
	return Evidence{Span{int(m.Start), int(m.End)}, m.Defanged, m.Quote, int(m.Page), m.Ocr}
}

func (c *codec) scoreToWire(s Score) *pb.Score {
	m := &pb.Score{
		Name: valid(s.Name), Subject: valid(s.Subject), Verdict: pb.Verdict(s.Verdict),
		Attributes: c.attributesToWire(s.Attributes), Step: valid(s.Step),
		Reasons: mapSlice(s.Reasons, func(r Reason) *pb.Reason {
			evidence := evidenceToWire(r.Evidence, newMessages[pb.Evidence](len(r.Evidence)))
			return &pb.Reason{Text: valid(r.Text), Weight: r.Weight, Url: valid(r.URL), Evidence: evidence}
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
