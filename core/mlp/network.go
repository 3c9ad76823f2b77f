package mlp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// An Activation names the function that follows each hidden layer.
type Activation string

// The activations.
const (
	ReLU      Activation = "relu"
	LeakyReLU Activation = "leaky-relu"
	Sigmoid   Activation = "sigmoid"
	Tanh      Activation = "tanh"
)

// An Output names the function that follows the last layer.
type Output string

// The outputs.
const (
	// Softmax gives the probability of each class.
	Softmax Output = "softmax"
	// Linear gives the layer's values as they are, for regression.
	Linear Output = "linear"
)

// A Spec is all of a network but its layers.
type Spec struct {
	Activation Activation `json:"activation"`
	// Alpha is LeakyReLU's slope below zero, from 0 to 1.
	Alpha  float32 `json:"alpha"`
	Output Output  `json:"output"`
}

func (s Spec) validate() error {
	switch {
	case !slices.Contains([]Activation{ReLU, LeakyReLU, Sigmoid, Tanh}, s.Activation):
		return fmt.Errorf("activation %q is not relu, leaky-relu, sigmoid or tanh", s.Activation)
	case !(s.Alpha >= 0 && s.Alpha <= 1):
		return fmt.Errorf("alpha is %g, and must be from 0 to 1", s.Alpha)
	case s.Alpha != 0 && s.Activation != LeakyReLU:
		return fmt.Errorf("alpha is the slope of leaky-relu, and %s has none", s.Activation)
	case s.Output != Softmax && s.Output != Linear:
		return fmt.Errorf("output %q is not softmax or linear", s.Output)
	}
	return nil
}

func (s Spec) activation() kernel.Activation {
	switch s.Activation {
	case Sigmoid:
		return kernel.Sigmoid
	case Tanh:
		return kernel.Tanh
	}
	return kernel.LeakyReLU(s.Alpha)
}

// A Layer is one dense layer, in plain form.
type Layer struct {
	In, Out int
	// Weights has Out rows of In values, as in PyTorch.
	Weights []float32
	Bias    []float32
}

func (l Layer) validate() error {
	switch {
	case l.In < 1 || l.Out < 1:
		return fmt.Errorf("it has %d inputs and %d outputs", l.In, l.Out)
	case len(l.Weights)%l.In != 0 || len(l.Weights)/l.In != l.Out || len(l.Bias) != l.Out:
		return fmt.Errorf("%d weights and %d biases do not fit %d inputs and %d outputs", len(l.Weights), len(l.Bias), l.In, l.Out)
	case kernel.FirstNonFinite(l.Weights) >= 0 || kernel.FirstNonFinite(l.Bias) >= 0:
		return errors.New("a weight is NaN or infinite")
	}
	return nil
}

// shape is what the float and int8 forms of a network have in common.
type shape struct {
	spec Spec
	// widths counts the inputs, and then each layer's outputs.
	widths []int
}

// add appends a layer.
func (s *shape) add(in, out int) error {
	if len(s.widths) == 0 {
		s.widths = []int{in}
	}
	if in != s.Outputs() {
		return fmt.Errorf("it takes %d inputs, but the layer before gives %d", in, s.Outputs())
	}
	s.widths = append(s.widths, out)
	return nil
}

func (s *shape) validate() error {
	if len(s.widths) == 0 {
		return errors.New("the network has no layers")
	}
	return s.spec.validate()
}

// Inputs is the number of values in a row of input.
func (s *shape) Inputs() int { return s.widths[0] }

// Outputs is the number of classes, or of values that a regression gives.
func (s *shape) Outputs() int { return s.widths[len(s.widths)-1] }

// Hidden returns the width of each hidden layer.
func (s *shape) Hidden() []int { return slices.Clone(s.widths[1 : len(s.widths)-1]) }

// Spec returns the network's activation and output.
func (s *shape) Spec() Spec { return s.spec }

// Parameters counts the weights and biases.
func (s *shape) Parameters() (n int) {
	for i, out := range s.widths[1:] {
		n += (s.widths[i] + 1) * out
	}
	return n
}

// A Network is a stack of dense float32 layers.
type Network struct {
	shape
	layers []*kernel.Packed
}

// New checks the layers, of which all but the last are hidden, and packs them.
func New(layers []Layer, spec Spec) (*Network, error) {
	n := &Network{shape: shape{spec: spec}}
	for i, l := range layers {
		err := l.validate()
		if err == nil {
			err = n.add(l.In, l.Out)
		}
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
		pack := kernel.Pack
		if i > 0 && spec.Activation == ReLU {
			pack = kernel.PackSparse
		}
		n.layers = append(n.layers, pack(l.Weights, l.Bias, l.In, l.Out))
	}
	if err := n.validate(); err != nil {
		return nil, err
	}
	kernel.Gather(n.layers)
	return n, nil
}

// Layers returns a copy of the layers, as New took them.
func (n *Network) Layers() []Layer {
	layers := make([]Layer, len(n.layers))
	for i, packed := range n.layers {
		weights, bias := packed.Unpack()
		layers[i] = Layer{n.widths[i], n.widths[i+1], weights, bias}
	}
	return layers
}

// Rescale returns the network whose scores are scale times these, plus offset. A
// regression that learnt a standardised target gets its units back that way.
func (n *Network) Rescale(scale, offset float64) (*Network, error) {
	layers := n.Layers()
	last := layers[len(layers)-1]
	for i := range last.Weights {
		last.Weights[i] *= float32(scale)
	}
	for i, bias := range last.Bias {
		last.Bias[i] = float32(scale*float64(bias) + offset)
	}
	return New(layers, n.spec)
}

// NewRunner returns a runner for one goroutine.
func (n *Network) NewRunner() *Runner {
	layers := make([]dense, len(n.layers))
	for i, packed := range n.layers {
		activation := n.spec.activation()
		if i == len(layers)-1 {
			activation = kernel.Identity
		}
		layers[i] = func(dst, x []float32) { packed.Dense(dst, x, activation) }
	}
	r := newRunner(&n.shape, layers)
	r.chain, r.first = kernel.NewChain(n.layers, n.spec.activation())
	return r
}
