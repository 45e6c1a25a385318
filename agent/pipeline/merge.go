package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay-cti/assay/sdk"
)

// merge adds a step's result to the record: all of it, or none if any part breaks the contract.
func (r *record) merge(stepName string, result sdk.Result) error {
	text := r.Text
	if result.Reading != nil {
		text += result.Reading.Text
	}
	if len(text) > sdk.MaxTextBytes {
		return errTooMuchText
	}
	if err := checkResult(result, text); err != nil {
		return fmt.Errorf("the plugin gave %w", err)
	}
	if result.Reading != nil {
		r.mergeReading(result.Reading, text)
	}
	if err := r.adopt(result.Children); err != nil {
		return err
	}
	if r.findings == nil {
		r.findings = make(map[findingKey]int, len(result.Findings))
	}
	if r.Findings == nil {
		r.Findings = result.Findings[:0] // each is read before its place is written
	}
	for _, finding := range result.Findings {
		r.quote(finding.Evidence)
		key := findingKey{finding.Type, finding.Value}
		if i, known := r.findings[key]; known {
			combine(&r.Findings[i], finding)
		} else {
			finding.Step, r.findings[key] = stepName, len(r.Findings)
			r.Findings = append(r.Findings, finding)
		}
	}
	for _, judgment := range result.Judgments {
		if i, known := r.findings[findingKey{judgment.Type, judgment.Value}]; known {
			r.quote(judgment.Evidence)
			combine(&r.Findings[i], judgment)
		}
	}
	for _, score := range result.Scores {
		score.Step = stepName
		r.mergeScore(score)
	}
	return nil
}

func (r *record) mergeReading(reading *sdk.Reading, text string) {
	r.Text, r.Blocks, r.Sentences = text, reading.Blocks, reading.Sentences
	r.Kind, r.Title = cmp.Or(r.Kind, reading.Kind), cmp.Or(r.Title, reading.Title)
	r.URL, r.Language = cmp.Or(r.URL, reading.URL), cmp.Or(r.Language, reading.Language)
	if r.Published.IsZero() {
		r.Published = reading.Published
	}
	r.TLP = max(r.TLP, reading.TLP)
}

func (r *record) mergeScore(score sdk.Score) {
	for _, reason := range score.Reasons {
		r.quote(reason.Evidence)
	}
	if i := slices.IndexFunc(r.Scores, func(s sdk.Score) bool { return s.Name == score.Name && s.Subject == score.Subject }); i >= 0 {
		r.Scores[i] = score
	} else {
		r.Scores = append(r.Scores, score)
	}
}

// quote fills in what the text says of each span, so that no plugin can misquote it.
func (r *record) quote(evidence []sdk.Evidence) {
	for i := range evidence {
		e := &evidence[i]
		e.Quote = r.Text[e.Start:e.End]
		if n := r.BlockAt(e.Start); n < len(r.Blocks) && r.Blocks[n].Start < e.End {
			e.Page, e.OCR = r.Blocks[n].Page, r.Blocks[n].OCR
		}
	}
}

// combine lets a later step add to a finding. A rejection outranks an acceptance, whichever came first.
func combine(finding *sdk.Finding, addition sdk.Finding) {
	if addition.Verdict > finding.Verdict && finding.Verdict != sdk.Unjudged {
		finding.Confidence, finding.Reason = 0, "" // they spoke for the other verdict
	}
	if addition.Verdict >= finding.Verdict {
		finding.Verdict, finding.Confidence = addition.Verdict, cmp.Or(addition.Confidence, finding.Confidence)
		finding.Role, finding.Reason = cmp.Or(addition.Role, finding.Role), cmp.Or(addition.Reason, finding.Reason)
	}
	finding.Term = cmp.Or(addition.Term, finding.Term)
	if len(addition.Evidence) > 0 {
		finding.Evidence = append(finding.Evidence, addition.Evidence...)
		slices.SortStableFunc(finding.Evidence, func(a, b sdk.Evidence) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		finding.Evidence = slices.CompactFunc(finding.Evidence, func(a, b sdk.Evidence) bool { return a.Span == b.Span })
	}
	for _, link := range addition.Links {
		if !slices.Contains(finding.Links, link) {
			finding.Links = append(finding.Links, link)
		}
	}
	if finding.Attributes == nil {
		finding.Attributes = addition.Attributes
	} else {
		maps.Copy(finding.Attributes, addition.Attributes)
	}
}

func checkResult(result sdk.Result, text string) error {
	var err error
	checkSpan := func(span sdk.Span) {
		if err == nil && !span.Within(text) {
			err = fmt.Errorf("the span %d-%d, which is not whole characters of the text", span.Start, span.End)
		}
	}
	if reading := result.Reading; reading != nil {
		for _, block := range reading.Blocks {
			checkSpan(block.Span)
		}
		for _, sentence := range reading.Sentences {
			checkSpan(sentence)
		}
	}
	for _, findings := range [][]sdk.Finding{result.Findings, result.Judgments} {
		for _, finding := range findings {
			if finding.Type == "" || finding.Value == "" {
				return errors.New("a finding without a type or a value")
			}
			if !(finding.Confidence >= 0 && finding.Confidence <= 1) {
				return fmt.Errorf("the confidence %v, which is not between 0 and 1", finding.Confidence)
			}
			for _, evidence := range finding.Evidence {
				checkSpan(evidence.Span)
			}
		}
	}
	for _, score := range result.Scores {
		sum := score.Value
		for _, reason := range score.Reasons {
			sum += reason.Weight
			for _, evidence := range reason.Evidence {
				checkSpan(evidence.Span)
			}
		}
		if score.Name == "" || math.IsNaN(sum) || math.IsInf(sum, 0) {
			return errors.New("a score without a name or with a number that is not finite")
		}
	}
	return err
}
