// Package kb reads MITRE ATT&CK from its STIX bundles.
package kb

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-json/v2"

	"github.com/assay-cti/assay/models/internal/corpus"
)

// Technique is what a finding says about a technique or sub-technique. It holds facts, and none of MITRE's prose.
type Technique struct {
	ID     string `json:"id"`
	STIXID string `json:"stix"`
	Name   string `json:"name"`
	// Created is that of MITRE's object, which anyone who writes its id must repeat.
	Created string `json:"created"`
	// Domain is enterprise-attack, mobile-attack or ics-attack.
	Domain  string   `json:"domain"`
	Tactics []string `json:"tactics"`
}

// Entity is a group, piece of malware, tool or campaign.
type Entity struct {
	ID, STIXID, Name, Created string
	// Type is the STIX type.
	Type    string
	Aliases []string
}

// Procedure is one recorded use of a technique.
type Procedure struct {
	// STIXID is the id of the relationship.
	STIXID    string
	Technique string
	User      Entity
	// Text is without markup.
	Text string
}

// Base is the live content of one or more bundles.
type Base struct {
	// Releases maps each domain to its version, where the bundle states one.
	Releases   map[string]string
	Techniques []Technique
	// Descriptions is by technique id.
	Descriptions map[string]string
	// Successors maps a revoked id to the live one, and a deprecated id to "".
	Successors map[string]string
	Entities   []Entity
	Procedures []Procedure
	// Defences holds the texts of mitigations and detection analytics.
	Defences []string
}

type object struct {
	Type         string   `json:"type"`
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	Created      string   `json:"created"`
	Description  string   `json:"description"`
	Revoked      bool     `json:"revoked"`
	Deprecated   bool     `json:"x_mitre_deprecated"`
	Version      any      `json:"x_mitre_version"`
	Aliases      []string `json:"aliases"`
	MitreAliases []string `json:"x_mitre_aliases"`
	Relation     string   `json:"relationship_type"`
	Source       string   `json:"source_ref"`
	Target       string   `json:"target_ref"`
	References   []struct {
		Source string `json:"source_name"`
		ID     string `json:"external_id"`
	} `json:"external_references"`
	Phases []struct {
		Chain string `json:"kill_chain_name"`
		Name  string `json:"phase_name"`
	} `json:"kill_chain_phases"`
}

func (o *object) isLive() bool { return o != nil && !o.Revoked && !o.Deprecated }

func (o *object) attackID() string {
	for _, reference := range o.References {
		if strings.HasPrefix(reference.Source, "mitre-") && strings.HasSuffix(reference.Source, "attack") {
			return reference.ID
		}
	}
	return ""
}

func (o *object) entity() Entity {
	return Entity{ID: o.attackID(), STIXID: o.ID, Name: o.Name, Created: o.Created, Type: o.Type, Aliases: slices.Concat(o.Aliases, o.MitreAliases)}
}

func (o *object) technique() Technique {
	t := Technique{ID: o.attackID(), STIXID: o.ID, Name: o.Name, Created: o.Created, Domain: "enterprise-attack"}
	for _, phase := range o.Phases {
		if t.Tactics = append(t.Tactics, phase.Name); phase.Chain != "mitre-attack" {
			t.Domain = strings.TrimPrefix(phase.Chain, "mitre-")
		}
	}
	return t
}

// Read joins STIX 2.0 or 2.1 bundles, which may be gzipped. Where two hold one object, the later file's stands.
func Read(paths ...string) (*Base, error) {
	base := &Base{Releases: map[string]string{}, Descriptions: map[string]string{}, Successors: map[string]string{}}
	byID := map[string]*object{}
	var order []string
	for _, path := range paths {
		data, err := corpus.Read(path)
		if err != nil {
			return nil, err
		}
		var bundle struct {
			Objects []*object `json:"objects"`
		}
		if err := json.Unmarshal(data, &bundle); err != nil {
			return nil, fmt.Errorf("%s is not a STIX bundle in UTF-8 JSON: %w", path, err)
		}
		var domain, release string
		for _, o := range slices.DeleteFunc(bundle.Objects, func(o *object) bool { return o == nil }) {
			if byID[o.ID] == nil {
				order = append(order, o.ID)
			}
			switch byID[o.ID] = o; {
			case o.Type == "x-mitre-collection":
				release, _ = o.Version.(string)
			case o.Type == "attack-pattern" && o.isLive() && o.attackID() != "":
				domain = o.technique().Domain
			}
		}
		if domain == "" {
			return nil, fmt.Errorf("%s holds no ATT&CK technique", path)
		}
		base.Releases[domain] = release
	}
	revokedBy := map[string]string{}
	for _, id := range order {
		if o := byID[id]; o.Relation == "revoked-by" {
			revokedBy[o.Source] = o.Target
		}
	}
	for _, id := range order {
		base.add(byID[id], byID, revokedBy)
	}
	for id := range base.Descriptions {
		delete(base.Successors, id)
	}
	slices.SortFunc(base.Techniques, func(a, b Technique) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(base.Entities, func(a, b Entity) int { return cmp.Compare(a.ID, b.ID) })
	return base, nil
}

func (b *Base) add(o *object, byID map[string]*object, revokedBy map[string]string) {
	_, repeated := b.Descriptions[o.attackID()]
	switch source, target := byID[o.Source], byID[o.Target]; {
	case o.Type == "attack-pattern" && !o.isLive():
		successor := o
		// The count ends a circle of revocations.
		for steps := 0; successor != nil && successor.Revoked && steps < 10; steps++ {
			successor = byID[revokedBy[successor.ID]]
		}
		if b.Successors[o.attackID()] = ""; successor.isLive() {
			b.Successors[o.attackID()] = successor.attackID()
		}
	case !o.isLive():
	case o.Type == "attack-pattern" && o.attackID() != "" && !repeated:
		b.Techniques, b.Descriptions[o.attackID()] = append(b.Techniques, o.technique()), plain(o.Description)
	case slices.Contains([]string{"intrusion-set", "malware", "tool", "campaign"}, o.Type):
		b.Entities = append(b.Entities, o.entity())
	case o.Description == "":
	case o.Relation == "uses" && source.isLive() && target.isLive() && target.Type == "attack-pattern":
		b.Procedures = append(b.Procedures, Procedure{o.ID, target.attackID(), source.entity(), plain(o.Description)})
	case o.Relation == "mitigates" || o.Type == "x-mitre-analytic":
		b.Defences = append(b.Defences, plain(o.Description))
	}
}

func plain(markup string) string {
	text := markupPattern().ReplaceAllString(markup, "$1")
	return strings.Join(strings.Fields(text), " ")
}

// Knows reports whether an id is that of a live technique, or of one with a live successor.
func (b *Base) Knows(id string) bool {
	_, isLive := b.Descriptions[id]
	return isLive || b.Successors[id] != ""
}

// Parent returns the technique that a sub-technique belongs to, or a technique itself.
func Parent(id string) string {
	parent, _, _ := strings.Cut(id, ".")
	return parent
}

// Link returns the page of a technique, group, piece of software or campaign.
func Link(id string) string {
	section := map[string]string{"T": "techniques", "G": "groups", "S": "software", "C": "campaigns"}[id[:min(1, len(id))]]
	return "https://attack.mitre.org/" + section + "/" + strings.ReplaceAll(id, ".", "/")
}

var markupPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\\[([^\\]]+)\\]\\(https?://[^)]+\\)|\\(Citation: [^)]*\\)|</?code>|`|\\*\\*")
})
