package svm

import "math"

// A chooser picks the variables of each block.
type chooser struct {
	rising, falling topScores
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

// topScores keeps the highest scores seen, in a heap with the lowest of them first.
type topScores struct {
	count int
	index []int
	score []float64
}

func (t *topScores) reset(count int) { t.count, t.index, t.score = count, t.index[:0], t.score[:0] }

// admit adds an entry, and returns the score that the next must beat.
func (t *topScores) admit(index int, score float64) float64 {
	if len(t.index) == t.count {
		t.sink(0, index, score)
		return t.score[0]
	}
	t.index, t.score = append(t.index, index), append(t.score, score)
	if len(t.index) < t.count {
		return math.Inf(-1)
	}
	for at := t.count/2 - 1; at >= 0; at-- {
		t.sink(at, t.index[at], t.score[at])
	}
	return t.score[0]
}

func (t *topScores) sink(at, index int, score float64) {
	for child := 2*at + 1; child < len(t.score); at, child = child, 2*child+1 {
		if child+1 < len(t.score) && t.score[child+1] < t.score[child] {
			child++
		}
		if score <= t.score[child] {
			break
		}
		t.index[at], t.score[at] = t.index[child], t.score[child]
	}
	t.index[at], t.score[at] = index, score
}

func (t *topScores) best() float64 {
	best := math.Inf(-1)
	for _, s := range t.score {
		best = max(best, s)
	}
	return best
}
