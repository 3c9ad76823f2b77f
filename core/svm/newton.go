package svm

import (
	"context"
	"math"
	"slices"
)

// A newton minimises a primal with the squared hinge loss. That objective is
// quadratic for as long as the same rows stay inside the margin, so Newton's
// method with an exact line search ends in a few steps (Keerthi and DeCoste,
// JMLR 6, 2005). Each step is found by conjugate gradients over those rows alone.
type newton struct {
	*primal
	design *design
	// inside lists the rows inside the margin, and weights a number for each.
	inside  []int32
	weights []float32
	// scale is the preconditioner: one over the Hessian's diagonal, roughly.
	scale []float64

	gradient, step, moves []float64
}

func newNewton(d *design, p *primal) *newton {
	width := len(p.w)
	return &newton{
		primal: p, design: d,
		gradient: make([]float64, width), step: make([]float64, width), moves: make([]float64, len(p.scores)),
	}
}

func (n *newton) solve(ctx context.Context, tolerance float64, limit int) (steps int, converged bool, err error) {
	n.precondition()
	goal := tolerance * n.measure(make([]float64, len(n.w)), make([]float64, len(n.scores)))
	for ; ; steps++ {
		length := n.measure(n.w, n.scores)
		switch {
		case math.IsNaN(length) || math.IsInf(length, 0):
			return steps, false, errOverflow
		case length <= goal:
			return steps, true, nil
		case steps == limit:
			return steps, false, nil
		}
		if err := n.findStep(ctx, max(newtonGain*length, goal/2)); err != nil {
			return steps, false, err
		}
		n.design.times(n.moves, n.step)
		size := n.search()
		if !(size > 0) {
			return steps, false, nil // Precision has run out.
		}
		addScaled(n.w, size, n.step)
		addScaled(n.scores, size, n.moves)
	}
}

var newtonGain = 0.1

// precondition evens out the features' scales. Lengths are measured the same
// way, so that a feature in large units cannot meet the tolerance for the rest.
func (n *newton) precondition() {
	var total float64
	for _, cost := range n.costs {
		total += cost
	}
	n.scale = slices.Clone(n.design.meanSquares())
	for k, square := range n.scale {
		n.scale[k] = 1 / (1 + 2*total*square)
	}
}

func (n *newton) scaledSquare(v []float64) (sum float64) {
	for k, x := range v {
		sum += x * x * n.scale[k]
	}
	return sum
}

// measure finds the rows inside the margin and the gradient, and returns its length.
func (n *newton) measure(w, scores []float64) float64 {
	n.inside, n.weights = n.inside[:0], n.weights[:0]
	for row, score := range scores {
		if n.signs[row]*score < 1 && n.costs[row] > 0 {
			n.inside = append(n.inside, int32(row))
			n.weights = append(n.weights, float32(2*n.costs[row]*(score-n.signs[row])))
		}
	}
	n.design.sum(n.gradient, n.inside, n.weights)
	addScaled(n.gradient, 1, w)
	return math.Sqrt(n.scaledSquare(n.gradient))
}

// findStep solves Hessian·step = −gradient until the residual is under goal.
func (n *newton) findStep(ctx context.Context, goal float64) error {
	for k, row := range n.inside {
		n.weights[k] = float32(2 * n.costs[row])
	}
	clear(n.step)
	residual, direction, curved := n.gradient, make([]float64, len(n.w)), make([]float64, len(n.w))
	last := math.Inf(1)
	for range 20 + 2*len(n.w) {
		square := n.scaledSquare(residual)
		if square <= goal*goal || ctx.Err() != nil {
			break
		}
		for k, r := range residual {
			direction[k] = square/last*direction[k] - n.scale[k]*r
		}
		n.design.curve(curved, n.inside, n.weights, direction)
		addScaled(curved, 1, direction)
		size := square / dot(direction, curved)
		addScaled(n.step, size, direction)
		addScaled(residual, size, curved)
		last = square
	}
	return ctx.Err()
}

// search returns the size of step that minimises the objective. Its derivative
// is piecewise linear, so Newton's method within a bracket finds the root.
func (n *newton) search() float64 {
	along, square := dot(n.w, n.step), dot(n.step, n.step)
	size, low, high := 1.0, 0.0, math.Inf(1)
	for range 40 {
		slope, bend := along+size*square, square
		for row, move := range n.moves {
			if miss := n.scores[row] + size*move - n.signs[row]; miss*n.signs[row] < 0 {
				pull := 2 * n.costs[row] * move
				slope += pull * miss
				bend += pull * move
			}
		}
		if slope < 0 {
			low = size
		} else {
			high = size
		}
		next := size - slope/bend
		if math.Abs(next-size) <= 0.01*size {
			return next
		}
		if size = next; !(low < size && size < high) {
			size = (low + high) / 2
		}
	}
	return low
}
