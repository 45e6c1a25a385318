package linear_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/modelfile"
)

func features(indexes ...uint32) (all []linear.Feature) {
	for _, index := range indexes {
		all = append(all, linear.Feature{Index: index, Value: 1})
	}
	return all
}

func trained(t testing.TB) *linear.Model {
	training := linear.Training{Shape: linear.Shape{Bits: 4, Classes: 3, Families: []int{-1, 0, 0}}, Epochs: 50, Rate: 0.5, Damping: 0.1}
	model, err := training.Fit(context.Background(), []linear.Sample{
		{Features: features(1, 9), Labels: linear.Is(0), Weight: 1},
		{Features: features(2, 9), Labels: linear.Is(1), Weight: 1},
		{Features: features(3, 9), Labels: linear.Is(2), Weight: 1},
		{Features: features(4), Labels: []linear.Label{{{Class: 1, Level: 1}, {Class: 2, Level: 1}}}, Weight: 1},
	})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestLearnsAndSurvivesAFile(t *testing.T) {
	model, f := trained(t), modelfile.New("test")
	model.Put(f, "m")
	f, err := modelfile.Parse(f.Bytes(), "test")
	if err != nil {
		t.Fatal(err)
	}
	loaded := linear.Get(f, "m", 3)
	for class := range 3 {
		input := features(uint32(class+1), 9)
		if p := linear.Softmax(loaded.Logits(input, nil)); p[class] < 0.9 || !slices.Equal(loaded.Logits(input, nil), model.Logits(input, nil)) {
			t.Errorf("class %d: %v", class, p)
		}
	}
	if p := linear.Softmax(loaded.Logits(features(4), nil)); p[0] > 0.05 {
		t.Errorf("a label of two classes gave %v", p)
	}
}

func TestSoftmaxIsClose(t *testing.T) {
	for gap := float32(0); gap < 30; gap += 0.37 {
		if got, want := float64(linear.Softmax([]float32{0, -gap})[1]), linear.Sigmoid(float64(-gap)); math.Abs(got/want-1) > 3e-4 {
			t.Errorf("at %v: got %v, want %v", gap, got, want)
		}
	}
}

func TestCalibrationFindsTheTrueCurve(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	outcomes := make([]linear.Outcome, 3000)
	for i := range outcomes {
		score := 3 * random.NormFloat64()
		outcomes[i] = linear.Outcome{Scores: []float64{score}, True: random.Float64() < linear.Sigmoid(0.5*score-1)}
	}
	if c := linear.Calibrate(outcomes); math.Abs(c[0]-0.5) > 0.07 || math.Abs(c[1]+1) > 0.15 {
		t.Errorf("got %v, want about [0.5 -1]", c)
	}
}

// A model with a sound checksum may still have been written wrongly.
func FuzzGet(f *testing.F) {
	file := modelfile.New("test")
	trained(f).Put(file, "m")
	f.Add(file.Get("m"), file.Get("m.lengths"), file.Get("m.weights"))
	f.Fuzz(func(t *testing.T, header, lengths, weights []byte) {
		file := modelfile.New("test")
		file.Put("m", header)
		file.Put("m.lengths", lengths)
		file.Put("m.weights", weights)
		if model := linear.Get(file, "m", 3); file.Err() == nil && len(model.Logits(features(0, 1, 2, 3, 9, 1<<31), nil)) != 3 {
			t.Error("the wrong number of classes")
		}
	})
}
