//go:build go1.27 && goexperiment.simd

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// doubles holds four float64s.
type doubles = archsimd.Float64x4

func loadDoubles(s []float64) doubles { return archsimd.LoadFloat64x4(s) }

func rightShift(bits int) archsimd.Uint32x4 { return archsimd.BroadcastUint32x4(uint32(bits)) }

func loadCounts(p unsafe.Pointer, spread archsimd.Int8x16, shift archsimd.Uint32x4) archsimd.Int32x4 {
	return archsimd.LoadUint8x16Array((*[16]uint8)(p)).PermuteOrZero(spread).ReshapeToUint32s().BitsToInt32().ShiftRight(shift)
}

func toDoubles(n archsimd.Int32x4) doubles { return n.ConvertToFloat64() }
