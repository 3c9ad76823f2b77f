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

// eigen returns the eigenvalues, the largest first, and their vectors as rows.
func eigen(upper []float32, n int) (values []float64, vectors []float32) {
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
func inverseRoot(upper []float32, n int) []float32 {
	values, vectors := eigen(upper, n)
	scaled := padded(vectors, n)
	for k, value := range values {
		kernel.Rescale(scaled.Row(k), scaled.Row(k), 0, float32(1/math.Sqrt(max(value, leastEigenvalue*values[0], 1e-30))))
	}
	root := make([]float32, n*n)
	kernel.Mul(kernel.View(root, n), kernel.View(vectors, n).T(), scaled, kernel.Matrix{})
	return root
}

// cholesky replaces a positive definite matrix by the upper triangle U of its
// factors Uᵀ·U, with each element of the diagonal inverted.
func cholesky(upper []float32, n int) {
	for ; n > 0; n-- {
		row, rest := upper[:n], upper[n:]
		inverse := float32(1 / math.Sqrt(max(float64(row[0]), 1e-30)))
		kernel.Rescale(row, row, 0, inverse)
		row[0] = inverse
		for i := 1; i < n; i++ {
			kernel.Axpy(rest[:n-i], -row[i], row[i:])
			rest = rest[n-i:]
		}
		upper = upper[n:]
	}
}

// whiten replaces the n rows of x by U⁻ᵀ·x, for a factor from cholesky. The first
// rows of the result depend on the first rows of x alone.
func whiten(x, factor []float32, n int) {
	length := len(x) / n
	for ; n > 0; n, x, factor = n-1, x[length:], factor[n:] {
		row := x[:length]
		kernel.Rescale(row, row, 0, factor[0])
		for i := 1; i < n; i++ {
			kernel.Axpy(x[i*length:][:length], -factor[i], row)
		}
	}
}

// solve replaces the n rows of x by (Uᵀ·U)⁻¹·x, for a factor from cholesky.
func solve(x, factor []float32, n int) {
	whiten(x, factor, n)
	length := len(x) / n
	for i := n - 1; i >= 0; i-- {
		u, row := factor[len(factor)-triangle(n-i):][:n-i], x[i*length:][:length]
		for j := 1; j < len(u); j++ {
			kernel.Axpy(row, -u[j], x[(i+j)*length:][:length])
		}
		kernel.Rescale(row, row, 0, u[0])
	}
}
