package svm

import (
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/internal/team"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// A design is the matrix X of the training rows, with a last column of ones for
// the bias. Its products are float32 within a strip of rows and float64 across
// them. The strips are the same for any number of workers, and so is the result.
type design struct {
	data *dataset.Table
	team *team.Team
	// strip is the number of rows in a job.
	strip int
	v     []float32
	// partial holds each job's sum, and scratch each worker's memory.
	partial [][]float64
	scratch []stripScratch
}

// bundle rows stay in the first-level cache between being scored and summed.
const bundle = 32

type stripScratch struct {
	rows    [bundle][]float32
	weights [bundle]float32
	sum     []float32
	total   []float32
}

func newDesign(data *dataset.Table, threads int) *design {
	const stripValues = 1 << 16
	d := &design{data: data, strip: max(stripValues/data.Width/bundle, 4) * bundle, v: make([]float32, data.Width+1)}
	d.partial = make([][]float64, d.strips(data.Rows()))
	for i := range d.partial {
		d.partial[i] = make([]float64, data.Width+1)
	}
	d.team = team.New(min(threads, len(d.partial)))
	d.scratch = make([]stripScratch, d.team.Size())
	for i := range d.scratch {
		d.scratch[i].sum, d.scratch[i].total = make([]float32, data.Width), make([]float32, data.Width)
	}
	return d
}

func (d *design) strips(rows int) int { return (rows + d.strip - 1) / d.strip }

// score returns a row's product with d.v.
func (d *design) score(row []float32) float32 {
	return kernel.Dot(row, d.v[:len(row)]) + d.v[len(row)]
}

// times sets dst to Xv.
func (d *design) times(dst, v []float64) {
	narrow(d.v, v)
	d.team.Each(d.strips(len(dst)), func(_, job int) {
		for row := job * d.strip; row < min((job+1)*d.strip, len(dst)); row++ {
			dst[row] = float64(d.score(d.data.Row(row)))
		}
	})
}

// weightedRows lists rows with a weight each.
type weightedRows struct {
	rows    []int32
	weights []float32
	total   float64
}

func (w *weightedRows) reset() { w.rows, w.weights, w.total = w.rows[:0], w.weights[:0], 0 }

// add lists a row, unless its weight is zero.
func (w *weightedRows) add(row int, weight float64) {
	if weight != 0 {
		w.rows, w.weights = append(w.rows, int32(row)), append(w.weights, float32(weight))
		w.total += weight
	}
}

// sum sets dst to Σ weight·x, over the given rows x.
func (d *design) sum(dst []float64, over *weightedRows) {
	d.reduce(dst, over.rows, over.weights, false)
}

// curve sets dst to Σ weight·(x·v)·x, over the given rows x.
func (d *design) curve(dst []float64, over *weightedRows, v []float64) {
	narrow(d.v, v)
	d.reduce(dst, over.rows, over.weights, true)
}

func (d *design) reduce(dst []float64, rows []int32, weights []float32, scored bool) {
	strips := d.strips(len(rows))
	d.team.Each(strips, func(worker, job int) {
		start, end := job*d.strip, min((job+1)*d.strip, len(rows))
		d.reduceStrip(d.partial[job], &d.scratch[worker], rows[start:end], weights[start:end], scored)
	})
	clear(dst)
	for _, partial := range d.partial[:strips] {
		addScaled(dst, 1, partial)
	}
}

func (d *design) reduceStrip(dst []float64, s *stripScratch, rows []int32, weights []float32, scored bool) {
	clear(s.total)
	var ones float64
	for at := 0; at < len(rows); at += bundle {
		n := min(bundle, len(rows)-at)
		for k, row := range rows[at : at+n] {
			x, weight := d.data.Row(int(row)), weights[at+k]
			if scored {
				weight *= d.score(x)
			}
			s.rows[k], s.weights[k] = x, weight
			ones += float64(weight)
		}
		kernel.Combine(s.sum, s.rows[:n], s.weights[:n])
		kernel.Axpy(s.total, 1, s.sum)
	}
	for k, v := range s.total {
		dst[k] = float64(v)
	}
	dst[len(s.total)] = ones
}

// narrow sets dst to the first values of x.
func narrow(dst []float32, x []float64) {
	for k := range dst {
		dst[k] = float32(x[k])
	}
}

func dot(x, y []float64) (sum float64) {
	for k, v := range x {
		sum += v * y[k]
	}
	return sum
}

func addScaled(dst []float64, a float64, x []float64) {
	for k, v := range x {
		dst[k] += a * v
	}
}

// meanSquares estimates the mean square of each column, from a spread of rows.
func (d *design) meanSquares() []float64 {
	const sample = 1000
	squares, stride := make([]float64, d.data.Width+1), 1+d.data.Rows()/sample
	share := float64(stride) / float64(d.data.Rows())
	for row := 0; row < d.data.Rows(); row += stride {
		for k, v := range d.data.Row(row) {
			squares[k] += float64(v) * float64(v) * share
		}
	}
	squares[d.data.Width] = 1
	return squares
}
