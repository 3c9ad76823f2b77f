package mlp

import (
	"math"
	"math/rand/v2"
	"testing"
)

// noise returns n normal values, the same for the same seed.
func noise(seed uint64, n int) []float32 {
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

// blobs returns classes of unit variance, whose centres have the given spread
// and are the same for any seed.
func blobs(seed uint64, rows, width, classes int, spread float32) Data {
	d := Data{X: noise(seed, rows*width), Width: width, Outputs: classes, Y: make([]int, rows)}
	centres := noise(99, classes*width)
	for i := range rows {
		d.Y[i] = i % classes
		for j := range width {
			d.X[i*width+j] += spread * centres[d.Y[i]*width+j]
		}
	}
	return d
}

func randomNetwork(t testing.TB, spec Spec, widths ...int) *Network {
	t.Helper()
	var layers []Layer
	for i, out := range widths[1:] {
		l := Layer{widths[i], out, noise(uint64(i), widths[i]*out), noise(uint64(i), out)}
		for j := range l.Weights {
			l.Weights[j] *= float32(math.Sqrt(2 / float64(l.In)))
		}
		for j := range l.Bias {
			l.Bias[j] /= 10
		}
		layers = append(layers, l)
	}
	n, err := New(layers, spec)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func mustTrain(t testing.TB, data Data, opts Options) (*Network, Report) {
	t.Helper()
	n, report, err := Train(t.Context(), data, opts)
	if err != nil {
		t.Fatal(err)
	}
	return n, report
}

func mustQuantize(t testing.TB, n *Network, x []float32) *Int8Network {
	t.Helper()
	small, err := n.Quantize(x)
	if err != nil {
		t.Fatal(err)
	}
	return small
}

// naiveLayers returns every layer's outputs for one row, in float64 and without
// the kernels. The last are the scores.
func naiveLayers(layers []Layer, spec Spec, row []float32) (outputs [][]float64) {
	var x []float64
	for _, v := range row {
		x = append(x, float64(v))
	}
	for n, l := range layers {
		y := make([]float64, l.Out)
		for j := range y {
			z := float64(l.Bias[j])
			for i, v := range x {
				z += float64(l.Weights[j*l.In+i]) * v
			}
			switch {
			case n == len(layers)-1:
				y[j] = z
			case spec.Activation == Sigmoid:
				y[j] = 1 / (1 + math.Exp(-z))
			case spec.Activation == Tanh:
				y[j] = math.Tanh(z)
			default:
				y[j] = max(z, float64(spec.Alpha)*z)
			}
		}
		outputs, x = append(outputs, y), y
	}
	return outputs
}

func naiveSoftmax(scores []float64) (p []float64) {
	var total float64
	for _, s := range scores {
		total += math.Exp(s)
	}
	for _, s := range scores {
		p = append(p, math.Exp(s)/total)
	}
	return p
}

func near[A, B float32 | float64](t testing.TB, what string, got []A, want []B, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance) {
			t.Fatalf("%s: value %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

// everySpec has one classifier for each activation.
var everySpec = []Spec{
	{ReLU, 0, Softmax}, {LeakyReLU, 0.3, Softmax}, {LeakyReLU, 1, Softmax}, {Sigmoid, 0, Softmax}, {Tanh, 0, Softmax},
}
