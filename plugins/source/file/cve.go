package file

import (
	"fmt"
	"strings"

	"github.com/assay-cti/assay/plugins/internal/dates"
	"github.com/assay-cti/assay/sdk"
)

// cveRecord is the part of CVE JSON 5 that assay uses.
type cveRecord struct {
	Metadata struct {
		ID        string `json:"cveId"`
		State     string `json:"state"`
		Assigner  string `json:"assignerShortName"`
		Published string `json:"datePublished"`
	} `json:"cveMetadata"`
	Containers struct {
		CNA cveContainer   `json:"cna"`
		ADP []cveContainer `json:"adp"`
	} `json:"containers"`
}

type cveContainer struct {
	Title        string `json:"title"`
	Descriptions []struct {
		Language string `json:"lang"`
		Value    string `json:"value"`
	} `json:"descriptions"`
	Affected []struct {
		Vendor  string `json:"vendor"`
		Product string `json:"product"`
	} `json:"affected"`
	ProblemTypes []struct {
		Descriptions []struct {
			CWE string `json:"cweId"`
		} `json:"descriptions"`
	} `json:"problemTypes"`
	Metrics []struct {
		V40 *cveRating `json:"cvssV4_0"`
		V31 *cveRating `json:"cvssV3_1"`
		V30 *cveRating `json:"cvssV3_0"`
		V20 *cveRating `json:"cvssV2_0"`
	} `json:"metrics"`
	References []struct {
		URL  string   `json:"url"`
		Tags []string `json:"tags"`
	} `json:"references"`
}

type cveRating struct {
	Vector string  `json:"vectorString"`
	Score  float64 `json:"baseScore"`
}

func (r cveRecord) vulnerability() (*sdk.Document, error) {
	vulnerability := &sdk.Vulnerability{ID: r.Metadata.ID, Assigner: r.Metadata.Assigner}
	document := &sdk.Document{ID: r.Metadata.ID, Kind: sdk.KindVulnerability, Title: r.Containers.CNA.Title, Vulnerability: vulnerability}
	document.Published, _ = dates.Parse(r.Metadata.Published)
	for _, description := range r.Containers.CNA.Descriptions {
		if document.Text == "" || strings.HasPrefix(description.Language, "en") && !strings.HasPrefix(document.Language, "en") {
			document.Text, document.Language = description.Value, description.Language
		}
	}
	if document.Text == "" {
		return nil, fmt.Errorf("%s has no description; its state is %q", r.Metadata.ID, r.Metadata.State)
	}
	for _, container := range append([]cveContainer{r.Containers.CNA}, r.Containers.ADP...) {
		container.addTo(vulnerability)
	}
	return document, nil
}

func (c cveContainer) addTo(vulnerability *sdk.Vulnerability) {
	for _, affected := range c.Affected {
		vulnerability.Products = append(vulnerability.Products, sdk.Product{Vendor: affected.Vendor, Name: affected.Product})
	}
	for _, problem := range c.ProblemTypes {
		for _, description := range problem.Descriptions {
			if description.CWE != "" {
				vulnerability.CWEs = append(vulnerability.CWEs, description.CWE)
			}
		}
	}
	for _, metric := range c.Metrics {
		for _, rating := range []*cveRating{metric.V40, metric.V31, metric.V30, metric.V20} {
			if rating != nil {
				vulnerability.CVSS = append(vulnerability.CVSS, sdk.CVSS(*rating))
			}
		}
	}
	for _, reference := range c.References {
		vulnerability.References = append(vulnerability.References, sdk.Reference(reference))
	}
}
