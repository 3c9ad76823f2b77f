package svm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	studentSteps, studentBatch = 10_000, 64
	// Adam's rates. That of the vectors is a share of their spread.
	vectorRate, coefficientRate, restRate = 0.1, 0.15, 0.01
	// sharpness turns decision values into the odds that are matched. It leaves
	// the student free where its teacher is well past the margin.
	sharpness = 2
)

// A student is a small RBF model that learns to decide as a large one does, by Adam
// on the cross-entropy between their odds for each pair of classes, or on the
// squared difference of a regression's values.
type student struct {
	teacher *RBF
	counts  []int
	// pairs lists, for each vector and row of coefficients, the pair it serves.
	pairs [][]int
	// vectors are points in the teacher's space, with a row of coefficients each.
	// rest holds each pair's bias, and then the log of γ over the teacher's.
	vectors, coefficients, rest parameter

	// The batch: one column for each row, but for points.
	placed                            points
	points, columns, shifts           kernel.Matrix
	exponents, activations, residuals kernel.Matrix
	scratch                           [2 * studentBatch]float32
}

// A parameter is a matrix with what Adam needs to move it.
type parameter struct {
	value, gradient, mean, square kernel.Matrix
	rate                          float64
}

func newParameter(rows, cols int, rate float64) parameter {
	m := func() kernel.Matrix { return kernel.NewMatrix(rows, cols) }
	return parameter{m(), m(), m(), m(), rate}
}

func (p *parameter) step(share float64) {
	kernel.Adam{Rate: float32(p.rate * share), Epsilon: 1e-6, Beta1: 0.9, Beta2: 0.99}.Step(p.value, p.gradient, p.mean, p.square)
}

func newStudent(teacher *RBF, size int, random *rand.Rand) *student {
	width, classes := teacher.Inputs(), teacher.Outputs()
	decisions := decisionCount(classes)
	s := &student{
		teacher: teacher, counts: apportion(size, teacher.params.Counts),
		vectors:      newParameter(size, width, 0),
		coefficients: newParameter(size, max(classes-1, 1), coefficientRate),
		rest:         newParameter(1, decisions+1, restRate),
		points:       kernel.NewMatrix(studentBatch, width), columns: kernel.NewMatrix(width, studentBatch), shifts: kernel.NewMatrix(1, studentBatch),
		exponents: kernel.NewMatrix(size, studentBatch), activations: kernel.NewMatrix(size, studentBatch),
		residuals: kernel.NewMatrix(decisions, studentBatch),
	}
	var squares float64
	vectors := teacher.params.Vectors
	for class, count := range teacher.params.Counts {
		var pairs []int
		if classes == 1 {
			pairs = []int{0}
		}
		for opponent := range classes {
			if opponent != class {
				pairs = append(pairs, pairIndex(min(class, opponent), max(class, opponent), classes))
			}
		}
		for _, v := range random.Perm(count)[:s.counts[class]] {
			squares -= 2 * float64(teacher.space.place(s.vectors.value.Row(len(s.pairs)), vectors[v*width:][:width]))
			s.pairs = append(s.pairs, pairs)
		}
		vectors = vectors[count*width:]
	}
	s.vectors.rate = vectorRate * math.Sqrt(squares/float64(size*width))
	for pair, rho := range teacher.params.Rho {
		if math.Abs(float64(rho)) == certain { // One of the pair had no rows.
			s.rest.value.Row(0)[pair] = -rho
		}
	}
	return s
}

// apportion shares out vectors in proportion to counts, with one for each that is
// not zero and no more for any than its count.
func apportion(vectors int, counts []int) []int {
	shares := make([]int, len(counts))
	for range vectors {
		best, most := 0, 0.0
		for i, count := range counts {
			if claim := float64(count) / float64(shares[i]); shares[i] < count && claim > most {
				best, most = i, claim
			}
		}
		shares[best]++
	}
	return shares
}

func (s *student) learn(ctx context.Context, teacher *answers, random *rand.Rand) (*RBF, error) {
	batch := make([]int32, studentBatch)
	for step := range studentSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range batch {
			batch[i] = random.Int32N(int32(len(teacher.x) / s.teacher.Inputs()))
		}
		s.forward(teacher.x, batch)
		s.compare(teacher, batch)
		s.backward()
		// The rate rises while Adam's averages fill, and then falls to nothing.
		share := min(float64(step+1)/100, 1) * (1 + math.Cos(math.Pi*float64(step)/float64(studentSteps))) / 2
		s.vectors.step(share)
		s.coefficients.step(share)
		s.rest.step(share)
	}
	return NewRBF(s.params())
}

