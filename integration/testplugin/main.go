// Command testplugin holds plugins that do, and fail in, every way that the agent has to handle.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay-cti/assay/sdk"
)

func main() {
	sdk.Serve(&counter{}, &moody{Prefix: "INC-"}, &historian{}, &courier{})
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}

// counter is a source of numbered documents.
type counter struct {
	sdk.Base
	Count   int    `setting:"count,required" help:"How many documents there are."`
	CrashAt int    `setting:"crash_at" help:"Crash once before this document."`
	Acks    string `setting:"acks,path" help:"File that gets each acknowledged cursor."`
}

func (*counter) Describe() sdk.Spec {
	return sdk.Spec{Kind: sdk.KindSource, Name: "test", Version: "1"}
}

func (c *counter) Read(_ context.Context, request sdk.ReadRequest, emit func(sdk.Item) error) error {
	done, _ := strconv.Atoi(string(request.Cursor))
	for n := done + 1; n <= c.Count; n++ {
		if n == c.CrashAt && !request.Restarted {
			os.Exit(3)
		}
		id := strconv.Itoa(n)
		if err := emit(sdk.Item{Document: &sdk.Document{ID: id, Text: "document " + id, Origin: []byte("origin-" + id)}, Cursor: []byte(id)}); err != nil {
			return err
		}
	}
	return nil
}

func (c *counter) Acknowledge(_ context.Context, cursor []byte) error {
	if c.Acks == "" {
		return nil
	}
	return appendLine(c.Acks, string(cursor))
}

// moody is an extractor that finds ticket numbers, and misbehaves as the text tells it to.
type moody struct {
	sdk.Base
	Prefix string `setting:"prefix" help:"What a ticket number starts with."`
	Token  string `setting:"token,secret" help:"A secret that it leaks."`

	retried sync.Map
}

func (m *moody) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindExtractor, Name: "test", Version: "1", Summary: "Finds tickets", Model: "tickets-" + m.Prefix,
		Consumes: []string{sdk.ProductText, sdk.ProductSentences}, Produces: []string{sdk.ProductIndicators, "score.sentences"},
		Commands: []sdk.Command{{Name: "echo", Summary: "Prints its arguments", Run: func(_ context.Context, args []string, stdout io.Writer) error {
			_, err := fmt.Fprintln(stdout, m.Prefix, args)
			return err
		}}},
	}
}

func (m *moody) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, m.extract)
}

func (m *moody) extract(_ context.Context, document *sdk.Document) (sdk.Result, error) {
	result := sdk.Result{Scores: []sdk.Score{{Name: "sentences", Value: float64(len(document.Sentences))}}}
	switch document.Text {
	case "crash":
		go panic("out of cheese")
		select {}
	case "hang":
		child := exec.Command("sleep", "3600") // it holds the plugin's pipes open until it is ended too
		child.Stderr = log.Writer()
		return result, child.Run()
	case "panic":
		panic("bad luck")
	case "bad span":
		result.Findings = []sdk.Finding{{Type: "ticket", Value: "x", Evidence: []sdk.Evidence{{Span: sdk.Span{End: 999}}}}}
	case "retry":
		if _, again := m.retried.LoadOrStore(document.ID, true); !again {
			return result, sdk.Retry(errors.New("busy"), time.Millisecond)
		}
	case "leak":
		log.Println("using", m.Token)
		return result, fmt.Errorf("%s was refused", m.Token)
	case "environment":
		result.Findings = []sdk.Finding{{Type: "environment", Value: strings.Join(os.Environ(), " ")}}
	}
	if start := strings.Index(document.Text, m.Prefix); start >= 0 {
		value := strings.Fields(document.Text[start:])[0]
		result.Findings = append(result.Findings, sdk.Finding{
			Type: "ticket", Value: value, Evidence: []sdk.Evidence{{Span: sdk.Span{Start: start, End: start + len(value)}}},
		})
	}
	return result, nil
}

// historian is a scorer that counts the stored records of a document's CVEs.
type historian struct {
	sdk.Base
}

func (*historian) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindScorer, Name: "test", Version: "1", Consumes: []string{sdk.ProductIndicators}, Produces: []string{"score.history"},
		Lookups: []sdk.Lookup{{FindingType: sdk.TypeCVE, ByID: true}, {FindingType: sdk.TypeDomain}},
	}
}

func (*historian) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, func(_ context.Context, document *sdk.Document) (sdk.Result, error) {
		score := sdk.Score{Name: "history", Value: float64(len(document.History))}
		for _, record := range document.History {
			text := record.ID
			if record.Vulnerability != nil {
				text += fmt.Sprint(" ", record.Vulnerability.CVSS[0].Score)
			}
			score.Reasons = append(score.Reasons, sdk.Reason{Text: text})
		}
		return sdk.Result{Scores: []sdk.Score{score}}, nil
	})
}

// courier is a sink that delivers to a file by itself.
type courier struct {
	sdk.Base
	File string `setting:"file,required,path" help:"Gets a line for each record."`
	Down string `setting:"down,path" help:"While this file exists, deliveries are to be retried."`
}

func (*courier) Describe() sdk.Spec { return sdk.Spec{Kind: sdk.KindSink, Name: "test", Version: "1"} }

func (c *courier) Connect(context.Context) error { return appendLine(c.File, "connected") }

func (c *courier) Deliver(_ context.Context, records []*sdk.Document) []error {
	outcomes := make([]error, len(records))
	for i, record := range records {
		if _, err := os.Stat(c.Down); err == nil {
			outcomes[i] = sdk.Retry(errors.New("down"), time.Millisecond)
		} else {
			outcomes[i] = appendLine(c.File, fmt.Sprintf("%s %s %d", record.ID, record.Origin, len(record.Findings)))
		}
	}
	return outcomes
}
