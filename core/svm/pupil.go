package svm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	pupilSteps, pupilBatch = 10_000, 64
	// Adam's rates. That of the vectors is a share of their spread.
	vectorRate, coefficientRate, restRate = 0.1, 0.15, 0.01
	// sharpness turns decision values into the odds that are matched. It leaves
	// the pupil free where its teacher is well past the margin.
	sharpness = 2
)

// A pupil is a small RBF model that learns to decide as a large one does, by Adam
// on the cross-entropy between their odds for each pair of classes.
type pupil struct {
	teacher *RBF
	counts  []int
	// pairs lists, for each vector and row of coefficients, the pair it serves.
	pairs [][]int
	// vectors are points in the teacher's space, with a row of coefficients each.
	// rest holds each pair's bias, and then the log of γ over the teacher's.
	vectors, coefficients, rest parameter

	// The batch: one column for each row, but for points.
	placed                           points
	points, columns, shifts          kernel.Matrix
	exponents, activations, mistakes kernel.Matrix
	scratch                          [2 * pupilBatch]float32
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

func newPupil(teacher *RBF, size int, random *rand.Rand) *pupil {
	width, classes := teacher.Inputs(), teacher.Outputs()
	p := &pupil{
		teacher: teacher, counts: apportion(size, teacher.params.Counts),
		vectors:      newParameter(size, width, 0),
		coefficients: newParameter(size, classes-1, coefficientRate),
		rest:         newParameter(1, Pairs(classes)+1, restRate),
		points:       kernel.NewMatrix(pupilBatch, width), columns: kernel.NewMatrix(width, pupilBatch), shifts: kernel.NewMatrix(1, pupilBatch),
		exponents: kernel.NewMatrix(size, pupilBatch), activations: kernel.NewMatrix(size, pupilBatch),
		mistakes: kernel.NewMatrix(Pairs(classes), pupilBatch),
	}
	var squares float64
	vectors := teacher.params.Vectors
	for class, count := range teacher.params.Counts {
		var pairs []int
		for opponent := range classes {
			if opponent != class {
				pairs = append(pairs, pairIndex(min(class, opponent), max(class, opponent), classes))
			}
		}
		for _, v := range random.Perm(count)[:p.counts[class]] {
			squares -= 2 * float64(teacher.space.place(p.vectors.value.Row(len(p.pairs)), vectors[v*width:][:width]))
			p.pairs = append(p.pairs, pairs)
		}
		vectors = vectors[count*width:]
	}
	p.vectors.rate = vectorRate * math.Sqrt(squares/float64(size*width))
	for pair, rho := range teacher.params.Rho {
		if math.Abs(float64(rho)) == certain { // One of the pair had no rows.
			p.rest.value.Row(0)[pair] = -rho
		}
	}
	return p
}

// apportion shares out seats in proportion to counts, with one for each that is
// not zero and no more for any than its count.
func apportion(seats int, counts []int) []int {
	shares := make([]int, len(counts))
	for range seats {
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

func (p *pupil) learn(ctx context.Context, l *answers, random *rand.Rand) (*RBF, error) {
	batch := make([]int32, pupilBatch)
	for step := range pupilSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range batch {
			batch[i] = random.Int32N(int32(len(l.x) / p.teacher.Inputs()))
		}
		p.forward(l.x, batch)
		p.compare(l, batch)
		p.backward()
		// The rate rises while Adam's averages fill, and then falls to nothing.
		share := min(float64(step+1)/100, 1) * (1 + math.Cos(math.Pi*float64(step)/float64(pupilSteps))) / 2
		p.vectors.step(share)
		p.coefficients.step(share)
		p.rest.step(share)
	}
	return NewRBF(p.params())
}

// narrowing returns the pupil's γ over the teacher's.
func (p *pupil) narrowing() float32 {
	return float32(math.Exp(float64(p.rest.value.Row(0)[p.mistakes.Rows()])))
}

// forward leaves the batch's decision values in mistakes.
func (p *pupil) forward(x []float32, batch []int32) {
	p.teacher.space.placeSome(&p.placed, x, batch)
	p.points.Copy(kernel.View(p.placed.x, p.points.Cols()))
	p.columns.Copy(p.points.T())
	copy(p.shifts.Row(0), p.placed.shifts)
	kernel.Mul(p.exponents, p.vectors.value, p.columns, p.shifts)
	for pair := range p.mistakes.Rows() {
		row := p.mistakes.Row(pair)
		for i := range row {
			row[i] = p.rest.value.Row(0)[pair]
		}
	}
	narrowing := p.narrowing()
	for v, pairs := range p.pairs {
		vector, exponents, activations := p.vectors.value.Row(v), p.exponents.Row(v), p.activations.Row(v)
		shift := -kernel.Dot(vector, vector) / 2
		for i, e := range exponents {
			exponents[i] = narrowing * (e + shift)
		}
		kernel.Gaussian(activations, exponents, 0)
		for k, coefficient := range p.coefficients.value.Row(v) {
			kernel.Axpy(p.mistakes.Row(pairs[k]), coefficient, activations)
		}
	}
}

// compare replaces each decision value by the loss's slope there. A pair counts
// for a row as far as the row may be of either class.
func (p *pupil) compare(l *answers, batch []int32) {
	classes, pairs := p.teacher.Outputs(), p.mistakes.Rows()
	odds := p.scratch[:]
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			pair := pairIndex(i, j, classes)
			mistakes := p.mistakes.Row(pair)
			for k, row := range batch {
				odds[2*k], odds[2*k+1] = sharpness*mistakes[k], sharpness*l.decisions[int(row)*pairs+pair]
			}
			kernel.Exp(odds, odds)
			var sum float32
			for k, row := range batch {
				const least = 0.02
				stake := least + l.probabilities[int(row)*classes+i] + l.probabilities[int(row)*classes+j]
				mistakes[k] = stake * (1/(1+odds[2*k+1]) - 1/(1+odds[2*k]))
				sum += mistakes[k]
			}
			p.rest.gradient.Row(0)[pair] = sum
		}
	}
}

