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
	"github.com/spindle-eeg/spindle/core/svm"
)

// maxWidth bounds the inputs, and each layer's outputs.
const maxWidth = 1 << 18

// maxRank bounds the input's dimensions.
const maxRank = 8

// maxMerging bounds the multiplications spent on making two layers into one, at some seconds.
const maxMerging = 1 << 32

// maxSteps bounds the operators that are traced, and maxWork the values that pass them.
const (
	maxSteps = 4 * maxNodes
	maxWork  = 1 << 27
)

// A stage says what the data have become.
type stage int

const (
	inLayers stage = iota
	logProbabilities
	probabilities
	labels
)

// A trace is what all the paths through one graph share.
type trace struct {
	*index
	// features counts the model's inputs, and offsets gives each of the graph's its first.
	features int
	offsets  map[string]int
	// columns names the features, if the graph does.
	columns []string
	// A feature has a scale of 0 until a layer takes it.
	scaler features.Transform
	// These count towards their limits.
	weights, padding, merging, steps, work int64
}

// A tracer builds a model from the links of one path, in order.
type tracer struct {
	*trace
	stage stage
	// width is the length of a row of the data, and rank their number of dimensions.
	width, rank int
	// shape is a row's dimensions at the input, and after any reshaping just its width.
	shape []int64
	// sources gives, until the first layer, the feature behind each value in a row.
	sources []int
	// pending holds, for each value in a row, arithmetic not yet folded into a layer.
	pending []affine
	// activation follows the latest layer, and hidden the layers before it.
	activation, hidden *mlp.Spec

	layers []mlp.Layer
	// machine is set once an SVM has ended the layers.
	machine *machine
	// regresses is set if an operator says that the model is a regression.
	regresses bool
	classes   []string
}

type affine struct{ scale, shift float64 }

var unchanged = affine{scale: 1}

// follow traces the path from the inputs to a value.
func (s *trace) follow(name string) (*tracer, error) {
	l := s.links[name]
	if l == nil {
		return s.start(name), nil
	}
	// A file that is out of order can go round in a circle, and joins can multiply.
	if s.steps++; s.steps > maxSteps {
		return nil, errors.New("its graph is too tangled")
	}
	l.traced = true
	t, err := s.follow(l.Inputs[l.data])
	if err != nil {
		return nil, err
	}
	if s.work += int64(t.width); s.work > maxWork {
		return nil, errors.New("its graph is too tangled")
	}
	if err := t.step(l); err != nil {
		if _, named := errors.AsType[operatorError](err); !named {
			err = operatorError{l.Op, err}
		}
		return nil, err
	}
	return t, nil
}

// An operatorError is a rule's error, with the start of its sentence.
type operatorError struct {
	op string
	error
}

func (e operatorError) Error() string { return "its operator " + e.op + " " + e.error.Error() }

func (t *tracer) resize(width int) {
	t.width, t.shape, t.pending = width, []int64{int64(width)}, slices.Repeat([]affine{unchanged}, width)
}

func (t *tracer) step(l *link) error {
	rule := rules[l.Op]
	switch {
	case rule == nil:
		return errors.New("is not supported on the data")
	case l.joins && !rule.joins:
		return errors.New("joins two branches, and only a plain stack of layers can be imported")
	case t.stage < rule.first || t.stage > rule.last:
		return errMisplaced
	case t.machine != nil && !slices.Contains(afterMachine, l.Op):
		return errors.New("changes an SVM's answers")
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
	case t.hidden != nil && t.activation != nil && *t.hidden != *t.activation:
		return fmt.Errorf("follows %s where an earlier layer follows %s, and a model has one kind of activation", describe(t.activation), describe(t.hidden))
	}
	if len(t.layers) == 0 {
		t.takeScaler()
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
	if len(t.layers) == 0 {
		var err error
		if layer.Weights, err = t.spread(layer.Weights); err != nil {
			return err
		}
		layer.In, t.sources = t.features, nil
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

func (t *tracer) finish(opts Options) (Imported, error) {
	result := Imported{Named: t.classes != nil, Model: &model.Model{Transform: &t.scaler, Classes: t.classes, Columns: t.columns}}
	var err error
	switch {
	case t.machine != nil:
		result.Uncalibrated = len(t.classes) > 0 && t.machine.Coupling == svm.Votes
		result.Classifier, err = t.finishMachine()
	case len(t.layers) == 0:
		err = errors.New("it has no dense layer or SVM between its input and output")
	default:
		plain := t.stage == inLayers && t.activation == nil
		// scikit-learn's classifiers all name their classes.
		t.regresses = t.regresses || plain && t.classes == nil && t.Producer == "skl2onnx"
		result.LoneScore = plain && t.width == 1 && !t.regresses
		t.regresses = t.regresses || result.LoneScore && !opts.TwoClasses
		result.Logits = plain && !t.regresses
		result.Classifier, err = t.finishNetwork()
	}
	switch {
	case err != nil:
		return Imported{}, err
	case t.regresses:
		result.Target = DefaultTarget
	case !result.Named:
		for class := range result.Classifier.Outputs() {
			result.Classes = append(result.Classes, strconv.Itoa(class))
		}
	}
	t.finishFill()
	return result, nil
}

func (t *tracer) finishNetwork() (*mlp.Network, error) {
	spec := *cmp.Or(t.hidden, &mlp.Spec{Activation: mlp.ReLU})
	spec.Output = mlp.Softmax
	var err error
	switch {
	case t.regresses && (t.width != 1 || t.stage != inLayers || t.activation != nil):
		return nil, fmt.Errorf("it is a regression of %d values, and a model estimates one, with no function after it", t.width)
	case t.regresses:
		spec.Output, err = mlp.Linear, t.closeLayer()
	case t.stage == inLayers:
		err = t.endLayers()
	}
	if err != nil {
		return nil, fmt.Errorf("its network %w", err)
	}
	return mlp.New(t.layers, spec)
}
