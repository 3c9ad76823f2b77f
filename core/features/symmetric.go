package features

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A symmetric matrix is passed as its upper triangle, row by row.

// triangle is the number of distinct values in a symmetric n by n matrix.
func triangle(n int) int { return n * (n + 1) / 2 }

// unpack sets a matrix from its upper triangle.
func unpack(m kernel.Matrix, upper []float32) {
	n, values := m.Rows(), m.Values()
	stride := len(values) / n
	for i := range n {
		for j, v := range upper[:n-i] {
			values[i*stride+i+j], values[(i+j)*stride+i] = v, v
		}
		upper = upper[n-i:]
	}
}

// pack writes a matrix's upper triangle, times a scale.
func pack(dst []float32, m kernel.Matrix, scale float32) {
	upper := dst[:0]
	for i := range m.Rows() {
		upper = append(upper, m.Row(i)[i:]...)
	}
	kernel.Rescale(upper, upper, 0, scale)
}

// vectorise is pack with the values off the diagonal, which count twice in the
// matrix's norm, weighted so that the vector has the same norm.
func vectorise(dst []float32, m kernel.Matrix) {
	pack(dst, m, math.Sqrt2)
	for i := range m.Rows() {
		dst[0], dst = m.Row(i)[i], dst[m.Rows()-i:]
	}
}

// padded copies rows of so many values into a matrix that can be the right operand of kernel.Mul.
func padded(values []float32, columns int) kernel.Matrix {
	m := kernel.NewMatrix(len(values)/columns, columns)
	m.Copy(kernel.View(values, columns))
	return m
}

// An eigenSolver returns the eigenvalues, the largest first, and their vectors as rows.
// Only Learn names one, so a program that just runs models does not link LAPACK.
type eigenSolver func(upper []float32, n int) (values []float64, vectors []float32)

func eigenLAPACK(upper []float32, n int) (values []float64, vectors []float32) {
	square, ascending, work := make([]float64, n*n), make([]float64, n), make([]float64, 3*n)
	for i := range n {
		for j, v := range upper[:n-i] {
			square[i*n+i+j] = float64(v)
		}
		upper = upper[n-i:]
	}
	gonum.Implementation{}.Dsyev(lapack.EVCompute, blas.Upper, n, square, n, ascending, work, len(work))
	for k := n - 1; k >= 0; k-- {
		values = append(values, ascending[k])
		for i := range n {
			vectors = append(vectors, float32(square[i*n+k]))
		}
	}
	return values, vectors
}

// inverseRoot returns the whole inverse square root of a covariance, which whitens it.
func (eigen eigenSolver) inverseRoot(upper []float32, n int) []float32 {
	values, vectors := eigen(upper, n)
	scaled := padded(vectors, n)
	for k, value := range values {
		kernel.Rescale(scaled.Row(k), scaled.Row(k), 0, float32(1/math.Sqrt(max(value, leastEigenvalue*values[0], 1e-30))))
	}
	root := make([]float32, n*n)
	kernel.Mul(kernel.View(root, n), kernel.View(vectors, n).T(), scaled, kernel.Matrix{})
	return root
}
