package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
	"github.com/spindle-eeg/spindle/core/svm"
)

// An SVM is spelled out in plain operators, since few runtimes have ONNX's own
// SVMClassifier, and it has only one way to couple its pairs.

// A pair is two classes, the first the lower.
type pair struct{ first, second int }

func pairs(classes int) (all []pair) {
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			all = append(all, pair{i, j})
		}
	}
	return all
}

// membership returns pairs × classes, with one weight at each pair's first class
// and another at its second.
func membership(classes int, first, second float32) []float32 {
	matrix := make([]float32, svm.Pairs(classes)*classes)
	for index, p := range pairs(classes) {
		matrix[index*classes+p.first], matrix[index*classes+p.second] = first, second
	}
	return matrix
}

// places gives, for each of an expansion's coefficients, its index in a matrix of pairs × vectors.
func places(counts []int) []int64 {
	starts := []int{0}
	for _, count := range counts {
		starts = append(starts, starts[len(starts)-1]+count)
	}
	vectors := starts[len(counts)]
	spread := numbers(max(len(counts)-1, 1) * vectors) // as a regression has them
	for index, p := range pairs(len(counts)) {
		for _, side := range []struct{ class, row int }{{p.first, p.second - 1}, {p.second, p.first}} {
			for v := starts[side.class]; v < starts[side.class+1]; v++ {
				spread[side.row*vectors+v] = int64(index*vectors + v)
			}
		}
	}
	return spread
}

func (b *builder) linear(x string, p svm.LinearParams) {
	b.about.Pairwise = p.Pairwise
	decisions := b.dense(x, "", p.Weights, p.Bias)
	if !p.Pairwise && p.Classes > 1 {
		contrasts := transposed(membership(p.Classes, 1, -1), p.Classes)
		decisions = b.op("MatMul", decisions, b.floats("contrasts", contrasts, p.Classes, svm.Pairs(p.Classes)))
	}
	b.couple(decisions, p.Classes, p.Calibration)
}

func (b *builder) rbf(x string, p svm.RBFParams) {
	b.about.Counts = p.Counts
	count, classes := len(p.Vectors)/p.Inputs, len(p.Counts)
	cast := func(x string, _ graph.Type) string { return x }
	if needsDoubles(p) {
		cast = func(x string, to graph.Type) string { return b.opWith("Cast", integers{"to": int64(to)}, x) }
	}
	widen := func(x string) string { return cast(x, graph.Double) }

	// |x − v|² = |x|² + |v|² − 2x·v, which loses its digits unless both are centred.
	vectors := widen(b.floats("vectors", p.Vectors, count, p.Inputs))
	centre := widen(b.floats("centre", meanRow(p.Vectors, p.Inputs), p.Inputs))
	x, vectors = b.op("Sub", widen(x), centre), b.op("Transpose", b.op("Sub", vectors, centre))
	lengths := b.op("Add",
		b.op("ReduceSum", b.op("Mul", x, x), b.ints("across", 1)),
		b.op("ReduceSum", b.op("Mul", vectors, vectors), b.ints("down", 0)))
	products := b.op("MatMul", x, b.op("Add", vectors, vectors))
	kernel := b.op("Exp", b.op("Mul", b.op("Sub", products, lengths), widen(b.scalar("gamma", p.Gamma))))

	weights := make([]float32, len(p.Rho)*count)
	for packed, spread := range places(p.Counts) {
		weights[spread] = p.Coefficients[packed]
	}
	decisions := b.opWith("Gemm", integers{"transB": 1},
		kernel, widen(b.floats("weight", weights, len(p.Rho), count)), widen(b.floats("bias", negated(p.Rho), len(p.Rho))))
	b.couple(cast(decisions, graph.Float), classes, p.Calibration)
}

// UsesDoubles reports whether a model's export computes in float64. Some runtimes
// lack that, so it is kept for RBF SVMs whose large terms nearly cancel.
func UsesDoubles(m *model.Model) bool {
	machine, ok := m.Classifier.(*svm.RBF)
	return ok && needsDoubles(machine.Params())
}

func needsDoubles(p svm.RBFParams) bool {
	if len(p.Counts) == 1 {
		// A regression has no scale to judge by but its own values, at its vectors.
		return cancels(p)
	}
	// In float32, terms whose sizes add up to this many log-odds move a probability by some 3e-5.
	const most = 5000
	count, terms := int64(len(p.Vectors)/p.Inputs), make([]float64, len(p.Rho))
	for packed, spread := range places(p.Counts) {
		terms[spread/count] += math.Abs(float64(p.Coefficients[packed] * p.Slopes[spread/count]))
	}
	return slices.Max(terms) > most
}

