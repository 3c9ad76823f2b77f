package features

import "github.com/spindle-eeg/spindle/core/kernel"

// A tangent maps covariance matrices to the tangent space at a reference, where
// straight-line distance approximates the distance between covariances that no
// mixing of the channels changes (Barachant et al., 2012).
type tangent struct {
	// whiteners holds the inverse square root of each reference.
	whiteners []kernel.Matrix
	// ridges holds the share of each reference that is added to a matrix.
	ridges          []float32
	matrix, product kernel.Matrix
	logarithm       *logarithm
}

func newTangent(whiteners, ridges []float32, n int) *tangent {
	t := &tangent{ridges: ridges, matrix: kernel.NewMatrix(n, n), product: kernel.NewMatrix(n, n), logarithm: newLogarithm(n)}
	for ; len(whiteners) > 0; whiteners = whiteners[n*n:] {
		t.whiteners = append(t.whiteners, padded(whiteners[:n*n], n))
	}
	return t
}

// project takes one matrix for each reference to its tangent vector. dst may be covariances itself.
func (t *tangent) project(dst, covariances []float32) {
	size := triangle(t.matrix.Rows())
	for i, whitener := range t.whiteners {
		unpack(t.matrix, covariances[i*size:])
		kernel.Mul(t.product, whitener, t.matrix, kernel.Matrix{})
		kernel.Mul(t.matrix, t.product, whitener, kernel.Matrix{})
		for row := range t.matrix.Rows() {
			t.matrix.Row(row)[row] += t.ridges[i]
		}
		t.logarithm.apply(t.matrix)
		vectorise(dst[i*size:], t.matrix)
	}
}

// fitWhiteners takes as references the means of the first few n by n matrices in each row.
func fitWhiteners(rows Rows, n, matrices int, eigen eigenSolver) (whiteners []float32) {
	mean := make([]float32, matrices*triangle(n))
	for i := range rows.len() {
		kernel.Axpy(mean, 1/float32(rows.len()), rows.row(i)[:len(mean)])
	}
	for ; len(mean) > 0; mean = mean[triangle(n):] {
		whiteners = append(whiteners, eigen.inverseRoot(mean, n)...)
	}
	return whiteners
}

// tangentLearner is for measurements that are covariances of the channels, one for each ridge.
func tangentLearner(ridges func(Shape) []float32) *learner {
	return &learner{
		measured: func(s Shape) int { return len(ridges(s)) * triangle(s.Channels) },
		weights:  func(s Shape) int { return len(ridges(s)) * s.Channels * s.Channels },
		fit: func(s Shape, rows Rows, eigen eigenSolver) []float32 {
			return fitWhiteners(rows, s.Channels, len(ridges(s)), eigen)
		},
		newProject: func(s Shape, weights []float32) func(dst, measured []float32) {
			return newTangent(weights, ridges(s), s.Channels).project
		},
	}
}

// noRidge is for a single matrix that was shrunk when it was measured.
func noRidge(Shape) []float32 { return []float32{0} }
