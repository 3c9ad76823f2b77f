//go:build go1.27 && goexperiment.simd

package quant

import (
	"simd/archsimd"

	"github.com/klauspost/cpuid/v2"
)

const lanes = 8

type (
	floats = archsimd.Float32x8
	ints   = archsimd.Int32x8
	bytes  = archsimd.Int8x32
)

func hasVectors() bool { return cpuid.CPU.Supports(cpuid.AVX2) }

func loadFloats(p *[lanes]float32) floats { return archsimd.LoadFloat32x8Array(p) }
func loadBytes(p *[span]int8) bytes       { return archsimd.LoadInt8x32Array(p) }
func splat(x float32) floats              { return archsimd.BroadcastFloat32x8(x) }
func splatInt(x int32) ints               { return archsimd.BroadcastInt32x8(x) }

func greatest(v ints) int32 {
	h := v.GetLo().Max(v.GetHi())
	h = h.Max(h.PermuteScalars(2, 3, 0, 1))
	return h.Max(h.PermuteScalars(1, 0, 3, 2)).GetElem(0)
}

// A widener holds what products needs to be kept in a register.
type widener = archsimd.Int16x16

func newWidener() widener { return archsimd.BroadcastInt16x16(1) }

// products returns lanes that add up to w·x. VPMADDUBSW takes one side unsigned,
// so the signs of x are moved to w.
func products(w, x bytes, ones widener) ints {
	return x.Abs().ToBits().DotProductPairsSaturated(w.MulSign(x)).DotProductPairs(ones)
}

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d ints) archsimd.Int32x4 {
	s := a.ConcatAddPairsGrouped(b).ConcatAddPairsGrouped(c.ConcatAddPairsGrouped(d))
	return s.GetLo().Add(s.GetHi())
}

// leave must end every vector function, or the scalar code after it may crawl.
func leave() { archsimd.ClearAVXUpperBits() }
