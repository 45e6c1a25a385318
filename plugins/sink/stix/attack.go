package stix

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/sdk"
)

type phase struct {
	Chain string `json:"kill_chain_name"`
	Name  string `json:"phase_name"`
}

var knownTypes = map[string]string{
	sdk.TypeTechnique: "attack-pattern", sdk.TypeGroup: "intrusion-set", sdk.TypeMalware: "malware", sdk.TypeTool: "tool", sdk.TypeCampaign: "campaign",
}

func mitre() *object {
	const created = "2017-06-01T00:00:00.000Z"
	return &object{
		Type: "identity", SpecVersion: "2.1", ID: "identity--c78cb6e5-0c4b-4611-8297-d1b8b55e40b5", Created: created, Modified: created,
		Name: "The MITRE Corporation", IdentityClass: "organization", isShared: true,
	}
}

// addKnown writes a technique or an entity. One of ATT&CK's goes under MITRE's id, unmarked since it is public,
// and dated as its first version, so that it never replaces the fuller object that a platform already has.
func (c *conversion) addKnown(finding sdk.Finding) {
	text := func(name string) string { value, _ := finding.Attributes[name].(string); return value }
	objectType, attackID := knownTypes[finding.Type], text("attack_id")
	if finding.Type == sdk.TypeTechnique {
		attackID = finding.Value
	}
	o := newObject(objectType, c.author, finding.Value, c.document.TLP.String())
	o.CreatedBy, o.Markings, o.isShared = c.author, c.markings, true
	id, isOfType := strings.CutPrefix(text("stix_id"), objectType+"--")
	if created, err := time.Parse(time.RFC3339, text("stix_created")); err == nil && isOfType && uuid.Validate(id) == nil {
		creator := mitre()
		o.ID, o.Created, o.Modified, o.CreatedBy, o.Markings = text("stix_id"), timestamp(created), timestamp(created), creator.ID, nil
		if !c.added[creator.ID] {
			c.added[creator.ID], c.objects = true, append(c.objects, creator)
		}
	}
	// MITRE names a sub-technique without its parent.
	_, ownName, isSub := strings.Cut(text("name"), ": ")
	if o.Name, o.IsFamily = cmp.Or(text("name"), finding.Value), objectType == "malware"; isSub && strings.Contains(attackID, ".") {
		o.Name = ownName
	}
	if attackID != "" {
		o.MitreID, o.References = attackID, []reference{{"mitre-attack", attackID, kb.Link(attackID)}}
	}
	tactics, _ := finding.Attributes["tactics"].([]any)
	for _, tactic := range tactics {
		if name, isText := tactic.(string); isText {
			o.Phases = append(o.Phases, phase{"mitre-" + cmp.Or(text("domain"), "attack"), name})
		}
	}
	if c.observables[[2]string{finding.Type, finding.Value}] = o.ID; !c.added[o.ID] {
		c.added[o.ID], c.objects, c.report.Objects = true, append(c.objects, o), append(c.report.Objects, o.ID)
	}
}
