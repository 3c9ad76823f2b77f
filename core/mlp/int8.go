package mlp

import (
	"fmt"

	"github.com/spindle-eeg/spindle/quant"
)

// An Int8Network is a network whose weights take a quarter of the space. Its
// scores and hidden layers are the same, bit for bit, on every kernel.
type Int8Network struct {
	shape
	layers []*quant.Packed
}

// NewInt8 checks the layers, of which all but the last are hidden, and packs them.
func NewInt8(layers []quant.Layer, spec Spec) (*Int8Network, error) {
	n := &Int8Network{shape: shape{spec: spec}}
	for i, l := range layers {
		packed, err := quant.Pack(l)
		if err == nil {
			err = n.add(l.In, l.Out)
		}
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
		n.layers = append(n.layers, packed)
	}
	if err := n.validate(); err != nil {
		return nil, err
	}
	return n, nil
}

// Quantize returns the network in int8. If x holds rows like those that it will
// see, each layer is calibrated on what they give it.
func (n *Network) Quantize(x []float32) (*Int8Network, error) {
	var layers []quant.Layer
	for i, l := range n.Layers() {
		layer, err := quant.Quantize(l.Weights, l.Bias, l.In, l.Out)
		if err == nil && len(x) > 0 {
			err = layer.Calibrate(l.Weights, x)
		}
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
		outputs := make([]float32, len(x)/l.In*l.Out)
		n.layers[i].Dense(outputs, x, n.spec.activation())
		layers, x = append(layers, layer), outputs
	}
	return NewInt8(layers, n.spec)
}

// Layers returns a copy of the layers, as NewInt8 took them.
func (n *Int8Network) Layers() []quant.Layer {
	layers := make([]quant.Layer, len(n.layers))
	for i, packed := range n.layers {
		layers[i] = packed.Layer()
	}
	return layers
}

// NewRunner returns a runner for one goroutine.
func (n *Int8Network) NewRunner() *Runner {
	hidden := quant.LeakyReLU(n.spec.Alpha)
	switch n.spec.Activation {
	case Sigmoid:
		hidden = quant.Sigmoid
	case Tanh:
		hidden = quant.Tanh
	}
	layers := make([]dense, len(n.layers))
	for i, packed := range n.layers {
		activation := hidden
		if i == len(layers)-1 {
			activation = quant.Identity
		}
		layers[i] = packed.NewRunner(activation).Dense
	}
	return newRunner(&n.shape, layers)
}
