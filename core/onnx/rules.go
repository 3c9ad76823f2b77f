package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
)

// A rule is what an operator does to the network being traced. Its errors
// continue a sentence that names the operator.
type rule struct {
	apply func(*tracer, *link) error
	// first and last bound the stages at which it may stand.
	first, last stage
	// anyInput is set if the data need not be its first input.
	anyInput bool
	// joins is set if it may take data at several inputs.
	joins bool
}

// rules is set in init, since a join's rule traces its other paths by the rules.
var rules map[string]*rule

func init() {
	rules = map[string]*rule{
		"Gemm":               {apply: (*tracer).dense},
		"MatMul":             {apply: (*tracer).dense},
		"LinearClassifier":   {apply: (*tracer).linearClassifier},
		"LinearRegressor":    {apply: (*tracer).linearRegressor},
		"SVMClassifier":      {apply: (*tracer).svmClassifier},
		"SVMRegressor":       {apply: (*tracer).svmRegressor},
		"Imputer":            {apply: (*tracer).impute},
		"FeatureVectorizer":  {apply: (*tracer).join, anyInput: true, joins: true},
		"Add":                {apply: (*tracer).arithmetic, anyInput: true},
		"Sub":                {apply: (*tracer).arithmetic, anyInput: true},
		"Mul":                {apply: (*tracer).arithmetic, anyInput: true},
		"Div":                {apply: (*tracer).arithmetic},
		"Scaler":             {apply: (*tracer).standardize},
		"BatchNormalization": {apply: (*tracer).normalize},

		"Relu":      {apply: (*tracer).activate},
		"LeakyRelu": {apply: (*tracer).activate},
		"Sigmoid":   {apply: (*tracer).activate},
		"Tanh":      {apply: (*tracer).activate},

		"Identity":  {apply: (*tracer).pass, last: labels},
		"Dropout":   {apply: (*tracer).pass},
		"Cast":      {apply: (*tracer).cast, last: labels},
		"CastLike":  {apply: (*tracer).pass},
		"Flatten":   {apply: (*tracer).reshape, last: labels},
		"Reshape":   {apply: (*tracer).reshape, last: labels},
		"Squeeze":   {apply: (*tracer).reshape, last: labels},
		"Unsqueeze": {apply: (*tracer).reshape, last: labels},

		"Gather":                {apply: (*tracer).gather},
		"Softmax":               {apply: (*tracer).softmax},
		"LogSoftmax":            {apply: (*tracer).softmax},
		"Exp":                   {apply: (*tracer).exp, first: logProbabilities, last: logProbabilities},
		"Concat":                {apply: (*tracer).concat, anyInput: true, joins: true},
		"Normalizer":            {apply: (*tracer).sumToOne, first: probabilities, last: probabilities},
		"ZipMap":                {apply: (*tracer).zipMap, first: probabilities, last: probabilities},
		"ArgMax":                {apply: (*tracer).argMax, last: probabilities},
		"ArrayFeatureExtractor": {apply: (*tracer).lookUp, last: labels, anyInput: true},
	}
}

func (t *tracer) dense(l *link) error {
	w := t.operand(l.Node, 1)
	if !isMatrix(w) || l.Number("transA", 0) != 0 {
		return errOperand
	}
	layer := mlp.Layer{In: int(w.Dims[1]), Out: int(w.Dims[0])}
	if l.Number("transB", 0) != 0 {
		layer.Weights = slices.Clone(w.Floats)
	} else {
		layer.In, layer.Out, layer.Weights = layer.Out, layer.In, transposed(w.Floats, layer.In)
	}
	if err := t.addLayer(layer); err != nil {
		return err
	}
	for j := range t.pending {
		t.pending[j].scale = l.Number("alpha", 1)
	}
	if len(l.Inputs) < 3 || l.Inputs[2] == "" {
		return nil
	}
	beta := l.Number("beta", 1)
	return t.each(t.operand(l.Node, 2), func(a *affine, bias float64) { a.shift = beta * bias })
}

