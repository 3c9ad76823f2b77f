//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() { accelerate(&transposeFour, transposeFourVector) }

// transposeFourVector transposes four by four.
func transposeFourVector(dst []float32, dstStep int, src []float32, srcStep, n int) {
	whole := n &^ 3
	if whole < n {
		transposeFourScalar(dst[whole:], dstStep, src[whole*srcStep:], srcStep, n-whole)
	}
	if whole == 0 {
		return
	}
	_, _ = dst[3*dstStep+n-1], src[(n-1)*srcStep+3]
	type four = archsimd.Int32x4
	to, from, last := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), unsafe.Pointer(&dst[whole-4])
	d1, d2, d3, s1, s2, s3 := 4*dstStep, 8*dstStep, 12*dstStep, 4*srcStep, 8*srcStep, 12*srcStep
	for ; ; to, from = unsafe.Add(to, 16), unsafe.Add(from, 16*srcStep) {
		a, b, c, d := *(*four)(from), *(*four)(unsafe.Add(from, s1)), *(*four)(unsafe.Add(from, s2)), *(*four)(unsafe.Add(from, s3))
		a, b, c, d = a.InterleaveLo(c), a.InterleaveHi(c), b.InterleaveLo(d), b.InterleaveHi(d)
		a, b, c, d = a.InterleaveLo(c), a.InterleaveHi(c), b.InterleaveLo(d), b.InterleaveHi(d)
		*(*four)(to), *(*four)(unsafe.Add(to, d1)), *(*four)(unsafe.Add(to, d2)), *(*four)(unsafe.Add(to, d3)) = a, b, c, d
		if to == last {
			return
		}
	}
}
