package kernel

// An Activation is a function applied to each output of a layer.
type Activation struct {
	curve curve
	// slope is that below zero, of the identity or a leaky ReLU.
	slope float32
}

type curve uint8

const (
	identity curve = iota
	leaky
	sigmoid
	tanh
)

// The activations that have no parameter.
var (
	Identity = Activation{identity, 1}
	Sigmoid  = Activation{curve: sigmoid}
	Tanh     = Activation{curve: tanh}
)

// LeakyReLU is x above zero and alpha·x below, for alpha from 0 to 1. So a
// plain ReLU gives -0 below.
func LeakyReLU(alpha float32) Activation {
	if alpha == 1 {
		return Identity
	}
	return Activation{leaky, alpha}
}

var (
	leak      = leakScalar
	squash    = squashScalar
	leakSlope = leakSlopeScalar
	bellSlope = bellSlopeScalar
)

// Apply activates x in place. NaN stays NaN.
func (a Activation) Apply(x []float32) {
	switch a.curve {
	case leaky:
		leak(x, a.slope)
	case sigmoid:
		squash(x, 1)
	case tanh:
		squash(x, 2)
	}
}

// Backward multiplies delta by the activation's slope where its output is y.
func (a Activation) Backward(delta, y []float32) {
	mustMatch(len(delta), len(y))
	switch a.curve {
	case leaky:
		leakSlope(delta, y, a.slope)
	case sigmoid:
		bellSlope(delta, y, 0)
	case tanh:
		bellSlope(delta, y, -1)
	}
}

func leakScalar(x []float32, slope float32) {
	for i, v := range x {
		x[i] = v * leakFactor(v, slope)
	}
}

func leakSlopeScalar(delta, y []float32, slope float32) {
	delta = delta[:len(y)]
	for i, v := range y {
		delta[i] *= leakFactor(v, slope)
	}
}

// leakFactor looks its answer up, since a branch on the sign is unpredictable.
func leakFactor(x, slope float32) float32 {
	i := 0
	if x > 0 {
		i = 1
	}
	return [2]float32{slope, 1}[i]
}

// squashLimit bounds the exponent in a squashing function. The function is flat
// to float32 precision well before it, and products of its tiny values would
// soon be denormal.
const squashLimit = 30

// squashScalar applies the logistic curve that rises by height, to 1. That is
// the sigmoid for a height of 1, and tanh for 2.
func squashScalar(x []float32, height float32) {
	for i, v := range x {
		if v *= -height; v > squashLimit {
			v = squashLimit
		}
		x[i] = v
	}
	expScalar(x, x)
	for i, e := range x {
		x[i] = height/(1+e) + (1 - height)
	}
}

// bellSlopeScalar multiplies by the slope of a logistic curve from low to 1.
func bellSlopeScalar(delta, y []float32, low float32) {
	delta = delta[:len(y)]
	for i, v := range y {
		delta[i] *= (v - low) * (1 - v)
	}
}
