package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

// fill sets every field to a value of its own, so that a field which the wire forgets shows.
func fill(value reflect.Value, next *int, depth int) {
	*next++
	switch held := value.Addr().Interface().(type) {
	case *time.Time:
		*held = time.Unix(int64(*next), 0).UTC()
	case *map[string]any:
		*held = map[string]any{"key": []any{"value"}}
	case *json.RawMessage:
		*held = json.RawMessage("{}")
	case *error, *func(context.Context, []string, io.Writer) error:
	default:
		fillByKind(value, next, depth)
	}
}

func fillByKind(value reflect.Value, next *int, depth int) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(strings.Repeat("é", *next))
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int, reflect.Int64:
		value.SetInt(int64(*next))
	case reflect.Uint8:
		value.SetUint(2)
	case reflect.Float64:
		value.SetFloat(float64(*next) / 7)
	case reflect.Slice:
		if depth < 2 || value.Type() != reflect.TypeFor[[]*Document]() {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			fill(value.Index(0), next, depth)
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), next, depth+1)
	default:
		for i := range value.NumField() {
			if value.Type().Field(i).Name != "Unknown" { // it would rightly drop a score's value
				fill(value.Field(i), next, depth)
			}
		}
	}
}

// viaBytes sends a message through the fast encoder and the reference decoder.
func viaBytes[Message proto.Message](t *testing.T, message, into Message) Message {
	t.Helper()
	data, err := newFastCodec().Marshal(message)
	if err == nil {
		err = proto.Unmarshal(data.Materialize(), into)
	}
	if err != nil {
		t.Fatal(err)
	}
	return into
}

func TestEveryFieldCrossesTheWire(t *testing.T) {
	var result Result
	fill(reflect.ValueOf(&result).Elem(), new(int), 0)
	result.Scores = append(result.Scores, Score{Name: "unknown", Unknown: true})
	if got := resultFromWire(viaBytes(t, resultToWire(result), &pb.Result{})); !reflect.DeepEqual(got, result) {
		t.Errorf("got  %+v\nwant %+v", got, result)
	}
	var spec Spec
	fill(reflect.ValueOf(&spec).Elem(), new(int), 0)
	if got := specFromWire(viaBytes(t, specToWire(spec), &pb.Spec{})); !reflect.DeepEqual(got, spec) {
		t.Errorf("got  %+v\nwant %+v", got, spec)
	}
}

func TestInvalidTextAndRetriesCrossTheWire(t *testing.T) {
	item := itemFromWire(viaBytes(t, itemToWire(Item{Document: &Document{ID: "a\xff", Text: "b\xff"}, Cursor: []byte{}}), &pb.Item{}))
	if item.Document.ID != "a\uFFFD" || item.Document.Text != "b\uFFFD" || item.Cursor == nil {
		t.Errorf("got %+v with cursor %#v", item.Document, item.Cursor)
	}
	retry, ok := errors.AsType[*RetryError](failureFromWire(failureToWire(Retry(errors.New("busy"), time.Second))))
	if !ok || retry.After != time.Second || retry.Error() != "busy" {
		t.Errorf("got %+v", retry)
	}
}

type tunable struct {
	Base
	Labels map[string]string `setting:"labels"`
	Wait   time.Duration     `setting:"wait"`
	Key    string            `setting:"key,secret,required"`
}

func (*tunable) Describe() Spec                                { return Spec{Kind: KindScorer, Name: "tunable"} }
func (*tunable) Process(context.Context, []*Document) []Result { return nil }

type mislabelled struct{ tunable }

func (*mislabelled) Describe() Spec { return Spec{Kind: KindSink, Name: "mislabelled"} }

func TestSettings(t *testing.T) {
	plugin := &tunable{Labels: map[string]string{"old": "1"}, Wait: time.Second, Key: "default"}
	spec, err := SpecOf(plugin)
	if err != nil || string(spec.Settings[0].Default) != `{"old":"1"}` || spec.Settings[2].Default != nil || !spec.Settings[2].Required {
		t.Fatalf("got %+v, %v", spec.Settings, err)
	}
	err = applySettings(plugin, []byte(`{"labels": {"new": "2"}}`))
	if want := (&tunable{Labels: map[string]string{"new": "2"}, Wait: time.Second, Key: "default"}); err != nil || !reflect.DeepEqual(plugin, want) {
		t.Errorf("got %+v, %v", plugin, err)
	}
	if _, err := SpecOf(&mislabelled{}); err == nil || !strings.Contains(err.Error(), "does not implement sdk.Sink") {
		t.Errorf("got %v", err)
	}
}
