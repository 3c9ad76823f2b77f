package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
)

// This file traces what comes before the first layer: the inputs, and their
// selection, imputation, scaling and joining.

// newTrace lays the graph's inputs out as a row of features.
func newTrace(x *index, columns []string) (*trace, error) {
	s := &trace{index: x, offsets: map[string]int{}}
	var err error
	if len(x.inputs) > 1 {
		err = s.nameColumns(columns)
	}
	for _, v := range x.inputs {
		if len(x.inputs) == 1 {
			s.features, err = inputWidth(v)
		}
	}
	if err != nil {
		return nil, err
	}
	s.scaler.Mean, s.scaler.Scale = make([]float32, s.features), make([]float32, s.features)
	return s, nil
}

func inputWidth(v graph.Value) (int, error) {
	if !slices.Contains([]graph.Type{graph.Float, graph.Double, graph.Int32, graph.Int64}, v.Type) {
		return 0, fmt.Errorf("its input %.40q is not float32, float64 or an integer", v.Name)
	}
	width := graph.Size(v.Dims)
	if len(v.Dims) > 1 {
		width = graph.Size(v.Dims[1:])
	}
	if len(v.Dims) == 0 || len(v.Dims) > maxRank || width == 0 || width > maxWidth {
		return 0, fmt.Errorf("its input has the shape %v, and needs a fixed number of features, up to %d", v.Dims[:min(len(v.Dims), 2*maxRank)], maxWidth)
	}
	return int(width), nil
}

// nameColumns takes each input that is in use for a column, as skl2onnx writes
// those of a data frame.
func (s *trace) nameColumns(all []string) error {
	used := map[string]bool{}
	for _, l := range s.links {
		for _, name := range l.Inputs {
			used[name] = true
		}
	}
	for _, v := range s.Inputs {
		if _, input := s.inputs[v.Name]; !input || !used[v.Name] {
			continue
		}
		if width, err := inputWidth(s.inputs[v.Name]); err != nil {
			return err
		} else if width != 1 {
			return fmt.Errorf("it has %d inputs, and a model takes one, or one for each column", len(s.inputs))
		}
		s.offsets[v.Name], s.columns = len(s.columns), append(s.columns, v.Name)
	}
	if all != nil {
		places := &dataset.Table{Width: len(all), Columns: all}
		for place := range all {
			places.X = append(places.X, float32(place))
		}
		places, err := places.Select(s.columns)
		if err != nil {
			return fmt.Errorf("its inputs are not among the features: %w", err)
		}
		for i, name := range s.columns {
			s.offsets[name] = int(places.X[i])
		}
		s.columns = all
	}
	s.features = len(s.columns)
	return nil
}

// start returns a tracer at one of the graph's inputs.
func (s *trace) start(input string) *tracer {
	v := s.inputs[input]
	width, _ := inputWidth(v) // newTrace has checked it
	t := &tracer{trace: s, rank: len(v.Dims)}
	if t.resize(width); len(v.Dims) > 1 {
		t.shape = v.Dims[1:]
	}
	for k := range width {
		t.sources = append(t.sources, s.offsets[input]+k)
	}
	return t
}

// isLinear reports whether each value in a row is still a weighted sum of features.
func (t *tracer) isLinear() bool {
	return t.stage == inLayers && t.activation == nil && t.hidden == nil && t.classes == nil && t.machine == nil && len(t.shape) == 1
}

func (t *tracer) gather(l *link) error {
	if axis := l.Number("axis", 0); t.rank != 2 || axis != 1 && axis != -1 {
		return errMisplaced
	}
	return t.selectColumns(t.operand(l.Node, 1))
}

func (t *tracer) areColumns(indices []int64) bool {
	return len(indices) > 0 && len(indices) <= maxWidth && slices.Min(indices) >= 0 && slices.Max(indices) < int64(t.width)
}

func (t *tracer) selectColumns(indices *graph.Tensor) error {
	switch {
	case !t.isLinear():
		return errMisplaced
	case indices == nil || !t.areColumns(indices.Ints):
		return errors.New("needs constant indices of columns")
	}
	pending := pickRows(t.pending, 1, indices.Ints)
	t.resize(len(pending))
	if t.pending = pending; len(t.layers) == 0 {
		t.sources = pickRows(t.sources, 1, indices.Ints)
		return nil
	}
	layer := &t.layers[0]
	if t.weights += int64(layer.In) * int64(t.width); t.weights > graph.MaxValues {
		return errLimits
	}
	layer.Out, layer.Weights, layer.Bias = t.width, pickRows(layer.Weights, layer.In, indices.Ints), pickRows(layer.Bias, 1, indices.Ints)
	return nil
}

