package features

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// substitutionRows is how many rows take the earlier rows' part together, as one product.
const substitutionRows = 4

// A cholesky factors positive definite matrices as Uᵀ·U, and solves with the factors.
type cholesky struct {
	// negated holds -U above its diagonal, and scales the inverse of that diagonal.
	negated kernel.Matrix
	scales  []float32
}

func newCholesky(n int) *cholesky { return &cholesky{kernel.NewMatrix(n, n), make([]float32, n)} }

func (c *cholesky) factor(upper []float32) {
	n := len(c.scales)
	for i := range n {
		row := c.negated.Row(i)
		clear(row[:i])
		upper = upper[copy(row[i:], upper):]
	}
	// Each row of -U is that of the negated matrix, plus the products of the rows above.
	for first := 0; first < n; first += substitutionRows {
		end := min(first+substitutionRows, n)
		rows, above := c.negated.Slice(first, end), c.negated.Slice(0, first)
		kernel.Rescale(rows.Values(), rows.Values(), 0, -1)
		if first > 0 {
			kernel.Mul(rows, above.Columns(first, end).T(), above, rows)
		}
		for i := first; i < end; i++ {
			row := c.negated.Row(i)
			c.scales[i] = float32(1 / math.Sqrt(max(float64(-row[i]), 1e-30)))
			clear(row[:i])
			kernel.Rescale(row, row, 0, c.scales[i])
			for j := i + 1; j < end; j++ {
				kernel.Axpy(c.negated.Row(j), row[j], row)
			}
		}
	}
}

// whiten replaces x, which is padded, by U⁻ᵀ·x. The first rows of the result depend
// on the first rows of x alone.
func (c *cholesky) whiten(x kernel.Matrix) {
	for first, n := 0, x.Rows(); first < n; first += substitutionRows {
		end := min(first+substitutionRows, n)
		if rows := x.Slice(first, end); first > 0 {
			kernel.Mul(rows, c.negated.Slice(0, first).Columns(first, end).T(), x.Slice(0, first), rows)
		}
		for i := first; i < end; i++ {
			kernel.Rescale(x.Row(i), x.Row(i), 0, c.scales[i])
			for j := i + 1; j < end; j++ {
				kernel.Axpy(x.Row(j), c.negated.Row(i)[j], x.Row(i))
			}
		}
	}
}

// solve replaces x, which is padded, by (Uᵀ·U)⁻¹·x.
func (c *cholesky) solve(x kernel.Matrix) {
	c.whiten(x)
	for end, n := x.Rows(), x.Rows(); end > 0; end -= substitutionRows {
		first := max(end-substitutionRows, 0)
		if rows := x.Slice(first, end); end < n {
			kernel.Mul(rows, c.negated.Slice(first, end).Columns(end, n), x.Slice(end, n), rows)
		}
		for i := end - 1; i >= first; i-- {
			for j := i + 1; j < end; j++ {
				kernel.Axpy(x.Row(i), c.negated.Row(i)[j], x.Row(j))
			}
			kernel.Rescale(x.Row(i), x.Row(i), 0, c.scales[i])
		}
	}
}
