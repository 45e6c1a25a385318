package sdk_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// Watchword is a whole extractor. Its main function would be sdk.Serve(&Watchword{Word: "ransom"}).
type Watchword struct {
	sdk.Base
	Word string `setting:"word" help:"The word to look for."`
}

func (*Watchword) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindExtractor, Name: "watchword", Version: "1.0.0",
		Consumes: []string{sdk.ProductText}, Produces: []string{"watchwords"},
	}
}

func (w *Watchword) Process(ctx context.Context, documents []*sdk.Document) []sdk.Result {
	return sdk.Each(ctx, documents, func(_ context.Context, document *sdk.Document) (sdk.Result, error) {
		start := strings.Index(document.Text, w.Word)
		if start < 0 {
			return sdk.Result{}, nil
		}
		return sdk.Result{Findings: []sdk.Finding{{
			Type: "watchword", Value: w.Word, Verdict: sdk.Accepted, Reason: "the text has it",
			Evidence: []sdk.Evidence{{Span: sdk.Span{Start: start, End: start + len(w.Word)}}},
		}}}, nil
	})
}

func Example() {
	plugin := &Watchword{Word: "ransom"}
	finding := plugin.Process(context.Background(), []*sdk.Document{{Text: "A ransom note"}})[0].Findings[0]
	fmt.Println(finding.Value, finding.Evidence[0].Span)
	// Output: ransom {2 8}
}
