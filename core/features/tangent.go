package features

import "github.com/spindle-eeg/spindle/core/kernel"

// A tangent maps covariance matrices to the tangent space at a reference, where
// straight-line distance approximates the distance between covariances that no
// mixing of the channels changes (Barachant et al., 2012).
type tangent struct {
	// whiteners holds the inverse square root of each reference.
	whiteners       []kernel.Matrix
	matrix, product kernel.Matrix
	logarithm       *logarithm
}

func newTangent(whiteners []float32, n int) *tangent {
	t := &tangent{matrix: kernel.NewMatrix(n, n), product: kernel.NewMatrix(n, n), logarithm: newLogarithm(n)}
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

// tangentLearner is for measurements that are so many covariances of the channels.
func tangentLearner(matrices func(Shape) int) *learner {
	return &learner{
		measured: func(s Shape) int { return matrices(s) * triangle(s.Channels) },
		weights:  func(s Shape) int { return matrices(s) * s.Channels * s.Channels },
		fit: func(s Shape, rows Rows, eigen eigenSolver) []float32 {
			return fitWhiteners(rows, s.Channels, matrices(s), eigen)
		},
		newProject: func(s Shape, weights []float32) func(dst, measured []float32) {
			return newTangent(weights, s.Channels).project
		},
	}
}
