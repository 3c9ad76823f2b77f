package svm

import (
	"context"
	"errors"
	"math"
	"slices"
)

// A primal is a linear problem with one score for each row, and a solution to it.
//
// A row costs nothing while its score lies between a floor and a ceiling: beyond
// the margin on its class's side, or within ε of its target. At a slack s outside
// them it pulls the score back with the force
//
//	anchor + stiffness·cost·s, held between 0 and limit·cost.
//
// With no anchor or limit and a stiffness of 2, that is the squared hinge. With
// a limit of 1 it is the hinge, its corner rounded off. Forces and anchors that
// pull a score down are negative.
type primal struct {
	// costs holds what each row's loss counts for.
	floors, ceilings, costs, anchors []float64
	stiffness, limit                 float64
	// w holds the weights and then the bias, and scores w·x + b for each row.
	w, scores []float64
}

// newPrimal returns a problem whose floors, ceilings and costs are yet to be set.
func newPrimal(t *task) *primal {
	column := func() []float64 { return make([]float64, t.data.Rows()) }
	p := &primal{
		floors: column(), ceilings: column(), costs: column(), anchors: column(), stiffness: 2, limit: math.Inf(1),
		w: make([]float64, t.data.Width+1), scores: column(),
	}
	if t.Loss == Hinge {
		p.stiffness, p.limit = 0.5, 1
	}
	return p
}

// force returns a row's force at a score, and how fast that changes.
func (p *primal) force(row int, score float64) (force, rate float64) {
	rate = p.stiffness * p.costs[row]
	if rate == 0 {
		return 0, 0
	}
	if force = p.anchors[row] + rate*(p.floors[row]-score); force <= 0 {
		if force = p.anchors[row] + rate*(p.ceilings[row]-score); force >= 0 {
			return 0, 0
		}
	}
	if most := p.limit * p.costs[row]; math.Abs(force) >= most {
		return math.Copysign(most, force), 0
	}
	return force, rate
}

// slack is how far a row's score lies outside its floor and ceiling. It is
// negative inside them.
func (p *primal) slack(row int) float64 {
	return max(p.floors[row]-p.scores[row], p.scores[row]-p.ceilings[row])
}

// clone returns a copy to be solved again with other costs.
func (p *primal) clone() *primal {
	c := *p
	c.costs, c.anchors, c.w, c.scores = slices.Clone(p.costs), slices.Clone(p.anchors), slices.Clone(p.w), slices.Clone(p.scores)
	c.stiffness = min(c.stiffness, 5) // Sharp corners only slow a long journey.
	return &c
}

func (p *primal) objective() float64 {
	total := dot(p.w, p.w) / 2
	for row := range p.scores {
		slack := max(p.slack(row), 0)
		if math.IsInf(p.limit, 1) {
			slack *= slack
		}
		total += p.costs[row] * slack
	}
	return total
}

// A newton solves primals. Their objective is quadratic for as long as no force
// reaches or leaves a bound, so Newton's method with an exact line search ends in
// a few steps (Keerthi and DeCoste, JMLR 6, 2005), whatever C is.
type newton struct {
	design  *design
	hessian *hessian
	// stepsLeft is how many more steps are allowed.
	stepsLeft int

	pulling               weightedRows
	gradient, step, moves []float64
}

func newNewton(d *design) *newton {
	width := d.data.Width + 1
	return &newton{
		design: d, hessian: newHessian(d),
		gradient: make([]float64, width), step: make([]float64, width), moves: make([]float64, d.data.Rows()),
	}
}

var errOverflow = errors.New("training overflowed: scale the features, or lower C")

// fit solves a fresh p, and adds the outcome to a report.
func (n *newton) fit(ctx context.Context, p *primal, opts Options, report *Report) error {
	n.stepsLeft = opts.MaxIterations
	if err := n.approach(ctx, p); err != nil {
		return err
	}
	converged, err := n.solve(ctx, p, opts.Tolerance)
	report.Converged = report.Converged && converged
	report.Iterations += opts.MaxIterations - n.stepsLeft
	report.Objectives = append(report.Objectives, p.objective())
	return err
}

