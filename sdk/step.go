package sdk

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// The products that built-in steps pass to each other. The first five are parts of a [Document]. Any
// other name stands for findings, verdicts or scores: a step that consumes one is sent all of those
// that earlier steps gave. A step that gives the score NAME produces "score.NAME".
const (
	ProductContent = "content"
	ProductText    = "text"
	ProductBlocks  = "blocks"
	// ProductCells is only those of the blocks that are table cells under a header.
	ProductCells      = "cells"
	ProductSentences  = "sentences"
	ProductIndicators = "indicators"
	ProductVerdicts   = "verdicts"
	ProductEntities   = "entities"
	ProductTechniques = "techniques"
	// ProductRejected is the findings that a step rejects itself. It is only ever named in [Setup.Unwanted].
	ProductRejected = "rejected"
)

// Step is an extractor or a scorer.
type Step interface {
	Plugin

	// Process returns one result for each document, in order; [Each] does that for a function of one
	// document. Several calls run at once. After a crash or a timeout the same documents come again,
	// one at a time, so a call should have no lasting effect. Cancellation means that nobody is
	// waiting for the answer.
	Process(ctx context.Context, documents []*Document) []Result
}

// Result is what a step adds to one document. Only the agent merges additions.
type Result struct {
	// Err fails this document alone. See [Retry].
	Err error
	// Reading is given by the step that produces the text.
	Reading *Reading
	// Children are the documents held by this one, and the failures to unpack them. A child's ID, and
	// the start of a failure's message, is its name within the parent. Children inherit the TLP
	// marking. A document with children and no text gets no record of its own.
	Children []Item
	Findings []Finding
	// Judgments name existing findings by Type and Value, and give their Verdict, Confidence, Role, Term
	// and Reason, and any more Attributes and Links.
	Judgments []Finding
	Scores    []Score
}

// Reading is a document turned into text. What the source stated about the document stands, except
// that the stricter TLP marking wins.
type Reading struct {
	// Text is added to the end of the text that the source gave, if it gave any. Offsets are into the whole.
	Text      string
	Blocks    []Block
	Sentences []Span
	Kind      string
	Title     string
	URL       string
	Language  string
	Published time.Time
	TLP       TLP
}

// Lookup asks for stored records, which arrive in [Document.History] without their text. The answer
// holds what was stored when the batch reached the step, and nothing marked more strictly than the document.
type Lookup struct {
	// FindingType picks the document's findings whose values are looked up.
	FindingType string
	// ByID finds the records whose ID is such a value, in place of those that share the finding.
	ByID bool
}

// Each calls process for every document, on all cores. An error or a panic fails that document alone.
func Each(ctx context.Context, documents []*Document, process func(context.Context, *Document) (Result, error)) []Result {
	results := make([]Result, len(documents))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(documents)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(documents)); i = next.Add(1) - 1 {
				err := guard(func() (err error) {
					if err = ctx.Err(); err == nil {
						results[i], err = process(ctx, documents[i])
					}
					return err
				})
				if err != nil {
					results[i] = Result{Err: err}
				}
			}
		})
	}
	workers.Wait()
	return results
}
