package svm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A descent minimises a primal with the hinge loss through its dual, one row's
// variable at a time (Hsieh, Chang, Lin, Keerthi and Sundararajan, ICML 2008).
type descent struct {
	*primal
	design *design
	// squares holds each row's squared length.
	squares []float64
	// active lists the rows that are visited. The rest are stuck at a bound.
	active []int32
}

func descendCoordinates(ctx context.Context, x *design, p *primal, tolerance float64, limit int, seed uint64) (passes int, converged bool, err error) {
	d := newDescent(x, p)
	if math.IsInf(slices.Max(d.squares), 0) {
		return 0, false, errOverflow
	}
	random := rand.New(rand.NewPCG(seed, 0))
	everyRow := d.restore()
	low, high := math.Inf(-1), math.Inf(1)
	for ; passes < limit && !converged && ctx.Err() == nil; passes++ {
		random.Shuffle(len(d.active), func(i, j int) { d.active[i], d.active[j] = d.active[j], d.active[i] })
		whole := len(d.active) == everyRow
		low, high = d.pass(low, high)
		if math.IsNaN(high - low) {
			return passes, false, errOverflow
		}
		if high-low <= tolerance {
			converged = whole
			d.restore()
			low, high = math.Inf(-1), math.Inf(1)
		}
	}
	for k, w := range x.v {
		p.w[k] = float64(w)
	}
	x.times(p.scores, p.w)
	return passes, converged, ctx.Err()
}

// newDescent starts from p's dual variables, with the weights in x.v.
func newDescent(x *design, p *primal) *descent {
	d := &descent{primal: p, design: x, squares: make([]float64, len(p.signs))}
	if p.alpha == nil {
		p.alpha = make([]float64, len(p.signs))
	}
	clear(x.v)
	for row := range d.squares {
		values := x.data.Row(row)
		d.squares[row] = float64(kernel.Dot(values, values)) + 1
		p.alpha[row] = min(p.alpha[row], p.costs[row])
		d.pull(values, p.alpha[row]*p.signs[row])
	}
	return d
}

func (d *descent) pull(row []float32, by float64) {
	if by != 0 {
		kernel.Axpy(d.design.v[:len(row)], float32(by), row)
		d.design.v[len(row)] += float32(by)
	}
}

// restore makes every row that has a cost active, and counts them.
func (d *descent) restore() int {
	d.active = d.active[:0]
	for row, cost := range d.costs {
		if cost > 0 {
			d.active = append(d.active, int32(row))
		}
	}
	return len(d.active)
}

// pass visits each active row, and returns the range of the projected gradients.
// It drops the rows that press on a bound harder than the last pass's range.
func (d *descent) pass(lastLow, lastHigh float64) (low, high float64) {
	kept := d.active[:0]
	for _, row := range d.active {
		values, alpha, cost := d.design.data.Row(int(row)), d.alpha[row], d.costs[row]
		gradient := d.signs[row]*float64(d.design.score(values)) - 1
		if pressed := alpha == 0 && gradient >= 0 || alpha == cost && gradient <= 0; !pressed {
			low, high = min(low, gradient), max(high, gradient)
			d.alpha[row] = min(max(alpha-gradient/d.squares[row], 0), cost)
			d.pull(values, (d.alpha[row]-alpha)*d.signs[row])
		} else if gradient > lastHigh && lastHigh > 0 || gradient < lastLow && lastLow < 0 {
			continue
		}
		kept = append(kept, row)
	}
	d.active = kept
	return low, high
}
