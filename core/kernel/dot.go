package kernel

import (
	"math"
	"slices"
)

var (
	dot  = dotScalar
	axpy = axpyScalar
)

// Dot returns the inner product of x and y.
func Dot(x, y []float32) float32 {
	mustMatch(len(x), len(y))
	return dot(x, y)
}

// Axpy adds a·x to dst.
func Axpy(dst []float32, a float32, x []float32) {
	mustMatch(len(dst), len(x))
	axpy(dst, a, x)
}

// FirstNonFinite returns the index of the first NaN or infinity in x, or -1.
func FirstNonFinite(x []float32) int {
	// A finite sum of squares clears them all at the vector kernels' speed.
	if dot(x, x) <= math.MaxFloat32 {
		return -1
	}
	return slices.IndexFunc(x, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
}

func dotScalar(x, y []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyScalar(dst []float32, a float32, x []float32) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] += a * v
	}
}
