package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
)

// maxWidth bounds the inputs, and each layer's outputs.
const maxWidth = 1 << 18

// maxRank bounds the input's dimensions.
const maxRank = 8

// maxMerging bounds the multiplications spent on making two layers into one, at some seconds.
const maxMerging = 1 << 32

// A stage says what the data have become.
type stage int

const (
	inLayers stage = iota
	logProbabilities
	probabilities
	labels
)

// A tracer builds a network from the links of a chain, in order.
type tracer struct {
	*index
	stage stage
	// width is the length of a row of the data, and rank their number of dimensions.
	width, rank int
	// shape is a row's dimensions at the input, and after any reshaping just its width.
	shape []int64
	// pending holds, for each value in a row, arithmetic not yet folded into a layer.
	pending []affine
	// activation follows the latest layer, and hidden the layers before it.
	activation, hidden *mlp.Spec

	scaler features.Transform
	layers []mlp.Layer
	// weights and merging count towards their limits.
	weights, merging int64
	classes          []string
}

type affine struct{ scale, shift float64 }

var unchanged = affine{scale: 1}

func newTracer(x *index) (*tracer, error) {
	dims := x.input.Dims
	if x.input.Type != graph.Float && x.input.Type != graph.Double {
		return nil, errors.New("its input is not float32 or float64")
	}
	width := graph.Size(dims)
	if len(dims) > 1 {
		width = graph.Size(dims[1:])
	}
	if len(dims) == 0 || len(dims) > maxRank || width == 0 || width > maxWidth {
		return nil, fmt.Errorf("its input has the shape %v, and needs a fixed number of features, up to %d", dims[:min(len(dims), 2*maxRank)], maxWidth)
	}
	t := &tracer{index: x, rank: len(dims)}
	if t.resize(int(width)); len(dims) > 1 {
		t.shape = dims[1:]
	}
	return t, nil
}

func (t *tracer) resize(width int) {
	t.width, t.shape, t.pending = width, []int64{int64(width)}, slices.Repeat([]affine{unchanged}, width)
}

func (t *tracer) step(l *link) error {
	rule := rules[l.Op]
	switch {
	case rule == nil:
		return errors.New("is not supported on the data")
	case l.joins && l.Op != "Concat":
		return errors.New("joins two branches, and only a plain stack of layers can be imported")
	case t.stage < rule.first || t.stage > rule.last:
		return errMisplaced
	case l.data != 0 && !rule.anyInput:
		return errOperand
	}
	return rule.apply(t, l)
}

var (
	errMisplaced = errors.New("is not supported where it stands")
	errOperand   = errors.New("needs constant float32 or float64 operands that fit the data")
)

var errLimits = fmt.Errorf("is past the limits of %d MB of weights and %d units", graph.MaxBytes>>20, maxWidth)

// addLayer appends a layer that has no bias yet, and may change its weights.
func (t *tracer) addLayer(layer mlp.Layer) error {
	switch t.weights += int64(len(layer.Weights)); {
	case t.weights > graph.MaxValues || layer.Out > maxWidth:
		return errLimits
	case layer.In != t.width:
		return fmt.Errorf("takes %d values, and a row has %d", layer.In, t.width)
	case len(t.layers) == 0:
		t.takeScaler()
	case t.hidden != nil && t.activation != nil && *t.hidden != *t.activation:
		return fmt.Errorf("follows %s where an earlier layer follows %s, and a model has one kind of activation", describe(t.activation), describe(t.hidden))
	}
	layer.Bias = make([]float32, layer.Out)
	for j := range layer.Out {
		row, bias := layer.Weights[j*layer.In:][:layer.In], 0.0
		for k, a := range t.pending {
			bias += float64(row[k]) * a.shift
			row[k] = float32(float64(row[k]) * a.scale)
		}
		layer.Bias[j] = float32(bias)
	}
	t.resize(layer.Out)
	if len(t.layers) > 0 && t.activation == nil {
		return t.merge(layer)
	}
	t.layers, t.hidden, t.activation = append(t.layers, layer), t.activation, nil
	return nil
}