// linearClassifier is scikit-learn's logistic regression, discriminant or linear SVM.
func (t *tracer) linearClassifier(l *link) error {
	t.classes = classNames(cmp.Or(l.Attributes["classlabels_strings"], l.Attributes["classlabels_ints"]))
	w, bias := l.Attributes["coefficients"], l.Attributes["intercepts"]
	if w == nil || bias == nil || len(t.classes) < 2 || len(w.Floats) != len(t.classes)*t.width {
		return errOperand
	}
	err := t.addLayer(mlp.Layer{In: t.width, Out: len(t.classes), Weights: slices.Clone(w.Floats)})
	if err = cmp.Or(err, t.each(bias, (*affine).add)); err != nil {
		return err
	}
	if sigmoid := l.Floats(sigmoidAttribute); len(sigmoid) == 2 && t.width == 2 {
		t.pending[0].multiply(0)
		t.pending[1].multiply(float64(sigmoid[0]))
		t.pending[1].add(float64(sigmoid[1]))
		t.stage = probabilities
		return t.closeLayer()
	}
	opposed := func(v []float32) bool { return slices.Equal(v[:len(v)/2], negated(v[len(v)/2:])) }
	switch after := l.Text("post_transform", "NONE"); {
	case after == "NONE":
		return nil
	case after == "LOGISTIC" && t.width == 2 && opposed(w.Floats) && opposed(bias.Floats):
		// The sigmoids of −z and z are the softmax of their halves.
		t.pending[0].multiply(0.5)
		t.pending[1].multiply(0.5)
	case after != "SOFTMAX":
		return fmt.Errorf("ends in %.30q over %d classes, which is not a softmax", after, t.width)
	}
	t.stage = probabilities
	return t.closeLayer()
}

// linearRegressor is scikit-learn's ridge, lasso or linear SVR, and the like.
func (t *tracer) linearRegressor(l *link) error {
	w := l.Floats("coefficients")
	if len(w) == 0 || len(w)%t.width != 0 || l.Text("post_transform", "NONE") != "NONE" {
		return errOperand
	}
	t.regresses = true
	if err := t.addLayer(mlp.Layer{In: t.width, Out: len(w) / t.width, Weights: slices.Clone(w)}); err != nil || l.Floats("intercepts") == nil {
		return err
	}
	return t.each(l.Attributes["intercepts"], (*affine).add)
}

func (t *tracer) sumToOne(l *link) error {
	if l.Text("norm", "MAX") != "L1" {
		return errMisplaced
	}
	return nil
}

// each pairs every value of a row with its element of a constant, as ONNX broadcasts it.
func (t *tracer) each(c *graph.Tensor, apply func(a *affine, v float64)) error {
	if c == nil || len(c.Floats) == 0 {
		return errOperand
	}
	dims, shape := c.Dims, t.shape
	if len(dims) == 0 {
		dims = []int64{int64(len(c.Floats))}
	}
	for len(dims) > len(shape) && dims[0] == 1 {
		dims = dims[1:]
	}
	if len(dims) > len(shape) {
		return errOperand
	}
	shape = shape[len(shape)-len(dims):]
	for axis, n := range dims {
		if n != 1 && n != shape[axis] {
			return errOperand
		}
	}
	for k := range t.pending {
		at, rest, stride := int64(0), int64(k), int64(1)
		for axis, n := range slices.Backward(dims) {
			at += rest % n * stride
			rest, stride = rest/shape[axis], stride*n
		}
		apply(&t.pending[k], float64(c.Floats[at]))
	}
	return nil
}

func (a *affine) add(v float64)      { a.shift += v }
func (a *affine) subtract(v float64) { a.shift -= v }
func (a *affine) multiply(v float64) { a.scale, a.shift = a.scale*v, a.shift*v }

func (t *tracer) arithmetic(l *link) error {
	if len(l.Inputs) != 2 {
		return errOperand
	}
	return t.each(t.operand(l.Node, 1-l.data), func(a *affine, v float64) {
		switch {
		case l.Op == "Add":
			a.add(v)
		case l.Op == "Mul":
			a.multiply(v)
		case l.Op == "Div":
			a.multiply(1 / v)
		case l.data == 0:
			a.subtract(v)
		default:
			a.scale, a.shift = -a.scale, v-a.shift
		}
	})
}

func (t *tracer) standardize(l *link) error {
	return cmp.Or(t.each(l.Attributes["offset"], (*affine).subtract), t.each(l.Attributes["scale"], (*affine).multiply))
}

