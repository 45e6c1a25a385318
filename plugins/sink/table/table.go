// Package table is the sink that writes a summary for a person to read.
package table

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// Sink is the plugin.
type Sink struct {
	sdk.Base
}

// New returns the plugin with its default settings.
func New() *Sink { return &Sink{} }

// Describe implements [sdk.Plugin].
func (*Sink) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindSink, Name: "table", Version: sdk.Version,
		Summary:    "Writes a summary for a person to read, with indicators defanged",
		Format:     &sdk.Format{MediaType: "text/plain", Extension: ".txt", Appendable: true},
		Candidates: true,
	}
}

// Open implements [sdk.Renderer].
func (*Sink) Open(_ context.Context, w io.Writer, output sdk.Output) (sdk.Rendering, error) {
	const widthOfFile = 120
	return &rendering{w: w, width: cmp.Or(output.Width, widthOfFile), color: output.Color, continued: output.Continued}, nil
}

// ANSI styles.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "36"
)

var markingStyles = map[sdk.TLP]string{sdk.TLPGreen: green, sdk.TLPAmber: yellow, sdk.TLPAmberStrict: yellow, sdk.TLPRed: red}

// typeOrder puts what can be blocked first. Other types follow in alphabetical order.
var typeOrder = []string{
	sdk.TypeURL, sdk.TypeDomain, sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR, sdk.TypeEmail, sdk.TypeSHA256, sdk.TypeSHA1, sdk.TypeMD5,
	sdk.TypeSHA512, sdk.TypeFileName, sdk.TypeFilePath, sdk.TypeRegistryKey, sdk.TypeMutex, sdk.TypeGroup, sdk.TypeCampaign, sdk.TypeMalware,
	sdk.TypeTool, sdk.TypeTechnique,
}

type rendering struct {
	w                   io.Writer
	width               int
	color, continued    bool
	documents, accepted int
}

func (r *rendering) styled(style, text string) string {
	if !r.color || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func harmless(text string) string { return sdk.Printable(scan.Defang(text)) }

func (r *rendering) Write(document *sdk.Document) error {
	if r.documents > 0 || r.continued {
		fmt.Fprintln(r.w)
	}
	r.documents++
	r.heading(document)
	byVerdict := map[sdk.Verdict][]sdk.Finding{}
	for _, finding := range document.Findings {
		byVerdict[finding.Verdict] = append(byVerdict[finding.Verdict], finding)
	}
	r.accepted += len(byVerdict[sdk.Accepted])
	if len(document.Findings) == 0 {
		fmt.Fprintf(r.w, "\n  %s\n", r.styled(faint, "No findings."))
	}
	r.section("Accepted", green, byVerdict[sdk.Accepted])
	r.section("Not judged", yellow, byVerdict[sdk.Unjudged])
	r.section("Rejected", red, byVerdict[sdk.Rejected])
	r.scores(document.Scores)
	for _, step := range document.Steps {
		if step.Error != "" {
			fmt.Fprintf(r.w, "\n  %s %s\n", r.styled(red, "Step "+step.Name+" failed:"), harmless(step.Error))
		}
	}
	return nil
}

func (r *rendering) heading(document *sdk.Document) {
	name := sdk.Printable(document.Name())
	if strings.Contains(name, "://") {
		name = harmless(name)
	}
	facts := []string{r.styled(markingStyles[document.TLP], "TLP:"+strings.ToUpper(document.TLP.String())), document.Kind}
	if !document.Published.IsZero() {
		facts = append(facts, document.Published.Format(time.DateOnly))
	}
	if document.Title != "" {
		facts = append(facts, r.styled(faint, name))
	}
	fmt.Fprintf(r.w, "%s\n%s\n", r.styled(bold, cmp.Or(harmless(document.Title), name)), strings.Join(facts, " · "))
}

// section lists findings by type, and within a type gives each reason once, under the values that share it.
// Values are never cut, so that they can be copied.
func (r *rendering) section(title, style string, findings []sdk.Finding) {
	if len(findings) == 0 {
		return
	}
	rank := func(f sdk.Finding) int {
		return (slices.Index(typeOrder, f.Type) + len(typeOrder) + 1) % (len(typeOrder) + 1)
	}
	slices.SortStableFunc(findings, func(a, b sdk.Finding) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.Type, b.Type), cmp.Compare(b.Confidence, a.Confidence), strings.Compare(a.Reason, b.Reason))
	})
	typeWidth := 0
	for _, finding := range findings {
		typeWidth = max(typeWidth, utf8.RuneCountInString(finding.Type))
	}
	fmt.Fprintf(r.w, "\n  %s\n", r.styled(style, fmt.Sprintf("%s (%d)", title, len(findings))))
	for i, finding := range findings {
		label := ""
		if i == 0 || finding.Type != findings[i-1].Type {
			label = sdk.Printable(finding.Type)
		}
		value := scan.DefangValue(finding.Type, finding.Value)
		for _, attribute := range []string{"name", "attack_id"} {
			if text, given := finding.Attributes[attribute].(string); given {
				value += "  " + text
			}
		}
		fmt.Fprintf(r.w, "  %s  %s\n", r.styled(cyan, fmt.Sprintf("%-*s", typeWidth, label)), sdk.Printable(value))
		if why := explanation(finding); i+1 == len(findings) || findings[i+1].Type != finding.Type || explanation(findings[i+1]) != why {
			r.note(typeWidth+4, harmless(why))
		}
	}
}

func explanation(finding sdk.Finding) string {
	parts := []string{finding.Role, finding.Reason}
	if finding.Verdict == sdk.Accepted && finding.Confidence > 0 {
		parts = slices.Insert(parts, 0, fmt.Sprintf("%.0f%%", 100*finding.Confidence))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// note writes faint text under the line before, wrapped to the width.
func (r *rendering) note(indent int, text string) {
	line := "└"
	for word := range strings.FieldsSeq(text) {
		if length := utf8.RuneCountInString(line); length > 1 && indent+length+1+utf8.RuneCountInString(word) > r.width {
			fmt.Fprintf(r.w, "%*s%s\n", indent, "", r.styled(faint, line))
			line = " "
		}
		line += " " + word
	}
	if text != "" {
		fmt.Fprintf(r.w, "%*s%s\n", indent, "", r.styled(faint, line))
	}
}

func (r *rendering) scores(scores []sdk.Score) {
	if len(scores) > 0 {
		fmt.Fprintf(r.w, "\n  %s\n", r.styled(bold, "Scores"))
	}
	for _, score := range scores {
		value := fmt.Sprintf("%.2f", score.Value)
		if score.Unknown {
			value = "unknown"
		}
		fmt.Fprintf(r.w, "  %s  %s\n", r.styled(cyan, harmless(strings.TrimSpace(score.Name+" "+score.Subject))), value)
		for _, reason := range score.Reasons {
			r.note(4, harmless(reason.Text))
		}
	}
}

func (r *rendering) Finish() error {
	if r.documents > 1 && !r.continued {
		fmt.Fprintf(r.w, "\n%s\n", r.styled(bold, fmt.Sprintf("%d documents, %d accepted", r.documents, r.accepted)))
	}
	return nil
}
