package svm

import "math"

// A chooser picks the variables of each block.
type chooser struct {
	rising, falling leaders
	taken           []bool
	kept            []int
}

// choose replaces the last block with the next: the variables that most want to
// rise and to fall, and the newest of the last block's that are still free, which
// stops successive blocks from undoing each other. It also returns d's extremes.
func (c *chooser) choose(d *dual, last []int) (next []int, top, bottom float64) {
	c.kept = c.kept[:0]
	for _, i := range last {
		if len(c.kept) < blockKept && d.low[i] < d.beta[i] && d.beta[i] < d.high[i] {
			c.kept = append(c.kept, i)
		}
	}
	next = last[:0]
	if len(d.rows) <= blockSize {
		for i := range d.rows {
			next = append(next, i)
		}
		top, bottom = d.extremes()
		return next, top, bottom
	}
	c.scan(d, (blockSize-len(c.kept))/2)
	c.taken = resized(c.taken, len(d.rows))
	for _, group := range [][]int{c.rising.index, c.falling.index, c.kept} {
		for _, i := range group {
			if !c.taken[i] {
				next, c.taken[i] = append(next, i), true
			}
		}
	}
	for _, i := range next {
		c.taken[i] = false
	}
	return next, c.rising.best(), -c.falling.best()
}

func (c *chooser) scan(d *dual, count int) {
	c.rising.reset(count)
	c.falling.reset(count)
	riseBar, fallBar := math.Inf(-1), math.Inf(1)
	beta, low, high := d.beta[:len(d.gradient)], d.low[:len(d.gradient)], d.high[:len(d.gradient)]
	for i, g := range d.gradient {
		if g > riseBar && beta[i] < high[i] {
			riseBar = c.rising.admit(i, g)
		}
		if g < fallBar && beta[i] > low[i] {
			fallBar = -c.falling.admit(i, -g)
		}
	}
}

// leaders keeps the highest scores seen, in a heap with the lowest of them first.
type leaders struct {
	count int
	index []int
	score []float64
}

func (l *leaders) reset(count int) { l.count, l.index, l.score = count, l.index[:0], l.score[:0] }

// admit adds an entry, and returns the score that the next must beat.
func (l *leaders) admit(index int, score float64) float64 {
	if len(l.index) == l.count {
		l.sink(0, index, score)
		return l.score[0]
	}
	l.index, l.score = append(l.index, index), append(l.score, score)
	if len(l.index) < l.count {
		return math.Inf(-1)
	}
	for at := l.count/2 - 1; at >= 0; at-- {
		l.sink(at, l.index[at], l.score[at])
	}
	return l.score[0]
}

func (l *leaders) sink(at, index int, score float64) {
	for child := 2*at + 1; child < len(l.score); at, child = child, 2*child+1 {
		if child+1 < len(l.score) && l.score[child+1] < l.score[child] {
			child++
		}
		if score <= l.score[child] {
			break
		}
		l.index[at], l.score[at] = l.index[child], l.score[child]
	}
	l.index[at], l.score[at] = index, score
}

func (l *leaders) best() float64 {
	best := math.Inf(-1)
	for _, s := range l.score {
		best = max(best, s)
	}
	return best
}
