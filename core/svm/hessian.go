package svm

import (
	"context"
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A hessian is the matrix I + Σ weight·x·xᵀ over some rows x of a design.
//
// Its systems are solved by conjugate gradients, which need only products with
// the rows. Correlated features make that slow, so whenever those products have
// cost as much as forming and factoring the matrix would, it is factored to serve
// as the preconditioner. Neither way can then lose by much more than half.
type hessian struct {
	weightedRows
	design *design
	// squares holds each column's mean square, for the diagonal preconditioner.
	squares []float64
	// factor is the Cholesky factor of an earlier matrix, if factored is set.
	factor   []float32
	factored bool
	// spent counts the multiplications since then.
	spent float64

	residual, scaled, direction, curved []float64
	solved                              []float32
	formed                              kernel.Matrix
	strips                              []kernel.Matrix
}

const (
	// maxFactored keeps the matrix and its factor within 9 MB.
	maxFactored = 1024
	// formRows is how many rows are added to the matrix at a time.
	formRows = 128
)

func newHessian(d *design) *hessian {
	width := d.data.Width + 1
	return &hessian{
		design: d, squares: d.meanSquares(),
		residual: make([]float64, width), scaled: make([]float64, width),
		direction: make([]float64, width), curved: make([]float64, width),
	}
}

// solve sets step to −H⁻¹·gradient, roughly.
func (h *hessian) solve(ctx context.Context, step, gradient []float64) error {
	clear(step)
	copy(h.residual, gradient)
	width, rows := float64(len(step)), float64(len(h.rows))
	// The matrix kernel is about six times as fast as products with a vector.
	factoring := (rows + width) * width * width / 6
	gain := 1e2
	if rows < 2*width {
		// Each of so few rows is a steep wall. A rough step runs into one, and a
		// factor is of no use once a few have come or gone.
		gain, h.factored, h.spent = 1e4, false, 0
	}
	first, last := 0.0, math.Inf(1)
	for range 20 + 4*len(step) {
		if h.spent > factoring && len(step) <= maxFactored {
			h.refactor()
			h.precondition(h.scaled, gradient)
			first, last = dot(h.scaled, gradient), math.Inf(1)
		}
		h.precondition(h.scaled, h.residual)
		square := dot(h.scaled, h.residual)
		if first = max(first, square); !(square > first/gain) || ctx.Err() != nil {
			if math.IsNaN(square) || math.IsInf(square, 0) {
				return errOverflow
			}
			break
		}
		for k, s := range h.scaled {
			h.direction[k] = square/last*h.direction[k] - s
		}
		h.design.curve(h.curved, &h.weightedRows, h.direction)
		addScaled(h.curved, 1, h.direction)
		size := square / dot(h.direction, h.curved)
		addScaled(step, size, h.direction)
		addScaled(h.residual, size, h.curved)
		last = square
		h.spent += rows * width
	}
	return ctx.Err()
}

// precondition sets dst to a cheap estimate of H⁻¹·v.
func (h *hessian) precondition(dst, v []float64) {
	if !h.factored {
		for k, square := range h.squares {
			dst[k] = v[k] / (1 + h.total*square)
		}
		return
	}
	n, x := len(v), h.solved
	for i := range n {
		x[i] = (float32(v[i]) - kernel.Dot(h.factor[i*n:][:i], x[:i])) / h.factor[i*n+i]
	}
	for i := n - 1; i >= 0; i-- {
		x[i] /= h.factor[i*n+i]
		kernel.Axpy(x[:i], -x[i], h.factor[i*n:][:i])
		dst[i] = float64(x[i])
	}
	h.spent += float64(n * n)
}

// refactor makes the present matrix the preconditioner.
func (h *hessian) refactor() {
	n, workers := len(h.squares), h.design.team.Size()
	if h.factor == nil {
		h.factor, h.solved, h.formed = make([]float32, n*n), make([]float32, n), kernel.NewMatrix(n, n)
		for range workers {
			h.strips = append(h.strips, kernel.NewMatrix(formRows, n))
		}
	}
	clear(h.formed.Values())
	h.design.team.Each(workers, func(worker, job int) { h.form(h.strips[worker], job*n/workers, (job+1)*n/workers) })
	h.factored, h.spent = true, 0
	// Rounding can leave the formed matrix indefinite, which a heavier diagonal
	// mends. If even a doubled one fails, the sums overflowed, and the NaN that is
	// left in the factor says so.
	for extra := float32(1e-6); !h.cholesky(extra) && extra < 1; {
		extra *= 10
	}
}

// cholesky factors the formed matrix, with its diagonal raised by a fraction.
func (h *hessian) cholesky(extra float32) bool {
	n := len(h.squares)
	for i := range n {
		formed, row := h.formed.Row(i), h.factor[i*n:][:n]
		for j := range i {
			row[j] = (formed[j] - kernel.Dot(row[:j], h.factor[j*n:][:j])) / h.factor[j*n+j]
		}
		row[i] = float32(math.Sqrt(float64(1 + (1+extra)*formed[i] - kernel.Dot(row[:i], row[:i]))))
		if !(row[i] > 0.5) { // The identity alone makes it 1.
			row[i] = float32(math.NaN())
			return false
		}
	}
	return true
}

// form adds up the rows from low to high of Σ weight·x·xᵀ.
func (h *hessian) form(strip kernel.Matrix, low, high int) {
	width, dst := h.design.data.Width, h.formed.Slice(low, high)
	for at := 0; at < len(h.rows) && low < high; at += formRows {
		part := strip.Slice(0, min(formRows, len(h.rows)-at))
		clear(part.Values())
		for k := range part.Rows() {
			root, row := float32(math.Sqrt(float64(h.weights[at+k]))), part.Row(k)
			kernel.Axpy(row[:width], root, h.design.data.Row(int(h.rows[at+k])))
			row[width] = root
		}
		kernel.Mul(dst, part.T().Slice(low, high), part, dst)
	}
}
