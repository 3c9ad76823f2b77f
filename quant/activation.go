package quant

import "math"

// An Activation is a function applied to each output of a layer.
type Activation struct {
	// alpha is the slope of the leaky ReLU that the kernels always apply.
	alpha float32
	// half, unless 0, is half the height of a logistic curve that ends at 1.
	half float32
}

// The activations that have no parameter.
var (
	Identity = LeakyReLU(1)
	Sigmoid  = Activation{1, 0.5}
	Tanh     = Activation{1, 1}
)

// LeakyReLU is y above zero and alpha·y below, for alpha from 0 to 1.
func LeakyReLU(alpha float32) Activation { return Activation{alpha: alpha} }

const tanhSteps, tanhEnd = 256, 8

var tanhTable = func() (table [tanhSteps + 2]float32) {
	for i := range table {
		table[i] = float32(math.Tanh(float64(i) * tanhEnd / tanhSteps))
	}
	return table
}()

// squash applies the logistic curve. It is scalar on every kernel.
func (a Activation) squash(y []float32) {
	const sign = 1 << 31
	for j, v := range y {
		if math.IsNaN(float64(v)) {
			continue
		}
		bits := math.Float32bits(v)
		at := float32(min(math.Float32frombits(bits&^sign)*a.half, tanhEnd) * (tanhSteps / tanhEnd))
		i := int(at)
		t := tanhTable[i] + float32((at-float32(i))*(tanhTable[i+1]-tanhTable[i]))
		t = math.Float32frombits(math.Float32bits(t) | bits&sign)
		y[j] = float32(t*a.half) + (1 - a.half)
	}
}
