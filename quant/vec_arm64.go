//go:build go1.27 && goexperiment.simd

package quant

import (
	"simd/archsimd"

	"github.com/klauspost/cpuid/v2"
)

const lanes = 4

type (
	floats = archsimd.Float32x4
	ints   = archsimd.Int32x4
	bytes  = archsimd.Int8x16
)

func hasVectors() bool { return cpuid.CPU.Supports(cpuid.ASIMD) }

func loadFloats(p *[lanes]float32) floats { return archsimd.LoadFloat32x4Array(p) }
func loadBytes(p *[span]int8) bytes       { return archsimd.LoadInt8x16Array(p) }
func splat(x float32) floats              { return archsimd.BroadcastFloat32x4(x) }
func splatInt(x int32) ints               { return archsimd.BroadcastInt32x4(x) }

func greatest(v ints) int32 { return v.ReduceMax() }

// A widener is empty here: NEON widens with no constant.
type widener struct{}

func newWidener() widener { return widener{} }

// products returns lanes that add up to w·x. Go has no SDOT, SMLAL or SADALP.
func products(w, x bytes, _ widener) ints {
	pairs := w.MulWidenLo(x).Add(w.HiToLo().MulWidenLo(x.HiToLo()))
	return pairs.ExtendLo4ToInt32().Add(pairs.HiToLo().ExtendLo4ToInt32())
}

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d ints) ints { return a.ConcatAddPairs(b).ConcatAddPairs(c.ConcatAddPairs(d)) }

// leave ends a vector function. NEON needs nothing done.
func leave() {}
