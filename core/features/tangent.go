package features

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A tangent maps covariance matrices to the tangent space at a reference, where
// straight-line distance approximates the distance between covariances that no
// mixing of the channels changes (Barachant et al., 2012).
type tangent struct {
	whitener kernel.Matrix
	matrix   *symmetric
}

func newTangent(whitener []float32) *tangent {
	n := side(whitener)
	t := &tangent{whitener: kernel.NewMatrix(n, n), matrix: newSymmetric(n)}
	t.whitener.Copy(kernel.View(whitener, n))
	return t
}

// project takes an upper triangle to its tangent vector. dst may be upper itself.
func (t *tangent) project(dst, upper []float32) {
	t.matrix.unpack(upper)
	t.matrix.sandwich(t.whitener)
	t.matrix.apply(math.Log)
	t.matrix.pack(dst)
}

// fitWhitener returns the inverse square root of the rows' mean covariance.
func fitWhitener(rows selection) []float32 {
	n := triangleSide(rows.width)
	mean := make([]float32, rows.width)
	for i := range rows.len() {
		kernel.Axpy(mean, 1/float32(rows.len()), rows.row(i))
	}
	m := newSymmetric(n)
	m.unpack(mean)
	m.apply(func(v float64) float64 { return 1 / math.Sqrt(v) })
	whitener := make([]float32, n*n)
	kernel.View(whitener, n).Copy(m.Matrix)
	return whitener
}

func (t *tangent) projectAll(rows selection) selection {
	projected := selection{x: make([]float32, rows.len()*rows.width), width: rows.width}
	for i := range rows.len() {
		t.project(projected.row(i), rows.row(i))
	}
	return projected
}

// triangleSide is the inverse of triangle.
func triangleSide(values int) int { return int(math.Sqrt(float64(2 * values))) }
