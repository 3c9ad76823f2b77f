package plots

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/train"
)

func TestMeanActivityIsByClass(t *testing.T) {
	layer := mlp.Layer{In: 2, Out: 2, Weights: []float32{1, 0, 0, 1}, Bias: []float32{0, 0}}
	network, err := mlp.New([]mlp.Layer{layer, layer}, mlp.Spec{Activation: mlp.ReLU, Output: mlp.Softmax})
	if err != nil {
		t.Fatal(err)
	}
	got := MeanActivity(network, []float32{1, -5, 7, 8, 3, 2}, []int{0, 1, 0})
	if want := [][]float64{{2, 1}, {7, 8}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestProjectionKeepsARareClass(t *testing.T) {
	const rows = 10000
	x, y := make([]float32, 2*rows), make([]int, rows)
	for row := range y {
		x[2*row+1] = float32(row % 2)
	}
	x[2*777], y[777] = 500, 1
	pca, err := train.NewPCA(x, 2)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range Projection(pca, x, y, []string{"common", "rare"})[1].Series {
		far := floats.Norm(s.X, math.Inf(1)) > 499
		if len(s.X) > mostPoints || far != (s.Name == "rare") {
			t.Errorf("%s has %d points, from %g to %g", s.Name, len(s.X), floats.Min(s.X), floats.Max(s.X))
		}
	}
}
