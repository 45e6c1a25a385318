// Package csv is the sink that writes a row for each finding and score.
package csv

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// Sink is the plugin.
type Sink struct {
	sdk.Base
	Defang bool `setting:"defang" help:"Write hosts, addresses and URLs defanged, for a sheet that people will open."`
}

// New returns the plugin with its default settings.
func New() *Sink { return &Sink{} }

// Describe implements [sdk.Plugin].
func (*Sink) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindSink, Name: "csv", Version: sdk.Version,
		Summary:    "Writes a row for each finding and score",
		Format:     &sdk.Format{MediaType: "text/csv", Extension: ".csv", Appendable: true},
		Candidates: true,
	}
}

var header = []string{"document", "title", "published", "tlp", "type", "value", "accepted", "confidence", "role", "reason", "quote", "page"}

// Open implements [sdk.Renderer].
func (s *Sink) Open(_ context.Context, w io.Writer, output sdk.Output) (sdk.Rendering, error) {
	r := rendering{csv.NewWriter(w), s.Defang}
	if output.Continued {
		return r, nil
	}
	return r, r.writer.WriteAll([][]string{header})
}

type rendering struct {
	writer *csv.Writer
	defang bool
}

func (r rendering) Write(document *sdk.Document) error {
	published := ""
	if !document.Published.IsZero() {
		published = document.Published.Format(time.DateOnly)
	}
	id, title := document.ID, document.Title
	if r.defang {
		id, title = scan.Defang(id), scan.Defang(title)
	}
	var rows [][]string
	add := func(cells ...string) {
		row := append([]string{id, title, published, document.TLP.String()}, cells...)
		for i, cell := range row {
			row[i] = asText(cell)
		}
		rows = append(rows, row)
	}
	for _, finding := range document.Findings {
		var first sdk.Evidence
		if len(finding.Evidence) > 0 {
			first = finding.Evidence[0]
		}
		if r.defang {
			finding.Value, first.Quote = scan.DefangValue(finding.Type, finding.Value), scan.DefangValue(finding.Type, first.Quote)
		}
		add(finding.Type, finding.Value, accepted(finding.Verdict), nonZero(finding.Confidence), finding.Role, finding.Reason, first.Quote, nonZero(float64(first.Page)))
	}
	for _, score := range document.Scores {
		reasons := make([]string, len(score.Reasons))
		for i, reason := range score.Reasons {
			reasons[i] = reason.Text
		}
		value := strconv.FormatFloat(score.Value, 'f', -1, 64)
		if score.Unknown {
			value = ""
		}
		add("score."+score.Name, score.Subject, accepted(score.Verdict), value, "", strings.Join(reasons, "; "), "", "")
	}
	return r.writer.WriteAll(rows)
}

func (rendering) Finish() error { return nil }

// asText keeps a cell on one line, and keeps a spreadsheet from running it as a formula. Where the list
// separator is a semicolon, a spreadsheet starts a new cell after each one, so a call there counts too.
func asText(cell string) string {
	parts := strings.Split(sdk.Printable(cell), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsAny(start[:1], "=+-@") && (i == 0 || strings.ContainsAny(part, "(|")) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func accepted(verdict sdk.Verdict) string {
	if verdict == sdk.Unjudged {
		return ""
	}
	return strconv.FormatBool(verdict == sdk.Accepted)
}

func nonZero(number float64) string {
	if number == 0 {
		return ""
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
