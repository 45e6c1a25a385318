package stix

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/assay-cti/assay/sdk"
)

// created is the same for every object that assay makes. An id must keep its `created` for ever, on
// any machine, with no state and after any edit, and no date of the document's can promise that.
const created = "1970-01-01T00:00:00.000Z"

// namespace is assay's own. The specification reserves its namespace for observables.
var namespace = uuid.MustParse("7b0c5f0e-3d55-4c1b-9a57-6a1f2e8d4c90")

// object holds the properties of all the types that are written. Zero values are left out.
type object struct {
	Type        string `json:"type"`
	SpecVersion string `json:"spec_version"`
	ID          string `json:"id"`
	Created     string `json:"created"`
	Modified    string `json:"modified"`
	CreatedBy   string `json:"created_by_ref"`

	Name        string `json:"name"`
	Description string `json:"description"`
	Language    string `json:"lang"`
	Confidence  int    `json:"confidence"`

	Value           string            `json:"value"`
	Number          uint64            `json:"number"`
	Key             string            `json:"key"`
	Path            string            `json:"path"`
	Hashes          map[string]string `json:"hashes"`
	ParentDirectory string            `json:"parent_directory_ref"`

	IndicatorTypes     []string `json:"indicator_types"`
	Pattern            string   `json:"pattern"`
	PatternType        string   `json:"pattern_type"`
	ValidFrom          string   `json:"valid_from"`
	MainObservableType string   `json:"x_opencti_main_observable_type"`
	Score              int      `json:"x_opencti_score"`

	Phases   []phase `json:"kill_chain_phases"`
	IsFamily bool    `json:"is_family"`
	MitreID  string  `json:"x_mitre_id"`

	RelationshipType string `json:"relationship_type"`
	Source           string `json:"source_ref"`
	Target           string `json:"target_ref"`

	ReportTypes []string `json:"report_types"`
	Published   string   `json:"published"`
	Objects     []string `json:"object_refs"`

	IdentityClass  string                       `json:"identity_class"`
	DefinitionType string                       `json:"definition_type"`
	Definition     map[string]string            `json:"definition"`
	Extensions     map[string]map[string]string `json:"extensions"`

	Labels     []string    `json:"labels"`
	References []reference `json:"external_references"`
	Markings   []string    `json:"object_marking_refs"`

	// isShared says that other documents may give the same object.
	isShared bool
}

type reference struct {
	SourceName string `json:"source_name"`
	ExternalID string `json:"external_id"`
	URL        string `json:"url"`
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// newObject returns an object whose id is repeatable for the same parts.
func newObject(objectType string, parts ...string) *object {
	id := uuid.NewSHA1(namespace, []byte(objectType+"\x00"+strings.Join(parts, "\x00")))
	return &object{Type: objectType, SpecVersion: "2.1", ID: objectType + "--" + id.String(), Created: created, Modified: created}
}

func identity(name string) *object {
	o := newObject("identity", name)
	o.Name, o.IdentityClass = name, "organization"
	return o
}

// markings returns the TLP 1.0 definitions, which every platform knows. AMBER+STRICT exists only in
// TLP 2.0, so AMBER goes with it for readers that would ignore it.
func markings(tlp sdk.TLP) []*object {
	definition := func(id, color string) *object {
		return &object{
			Type: "marking-definition", SpecVersion: "2.1", ID: "marking-definition--" + id, Created: "2017-01-20T00:00:00.000Z",
			Name: "TLP:" + strings.ToUpper(color), DefinitionType: "tlp", Definition: map[string]string{"tlp": color}, isShared: true,
		}
	}
	amber := definition("f88d31f6-486f-44da-b317-01333bde0b82", "amber")
	switch tlp {
	case sdk.TLPUnmarked, sdk.TLPClear:
		return []*object{definition("613f2e26-407d-48c7-9eca-b8e91df99dc9", "white")}
	case sdk.TLPGreen:
		return []*object{definition("34098fce-860f-48ae-8e50-ebd3cc5e41da", "green")}
	case sdk.TLPAmber:
		return []*object{amber}
	case sdk.TLPAmberStrict:
		return []*object{amber, {
			Type: "marking-definition", SpecVersion: "2.1", ID: "marking-definition--939a9414-2ddd-4d32-a0cd-375ea402b003",
			Created: "2022-10-01T00:00:00.000Z", Name: "TLP:AMBER+STRICT", isShared: true,
			Extensions: map[string]map[string]string{
				"extension-definition--60a3c5c5-0d10-413e-aab3-9e08dde9e88d": {"extension_type": "property-extension", "tlp_2_0": "amber+strict"},
			},
		}}
	}
	return []*object{definition("5e57c739-391a-4eb3-b6be-7d15ca92d5ed", "red")}
}
