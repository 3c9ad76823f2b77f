//go:build go1.27 && goexperiment.simd

package kernel

// finishEight stores eight sums, each of which is spread over the halves of low or high.
func finishEight(dst, bias *eight, low, high, alpha vec) {
	dst[0] = leakOne(low.ConcatPermute128Scalars(0, 2, high).Add(low.ConcatPermute128Scalars(1, 3, high)).Add(bias[0]), alpha)
}
