package stix

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"

	// Chosen for doing nothing at start-up, which every plugin process would pay for.
	"github.com/google/jsonschema-go/jsonschema"
)

// schemaFiles names the schema of each type of object that is written, without its extension.
var schemaFiles = []string{
	"common/marking-definition", "sdos/identity", "sdos/indicator", "sdos/report", "sdos/vulnerability", "sros/relationship",
	"sdos/attack-pattern", "sdos/campaign", "sdos/intrusion-set", "sdos/malware", "sdos/tool",
	"observables/autonomous-system", "observables/directory", "observables/domain-name", "observables/email-addr", "observables/file",
	"observables/ipv4-addr", "observables/ipv6-addr", "observables/mac-addr", "observables/mutex", "observables/url",
	"observables/windows-registry-key",
}

// validator holds the OASIS schemas by the type of object that each describes.
type validator struct {
	byType map[string]*jsonschema.Resolved
}

// loadSchemas takes the checkout, or its schemas folder. References are looked up there, never on the network.
func loadSchemas(folder string) (*validator, error) {
	if _, err := os.Stat(filepath.Join(folder, "schemas")); err == nil {
		folder = filepath.Join(folder, "schemas")
	}
	load := func(address *url.URL) (*jsonschema.Schema, error) {
		data, err := os.ReadFile(filepath.Join(folder, path.Base(path.Dir(address.Path)), path.Base(address.Path)))
		if err != nil {
			return nil, fmt.Errorf("this is not a checkout of cti-stix2-json-schemas: %w", err)
		}
		var schema jsonschema.Schema
		err = json.Unmarshal(data, &schema)
		schema.Schema = "" // OASIS misspells the address of draft 2020-12, which is the default
		return &schema, err
	}
	v := &validator{byType: map[string]*jsonschema.Resolved{}}
	for _, file := range schemaFiles {
		schema, err := load(&url.URL{Path: file + ".json"})
		if err == nil {
			v.byType[path.Base(file)], err = schema.Resolve(&jsonschema.ResolveOptions{Loader: load})
		}
		if err != nil {
			return nil, fmt.Errorf("%s.json: %w", file, err)
		}
	}
	return v, nil
}

func (v *validator) check(objectType string, data []byte) error {
	var instance any
	if err := json.Unmarshal(data, &instance); err != nil {
		return err
	}
	return v.byType[objectType].Validate(instance)
}
