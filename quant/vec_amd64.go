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
	shorts = archsimd.Int16x16
	bytes  = archsimd.Int8x32
)

func hasVectors() bool { return cpuid.CPU.Supports(cpuid.AVX2) }

func splat(x float32) floats { return archsimd.BroadcastFloat32x8(x) }
func splatInt(x int32) ints  { return archsimd.BroadcastInt32x8(x) }

// greatest gives every lane the greatest of them.
func greatest(v ints) ints {
	v = v.Max(v.ConcatPermute128Scalars(1, 0, v))
	v = v.Max(v.PermuteScalarsGrouped(2, 3, 0, 1))
	return v.Max(v.PermuteScalarsGrouped(1, 0, 3, 2))
}

func firstFour(v floats) four { return v.GetLo() }

// narrow takes the low byte of each lane. It makes the four bytes of a lane from
// the same lane of each vector, which needs no shuffle, and a sum has no order.
func narrow(a, b, c, d archsimd.Uint32x8) bytes {
	ab := a.ShiftAllLeft(24).ShiftAllRight(24).Or(b.ShiftAllLeft(24).ShiftAllRight(16))
	return ab.Or(c.ShiftAllLeft(24).ShiftAllRight(8).Or(d.ShiftAllLeft(24))).ReshapeToUint8s().BitsToInt8()
}

// narrowed is where narrow puts the k-th value.
func narrowed(k int) int { return k%lanes*4 + k/lanes }

// pairs returns, for each of four weights w, lanes that add up to w·x. VPMADDUBSW
// takes one side unsigned, so the signs of x are moved to w.
func pairs(a, b, c, d, x bytes) (_, _, _, _ shorts) {
	size := x.Abs().ToBits()
	return size.DotProductPairsSaturated(a.MulSign(x)), size.DotProductPairsSaturated(b.MulSign(x)),
		size.DotProductPairsSaturated(c.MulSign(x)), size.DotProductPairsSaturated(d.MulSign(x))
}

// A widener holds what addWide needs to be kept in a register.
type widener = shorts

func newWidener() widener { return archsimd.BroadcastInt16x16(1) }

// addWide adds to each of four sums lanes with the same total as a, b, c or d.
func addWide(s, t, u, v ints, a, b, c, d shorts, ones widener) (_, _, _, _ ints) {
	return s.Add(a.DotProductPairs(ones)), t.Add(b.DotProductPairs(ones)), u.Add(c.DotProductPairs(ones)), v.Add(d.DotProductPairs(ones))
}

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d ints) archsimd.Int32x4 {
	s := a.ConcatAddPairsGrouped(b).ConcatAddPairsGrouped(c.ConcatAddPairsGrouped(d))
	return s.GetLo().Add(s.GetHi())
}

// leave must end every vector function, or the scalar code after it may crawl.
func leave() { archsimd.ClearAVXUpperBits() }
