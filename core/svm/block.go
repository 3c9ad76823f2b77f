package svm

import "github.com/spindle-eeg/spindle/core/kernel"

const (
	// blockSize is the most variables in a block, of which blockKept may be
	// carried over from the last.
	blockSize = 256
	blockKept = 128
	// blockGain is how much a block's worst breach shrinks before it is left.
	blockGain = 20
)

// A block is a few variables of a dual, with the others held still.
type block struct {
	rows            []int32
	beta, low, high []float64
	kernel          []float32
	state           kernel.SMO
}

// load takes the chosen variables of d. Only differences of the gradient matter,
// so it is kept relative to centre, where a float32 is finest.
func (b *block) load(g *gram, d *dual, chosen []int, centre float64) {
	b.rows, b.beta, b.low, b.high = b.rows[:0], b.beta[:0], b.low[:0], b.high[:0]
	b.state.Reset(len(chosen))
	for k, i := range chosen {
		b.rows, b.beta = append(b.rows, d.rows[i]), append(b.beta, d.beta[i])
		b.low, b.high = append(b.low, d.low[i]), append(b.high, d.high[i])
		b.state.Gradient[k] = float32(d.gradient[i] - centre)
		b.markBounds(k)
	}
	// The kernels take whole vectors, so the rows are padded with copies.
	for len(b.rows) < len(b.state.Gradient) {
		b.rows = append(b.rows, b.rows[0])
	}
	b.kernel = resized(b.kernel, len(b.rows)*len(b.rows))
	g.block(b.kernel, b.rows)
}

func (b *block) markBounds(k int) { b.state.Allow(k, b.beta[k] < b.high[k], b.beta[k] > b.low[k]) }

func (b *block) row(k int) []float32 { return b.kernel[k*len(b.rows):][:len(b.rows)] }

// solve takes at most limit steps, and returns how many. Unless the block is the
// whole problem it stops early, since the rest will soon undo finer work.
func (b *block) solve(tolerance float64, whole bool, limit int) int {
	gain := float64(blockGain)
	if whole {
		gain = 1000 // As far as a float32 gradient can be trusted.
	}
	limit = min(limit, 100*len(b.rows))
	gradient := b.state.Gradient
	i := b.state.Step(0, b.row(0), b.row(0))
	var enough float32
	for step := range limit {
		j, breach := b.state.Partner(i, b.row(i))
		if step == 0 {
			enough = float32(max(tolerance/2, float64(breach)/gain))
		}
		if !(breach >= enough) {
			return step
		}
		curvature := max(2-2*float64(b.row(i)[j]), 2*kernel.MinCurvature)
		size := b.move(i, j, float64(gradient[i]-gradient[j])/curvature)
		i = b.state.Step(float32(size), b.row(i), b.row(j))
	}
	return limit
}

// move raises variable i and lowers j by size, or as far as their bounds allow,
// and returns how far.
func (b *block) move(i, j int, size float64) float64 {
	roomUp, roomDown := b.high[i]-b.beta[i], b.beta[j]-b.low[j]
	size = min(size, roomUp, roomDown)
	b.beta[i] += size
	b.beta[j] -= size
	// Rounding must not leave a variable a hair from its bound.
	if size == roomUp {
		b.beta[i] = b.high[i]
	}
	if size == roomDown {
		b.beta[j] = b.low[j]
	}
	b.markBounds(i)
	b.markBounds(j)
	return size
}
