package main

import (
	"fmt"
	"slices"

	"github.com/assay-cti/assay/models/iace"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/sdk"
)

// exam holds labelled documents that no model has learned from. Only labelled candidates count.
type exam struct {
	expert, weak, labelled, news, passages []iace.Lesson
}

func newExam(data, split string) exam {
	weak := readRows(data, "weak_"+split)
	e := exam{labelled: reportLessons(weak, true), news: newsLessons(data, "dev"), passages: passageLessons(split)}
	for _, r := range readRows(data, "expert_"+split) {
		copied := r.lesson(refanged(r.Text), nil, false)
		copied.IsCopy = true
		e.expert = append(e.expert, r.lesson(r.Text, nil, false), copied)
	}
	for _, r := range weak {
		e.weak = append(e.weak, r.lesson(r.Text, nil, false))
	}
	return e
}

// tally counts verdicts against labels.
type tally struct {
	hits, accepted, wanted, right, roles, rightRoles float64
	outcomes                                         []linear.Outcome
}

func (t *tally) add(accepted bool, confidence float64, isTrue bool) {
	count := func(total *float64, holds bool) {
		if holds {
			*total++
		}
	}
	count(&t.hits, accepted && isTrue)
	count(&t.accepted, accepted)
	count(&t.wanted, isTrue)
	count(&t.right, accepted == isTrue)
	t.outcomes = append(t.outcomes, linear.Outcome{Scores: []float64{confidence}, True: isTrue})
}

func (t *tally) String() string {
	text := fmt.Sprintf("n %4d  P %.3f  R %.3f  F1 %.3f  accuracy %.3f  calibration error %.3f", len(t.outcomes), t.hits/t.accepted, t.hits/t.wanted,
		2*t.hits/(t.accepted+t.wanted), t.right/float64(len(t.outcomes)), linear.CalibrationError(t.outcomes))
	if t.roles > 0 {
		text += fmt.Sprintf("  role %.3f", t.rightRoles/t.roles)
	}
	return text
}

func (e exam) print(model *iace.Model) {
	network := []string{sdk.TypeIPv4, sdk.TypeDomain, sdk.TypeURL, sdk.TypeEmail}
	artifacts := []string{sdk.TypeFileName, sdk.TypeFilePath, sdk.TypeRegistryKey, sdk.TypeMutex}
	for _, part := range []struct {
		name    string
		lessons []iace.Lesson
		copies  bool
		types   []string
	}{
		{"expert", e.expert, false, nil}, {"expert, refanged", e.expert, true, nil}, {"weak", e.weak, false, nil},
		{"model-labelled hosts", e.labelled, false, network}, {"the same, refanged", e.labelled, true, network},
		{"model-labelled artifacts", e.labelled, false, artifacts},
		{"model-labelled news, dev", e.news, false, nil},
		{"written passages", e.passages, false, nil}, {"the same, defanged", e.passages, true, nil},
	} {
		var t tally
		for _, lesson := range part.lessons {
			if lesson.IsCopy != part.copies {
				continue
			}
			judgments, _ := model.Judge(lesson.Document)
			for _, j := range judgments {
				if label, labelled := lesson.Labels[[2]string{j.Type, j.Value}]; labelled && (part.types == nil || slices.Contains(part.types, j.Type)) {
					if t.add(j.Verdict == sdk.Accepted, j.Confidence, label.True); label.Role != "" && label.True && j.Verdict == sdk.Accepted {
						if t.roles++; label.Role == j.Role {
							t.rightRoles++
						}
					}
				}
			}
		}
		fmt.Printf("  %-25s %v\n", part.name, &t)
	}
	var topics tally
	for _, lesson := range e.weak {
		_, score := model.Judge(lesson.Document)
		carries := false
		for _, label := range lesson.Labels {
			carries = carries || label.True
		}
		topics.add(score.Verdict == sdk.Accepted, score.Value, carries)
	}
	fmt.Printf("  %-25s %v\n", "topic, weak", &topics)
}
