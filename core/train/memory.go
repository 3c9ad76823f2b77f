package train

import (
	"github.com/spindle-eeg/spindle/core/features"
)

// The budgets, in float32 values, that keep training within a 512 MB board.
// They are fixed, so that a seed gives one model on any machine.
const (
	megabyte = 1 << 20 / 4
	// allValues bounds the features, their copies and the kernel caches together.
	allValues = 224 * megabyte
	// maxValues bounds the features that are taken from recordings.
	maxValues = 96 * megabyte
	// workingValues bounds the copies that fits in progress hold between them.
	// A fit that needs more runs alone.
	workingValues = 96 * megabyte
	// usualCache bounds the kernel caches together. Twice as much saves little time.
	usualCache = 32 * megabyte
	// leastCache is a kernel cache that is still of some use.
	leastCache = 8 * megabyte
	// rowOverhead is what a row costs beside its features and outputs: its item,
	// and its place in the units, splits and solvers of two fits at once.
	rowOverhead = 128
	// maxWidth bounds a row of features. The monitor's baseline, the solvers and the
	// extractor each hold some tens of such rows.
	maxWidth = 1 << 16
)

// rowLimit is the most rows of a width that fit.
func rowLimit(width, classes int) int { return maxValues / (width + rowOverhead + 2*classes) }

// room is what the views leave for fitting.
func (d *data) room() int64 {
	room := int64(allValues)
	for _, v := range d.views {
		room -= int64(len(v.x))
	}
	return room
}

// footprint is what a fit holds, apart from any cache. An RBF SVM also packs its
// rows, and may keep them all as support vectors.
func footprint(kind Kind, rows, width int) int64 {
	if kind == RBFSVM {
		return 3 * int64(rows) * int64(width)
	}
	return int64(rows) * int64(width)
}

// cacheBytes is the kernel cache for a fit on some of the threads. One that no
// board could hold is on a larger machine, and gets the usual cache.
func (s *trainingSet) cacheBytes(threads int) int {
	needs := footprint(RBFSVM, s.Rows(), s.Width)
	if needs > s.room {
		return 0
	}
	share := func(all int64) int64 { return all * int64(threads) / int64(s.threads) }
	return int(4 * max(min(share(s.room)-needs, share(usualCache)), leastCache))
}

// borrows reports whether fits must work in a table's own memory, one at a time.
func (t *trainer) borrows() bool {
	return t.Overwrite && !t.KeepInputs && t.spec == nil && int64(len(t.views[0].x)) > t.room()
}

// borrow transforms some rows of a view where they lie, and moves them to its
// front, so that a fit needs no copy of them. Nothing else may use the view
// until restore has put them back, which it does to within rounding.
func (v *view) borrow(t *features.Transform, rows []int) (x []float32, restore func()) {
	// at holds the place of each row, and in the row at each place.
	at, in := make([]int, len(v.x)/v.width), make([]int, len(v.x)/v.width)
	for i := range at {
		at[i], in[i] = i, i
	}
	spare := make([]float32, v.width)
	move := func(row, to int) {
		from, other := at[row], in[to]
		copy(spare, v.row(to))
		copy(v.row(to), v.row(from))
		copy(v.row(from), spare)
		at[row], in[to], at[other], in[from] = to, row, from, other
	}
	for i, row := range rows {
		move(row, i)
	}
	x = v.x[:len(rows)*v.width]
	t.NewMapper().Map(x, x)
	return x, func() {
		for i := range rows {
			unscale(v.row(i), t)
		}
		for row := range at {
			move(row, row)
		}
	}
}

// unscale undoes the transform of a table's row. A feature with a scale of 0 was its mean.
func unscale(row []float32, t *features.Transform) {
	for i, scale := range t.Scale {
		if scale != 0 {
			row[i] /= scale
		}
		row[i] += t.Mean[i]
	}
}
