//go:build go1.27 && goexperiment.simd

package kernel

import (
	"simd/archsimd"

	"github.com/klauspost/cpuid/v2"
)

const (
	vectorName = "neon"
	lanes      = 4
	// A block of a product takes 24 KB, and the smallest data cache on a 64-bit Pi is 32 KB.
	blockHeight, blockDepth = 16, 96
	// A small product has at most so many strips, or so many multiplications. A
	// broadcast costs more here than on amd64.
	smallStrips, smallProducts = 1, 1 << 11
)

type (
	vec  = archsimd.Float32x4
	ivec = archsimd.Int32x4
)

func hasVectors() bool { return cpuid.CPU.Supports(cpuid.ASIMD) }

func load(p *block) vec     { return archsimd.LoadFloat32x4Array(p) }
func splat(x float32) vec   { return archsimd.BroadcastFloat32x4(x) }
func splatInt(x int32) ivec { return archsimd.BroadcastInt32x4(x) }

// loadPart loads up to a vector from s, and zeros for the rest.
func loadPart(s []float32) vec {
	v, _ := archsimd.LoadFloat32x4Part(s)
	return v
}

// These add to a running sum, which passes quickly from one multiply-add to the next.
func plusProduct(s, a, b vec) vec        { return a.MulAdd(b, s) }
func plusProducts(s, a, b, c, d vec) vec { return c.MulAdd(d, a.MulAdd(b, s)) }

// shiftLeft shifts v's bits. Given a constant, Go would broadcast it at every use.
func shiftLeft(v vec, places ivec) vec { return v.ToBits().Shift(places).BitsToFloat32() }

// sum adds the lanes of v.
func sum(v vec) float32 {
	v = v.ConcatAddPairs(v)
	return v.ConcatAddPairs(v).GetElem(0)
}

// addPairs adds neighbours, of a and then of b.
func addPairs(a, b vec) vec { return a.ConcatAddPairs(b) }

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d vec) archsimd.Float32x4 {
	return a.ConcatAddPairs(b).ConcatAddPairs(c.ConcatAddPairs(d))
}

func least(v vec) float32    { return v.ReduceMin() }
func greatest(v vec) float32 { return v.ReduceMax() }
func highest(v vec) vec      { return splat(v.ReduceMax()) }

// finishEight stores the sums in low and high.
func finishEight(dst, bias *eight, low, high, alpha vec) {
	dst[0], dst[1] = leakOne(low.Add(bias[0]), alpha), leakOne(high.Add(bias[1]), alpha)
}

// leave ends a vector kernel. NEON needs nothing done.
func leave() {}

func tallTile(_, _, _, _ cursor, _, _, _ int)                      { panic("kernel: no AVX-512") }
func doubleTile(_, _, _, _ cursor, _, _, _ int)                    { panic("kernel: no AVX-512") }
func addTwoPasses(*[2 * passWidth]float32, *terms, cursor, cursor) { panic("kernel: no AVX-512") }
