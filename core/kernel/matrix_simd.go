//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() { accelerate(&deal, dealVector) }

// dealVector transposes four by four. Its last square may overlap the one before.
func dealVector(dst []float32, dstStep int, src []float32, srcStep, n int) {
	if n < 4 {
		dealScalar(dst, dstStep, src, srcStep, n)
		return
	}
	_, _ = dst[3*dstStep+n-1], src[(n-1)*srcStep+3]
	to, from := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0])
	for next := 0; next < n; next += 4 {
		j := min(next, n-4)
		a, b := archsimd.LoadInt32x4Array(four(from, j*srcStep)), archsimd.LoadInt32x4Array(four(from, (j+1)*srcStep))
		c, d := archsimd.LoadInt32x4Array(four(from, (j+2)*srcStep)), archsimd.LoadInt32x4Array(four(from, (j+3)*srcStep))
		a, b, c, d = a.InterleaveLo(c), a.InterleaveHi(c), b.InterleaveLo(d), b.InterleaveHi(d)
		a.InterleaveLo(c).StoreArray(four(to, j))
		a.InterleaveHi(c).StoreArray(four(to, j+dstStep))
		b.InterleaveLo(d).StoreArray(four(to, j+2*dstStep))
		b.InterleaveHi(d).StoreArray(four(to, j+3*dstStep))
	}
}

func four(first unsafe.Pointer, i int) *[4]int32 { return (*[4]int32)(unsafe.Add(first, i*4)) }