// backward finds the gradients. It turns activations into the loss's slope by
// their exponents.
func (p *pupil) backward() {
	var byGamma float32
	slopes, narrowing := p.scratch[:pupilBatch], p.narrowing()
	for v, pairs := range p.pairs {
		activations := p.activations.Row(v)
		clear(slopes)
		for k, coefficient := range p.coefficients.value.Row(v) {
			p.coefficients.gradient.Row(v)[k] = kernel.Dot(p.mistakes.Row(pairs[k]), activations)
			kernel.Axpy(slopes, coefficient*narrowing, p.mistakes.Row(pairs[k]))
		}
		gradient := p.vectors.gradient.Row(v)
		clear(gradient)
		kernel.Axpy(gradient, -kernel.Dot(slopes, activations), p.vectors.value.Row(v))
		for i, slope := range slopes {
			activations[i] *= slope
		}
		byGamma += kernel.Dot(activations, p.exponents.Row(v)) / narrowing
	}
	kernel.Mul(p.vectors.gradient, p.activations, p.points, p.vectors.gradient)
	p.rest.gradient.Row(0)[p.mistakes.Rows()] = byGamma
}

func (p *pupil) params() RBFParams {
	space, size := p.teacher.space, len(p.pairs)
	r := RBFParams{Inputs: p.teacher.Inputs(), Expansion: Expansion{
		Gamma: p.teacher.params.Gamma * p.narrowing(), Counts: p.counts, Calibration: p.teacher.params.Calibration,
		Coefficients: make([]float32, size*p.coefficients.value.Cols()),
		Rho:          slices.Clone(p.rest.value.Row(0)[:p.mistakes.Rows()]),
	}}
	for pair, bias := range r.Rho {
		r.Rho[pair] = -bias
	}
	kernel.View(r.Coefficients, size).Copy(p.coefficients.value.T())
	for v := range size {
		for k, u := range p.vectors.value.Row(v) {
			r.Vectors = append(r.Vectors, (u-space.origin[k])/space.scale)
		}
	}
	return r
}
