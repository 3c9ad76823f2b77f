package svm

import (
	"context"
	"math"
	"slices"
)

// A dual is the problem of one pair of classes,
//
//	maximise yᵀβ − ½βᵀKβ, with Σβ = 0 and low ≤ β ≤ high,
//
// where β is the textbook α times the row's sign y. It is solved when no
// variable that can rise has a higher gradient than one that can fall.
//
// A regression's dual has its targets for y, and also pays ε·|β|. Each variable is
// kept to one side of zero at a time, where that term is linear, and changes sides
// only at zero. So it has one variable for each row, where the textbook has two.
type dual struct {
	panels []*panel
	// rows holds each variable's row of the data: the panels' columns in turn.
	rows            []int32
	beta, low, high []float64
	// gradient is y − Kβ, less ε on the positive side and plus ε on the negative.
	gradient []float64
	// epsilon is zero unless it is a regression.
	epsilon float64
}

// extremes returns the highest gradient among the variables that can rise, and
// the lowest among those that can fall.
func (d *dual) extremes() (top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i, g := range d.gradient {
		if g > top && d.beta[i] < d.high[i] {
			top = g
		}
		if g < bottom && d.beta[i] > d.low[i] {
			bottom = g
		}
		if d.epsilon == 0 || d.beta[i] != 0 {
			continue
		}
		// It could also leave zero on the other side.
		if d.high[i] > 0 {
			bottom = min(bottom, g+2*d.epsilon)
		} else {
			top = max(top, g-2*d.epsilon)
		}
	}
	return top, bottom
}

// chooseSides moves each of a regression's variables that is at zero to the side
// towards which its row's error pulls it.
func (d *dual) chooseSides() {
	top, bottom := d.extremes()
	bias := (top + bottom) / 2
	for i, g := range d.gradient {
		shift := math.Copysign(d.epsilon, d.high[i]+d.low[i])
		if d.beta[i] == 0 && (g+shift-bias)*shift < 0 {
			d.gradient[i] += 2 * shift
			d.low[i], d.high[i] = -d.high[i], -d.low[i]
		}
	}
}

// bias returns b in the decision value Kβ + b.
func (d *dual) bias() float64 {
	var sum, free float64
	for i, b := range d.beta {
		if d.low[i] < b && b < d.high[i] {
			sum += d.gradient[i]
			free++
		}
	}
	if free > 0 {
		return sum / free
	}
	top, bottom := d.extremes()
	return (top + bottom) / 2
}

// An smo solves duals by sequential minimal optimisation, with the second-order
// choice of pairs of Fan, Chen and Lin (JMLR 6, 2005).
//
// It works on a block of the worst variables at a time. Steps within the block
// touch only its own small kernel matrix, and the full gradient is then brought
// up to date for all of them at once. So kernel rows are computed many at a
// time, by the matrix kernel at full speed and on every core.
type smo struct {
	gram *gram
	// stepsLeft is how many more pair updates are allowed.
	stepsLeft int
	// shrinking is off only in tests.
	shrinking bool

	chooser chooser
	block   block
	rows    []int32
	changes []float32
}

// solve improves d until its optimality conditions hold to within tolerance, and
// says whether they do.
func (s *smo) solve(ctx context.Context, d *dual, tolerance float64) (bool, error) {
	s.gram.cache.focus(d.panels)
	var chosen []int
	for work := 0; ; {
		if d.epsilon > 0 {
			d.chooseSides()
		}
		var top, bottom float64
		chosen, top, bottom = s.chooser.choose(d, chosen)
		if top-bottom < tolerance {
			return true, nil
		}
		if err := ctx.Err(); err != nil || s.stepsLeft <= 0 {
			return false, err
		}
		if s.shrinking && work > len(d.rows) {
			work = len(d.rows) * 7 / 8
			if active := d.active(top, bottom); len(active) <= len(d.rows)/2 && len(d.rows) > 2*blockSize {
				if err := s.solveShrunk(ctx, d, active, max(tolerance, (top-bottom)/shrunkGain)); err != nil {
					return false, err
				}
				work = 0
				continue
			}
		}
		s.block.load(s.gram, d, chosen, (top+bottom)/2)
		s.stepsLeft -= s.block.solve(tolerance, len(chosen) == len(d.rows), s.stepsLeft)
		moved := s.assign(d, chosen, s.block.beta)
		if moved == 0 {
			return false, nil // Precision has run out.
		}
		work += moved
	}
}

// shrunkGain is how far a shrunk problem is solved before the variables that were
// left out get their say again.
const shrunkGain = 100

// active lists the variables other than those at a bound that no other variable
// could now pull off it.
func (d *dual) active(top, bottom float64) []int {
	var active []int
	for i, g := range d.gradient {
		if d.beta[i] < d.high[i] && g >= bottom || d.beta[i] > d.low[i] && g <= top {
			active = append(active, i)
		}
	}
	return active
}

// solveShrunk solves for the active variables alone, as a problem of their own
// with shorter kernel rows, and then brings all of d's gradient up to date.
func (s *smo) solveShrunk(ctx context.Context, d *dual, active []int, tolerance float64) error {
	shrunk := &dual{
		rows: pick(d.rows, active), gradient: pick(d.gradient, active),
		beta: pick(d.beta, active), low: pick(d.low, active), high: pick(d.high, active),
	}
	var err error
	if shrunk.panels, err = s.gram.panels(shrunk.rows); err != nil {
		return err
	}
	s.stepsLeft-- // So that even a problem that cannot move ends.
	if _, err := s.solve(ctx, shrunk, tolerance); err != nil {
		return err
	}
	s.gram.cache.forget(shrunk.panels)
	s.gram.cache.focus(d.panels)
	s.assign(d, active, shrunk.beta)
	return nil
}

// assign gives new values to some variables, updates the gradient to match, and
// returns how many changed.
func (s *smo) assign(d *dual, variables []int, values []float64) int {
	s.rows, s.changes = s.rows[:0], s.changes[:0]
	for k, i := range variables {
		if change := float32(values[k] - d.beta[i]); change != 0 {
			s.rows, s.changes = append(s.rows, d.rows[i]), append(s.changes, change)
		}
		d.beta[i] = values[k]
	}
	changes := s.changes
	for rows := range slices.Chunk(s.rows, blockSize) {
		s.gram.subtract(d.gradient, d.panels, rows, changes[:len(rows)])
		changes = changes[len(rows):]
	}
	return len(s.rows)
}

func pick[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = from[i]
	}
	return picked
}
