//go:build go1.27 && goexperiment.simd

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// doubles holds four float64s.
type doubles struct{ lo, hi archsimd.Float64x2 }

func loadDoubles(s []float64) doubles {
	return doubles{archsimd.LoadFloat64x2(s), archsimd.LoadFloat64x2(s[2:])}
}

func splatDoubles(x float64) doubles {
	v := archsimd.BroadcastFloat64x2(x)
	return doubles{v, v}
}

// rightShift is negative, since NEON shifts by a register only to the left.
func rightShift(bits int) ivec { return splatInt(int32(-bits)) }

func loadCounts(p unsafe.Pointer, spread archsimd.Int8x16, shift ivec) ivec {
	return (*archsimd.Int8x16)(p).LookupOrZero(spread).ToBits().ReshapeToUint32s().BitsToInt32().Shift(shift)
}

// scaleCounts goes by way of float32, which holds a count of 24 bits exactly.
func scaleCounts(n ivec, step, zero doubles) vec {
	f := n.ConvertToFloat32()
	lo := f.ConvertLo2ToFloat64().Mul(step.lo).Add(zero.lo).ConvertToFloat32().ToBits().ReshapeToUint64s()
	hi := f.HiToLo().ConvertLo2ToFloat64().Mul(step.hi).Add(zero.hi).ConvertToFloat32().ToBits().ReshapeToUint64s()
	return lo.InterleaveLo(hi).ReshapeToUint32s().BitsToFloat32()
}
