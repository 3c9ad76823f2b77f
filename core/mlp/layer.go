package mlp

import (
	"math"
	"math/rand/v2"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A trainedLayer is a layer in training, with its values for a chunk of rows.
type trainedLayer struct {
	// parameters has a row of weights for each input, and then the biases.
	parameters kernel.Matrix
	// transposed holds the weights with a row for each output. It is empty if no
	// layer below this one learns.
	transposed kernel.Matrix
	// The input is the output of the layer below. Delta is the derivative of the
	// loss by this layer's values before their activation.
	input, output, delta kernel.Matrix
}

// buildLayers makes the trainer's layers, new or from the starting network.
func (t *trainer) buildLayers() {
	var inherited []Layer
	if t.opts.Start != nil {
		inherited = t.opts.Start.Layers()
		if t.opts.NewHead {
			inherited = inherited[:len(inherited)-1]
		}
	}
	rows := max(t.chunkRows(), batchRows)
	input := kernel.NewMatrix(rows, t.data.Width)
	for i, out := range t.shape.widths[1:] {
		in := input.Cols()
		l := &trainedLayer{
			parameters: kernel.NewMatrix(in+1, out),
			input:      input, output: kernel.NewMatrix(rows, out), delta: kernel.NewMatrix(rows, out),
		}
		if i < len(inherited) {
			l.weights().Copy(kernel.View(inherited[i].Weights, in).T())
			copy(l.bias().Row(0), inherited[i].Bias)
		} else {
			l.randomise(t.opts.Init, t.rng)
		}
		if i > t.opts.Frozen {
			l.transposed = kernel.NewMatrix(out, in)
			l.transposed.Copy(l.weights().T())
		}
		t.layers, input = append(t.layers, l), l.output
	}
}

// plainLayers copies the layers out.
func (t *trainer) plainLayers() []Layer {
	layers := make([]Layer, len(t.layers))
	for i, l := range t.layers {
		in, out := l.input.Cols(), l.output.Cols()
		layers[i] = Layer{in, out, make([]float32, in*out), make([]float32, out)}
		kernel.View(layers[i].Weights, in).Copy(l.weights().T())
		copy(layers[i].Bias, l.bias().Row(0))
	}
	return layers
}

func (l *trainedLayer) weights() kernel.Matrix { return l.parameters.Slice(0, l.input.Cols()) }

func (l *trainedLayer) bias() kernel.Matrix {
	return l.parameters.Slice(l.input.Cols(), l.parameters.Rows())
}

func (l *trainedLayer) randomise(init Init, rng *rand.Rand) {
	in, out := float64(l.input.Cols()), float64(l.output.Cols())
	drawn, limit := l.weights(), math.Sqrt(6/(in+out))
	if init == FanIn {
		drawn, limit = l.parameters, 1/math.Sqrt(in)
	}
	for i := range drawn.Rows() {
		row := drawn.Row(i)
		for j := range row {
			if init == SmallNormal {
				row[j] = float32(0.01 * rng.NormFloat64())
			} else {
				row[j] = float32(limit * (2*rng.Float64() - 1))
			}
		}
	}
}

// forward sets the output of the rows from lo up to hi.
func (l *trainedLayer) forward(lo, hi int, act kernel.Activation) {
	output := l.output.Slice(lo, hi)
	kernel.Mul(output, l.input.Slice(lo, hi), l.weights(), l.bias())
	act.Apply(output.Values())
}

// backward sets those rows of below, the delta of the layer that feeds this one.
func (l *trainedLayer) backward(below kernel.Matrix, lo, hi int, act kernel.Activation) {
	below = below.Slice(lo, hi)
	kernel.Mul(below, l.delta.Slice(lo, hi), l.transposed, kernel.Matrix{})
	act.Backward(below.Values(), l.input.Slice(lo, hi).Values())
}
