package onnx

import (
	"iter"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
	"github.com/spindle-eeg/spindle/core/svm"
)

// An SVM is spelled out in plain operators. ONNX's own SVMClassifier couples its
// pairs by another rule, and few runtimes have it.

// A pair is two classes, the first the lower.
type pair struct{ first, second int }

func pairs(classes int) iter.Seq2[int, pair] {
	return func(yield func(int, pair) bool) {
		index := 0
		for i := range classes {
			for j := i + 1; j < classes; j++ {
				if !yield(index, pair{i, j}) {
					return
				}
				index++
			}
		}
	}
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

// places yields, for each of an expansion's coefficients, its index there and its
// index in a matrix of pairs × vectors.
func places(counts []int) iter.Seq2[int, int] {
	starts := []int{0}
	for _, count := range counts {
		starts = append(starts, starts[len(starts)-1]+count)
	}
	vectors := starts[len(counts)]
	return func(yield func(int, int) bool) {
		for index, p := range pairs(len(counts)) {
			for _, side := range []struct{ class, row int }{{p.first, p.second - 1}, {p.second, p.first}} {
				for v := starts[side.class]; v < starts[side.class+1]; v++ {
					if !yield(side.row*vectors+v, index*vectors+v) {
						return
					}
				}
			}
		}
	}
}

func (b *builder) linear(x string, p svm.LinearParams) {
	b.about.Pairwise = p.Pairwise
	decisions := b.dense(x, "", p.Weights, p.Bias)
	if !p.Pairwise {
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
	// In float32, terms whose sizes add up to this many log-odds move a probability by some 3e-5.
	const most = 5000
	count, terms := len(p.Vectors)/p.Inputs, make([]float64, len(p.Rho))
	for packed, spread := range places(p.Counts) {
		terms[spread/count] += math.Abs(float64(p.Coefficients[packed] * p.Slopes[spread/count]))
	}
	return slices.Max(terms) > most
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

// couple takes decision values to probabilities, by the rule that package svm states.
func (b *builder) couple(decisions string, classes int, c svm.Calibration) {
	count := svm.Pairs(classes)
	firsts := b.floats("pairs.first", membership(classes, 1, 0), count, classes)
	seconds := b.floats("pairs.second", membership(classes, 0, 1), count, classes)
	byClass := func(ofFirst, ofSecond string) string {
		return b.op("Add", b.op("MatMul", ofFirst, firsts), b.op("MatMul", ofSecond, seconds))
	}
	one := b.scalar("one", 1)

	wins := b.opWith("Cast", integers{"to": int64(graph.Float)}, b.op("Greater", decisions, b.scalar("zero", 0)))
	label := b.opWith("ArgMax", integers{"axis": 1}, byClass(wins, b.op("Sub", one, wins)))

	z := b.op("Add", b.op("Mul", decisions, b.floats("calibration.slopes", c.Slopes, count)), b.floats("calibration.offsets", c.Offsets, count))
	z = b.op("Clip", z, b.scalar("log_odds.least", -svm.MaxLogOdds), b.scalar("log_odds.most", svm.MaxLogOdds))
	scores := b.op("Reciprocal", b.op("Add", one, byClass(b.op("Exp", b.op("Neg", z)), b.op("Exp", z))))

	numbers := make([]int64, classes)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	ceiling := b.op("Mul", b.opWith("GatherElements", integers{"axis": 1}, scores, label), b.scalar("ceiling", svm.Ceiling))
	scores = b.op("Where", b.op("Equal", label, b.ints("classes", numbers...)), scores, b.op("Min", scores, ceiling))
	b.op("Div", scores, b.op("ReduceSum", scores, b.ints("each_row", 1)))
}
