package stix

import (
	"cmp"
	"math"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/sdk"
)

// conversion gathers the objects of one document, each after those it refers to.
type conversion struct {
	document *sdk.Document
	author   string
	modified string
	markings []string
	objects  []*object
	added    map[string]bool
	report   *object
	// observables maps a finding's type and value to the id of its observable, technique or entity.
	observables map[[2]string]string
	// files maps each hash and name of a file to the one object that they share.
	files map[[2]string][]*object
}

func convert(document *sdk.Document, author string, modified time.Time) []*object {
	c := conversion{
		document: document, author: author, modified: timestamp(modified),
		objects: markings(document.TLP), added: map[string]bool{}, observables: map[[2]string]string{}, files: fileObjects(document.Findings),
	}
	for _, marking := range c.objects {
		c.markings = append(c.markings, marking.ID)
	}
	c.report = c.newReport()
	if document.Vulnerability != nil {
		c.addVulnerability(document.Vulnerability.ID)
	}
	for _, finding := range document.Findings {
		c.addFinding(finding)
	}
	for _, finding := range document.Findings {
		for _, link := range finding.Links {
			source, target := c.observables[[2]string{finding.Type, finding.Value}], c.observables[[2]string{link.Type, link.Value}]
			switch {
			case source == "" || target == "" || source == target:
			case link.Relation == sdk.RelationUses || link.Relation == sdk.RelationAttributedTo:
				c.relate(source, link.Relation, target)
			case link.Relation != sdk.RelationSameFile || link.Type == sdk.TypeFilePath: // hashes and names share one object
				c.relate(source, "related-to", target)
			}
		}
	}
	if len(c.report.Objects) == 0 {
		c.report.Objects = []string{author} // a report must refer to something
	}
	return append(c.objects, c.report)
}

// own returns an object that belongs to this document. The author is part of the id, since an id must keep its creator.
func (c *conversion) own(objectType string, parts ...string) *object {
	o := newObject(objectType, append([]string{c.author, c.document.ID}, parts...)...)
	o.CreatedBy, o.Modified, o.Markings = c.author, c.modified, c.markings
	return o
}

func (c *conversion) add(o *object) {
	if !c.added[o.ID] {
		c.added[o.ID], o.Markings = true, c.markings
		c.objects, c.report.Objects = append(c.objects, o), append(c.report.Objects, o.ID)
	}
}

func (c *conversion) newReport() *object {
	d := c.document
	report := c.own("report")
	// A file's id, and so its children's, is its path, which is nobody else's business.
	report.Name = cmp.Or(d.Title, d.FileName, strings.TrimPrefix(d.ID, d.Parent+"!"))
	report.ReportTypes = []string{"threat-report"}
	if tag, err := language.Parse(d.Language); err == nil {
		report.Language = tag.String()
	}
	if d.Kind != sdk.KindReport {
		report.ReportTypes = []string{"vulnerability"}
	}
	// OpenCTI knows a report by its name and this date, so an unknown date must not be today's.
	if report.Published = created; !d.Published.IsZero() {
		report.Published = timestamp(d.Published)
	}
	if strings.Contains(d.URL, "://") {
		report.References = []reference{{SourceName: "source", URL: asURI(d.URL)}}
	}
	return report
}

func (c *conversion) addFinding(finding sdk.Finding) {
	switch finding.Type {
	case sdk.TypeCVE:
		c.addVulnerability(finding.Value)
	case sdk.TypeAttackID:
		link := kb.Link(finding.Value)
		c.report.References = append(c.report.References, reference{"mitre-attack", finding.Value, link})
	case sdk.TypeTechnique, sdk.TypeGroup, sdk.TypeMalware, sdk.TypeTool, sdk.TypeCampaign:
		c.addKnown(finding)
	case sdk.TypeCWE:
		link := "https://cwe.mitre.org/data/definitions/" + strings.TrimPrefix(finding.Value, "CWE-") + ".html"
		c.report.References = append(c.report.References, reference{"cwe", finding.Value, link})
	default:
		if observed, known := observe(finding); known {
			c.addIndicator(finding, observed)
		}
	}
}

// addVulnerability shares the object between documents of one marking, so that an id never has two.
func (c *conversion) addVulnerability(cve string) {
	o := newObject("vulnerability", c.author, cve, c.document.TLP.String())
	o.CreatedBy, o.Name, o.References, o.isShared = c.author, cve, []reference{{SourceName: "cve", ExternalID: cve}}, true
	c.add(o)
}

func (c *conversion) addIndicator(finding sdk.Finding, observed observation) {
	validFrom := c.document.Published
	if validFrom.IsZero() {
		validFrom = c.document.FirstSeen
	}
	indicator := c.own("indicator", observed.pattern)
	indicator.Name, indicator.Description = finding.Value, finding.Reason
	indicator.IndicatorTypes = []string{"malicious-activity"}
	indicator.Pattern, indicator.PatternType, indicator.ValidFrom = observed.pattern, "stix", timestamp(validFrom)
	indicator.Confidence = int(math.Round(100 * finding.Confidence))
	indicator.MainObservableType, indicator.Score = observed.openCTIType, indicator.Confidence
	if finding.Role != "" {
		indicator.Labels = []string{finding.Role}
	}
	key := [2]string{finding.Type, finding.Value}
	bases := observed.objects[max(0, len(observed.objects)-1):]
	if shared := c.files[key]; shared != nil {
		observed.objects, bases = shared, shared
	}
	for _, observable := range observed.objects {
		c.add(observable)
	}
	c.add(indicator)
	for _, basis := range bases {
		c.observables[key] = basis.ID
		c.relate(indicator.ID, "based-on", basis.ID)
	}
}

func (c *conversion) relate(source, relationship, target string) {
	o := c.own("relationship", source, relationship, target)
	o.Source, o.RelationshipType, o.Target = source, relationship, target
	c.add(o)
}
