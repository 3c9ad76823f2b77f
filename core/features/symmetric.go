package features

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// leastEigenvalue is the smallest share of the largest eigenvalue that float32
// entries resolve. Smaller ones are raised to it.
const leastEigenvalue = 1e-7

// A symmetric is a symmetric matrix, with room to take functions of it.
type symmetric struct {
	n int
	kernel.Matrix
	// left and right are scratch matrices of the same size.
	left, right           kernel.Matrix
	vectors, values, work []float64
}

func newSymmetric(n int) *symmetric {
	return &symmetric{
		n: n, Matrix: kernel.NewMatrix(n, n), left: kernel.NewMatrix(n, n), right: kernel.NewMatrix(n, n),
		vectors: make([]float64, n*n), values: make([]float64, n),
		// With no more work space than this, LAPACK keeps to its unblocked code,
		// which starts no goroutines.
		work: make([]float64, 3*n),
	}
}

// unpack sets the matrix from its upper triangle.
func (m *symmetric) unpack(upper []float32) {
	for i := range m.n {
		copy(m.Row(i)[i:], upper)
		for j, v := range upper[:m.n-i] {
			m.Row(i + j)[i] = v
		}
		upper = upper[m.n-i:]
	}
}

// pack writes the upper triangle. Values off the diagonal count twice in the
// matrix's norm, and are weighted so that the vector has the same norm.
func (m *symmetric) pack(dst []float32) {
	for i := range m.n {
		row := m.Row(i)[i:]
		kernel.Rescale(dst[:len(row)], row, 0, math.Sqrt2)
		dst[0] = row[0]
		dst = dst[len(row):]
	}
}

// sandwich replaces the matrix by w·m·w.
func (m *symmetric) sandwich(w kernel.Matrix) {
	kernel.Mul(m.left, w, m.Matrix, kernel.Matrix{})
	kernel.Mul(m.Matrix, m.left, w, kernel.Matrix{})
}

// apply replaces a positive definite matrix by f of it.
func (m *symmetric) apply(f func(float64) float64) {
	for i := range m.n {
		for j, v := range m.Row(i) {
			m.vectors[i*m.n+j] = float64(v)
		}
	}
	gonum.Implementation{}.Dsyev(lapack.EVCompute, blas.Upper, m.n, m.vectors, m.n, m.values, m.work, len(m.work))
	least := max(leastEigenvalue*m.values[m.n-1], 1e-30)
	for k, value := range m.values {
		scale := float32(f(max(value, least)))
		vector, scaled := m.left.Row(k), m.right.Row(k)
		for i := range vector {
			vector[i] = float32(m.vectors[i*m.n+k])
			scaled[i] = scale * vector[i]
		}
	}
	kernel.Mul(m.Matrix, m.left.T(), m.right, kernel.Matrix{})
}
