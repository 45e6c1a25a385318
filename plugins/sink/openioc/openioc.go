// Package openioc is the sink that writes an OpenIOC 1.1 or 1.0 definition.
package openioc

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/assay-cti/assay/plugins/internal/files"
	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// maxItems bounds one file, which is held until its end because its header speaks for all of it.
const maxItems = 250_000

var namespace = uuid.MustParse("c3b1a0de-58f4-4e0b-8d0a-4f6f2b7c19e5")

// Sink is the plugin.
type Sink struct {
	sdk.Base
	Version string `setting:"version" choices:"1.1,1.0" help:"The version of OpenIOC to write."`
	Author  string `setting:"author" help:"The name in authored_by."`
}

// New returns the plugin with its default settings.
func New() *Sink { return &Sink{Version: "1.1", Author: "assay"} }

// Describe implements [sdk.Plugin].
func (*Sink) Describe() sdk.Spec {
	return sdk.Spec{
		Kind: sdk.KindSink, Name: "openioc", Version: sdk.Version,
		Summary:  "Writes an OpenIOC definition of the accepted indicators, with a summary of the report",
		Consumes: []string{sdk.ProductText, sdk.ProductSentences},
		Format:   &sdk.Format{MediaType: "application/xml", Extension: ".ioc"},
	}
}

// Open implements [sdk.Renderer].
func (s *Sink) Open(_ context.Context, w io.Writer, output sdk.Output) (sdk.Rendering, error) {
	if output.Continued {
		return nil, errors.New("the plugin was restarted, and lost the part of the definition that it held")
	}
	return &definition{Sink: s, w: w, byID: map[string]*report{}}, nil
}

type definition struct {
	*Sink
	w       io.Writer
	reports []*report
	byID    map[string]*report
	items   int
}

// report is what one document adds.
type report struct {
	id                  uuid.UUID
	title, summary, url string
	tlp                 sdk.TLP
	published, enriched time.Time
	criteria            indicator
	parameters          []parameter
	// omitted counts the indicators of each type that OpenIOC cannot express.
	omitted map[string]int
	written map[string]bool
	isOld   bool
}

func (d *definition) Write(document *sdk.Document) error {
	if d.items += len(document.Findings); d.items > maxItems {
		d.items -= len(document.Findings)
		return fmt.Errorf("one OpenIOC file holds at most %d findings: write to a folder, for a file a document", maxItems)
	}
	r := &report{
		id: uuid.NewSHA1(namespace, []byte(d.Author+"\x00"+document.ID)), url: document.URL, tlp: document.TLP,
		// A file's id is its path, which is nobody else's business.
		title:     scan.Defang(cmp.Or(document.Title, document.FileName, strings.TrimPrefix(document.ID, document.Parent+"!"))),
		published: document.Published, enriched: document.Enriched, omitted: map[string]int{}, written: map[string]bool{}, isOld: d.Version == "1.0",
	}
	if len(d.reports) == 0 || d.byID[document.ID] == d.reports[0] {
		r.summary = scan.Defang(summary(document.Text, document.Sentences))
	}
	r.criteria = indicator{ID: r.idOf("criteria"), Operator: "OR"}
	inFile := map[[2]string]bool{}
	for _, file := range files.Of(document.Findings) {
		// Any one part is enough: a file keeps its hash when it is renamed.
		group := indicator{ID: r.idOf("file", file.Hashes[0].Value), Operator: "OR"}
		for _, finding := range slices.Concat(file.Hashes, file.Names) {
			r.add(&group, finding)
			inFile[[2]string{finding.Type, finding.Value}] = true
		}
		if len(group.Items) > 0 {
			r.criteria.Groups = append(r.criteria.Groups, group)
			r.annotate(group.ID, "comment", strings.TrimSpace("one file "+file.Name))
		}
	}
	for _, finding := range document.Findings {
		if !inFile[[2]string{finding.Type, finding.Value}] {
			r.add(&r.criteria, finding)
		}
	}
	if earlier := d.byID[document.ID]; earlier != nil {
		*earlier = *r
	} else {
		d.reports, d.byID[document.ID] = append(d.reports, r), r
	}
	return nil
}

func (r *report) idOf(parts ...string) string {
	return uuid.NewSHA1(r.id, []byte(strings.Join(parts, "\x00"))).String()
}

func (r *report) annotate(id, name, value string) {
	if !r.isOld && value != "" {
		r.parameters = append(r.parameters, parameter{ID: r.idOf(id, name), Target: id, Name: name, Value: content{"string", value}})
	}
}

func (d *definition) Finish() error {
	header, criteria, parameters := d.join()
	var root any = current{
		identity: header.identity, Published: timestamp(header.published), Metadata: header.metadata,
		Criteria: criteria, Parameters: parameterList{parameters},
	}
	if d.Version == "1.0" {
		root = old{identity: header.identity, metadata: header.metadata, Criteria: criteria}
	}
	encoder := xml.NewEncoder(d.w)
	encoder.Indent("", "  ")
	fmt.Fprint(d.w, xml.Header)
	err := encoder.Encode(root)
	fmt.Fprintln(d.w)
	return err
}

type header struct {
	identity  identity
	metadata  metadata
	published time.Time
}

// join makes one definition of all reports. Where there are several, each is a group under the top one.
func (d *definition) join() (h header, criteria indicator, parameters []parameter) {
	id, tlp, modified, omitted := namespace, sdk.TLPClear, time.Unix(0, 0), map[string]int{}
	for _, r := range d.reports {
		id, tlp = uuid.NewSHA1(id, r.id[:]), max(tlp, r.tlp)
		if r.enriched.After(modified) {
			modified = r.enriched
		}
		if r.published.After(h.published) {
			h.published = r.published
		}
		if r.url != "" {
			h.metadata.Links.All = append(h.metadata.Links.All, newLink(r.url, r.title, r.isOld))
		}
		for findingType, count := range r.omitted {
			omitted[findingType] += count
		}
		if len(r.criteria.Items)+len(r.criteria.Groups) > 0 {
			r.annotate(r.criteria.ID, "comment", r.title)
			criteria.Groups, parameters = append(criteria.Groups, r.criteria), append(parameters, r.parameters...)
		}
	}
	criteria.ID, criteria.Operator = uuid.NewSHA1(id, nil).String(), "OR"
	h.metadata.Title = fmt.Sprintf("Indicators from %d documents", len(d.reports))
	if len(d.reports) == 1 {
		h.metadata.Title, h.metadata.Description, criteria = d.reports[0].title, d.reports[0].summary, d.reports[0].criteria
	}
	if len(omitted) > 0 {
		var counts []string
		for _, findingType := range slices.Sorted(maps.Keys(omitted)) {
			counts = append(counts, fmt.Sprintf("%d %s", omitted[findingType], findingType))
		}
		h.metadata.Description = strings.TrimSpace(h.metadata.Description + " Left out, since OpenIOC cannot express them: " + strings.Join(counts, ", ") + ".")
	}
	if h.published.IsZero() {
		h.published = modified
	}
	h.metadata.Keywords, h.metadata.Author, h.metadata.Date = "TLP:"+strings.ToUpper(tlp.String()), d.Author, timestamp(modified)
	h.identity = identity{ID: id.String(), Modified: timestamp(modified)}
	return h, criteria, parameters
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05") }
