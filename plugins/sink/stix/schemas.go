package stix

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// validator holds the OASIS schemas by the type of object that each describes.
type validator struct {
	byType map[string]*jsonschema.Schema
}

// loadSchemas takes the checkout, or its schemas folder. It reads nothing outside it.
func loadSchemas(folder string) (*validator, error) {
	if _, err := os.Stat(filepath.Join(folder, "schemas")); err == nil {
		folder = filepath.Join(folder, "schemas")
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	ids := map[string]string{}
	for _, group := range []string{"common", "observables", "sdos", "sros"} {
		files, err := os.ReadDir(filepath.Join(folder, group))
		if err != nil {
			return nil, fmt.Errorf("this is not a checkout of cti-stix2-json-schemas: %w", err)
		}
		for _, file := range files {
			if name, isSchema := strings.CutSuffix(file.Name(), ".json"); isSchema {
				if ids[name], err = addSchema(compiler, filepath.Join(folder, group, file.Name())); err != nil {
					return nil, fmt.Errorf("%s/%s: %w", group, file.Name(), err)
				}
			}
		}
	}
	v := &validator{byType: map[string]*jsonschema.Schema{}}
	for name, id := range ids {
		var err error
		if v.byType[name], err = compiler.Compile(id); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func addSchema(compiler *jsonschema.Compiler, path string) (id string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	properties, _ := schema.(map[string]any)
	if id, _ = properties["$id"].(string); id == "" {
		return "", errors.New("it has no $id")
	}
	return id, compiler.AddResource(id, schema)
}

func (v *validator) check(objectType string, data []byte) error {
	schema := v.byType[objectType]
	if schema == nil {
		return fmt.Errorf("there is no schema for %s", objectType)
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}
