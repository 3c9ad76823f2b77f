//go:build go1.27 && goexperiment.simd

package kernel

import (
	"simd/archsimd"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

const (
	vectorName = "avx2"
	lanes      = 8
	// page is the least memory, in bytes, that is mapped together.
	page = 4096
	// A block of a product takes 16 KB, which leaves half of the smallest data cache to the strips.
	blockHeight, blockDepth = 8, 64
	// A small product has at most so many strips, or so many multiplications.
	smallStrips, smallProducts = 2, 1 << 14
)

type (
	vec  = archsimd.Float32x8
	ivec = archsimd.Int32x8
)

func hasVectors() bool { return cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) }

func load(p *block) vec     { return archsimd.LoadFloat32x8Array(p) }
func splat(x float32) vec   { return archsimd.BroadcastFloat32x8(x) }
func splatInt(x int32) ivec { return archsimd.BroadcastInt32x8(x) }

// loadPart loads up to a vector from s, and zeros for the rest. The library's
// function reads a whole vector and then masks it, which faults if the memory
// after s is not mapped, so it is kept from crossing into another page.
func loadPart(s []float32) vec {
	if uintptr(unsafe.Pointer(unsafe.SliceData(s)))%page > page-lanes*4 {
		return loadSingly(s)
	}
	v, _ := archsimd.LoadFloat32x8Part(s)
	return v
}

// loadSingly is rare, and so stays out of line.
//
//go:noinline
func loadSingly(s []float32) (v vec) {
	numbers := load(&laneNumbers).ToBits().BitsToInt32()
	for i := range min(len(s), lanes) {
		v = splat(s[i]).IfElse(numbers.Equal(splatInt(int32(i))), v)
	}
	return v
}

// These add to a running sum, which waits less for an addition than for a multiply-add.
func plusProduct(s, a, b vec) vec        { return s.Add(a.Mul(b)) }
func plusProducts(s, a, b, c, d vec) vec { return s.Add(a.MulAdd(b, c.Mul(d))) }

func shiftLeft(v vec, places ivec) vec { return v.ToBits().ShiftLeft(places.ToBits()).BitsToFloat32() }

// sum adds the lanes of v.
func sum(v vec) float32 {
	h := v.GetLo().Add(v.GetHi())
	h = h.ConcatAddPairs(h)
	return h.ConcatAddPairs(h).GetElem(0)
}

// addPairs adds neighbours, of a and then of b, within each half.
func addPairs(a, b vec) vec {
	return a.ConcatPermuteScalarsGrouped(0, 2, 4, 6, b).Add(a.ConcatPermuteScalarsGrouped(1, 3, 5, 7, b))
}

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d vec) archsimd.Float32x4 {
	s := addPairs(addPairs(a, b), addPairs(c, d))
	return s.GetLo().Add(s.GetHi())
}

func least(v vec) float32 {
	h := v.GetLo().Min(v.GetHi())
	h = h.Min(h.ConcatPermuteScalars(2, 3, 0, 1, h))
	return h.Min(h.ConcatPermuteScalars(1, 0, 3, 2, h)).GetElem(0)
}

// highest returns a vector whose first lane is the greatest of v's.
func highest(v vec) archsimd.Float32x4 {
	h := v.GetLo().Max(v.GetHi())
	h = h.Max(h.ToBits().PermuteScalars(2, 3, 0, 1).BitsToFloat32())
	return h.Max(h.ToBits().PermuteScalars(1, 0, 3, 2).BitsToFloat32())
}

func greatest(v vec) float32 { return highest(v).GetElem(0) }

// finishEight stores eight sums, each of which is spread over the halves of low or high.
func finishEight(dst, bias *eight, low, high, alpha vec) {
	dst[0] = leakOne(low.ConcatPermute128Scalars(0, 2, high).Add(low.ConcatPermute128Scalars(1, 3, high)).Add(bias[0]), alpha)
}

// leave must end every vector kernel. Go's scalar arithmetic is SSE, which can
// run fifty times slower while the upper halves of the registers are in use.
func leave() { archsimd.ClearAVXUpperBits() }
