//go:build go1.27 && goexperiment.simd

package kernel

// finishEight stores the sums in low and high.
func finishEight(dst, bias *eight, low, high, alpha vec) {
	dst[0], dst[1] = leakOne(low.Add(bias[0]), alpha), leakOne(high.Add(bias[1]), alpha)
}