// cancels reports whether a regression's terms are far larger than its range.
func cancels(p svm.RBFParams) bool {
	// In float32, terms that add up to this many ranges move a value by some 1e-5 of one.
	const most, sample = 500, 256
	machine, err := svm.NewRBF(p)
	if err != nil {
		return false
	}
	values := make([]float32, min(len(p.Coefficients), sample))
	machine.NewRunner().Decisions(values, p.Vectors[:len(values)*p.Inputs])
	var terms float64
	for _, c := range p.Coefficients {
		terms += math.Abs(float64(c))
	}
	return terms > most*float64(slices.Max(values)-slices.Min(values))
}

func meanRow(matrix []float32, width int) []float32 {
	sums := make([]float64, width)
	for i, v := range matrix {
		sums[i%width] += float64(v)
	}
	mean := make([]float32, width)
	for i, sum := range sums {
		mean[i] = float32(sum / float64(len(matrix)/width))
	}
	return mean
}

func negated(values []float32) []float32 {
	result := slices.Clone(values)
	for i, v := range values {
		result[i] = -v
	}
	return result
}

// couple takes decision values to probabilities. A regression's are its values.
func (b *builder) couple(decisions string, classes int, c svm.Calibration) {
	if classes == 1 {
		return
	}
	b.about.Coupling = c.Coupling
	switch c.Coupling {
	case svm.Votes:
		b.vote(decisions, classes, c)
	case svm.Sigmoid:
		b.op("Softmax", b.op("Mul", b.logOdds(decisions, c), b.floats("first", []float32{1, 0}, 2)))
	case svm.LeastSquares:
		b.leastSquares(b.logOdds(decisions, c), classes)
	}
}

func (b *builder) logOdds(decisions string, c svm.Calibration) string {
	scaled := b.op("Mul", decisions, b.floats("calibration.slopes", c.Slopes, len(c.Slopes)))
	return b.op("Add", scaled, b.floats("calibration.offsets", c.Offsets, len(c.Offsets)))
}

// maxCouplingValues is room for 64 classes.
const maxCouplingValues = 4 << 20

// leastSquares needs a loop, and so leaves it to an SVMClassifier whose decision
// values are its inputs.
func (b *builder) leastSquares(logOdds string, classes int) {
	count := svm.Pairs(classes)
	if count*count > maxCouplingValues {
		b.err = fmt.Errorf("as ONNX, the probabilities of its %d classes would take over %d MB", classes, 4*maxCouplingValues>>20)
		return
	}
	// A pair's vector belongs to its first class. ONNX Runtime aborts unless the last has one too.
	total := count + 1
	vectors, coefficients, counts := make([]float32, total*count), make([]float32, (classes-1)*total), make([]int64, classes)
	counts[classes-1] = 1
	for index, p := range pairs(classes) {
		vectors[index*count+index], coefficients[(p.second-1)*total+index] = 1, 1
		counts[p.first]++
	}
	zeros := floatList(make([]float32, count)...)
	b.ml("SVMClassifier", logOdds, map[string]*graph.Tensor{
		"kernel_type": {Strings: []string{"LINEAR"}}, "kernel_params": floatList(0, 0, 0), "classlabels_ints": intList(numbers(classes)...),
		"support_vectors": floatList(vectors...), "vectors_per_class": intList(counts...), "coefficients": floatList(coefficients...),
		"rho": zeros, "prob_a": floatList(slices.Repeat([]float32{-1}, count)...), "prob_b": zeros,
	})
	b.last().Outputs = []string{"votes", ""}
}

func numbers(classes int) []int64 {
	numbers := make([]int64, classes)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return numbers
}

// vote follows the rule that package svm states.
func (b *builder) vote(decisions string, classes int, c svm.Calibration) {
	count := svm.Pairs(classes)
	firsts := b.floats("pairs.first", membership(classes, 1, 0), count, classes)
	seconds := b.floats("pairs.second", membership(classes, 0, 1), count, classes)
	byClass := func(ofFirst, ofSecond string) string {
		return b.op("Add", b.op("MatMul", ofFirst, firsts), b.op("MatMul", ofSecond, seconds))
	}
	one := b.scalar("one", 1)

	wins := b.opWith("Cast", integers{"to": int64(graph.Float)}, b.op("Greater", decisions, b.scalar("zero", 0)))
	label := b.opWith("ArgMax", integers{"axis": 1}, byClass(wins, b.op("Sub", one, wins)))

	z := b.op("Clip", b.logOdds(decisions, c), b.scalar("log_odds.least", -svm.MaxLogOdds), b.scalar("log_odds.most", svm.MaxLogOdds))
	scores := b.op("Reciprocal", b.op("Add", one, byClass(b.op("Exp", b.op("Neg", z)), b.op("Exp", z))))

	ceiling := b.op("Mul", b.opWith("GatherElements", integers{"axis": 1}, scores, label), b.scalar("ceiling", svm.Ceiling))
	scores = b.op("Where", b.op("Equal", label, b.ints("classes", numbers(classes)...)), scores, b.op("Min", scores, ceiling))
	b.op("Div", scores, b.op("ReduceSum", scores, b.ints("each_row", 1)))
}