// solve improves p until its objective is within tolerance of the least,
// as a fraction, and says whether it is.
//
// The hinge is reached by the augmented Lagrangian method: after each solution
// the forces, which are the dual variables, become the anchors.
func (n *newton) solve(ctx context.Context, p *primal, tolerance float64) (bool, error) {
	const stiffest, resolution = 1000, 2e-6 // Smaller slacks are rounding error.
	for {
		converged, err := n.minimise(ctx, p, tolerance)
		if !converged || math.IsInf(p.limit, 1) {
			return converged, err
		}
		var gap float64
		for row, score := range p.scores {
			anchor, _ := p.force(row, score)
			p.anchors[row] = anchor
			slack := p.slack(row)
			if math.Abs(slack) <= resolution {
				continue
			}
			gap += p.costs[row] * max(slack, 0)
			if anchor > 0 {
				gap -= anchor * (p.floors[row] - score)
			} else if anchor < 0 {
				gap -= anchor * (p.ceilings[row] - score)
			}
		}
		if gap <= tolerance*p.objective() {
			return true, nil
		}
		p.stiffness = min(3*p.stiffness, stiffest)
	}
}

// approach brings a fresh p near its solution by way of softer problems. Where
// rows are few enough to be separated, stiff ones would stop each step at the first
// row to reach the margin.
func (n *newton) approach(ctx context.Context, p *primal) error {
	if len(p.scores) > 10*len(p.w) {
		return nil
	}
	var squares float64
	for _, square := range n.hessian.squares {
		squares += square
	}
	soft := *p
	soft.costs = make([]float64, len(p.costs))
	for share := 10 / (squares * slices.Max(p.costs)); 0 < share && share < 0.3; share *= 10 {
		clear(soft.costs)
		addScaled(soft.costs, share, p.costs)
		if _, err := n.minimise(ctx, &soft, 0.01); err != nil {
			return err
		}
	}
	return nil
}

// fullStep takes one whole Newton step, to the optimum for the rows that now pull.
// Unlike a step cut short, it keeps no trace of rows that have just been left out.
func (n *newton) fullStep(ctx context.Context, p *primal) error {
	n.measure(p)
	if err := n.hessian.solve(ctx, n.step, n.gradient); err != nil {
		return err
	}
	addScaled(p.w, 1, n.step)
	n.design.times(p.scores, p.w)
	return nil
}

func (n *newton) minimise(ctx context.Context, p *primal, tolerance float64) (bool, error) {
	for {
		n.measure(p)
		// Half the gradient's square is the duality gap.
		gap, objective := dot(n.gradient, n.gradient)/2, p.objective()
		switch {
		case !(gap < math.MaxFloat32):
			return false, errOverflow
		case gap <= tolerance*objective:
			return true, nil
		case n.stepsLeft == 0:
			return false, nil
		}
		n.stepsLeft--
		if err := n.hessian.solve(ctx, n.step, n.gradient); err != nil {
			return false, err
		}
		// With unscaled features, rounding can keep that gap open at the optimum.
		const negligible = 1e-9
		promised := math.Abs(dot(n.step, n.gradient)) / 2 / objective
		if promised <= negligible {
			return true, nil
		}
		n.design.times(n.moves, n.step)
		size := n.search(p)
		if !(size > 0) {
			return promised <= tolerance, nil // Precision has run out.
		}
		addScaled(p.w, size, n.step)
		addScaled(p.scores, size, n.moves)
	}
}

// measure finds the gradient, and the rows that make up the Hessian.
func (n *newton) measure(p *primal) {
	n.pulling.reset()
	n.hessian.reset()
	for row, score := range p.scores {
		force, rate := p.force(row, score)
		n.pulling.add(row, -force)
		n.hessian.add(row, rate)
	}
	n.design.sum(n.gradient, &n.pulling)
	addScaled(n.gradient, 1, p.w)
}

// search returns the size of step that minimises the objective. Its derivative
// is piecewise linear, so Newton's method within a bracket finds the root.
func (n *newton) search(p *primal) float64 {
	along, square := dot(p.w, n.step), dot(n.step, n.step)
	size, low, high := 1.0, 0.0, math.Inf(1)
	for range 50 {
		slope, bend := along+size*square, square
		for row, move := range n.moves {
			force, rate := p.force(row, p.scores[row]+size*move)
			slope -= force * move
			bend += rate * move * move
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