func (t *tracer) normalize(l *link) error {
	if l.Number("training_mode", 0) != 0 || len(l.Outputs) > 1 {
		return errors.New("is set for training; call eval() on the network before exporting it")
	}
	epsilon := l.Number("epsilon", 1e-5)
	// Its operands run along the first axis of a row, where others run along the last.
	byChannel := func(i int) *graph.Tensor {
		c := t.operand(l.Node, i)
		if c == nil {
			return nil
		}
		dims := slices.Repeat([]int64{1}, len(t.shape))
		dims[0] = int64(len(c.Floats))
		return &graph.Tensor{Dims: dims, Floats: c.Floats}
	}
	return cmp.Or(
		t.each(byChannel(3), (*affine).subtract),
		t.each(byChannel(4), func(a *affine, variance float64) { a.multiply(1 / math.Sqrt(variance+epsilon)) }),
		t.each(byChannel(1), (*affine).multiply),
		t.each(byChannel(2), (*affine).add))
}

func (t *tracer) pass(*link) error { return nil }

func (t *tracer) activate(l *link) error {
	if err := t.closeLayer(); err != nil {
		return err
	}
	t.activation = &mlp.Spec{}
	for activation, op := range activationOps {
		if op == l.Op {
			t.activation.Activation = activation
		}
	}
	if l.Op == "LeakyRelu" {
		t.activation.Alpha = float32(l.Number("alpha", 0.01))
	}
	return nil
}

func (t *tracer) cast(l *link) error {
	if t.stage != labels && !castsToReal(l.Node) {
		return errors.New("is to a type other than float32 or float64")
	}
	return nil
}

// reshape leaves the order of a row's values alone. If it cuts the row up, the
// next layer's width shows that.
func (t *tracer) reshape(l *link) error {
	shape := t.operand(l.Node, 1)
	t.shape = []int64{int64(t.width)}
	switch {
	case l.Op == "Squeeze":
		t.rank--
	case l.Op == "Unsqueeze":
		t.rank++
	case l.Op == "Flatten" || shape == nil || len(shape.Ints) == 0:
		t.rank = 2
	default:
		t.rank = len(shape.Ints)
		last := shape.Ints[t.rank-1]
		changesWidth := last > 0 && last != int64(t.width) && t.width > 1
		if changesWidth && len(t.layers) > 0 && t.stage != labels {
			return errors.New("cuts a layer's outputs apart")
		}
	}
	return nil
}

func (t *tracer) checkAxis(l *link, otherwise float64) error {
	if axis := l.Number("axis", otherwise); axis != -1 && axis != float64(t.rank-1) || t.width < 2 {
		return errors.New("does not run across two or more classes")
	}
	return nil
}

func (t *tracer) softmax(l *link) error {
	if t.stage = probabilities; l.Op == "LogSoftmax" {
		t.stage = logProbabilities
	}
	return cmp.Or(t.checkAxis(l, -1), t.closeLayer())
}

func (t *tracer) exp(*link) error {
	t.stage = probabilities
	return nil
}

func (t *tracer) concat(l *link) error {
	if t.isLoneSigmoid() {
		return t.bothClasses(l)
	}
	if axis := l.Number("axis", 0); axis != -1 && axis != 1 {
		return errMisplaced
	}
	return t.join(l)
}

// bothClasses recognises Concat(1 − p, p), where p is a sigmoid.
func (t *tracer) bothClasses(l *link) error {
	if len(l.Inputs) != 2 || l.data != 1 {
		return errMisplaced
	}
	rest := t.links[l.Inputs[0]]
	if rest == nil || rest.Op != "Sub" || rest.data != 1 || rest.from != l.from {
		return errMisplaced
	}
	if one := t.operand(rest.Node, 0); one == nil || !slices.Equal(one.Floats, []float32{1}) {
		return errMisplaced
	}
	t.addFirstClass()
	t.stage = probabilities
	return t.checkAxis(l, 0)
}

func (t *tracer) argMax(l *link) error {
	err := t.checkAxis(l, 0)
	if err == nil && t.stage == inLayers {
		err = t.closeLayer()
	}
	t.stage = labels
	return err
}

func (t *tracer) zipMap(l *link) error {
	t.classes = classNames(cmp.Or(l.Attributes["classlabels_strings"], l.Attributes["classlabels_int64s"]))
	return nil
}

// lookUp names the label, picks the second score of a two-class linear classifier,
// or selects columns.
func (t *tracer) lookUp(l *link) error {
	switch {
	case t.stage == labels:
		t.classes = classNames(t.operand(l.Node, 0))
	case l.from != nil && l.from.Op == "LinearClassifier" && t.width == 2:
	case l.data == 0:
		return t.selectColumns(t.operand(l.Node, 1))
	default:
		return errMisplaced
	}
	return nil
}
