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

// rightShift is negative, since NEON shifts by a register only to the left.
func rightShift(bits int) ivec { return splatInt(int32(-bits)) }

func loadCounts(p unsafe.Pointer, spread archsimd.Int8x16, shift ivec) ivec {
	return (*archsimd.Int8x16)(p).LookupOrZero(spread).ToBits().ReshapeToUint32s().BitsToInt32().Shift(shift)
}

// toDoubles goes by way of float32, which holds a count of 24 bits exactly.
func toDoubles(n ivec) doubles {
	f := n.ConvertToFloat32()
	return doubles{f.ConvertLo2ToFloat64(), f.HiToLo().ConvertLo2ToFloat64()}
}

func (d doubles) Mul(e doubles) doubles { return doubles{d.lo.Mul(e.lo), d.hi.Mul(e.hi)} }
func (d doubles) Add(e doubles) doubles { return doubles{d.lo.Add(e.lo), d.hi.Add(e.hi)} }

func (d doubles) ConvertToFloat32() vec {
	lo, hi := d.lo.ConvertToFloat32().ToBits().ReshapeToUint64s(), d.hi.ConvertToFloat32().ToBits().ReshapeToUint64s()
	return lo.InterleaveLo(hi).ReshapeToUint32s().BitsToFloat32()
}