// merge makes the latest layer and the next into one, where no activation stands
// between them, as after a PCA.
func (t *tracer) merge(next mlp.Layer) error {
	first := &t.layers[len(t.layers)-1]
	size := int64(first.In) * int64(next.Out)
	if t.weights, t.merging = t.weights+size, t.merging+size*int64(next.In); t.weights > graph.MaxValues || t.merging > maxMerging {
		return errLimits
	}
	weights, sums := make([]float32, 0, size), make([]float64, first.In)
	for j := range next.Out {
		clear(sums)
		bias := float64(next.Bias[j])
		for k, w := range next.Weights[j*next.In:][:next.In] {
			bias += float64(w) * float64(first.Bias[k])
			for i, v := range first.Weights[k*first.In:][:first.In] {
				sums[i] += float64(w) * float64(v)
			}
		}
		next.Bias[j] = float32(bias)
		for _, sum := range sums {
			weights = append(weights, float32(sum))
		}
	}
	first.Out, first.Weights, first.Bias = next.Out, weights, next.Bias
	return nil
}

func describe(s *mlp.Spec) string {
	if s.Activation == mlp.LeakyReLU {
		return fmt.Sprintf("LeakyRelu(%g)", s.Alpha)
	}
	return activationOps[s.Activation]
}

// takeScaler moves the arithmetic before the first layer into the scaler.
func (t *tracer) takeScaler() {
	t.scaler = features.Transform{Mean: make([]float32, t.width), Scale: make([]float32, t.width)}
	for k, a := range t.pending {
		// A feature that is scaled to nothing leaves its shift for the layer's bias.
		if a.scale != 0 {
			t.scaler.Mean[k], t.scaler.Scale[k], t.pending[k] = float32(-a.shift/a.scale), float32(a.scale), unchanged
		}
	}
}

// closeLayer folds the pending arithmetic into the latest layer, before a function of its outputs.
func (t *tracer) closeLayer() error {
	if len(t.layers) == 0 || t.activation != nil {
		return errors.New("does not follow a dense layer")
	}
	layer := t.layers[len(t.layers)-1]
	for j, a := range t.pending {
		for k := j * layer.In; k < (j+1)*layer.In; k++ {
			layer.Weights[k] = float32(float64(layer.Weights[k]) * a.scale)
		}
		layer.Bias[j] = float32(float64(layer.Bias[j])*a.scale + a.shift)
	}
	t.resize(t.width)
	return nil
}

func (t *tracer) isLoneSigmoid() bool {
	return t.width == 1 && t.activation != nil && t.activation.Activation == mlp.Sigmoid && t.pending[0] == unchanged
}

// addFirstClass makes one logit z into two, since the sigmoid of z is the softmax of 0 and z.
func (t *tracer) addFirstClass() {
	last := &t.layers[len(t.layers)-1]
	last.Out, last.Weights, last.Bias = 2, append(make([]float32, last.In), last.Weights...), []float32{0, last.Bias[0]}
	t.activation = nil
	t.resize(2)
}

// endLayers takes the data as they stand for the network's logits.
func (t *tracer) endLayers() error {
	switch {
	case t.isLoneSigmoid():
	case t.activation != nil:
		return fmt.Errorf("ends in %s over %d outputs, which does not choose one class", describe(t.activation), t.width)
	default:
		if err := t.closeLayer(); err != nil {
			return err
		}
	}
	if t.width == 1 {
		t.addFirstClass()
	}
	return nil
}

func (t *tracer) finish() (Imported, error) {
	result := Imported{Logits: t.stage == inLayers && t.activation == nil, Named: t.classes != nil}
	if t.stage == inLayers {
		if err := t.endLayers(); err != nil {
			return Imported{}, fmt.Errorf("its network %w", err)
		}
	}
	spec := *cmp.Or(t.hidden, &mlp.Spec{Activation: mlp.ReLU})
	spec.Output = mlp.Softmax
	network, err := mlp.New(t.layers, spec)
	if err != nil {
		return Imported{}, err
	}
	for class := 0; !result.Named && class < network.Outputs(); class++ {
		t.classes = append(t.classes, strconv.Itoa(class))
	}
	result.Model = &model.Model{Transform: &t.scaler, Classifier: network, Classes: t.classes}
	return result, nil
}
