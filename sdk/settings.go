package sdk

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// SettingType is the type of a setting's value, as `assay plugin show` prints it.
type SettingType string

// The types of setting. The agent resolves a path against the configuration file's folder.
const (
	SettingString    SettingType = "string"
	SettingPath      SettingType = "path"
	SettingBool      SettingType = "bool"
	SettingInteger   SettingType = "integer"
	SettingNumber    SettingType = "number"
	SettingDuration  SettingType = "duration"
	SettingStrings   SettingType = "list(string)"
	SettingPaths     SettingType = "list(path)"
	SettingStringMap SettingType = "map(string)"
)

// Setting describes one setting. A plugin declares it once, as a tagged exported field whose value
// when handed to [Serve] is the default:
//
//	Key   string   `setting:"key,required,secret" help:"API key of the server."`
//	Lists []string `setting:"lists,path" help:"Files to load."`
//	Mode  string   `setting:"mode" choices:"add,replace" help:"What a rerun does."`
//
// The field is a string, bool, int, float64, time.Duration, []string or map[string]string.
type Setting struct {
	Name string
	Type SettingType
	Help string
	// Default is JSON, and empty for a zero value.
	Default  json.RawMessage
	Required bool
	// Secret keeps the value out of logs and errors.
	Secret  bool
	Choices []string
}

var settingTypes = map[reflect.Type]SettingType{
	reflect.TypeFor[string]():            SettingString,
	reflect.TypeFor[bool]():              SettingBool,
	reflect.TypeFor[int]():               SettingInteger,
	reflect.TypeFor[float64]():           SettingNumber,
	reflect.TypeFor[time.Duration]():     SettingDuration,
	reflect.TypeFor[[]string]():          SettingStrings,
	reflect.TypeFor[map[string]string](): SettingStringMap,
}

var pathTypes = map[SettingType]SettingType{SettingString: SettingPath, SettingStrings: SettingPaths}

type settingField struct {
	Setting
	value reflect.Value
}

func settingFields(plugin Plugin) ([]settingField, error) {
	value := reflect.Indirect(reflect.ValueOf(plugin))
	if value.Kind() != reflect.Struct {
		return nil, nil
	}
	var fields []settingField
	for _, field := range reflect.VisibleFields(value.Type()) {
		if _, tagged := field.Tag.Lookup("setting"); !tagged {
			continue
		}
		declared, err := declareSetting(field, value.FieldByIndex(field.Index))
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		fields = append(fields, declared)
	}
	return fields, nil
}

func declareSetting(field reflect.StructField, value reflect.Value) (settingField, error) {
	options := strings.Split(field.Tag.Get("setting"), ",")
	setting := Setting{Name: options[0], Type: settingTypes[field.Type], Help: field.Tag.Get("help")}
	for _, option := range options[1:] {
		switch option {
		case "required":
			setting.Required = true
		case "secret":
			setting.Secret = true
		case "path":
			setting.Type = pathTypes[setting.Type]
		default:
			return settingField{}, fmt.Errorf("unknown option %q in the setting tag", option)
		}
	}
	if setting.Type == "" {
		return settingField{}, fmt.Errorf("this setting cannot be a %s", field.Type)
	}
	if !value.CanSet() {
		return settingField{}, fmt.Errorf("setting %q must be an exported field of a plugin that is passed by pointer", setting.Name)
	}
	if choices := field.Tag.Get("choices"); choices != "" {
		setting.Choices = strings.Split(choices, ",")
	}
	var err error
	if !value.IsZero() && !setting.Secret {
		setting.Default, err = json.Marshal(value.Interface())
	}
	return settingField{setting, value}, err
}

// applySettings stores a JSON object of settings in the plugin's fields.
func applySettings(plugin Plugin, settings []byte) error {
	var values map[string]json.RawMessage
	if len(settings) > 0 {
		if err := json.Unmarshal(settings, &values); err != nil {
			return fmt.Errorf("settings: %w", err)
		}
	}
	fields, err := settingFields(plugin)
	if err != nil {
		return err
	}
	for name, value := range values {
		i := slices.IndexFunc(fields, func(f settingField) bool { return f.Name == name })
		if i < 0 {
			return fmt.Errorf("there is no setting %q", name)
		}
		fields[i].value.SetZero() // or a map would keep its default entries
		if err := json.Unmarshal(value, fields[i].value.Addr().Interface()); err != nil {
			return &SettingError{name, err}
		}
	}
	return nil
}

// SpecOf returns the plugin's spec with its settings, after checking that the plugin is what it claims.
func SpecOf(plugin Plugin) (Spec, error) {
	spec := plugin.Describe()
	if missing := missingInterface(plugin, spec); missing != "" {
		return Spec{}, fmt.Errorf("%s %q: %T does not implement %s", spec.Kind, spec.Name, plugin, missing)
	}
	fields, err := settingFields(plugin)
	if err != nil {
		return Spec{}, fmt.Errorf("%s %q: %w", spec.Kind, spec.Name, err)
	}
	for _, field := range fields {
		spec.Settings = append(spec.Settings, field.Setting)
	}
	return spec, nil
}

func missingInterface(plugin Plugin, spec Spec) string {
	var needed reflect.Type
	switch {
	case spec.Kind == KindSource:
		needed = reflect.TypeFor[Source]()
	case spec.Kind == KindExtractor || spec.Kind == KindScorer:
		needed = reflect.TypeFor[Step]()
	case spec.Kind == KindSink && spec.Format != nil:
		needed = reflect.TypeFor[Renderer]()
	case spec.Kind == KindSink:
		needed = reflect.TypeFor[Sink]()
	default:
		return "a known Kind"
	}
	if reflect.TypeOf(plugin).Implements(needed) {
		return ""
	}
	return needed.String()
}
