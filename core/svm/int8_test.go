package svm

import (
	"math"
	"slices"
	"testing"
)

func checkQuantized(t *testing.T, small, original model, x []float32) {
	t.Helper()
	var worst float64
	want := probabilities(original, x)
	for i, p := range probabilities(small, x) {
		worst = max(worst, math.Abs(float64(p-want[i])))
	}
	if same := agreement(labels(small, x), labels(original, x)); same < 0.99 || worst > 0.15 {
		t.Errorf("%.3f of the labels agree, and a probability moved by %.3f", same, worst)
	}
	checkRunner(t, small, x[:101*small.Inputs()])
}

func TestInt8Linear(t *testing.T) {
	var small *Int8Linear
	for _, classes := range []int{fewScores + 1, 3} {
		data := blobs(1, 1000, 33, classes, 2)
		m, _ := mustTrain(t, TrainLinear, data, Options{})
		var err error
		if small, err = m.Quantize(data.X); err != nil {
			t.Fatal(err)
		}
		checkQuantized(t, small, m, blobs(2, 1000, 33, classes, 2).X)
	}
	p := small.Params()
	p.Classes, p.Calibration = 2, Uncalibrated(2)
	if _, err := NewInt8Linear(p); err == nil {
		t.Error("three rows of weights served two classes")
	}
}

func TestInt8RBF(t *testing.T) {
	data, test := blobs(1, 1000, 33, 3, 2), blobs(2, 1000, 33, 3, 2)
	for i := range data.X {
		data.X[i] += 100 // An offset must cost no precision.
		test.X[i] += 100
	}
	m, _ := mustTrain(t, TrainRBF, data, Options{})
	small, err := m.Quantize()
	if err != nil {
		t.Fatal(err)
	}
	checkQuantized(t, small, m, test.X)
	for name, spoil := range map[string]func(*Int8RBFParams){
		"vectors": func(p *Int8RBFParams) { p.Vectors = p.Vectors[1:] },
		"centre":  func(p *Int8RBFParams) { p.Centre = slices.Repeat([]float32{float32(math.NaN())}, 33) },
		"scales":  func(p *Int8RBFParams) { p.Scales = slices.Repeat([]float32{3e38}, len(p.Scales)) },
	} {
		p := small.Params()
		spoil(&p)
		if _, err := NewInt8RBF(p); err == nil {
			t.Errorf("bad %s were accepted", name)
		}
	}
}
