package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A machine is an SVM that has been traced. If its kernel is linear it has no
// vectors, and is the tracer's one layer.
type machine struct {
	svm.Expansion
	vectors []float32
}

// afterMachine lists the operators that may follow an SVM.
var afterMachine = []string{"Cast", "CastLike", "Identity", "Reshape", "ZipMap"}

// endAtVotes cuts a graph short after an SVM that has no probabilities and gives
// the graph its label. skl2onnx goes on to rebuild scikit-learn's
// decision_function, which is of no use here.
func endAtVotes(g *graph.Model) {
	at := slices.IndexFunc(g.Nodes, func(n graph.Node) bool { return n.Op == "SVMClassifier" })
	if at < 0 || len(g.Nodes[at].Outputs) != 2 || g.Nodes[at].Floats("prob_a") != nil {
		return
	}
	isLabel := map[string]bool{g.Nodes[at].Outputs[0]: true}
	for _, n := range g.Nodes[at:] {
		passesOn := n.Op == "Cast" || n.Op == "Identity"
		if passesOn && len(n.Inputs) == 1 && len(n.Outputs) == 1 && isLabel[n.Inputs[0]] {
			isLabel[n.Outputs[0]] = true
		}
	}
	if slices.ContainsFunc(g.Outputs, func(v graph.Value) bool { return isLabel[v.Name] }) {
		g.Nodes, g.Outputs = g.Nodes[:at+1], []graph.Value{{Name: g.Nodes[at].Outputs[1]}}
	}
}

func (t *tracer) svmClassifier(l *link) error {
	classes := classNames(cmp.Or(l.Attributes["classlabels_strings"], l.Attributes["classlabels_ints"]))
	counts := l.Attributes["vectors_per_class"]
	if counts == nil || len(counts.Ints) != len(classes) || len(classes) < 2 || len(classes) > svm.MaxClasses {
		return fmt.Errorf("needs support vectors for each of 2 to %d classes", svm.MaxClasses)
	}
	e := svm.Expansion{Calibration: svm.Uncalibrated(len(classes))}
	if slopes := l.Floats("prob_a"); slopes != nil {
		e.Calibration = svm.Calibration{Slopes: negated(slopes), Offsets: negated(l.Floats("prob_b")), Coupling: svm.LeastSquares}
	}
	if sigmoid := l.Floats(sigmoidAttribute); len(sigmoid) == 2 {
		// Its second score is the decision value, and a calibration is of the first class.
		e.Calibration = svm.Calibration{Slopes: negated(sigmoid[:1]), Offsets: negated(sigmoid[1:]), Coupling: svm.Sigmoid}
	}
	err := t.addMachine(l, e, counts.Ints)
	t.classes, t.stage = classes, probabilities
	return err
}

func (t *tracer) svmRegressor(l *link) error {
	if l.Number("one_class", 0) != 0 {
		return errors.New("is a one-class SVM, which neither classifies nor estimates a value")
	}
	t.regresses = true
	return t.addMachine(l, svm.Expansion{}, []int64{int64(l.Number("n_supports", 0))})
}

func (t *tracer) addMachine(l *link, e svm.Expansion, counts []int64) error {
	vectors, total := l.Floats("support_vectors"), int64(0)
	for _, count := range counts {
		count = min(max(count, -1), graph.MaxValues)
		e.Counts, total = append(e.Counts, int(count)), total+count
	}
	switch {
	case !t.isLinear():
		return errMisplaced
	case total < 1 || total*int64(t.width) != int64(len(vectors)) || l.Text("post_transform", "NONE") != "NONE":
		return errOperand
	}
	// ONNX adds what LIBSVM subtracts.
	e.Coefficients, e.Rho = l.Floats("coefficients"), negated(l.Floats("rho"))
	switch kernel, settings := l.Text("kernel_type", "LINEAR"), l.Floats("kernel_params"); {
	case kernel == "LINEAR":
		return t.addLinearMachine(e, vectors)
	case kernel != "RBF":
		return fmt.Errorf("has the kernel %.30q, and only LINEAR and RBF are supported", kernel)
	case len(settings) == 0:
		return errOperand
	default:
		e.Gamma = settings[0]
		return t.addRBFMachine(e, slices.Clone(vectors))
	}
}

func (t *tracer) addLinearMachine(e svm.Expansion, vectors []float32) error {
	if int64(len(e.Rho))*int64(t.width) > max(maxIdentity, int64(len(vectors))) {
		return errLimits
	}
	linear, err := e.Linear(t.width, func(sums []float64, vector int, weight float64) {
		for k, v := range vectors[vector*t.width:][:t.width] {
			sums[k] += weight * float64(v)
		}
	})
	if err != nil {
		return fmt.Errorf("is malformed: %w", err)
	}
	p := linear.Params()
	if err := t.addLayer(mlp.Layer{In: t.width, Out: len(p.Bias), Weights: slices.Clone(p.Weights)}); err != nil {
		return err
	}
	t.machine = &machine{Expansion: e}
	return cmp.Or(t.each(floatList(p.Bias...), (*affine).add), t.closeLayer())
}

func (t *tracer) addRBFMachine(e svm.Expansion, vectors []float32) (err error) {
	t.machine = &machine{Expansion: e, vectors: vectors}
	if len(t.layers) == 0 {
		t.takeScaler()
		distinct := len(slices.Compact(slices.Sorted(slices.Values(t.sources)))) == t.width
		if distinct && !slices.ContainsFunc(t.pending, func(a affine) bool { return a != unchanged }) {
			// A feature that is not selected is scaled to 0, as it is in every vector.
			t.machine.vectors, err = t.spread(vectors)
			return err
		}
	}
	if t.width > t.features {
		return fmt.Errorf("takes %d values that are made from %d features, and an RBF kernel can take no more than those", t.width, t.features)
	}
	if err := cmp.Or(t.needLayer(), t.closeLayer()); err != nil {
		return err
	}
	// A distance is the same if the vectors move back by the projection's bias.
	for i := range vectors {
		vectors[i] -= t.layers[0].Bias[i%t.width]
	}
	t.scaler.Projection, t.sources = t.layers[0].Weights, nil
	for k := range t.width {
		t.sources = append(t.sources, k)
	}
	t.machine.vectors, err = t.spread(vectors)
	return err
}

func (t *tracer) finishMachine() (model.Classifier, error) {
	m := t.machine
	if m.vectors == nil {
		return svm.NewLinear(svm.LinearParams{
			Inputs: t.features, Classes: len(m.Counts), Pairwise: len(m.Counts) > 1,
			Weights: t.layers[0].Weights, Bias: t.layers[0].Bias, Calibration: m.Calibration,
		})
	}
	return svm.NewRBF(svm.RBFParams{Inputs: t.features, Vectors: m.vectors, Expansion: m.Expansion})
}