func pickRows[T any](matrix []T, width int, rows []int64) (picked []T) {
	for _, row := range rows {
		picked = append(picked, matrix[int(row)*width:][:width]...)
	}
	return picked
}

// join puts several paths side by side, as a ColumnTransformer or FeatureUnion does.
// t is the last of them.
func (t *tracer) join(l *link) error {
	var paths []*tracer
	layered, width := false, 0
	for i, name := range l.Inputs {
		path := t
		if !t.isData(name) {
			return errors.New("joins the data with a constant")
		} else if i != l.data {
			var err error
			if path, err = t.follow(name); err != nil {
				return err
			}
		}
		if width += path.width; width > maxWidth {
			return errLimits
		} else if !path.isLinear() {
			return errors.New("joins branches that have layers, and only a plain stack of those can be imported")
		}
		paths, layered = append(paths, path), layered || len(path.layers) > 0
	}
	joined, layer := tracer{trace: t.trace, rank: 2, width: width, shape: []int64{int64(width)}}, mlp.Layer{In: t.features, Out: width}
	for _, path := range paths {
		if layered {
			if err := path.needLayer(); err != nil {
				return err
			}
			layer.Weights, layer.Bias = append(layer.Weights, path.layers[0].Weights...), append(layer.Bias, path.layers[0].Bias...)
			joined.layers = []mlp.Layer{layer}
		}
		joined.sources, joined.pending = append(joined.sources, path.sources...), append(joined.pending, path.pending...)
	}
	*t = joined
	return nil
}

// needLayer gives a path that has no layer one that changes nothing.
func (t *tracer) needLayer() error {
	if len(t.layers) > 0 {
		return nil
	}
	if int64(t.width)*int64(t.width) > maxIdentity {
		return errLimits
	}
	identity := make([]float32, t.width*t.width)
	for k := range t.width {
		identity[k*t.width+k] = 1
	}
	return t.addLayer(mlp.Layer{In: t.width, Out: t.width, Weights: identity})
}

// maxIdentity bounds weights that a file causes without holding them, at 32 MB.
const maxIdentity = 8 << 20

func (t *tracer) impute(l *link) error {
	values := l.Floats("imputed_value_floats")
	switch {
	case len(t.layers) > 0:
		return errMisplaced
	case !math.IsNaN(l.Number("replaced_value_float", 0)):
		return errors.New("replaces a number, and a model replaces only NaN")
	case len(values) != 1 && len(values) != t.width:
		return errOperand
	}
	if t.scaler.Fill == nil {
		t.scaler.Fill = map[int]float32{}
	}
	for k, feature := range t.sources {
		if t.pending[k].scale == 0 {
			return errors.New("fills a column that was scaled to nothing")
		}
		value := float32((float64(values[k%len(values)]) - t.pending[k].shift) / t.pending[k].scale)
		if earlier, filled := t.scaler.Fill[feature]; filled && earlier != value {
			return errors.New("fills one column in two ways")
		}
		t.scaler.Fill[feature] = value
	}
	return nil
}

// finishFill lets a feature that the model does not use be missing, if any may be.
func (t *tracer) finishFill() {
	for feature, scale := range t.scaler.Scale {
		if t.scaler.Fill != nil && scale == 0 {
			t.scaler.Fill[feature] = 0
		}
	}
}

// takeScaler moves the arithmetic before the first layer into the scaler. Where
// two values come from one feature, the second keeps the difference pending.
func (t *tracer) takeScaler() {
	mean, scale := t.scaler.Mean, t.scaler.Scale
	for k, feature := range t.sources {
		switch a := t.pending[k]; {
		case a.scale == 0: // Its shift is left for the layer's bias.
		case scale[feature] == 0:
			mean[feature], scale[feature], t.pending[k] = float32(-a.shift/a.scale), float32(a.scale), unchanged
		default:
			t.pending[k] = affine{a.scale / float64(scale[feature]), a.shift + a.scale*float64(mean[feature])}
		}
	}
}

// spread turns rows with a value for each source into rows with one for each feature.
func (t *tracer) spread(matrix []float32) ([]float32, error) {
	rows := len(matrix) / len(t.sources)
	if added := int64(rows) * int64(t.features-len(t.sources)); added > 0 {
		if t.padding += added; t.padding > maxIdentity {
			return nil, errLimits
		}
	}
	spread := make([]float32, rows*t.features)
	for row := range rows {
		for k, feature := range t.sources {
			spread[row*t.features+feature] += matrix[row*len(t.sources)+k]
		}
	}
	return spread, nil
}