// gammaRatio returns the student's γ over the teacher's.
func (s *student) gammaRatio() float32 {
	return float32(math.Exp(float64(s.rest.value.Row(0)[s.residuals.Rows()])))
}

// forward leaves the batch's decision values in residuals.
func (s *student) forward(x []float32, batch []int32) {
	s.teacher.space.placeSome(&s.placed, x, batch)
	s.points.Copy(kernel.View(s.placed.x, s.points.Cols()))
	s.columns.Copy(s.points.T())
	copy(s.shifts.Row(0), s.placed.shifts)
	kernel.Mul(s.exponents, s.vectors.value, s.columns, s.shifts)
	for pair := range s.residuals.Rows() {
		row := s.residuals.Row(pair)
		for i := range row {
			row[i] = s.rest.value.Row(0)[pair]
		}
	}
	gammaRatio := s.gammaRatio()
	for v, pairs := range s.pairs {
		vector, exponents, activations := s.vectors.value.Row(v), s.exponents.Row(v), s.activations.Row(v)
		shift := -kernel.Dot(vector, vector) / 2
		for i, e := range exponents {
			exponents[i] = gammaRatio * (e + shift)
		}
		kernel.Gaussian(activations, exponents, 0)
		for k, coefficient := range s.coefficients.value.Row(v) {
			kernel.Axpy(s.residuals.Row(pairs[k]), coefficient, activations)
		}
	}
}

// compare replaces each decision value by the loss's slope there. A pair counts
// for a row as far as the row may be of either class.
func (s *student) compare(teacher *answers, batch []int32) {
	classes, pairs := s.teacher.Outputs(), s.residuals.Rows()
	if classes == 1 {
		var sum float32
		residuals := s.residuals.Row(0)
		for k, row := range batch {
			residuals[k] -= teacher.decisions[row]
			sum += residuals[k]
		}
		s.rest.gradient.Row(0)[0] = sum
		return
	}
	odds := s.scratch[:]
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			pair := pairIndex(i, j, classes)
			residuals := s.residuals.Row(pair)
			for k, row := range batch {
				odds[2*k], odds[2*k+1] = sharpness*residuals[k], sharpness*teacher.decisions[int(row)*pairs+pair]
			}
			kernel.Exp(odds, odds)
			var sum float32
			for k, row := range batch {
				const least = 0.02
				weight := least + teacher.probabilities[int(row)*classes+i] + teacher.probabilities[int(row)*classes+j]
				residuals[k] = weight * (1/(1+odds[2*k+1]) - 1/(1+odds[2*k]))
				sum += residuals[k]
			}
			s.rest.gradient.Row(0)[pair] = sum
		}
	}
}

// backward finds the gradients. It turns activations into the loss's slope by
// their exponents.
func (s *student) backward() {
	var byGamma float32
	slopes, gammaRatio := s.scratch[:studentBatch], s.gammaRatio()
	for v, pairs := range s.pairs {
		activations := s.activations.Row(v)
		clear(slopes)
		for k, coefficient := range s.coefficients.value.Row(v) {
			s.coefficients.gradient.Row(v)[k] = kernel.Dot(s.residuals.Row(pairs[k]), activations)
			kernel.Axpy(slopes, coefficient*gammaRatio, s.residuals.Row(pairs[k]))
		}
		gradient := s.vectors.gradient.Row(v)
		clear(gradient)
		kernel.Axpy(gradient, -kernel.Dot(slopes, activations), s.vectors.value.Row(v))
		for i, slope := range slopes {
			activations[i] *= slope
		}
		byGamma += kernel.Dot(activations, s.exponents.Row(v)) / gammaRatio
	}
	kernel.Mul(s.vectors.gradient, s.activations, s.points, s.vectors.gradient)
	s.rest.gradient.Row(0)[s.residuals.Rows()] = byGamma
}

func (s *student) params() RBFParams {
	space, size := s.teacher.space, len(s.pairs)
	r := RBFParams{Inputs: s.teacher.Inputs(), Expansion: Expansion{
		Gamma: s.teacher.params.Gamma * s.gammaRatio(), Counts: s.counts, Calibration: s.teacher.params.Calibration,
		Coefficients: make([]float32, size*s.coefficients.value.Cols()),
		Rho:          slices.Clone(s.rest.value.Row(0)[:s.residuals.Rows()]),
	}}
	for pair, bias := range r.Rho {
		r.Rho[pair] = -bias
	}
	kernel.View(r.Coefficients, size).Copy(s.coefficients.value.T())
	for v := range size {
		for k, u := range s.vectors.value.Row(v) {
			r.Vectors = append(r.Vectors, (u-space.origin[k])/space.scale)
		}
	}
	return r
}
