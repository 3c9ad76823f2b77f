//go:build go1.27 && goexperiment.simd

package kernel

import (
	"os"
	"simd/archsimd"
	"unsafe"
)

// avx512 says whether dot products may take 16 lanes. No other loop gains enough
// from them to be written again.
var avx512 = archsimd.X86.AVX512() && os.Getenv("SPINDLE_KERNEL") != "avx2"

func eightsFor(in int) (int, eightsKernel) {
	if avx512 && in >= 32 {
		return 16, denseEightsAVX512
	}
	return lanes, denseEightsVector
}

// finishEight stores eight sums, each of which is spread over the halves of low or high.
func finishEight(dst, bias *eight, low, high, alpha vec) {
	dst[0] = leakOne(low.ConcatPermute128Scalars(0, 2, high).Add(low.ConcatPermute128Scalars(1, 3, high)).Add(bias[0]), alpha)
}

type wide = archsimd.Float32x16

func addWidePairs(a, b wide) wide {
	return a.ConcatPermuteScalarsGrouped(0, 2, 4, 6, b).Add(a.ConcatPermuteScalarsGrouped(1, 3, 5, 7, b))
}

// denseEightsAVX512 is denseEightsVector on 16 lanes.
func denseEightsAVX512(p *Packed, dst, x *float32, j, count int, slope float32) {
	const lanes = 16
	alpha, end := splat(slope), at[wide](x, p.in-lanes)
	to, bias, steps := at[eight](dst, j), at[eight](unsafe.SliceData(p.bias), j), p.eights.steps
	for w := at[[8]wide](unsafe.SliceData(p.eights.weights), j*steps*lanes); ; to, bias = next(to), next(bias) {
		last := *end
		s0, s1, s2, s3 := last.Mul(w[0]), last.Mul(w[1]), last.Mul(w[2]), last.Mul(w[3])
		s4, s5, s6, s7 := last.Mul(w[4]), last.Mul(w[5]), last.Mul(w[6]), last.Mul(w[7])
		w = next(w)
		for v, left := at[wide](x, 0), steps; ; v = next(v) {
			x := *v
			s0, s1, s2, s3 = s0.Add(x.Mul(w[0])), s1.Add(x.Mul(w[1])), s2.Add(x.Mul(w[2])), s3.Add(x.Mul(w[3]))
			s4, s5, s6, s7 = s4.Add(x.Mul(w[4])), s5.Add(x.Mul(w[5])), s6.Add(x.Mul(w[6])), s7.Add(x.Mul(w[7]))
			if w, left = next(w), left-1; left == 1 {
				break
			}
		}
		low, high := addWidePairs(addWidePairs(s0, s1), addWidePairs(s2, s3)), addWidePairs(addWidePairs(s4, s5), addWidePairs(s6, s7))
		finishEight(to, bias, low.GetLo().Add(low.GetHi()), high.GetLo().Add(high.GetHi()), alpha)
		if count -= 8; count == 0 {
			break
		}
	}
	leave()
}
