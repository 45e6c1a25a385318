package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

// literalList carries command-line arguments past cty, whose strings are Unicode-normalised and so
// may no longer name the user's file.
type literalList []string

func (literalList) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return cty.DynamicVal, nil }
func (literalList) Variables() []hcl.Traversal                          { return nil }
func (literalList) Range() hcl.Range                                    { return hcl.Range{} }
func (literalList) StartRange() hcl.Range                               { return hcl.Range{} }

func inFileOrder(attributes hcl.Attributes) []*hcl.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hcl.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte })
}

// decodeAll evaluates those of the settings that are given. A null counts as not given.
func (s *scope) decodeAll(attributes hcl.Attributes, settings []sdk.Setting) (map[string]any, error) {
	values := map[string]any{}
	var problems []error
	for _, setting := range settings {
		attribute := attributes[setting.Name]
		if attribute == nil {
			continue
		}
		if list, literal := attribute.Expr.(literalList); literal {
			values[setting.Name] = []string(list)
			continue
		}
		value, diagnostics := attribute.Expr.Value(s.context)
		if diagnostics.HasErrors() || value.IsNull() {
			problems = append(problems, fromDiagnostics(diagnostics))
			continue
		}
		decoded, err := s.decode(value, setting)
		if err != nil {
			problems = append(problems, at(attribute.Expr.Range(), fmt.Errorf("%s: %w", setting.Name, err)))
			continue
		}
		values[setting.Name] = decoded
	}
	return values, errors.Join(problems...)
}

func (s *scope) decode(value cty.Value, setting sdk.Setting) (any, error) {
	decoded, err := s.decodeType(value, setting.Type)
	if err != nil {
		return nil, err
	}
	for _, text := range stringsIn(decoded) {
		if len(setting.Choices) > 0 && !slices.Contains(setting.Choices, text) {
			return nil, fmt.Errorf("%q is not allowed: %s", text, suggest.Hint(text, setting.Choices))
		}
	}
	return decoded, nil
}

func (s *scope) decodeType(value cty.Value, settingType sdk.SettingType) (any, error) {
	switch settingType {
	case sdk.SettingString:
		return as[string](value, cty.String)
	case sdk.SettingBool:
		return as[bool](value, cty.Bool)
	case sdk.SettingInteger:
		return as[int](value, cty.Number)
	case sdk.SettingNumber:
		return as[float64](value, cty.Number)
	case sdk.SettingStrings:
		return as[[]string](value, cty.List(cty.String))
	case sdk.SettingStringMap:
		return as[map[string]string](value, cty.Map(cty.String))
	case sdk.SettingPath:
		path, err := as[string](value, cty.String)
		return s.resolve(path), err
	case sdk.SettingPaths:
		paths, err := as[[]string](value, cty.List(cty.String))
		for i, path := range paths {
			paths[i] = s.resolve(path)
		}
		return paths, err
	case sdk.SettingDuration:
		text, _ := as[string](value, cty.String)
		if duration, err := time.ParseDuration(text); err == nil && duration > 0 {
			return duration, nil
		}
		return nil, errors.New(`a duration above zero is required, such as "30s" or "1h30m"`)
	}
	return nil, fmt.Errorf("the plugin declares the unknown type %q", settingType)
}

func as[T any](value cty.Value, wanted cty.Type) (T, error) {
	var decoded T
	converted, err := convert.Convert(value, wanted)
	if err == nil {
		err = gocty.FromCtyValue(converted, &decoded)
	}
	return decoded, err
}

// resolve makes a path absolute. It keeps a final separator, which marks a folder, and leaves "-" and URLs alone.
func (s *scope) resolve(path string) string {
	if path == "" || path == "-" || strings.Contains(path, "://") {
		return path
	}
	resolved := filepath.Join(s.folder, path)
	if filepath.IsAbs(path) {
		resolved = filepath.Clean(path)
	} else if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		resolved = filepath.Join(home, path[2:])
	}
	if os.IsPathSeparator(path[len(path)-1]) {
		resolved += string(filepath.Separator)
	}
	return resolved
}

func stringsIn(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []string:
		return value
	case map[string]string:
		return slices.Collect(maps.Values(value))
	}
	return nil
}
