//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() { accelerate(&gram, gramVector) }

// gramVector takes two rows with four others at a time. The last row stands in for
// any that are missing, and what it gives lands in dst's padding.
func gramVector(dst, x Matrix) {
	if x.cols < lanes {
		gramScalar(dst, x)
		return
	}
	last := x.rows - 1
	row := func(i int) unsafe.Pointer { return unsafe.Pointer(&x.data[min(i, last)*x.rowStep]) }
	for i := 0; i <= last; i += 2 {
		upper, lower := dst.data[i*dst.rowStep:], dst.data[min(i+1, last)*dst.rowStep:]
		for j := i &^ 3; j <= last; j += 4 {
			gramTile((*[4]float32)(upper[j:]), (*[4]float32)(lower[j:]), row(i), row(i+1), row(j), row(j+1), row(j+2), row(j+3), x.cols)
		}
	}
	leave()
}

// gramTile sets upper and lower to the products of a and b with each of p, q, r and s.
func gramTile(upper, lower *[4]float32, a, b, p, q, r, s unsafe.Pointer, n int) {
	// The last vector overlaps the others, and counts only for what they leave out.
	at, whole := 4*(n-lanes), 4*((n-1)&^(lanes-1))
	keep := load((*block)(onesThenZeros[:lanes])).Sub(leadingOnes(-n & (lanes - 1)))
	x, y := (*vec)(unsafe.Add(a, at)).Mul(keep), (*vec)(unsafe.Add(b, at)).Mul(keep)
	e, f, g, h := *(*vec)(unsafe.Add(p, at)), *(*vec)(unsafe.Add(q, at)), *(*vec)(unsafe.Add(r, at)), *(*vec)(unsafe.Add(s, at))
	c00, c01, c02, c03, c10, c11, c12, c13 := x.Mul(e), x.Mul(f), x.Mul(g), x.Mul(h), y.Mul(e), y.Mul(f), y.Mul(g), y.Mul(h)
	for at = 0; at < whole; at += 4 * lanes {
		x, y = *(*vec)(unsafe.Add(a, at)), *(*vec)(unsafe.Add(b, at))
		e, f = *(*vec)(unsafe.Add(p, at)), *(*vec)(unsafe.Add(q, at))
		c00, c10, c01, c11 = e.MulAdd(x, c00), e.MulAdd(y, c10), f.MulAdd(x, c01), f.MulAdd(y, c11)
		g, h = *(*vec)(unsafe.Add(r, at)), *(*vec)(unsafe.Add(s, at))
		c02, c12, c03, c13 = g.MulAdd(x, c02), g.MulAdd(y, c12), h.MulAdd(x, c03), h.MulAdd(y, c13)
	}
	*(*archsimd.Float32x4)(unsafe.Pointer(upper)) = sumEach(c00, c01, c02, c03)
	*(*archsimd.Float32x4)(unsafe.Pointer(lower)) = sumEach(c10, c11, c12, c13)
}
