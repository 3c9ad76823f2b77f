package mlp

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/kernel"
)

func TestRunnersMatchANaiveNetwork(t *testing.T) {
	const rows, in, out = batchRows + 7, 21, 3
	x := noise(1, rows*in)
	for _, spec := range everySpec {
		network := randomNetwork(t, spec, in, 82, 7, out)
		for tolerance, runner := range map[float64]*Runner{1e-5: network.NewRunner(), 0.15: mustQuantize(t, network, x).NewRunner()} {
			batch, features, single := make([]float32, rows*out), make([]float32, rows*7), make([]float32, out)
			runner.Probabilities(batch, x)
			runner.Features(features, x, 2)
			for i := range rows {
				row := x[i*in:][:in]
				want := naiveLayers(network.Layers(), spec, row)
				runner.Probabilities(single, row)
				near(t, "probabilities", single, naiveSoftmax(want[2]), tolerance)
				near(t, "first layer", runner.Layers()[0], want[0], tolerance)
				near(t, "second layer", runner.Layers()[1], want[1], tolerance)
				near(t, "a row in a batch", batch[i*out:][:out], single, 0)
				near(t, "features", features[i*7:][:7], runner.Layers()[1], 0)
			}
			if n := testing.AllocsPerRun(2, func() {
				runner.Probabilities(batch, x)
				runner.Probabilities(single, x[:in])
			}); n != 0 {
				t.Errorf("%v: %v allocations", spec, n)
			}
		}
	}
}

func TestNaNIsNeverTurnedIntoAnAnswer(t *testing.T) {
	for _, spec := range everySpec {
		network := randomNetwork(t, spec, 20, 30, 5)
		for _, runner := range []*Runner{network.NewRunner(), mustQuantize(t, network, nil).NewRunner()} {
			x, p := noise(1, 20), make([]float32, 5)
			x[11] = float32(math.NaN())
			if runner.Probabilities(p, x); kernel.FirstNonFinite(p) != 0 {
				t.Errorf("%v gave %v", spec, p)
			}
		}
	}
}

func TestLayersComeBackAsGiven(t *testing.T) {
	layers := []Layer{{9, 19, noise(1, 9*19), noise(2, 19)}, {19, 2, noise(3, 38), noise(4, 2)}}
	network, err := New(layers, everySpec[0])
	if err != nil || !reflect.DeepEqual(network.Layers(), layers) {
		t.Fatalf("the layers changed: %v", err)
	}
	if network.Parameters() != 230 || !slices.Equal(network.Hidden(), []int{19}) {
		t.Errorf("%d parameters and hidden layers %v", network.Parameters(), network.Hidden())
	}
	small := mustQuantize(t, network, nil).Layers()
	if again, err := NewInt8(small, everySpec[0]); err != nil || !reflect.DeepEqual(again.Layers(), small) {
		t.Errorf("the int8 layers changed: %v", err)
	}
	if _, err := NewInt8(append(small, small[0]), everySpec[0]); err == nil {
		t.Error("int8 layers that do not join were taken")
	}
}

func mustFail(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func TestBadNetworksAreRefused(t *testing.T) {
	good, spec := Layer{2, 1, []float32{1, 2}, []float32{0}}, everySpec[0]
	for want, layers := range map[string][]Layer{
		"no layers":                  nil,
		"layer 1: it has 0 inputs":   {{0, 1, nil, good.Bias}},
		"2 weights and 1 biases":     {{math.MaxInt, 1, good.Weights, good.Bias}},
		"NaN or infinite":            {{2, 1, good.Weights, []float32{float32(math.Inf(1))}}},
		"layer 2: it takes 2 inputs": {good, good},
	} {
		_, err := New(layers, spec)
		mustFail(t, err, want)
	}
	for want, spec := range map[string]Spec{
		`activation "gelu"`: {"gelu", 0, Softmax},
		"from 0 to 1":       {LeakyReLU, 1.5, Softmax},
		"tanh has none":     {Tanh, 0.5, Softmax},
		`output ""`:         {ReLU, 0, ""},
	} {
		_, err := New([]Layer{good}, spec)
		mustFail(t, err, want)
	}
}

func TestRescale(t *testing.T) {
	network, x := randomNetwork(t, Spec{Tanh, 0, Linear}, 5, 4, 1), noise(1, 15)
	rescaled, err := network.Rescale(20, 50)
	if err != nil {
		t.Fatal(err)
	}
	want, got := make([]float32, 3), make([]float32, 3)
	network.NewRunner().Scores(want, x)
	rescaled.NewRunner().Scores(got, x)
	near(t, "values", got, []float32{20*want[0] + 50, 20*want[1] + 50, 20*want[2] + 50}, 1e-4)
}

func TestCalibrationOnFewRowsWithNoErrorsClaimsNoCertainty(t *testing.T) {
	network, err := New([]Layer{{1, 2, []float32{1, -1}, []float32{0, 0}}}, Spec{ReLU, 0, Softmax})
	if err == nil {
		network, _, err = calibrate(network, &Data{X: []float32{1, -1}, Width: 1, Outputs: 2, Y: []int{0, 1}}, &Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	p := make([]float32, 2)
	network.NewRunner().Probabilities(p, []float32{1})
	near(t, "probabilities", p, []float32{0.875, 0.125}, 0.002)
}
