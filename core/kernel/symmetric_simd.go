//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() {
	accelerate(&sumRows, sumRowsVector)
	accelerate(&downdate, downdateVector)
	accelerate(&decayRows, decayRowsVector)
}

// A wideStrip is two vectors of float64. The loops take one down all the rows.
type wideStrip = [2]wideVec

func wideStripAt(s []float64, i int) *wideStrip { return (*wideStrip)(unsafe.Pointer(&s[i])) }

func sumRowsVector(dst, rows []float64, stride int, weights []float64) {
	for j := 0; j < len(dst); j += 2 * wideLanes {
		var s0, s1, s2, s3 wideVec
		p, x := unsafe.Pointer(&rows[j]), (*[2]float64)(weights)
		for n := len(weights); ; p, x = unsafe.Add(p, 16*stride), next(x) {
			u, v := splatBoth(x)
			a, b := (*wideStrip)(p), (*wideStrip)(unsafe.Add(p, 8*stride))
			a0, a1, b0, b1 := a[0], a[1], b[0], b[1]
			s0, s1, s2, s3 = a0.MulAdd(u, s0), a1.MulAdd(u, s1), b0.MulAdd(v, s2), b1.MulAdd(v, s3)
			if n -= 2; n == 0 {
				break
			}
		}
		to := wideStripAt(dst, j)
		to[0], to[1] = s0.Add(s2), s1.Add(s3)
	}
	leave()
}

func downdateVector(rows []float64, stride int, v, w []float64, first int) {
	var zero wideVec
	for j := 0; j < len(v); j += 2 * wideLanes {
		vs, ws := wideStripAt(v, j), wideStripAt(w, j)
		v0, v1, w0, w1 := zero.Sub(vs[0]), zero.Sub(vs[1]), zero.Sub(ws[0]), zero.Sub(ws[1])
		row, x, y := wideStripAt(rows, j), &v[first], &w[first]
		for n := len(v) - first; ; row, x, y = (*wideStrip)(unsafe.Add(unsafe.Pointer(row), 8*stride)), next(x), next(y) {
			a, b, xs, ys := row[0], row[1], splatWide(*x), splatWide(*y)
			a, b = xs.MulAdd(w0, a), xs.MulAdd(w1, b)
			a, b = ys.MulAdd(v0, a), ys.MulAdd(v1, b)
			row[1], row[0] = b, a
			if n--; n == 0 {
				break
			}
		}
	}
	leave()
}

func decayRowsVector(sums, rows, ratios []float32) {
	floor, step := splat(decayFloor), 4*len(ratios)
	for i := 0; i < len(sums); i += DecayTile {
		var s0, s1, s2, s3 vec
		p, ratio := unsafe.Pointer(&rows[i*len(ratios)]), (*vec)(unsafe.Pointer(&ratios[0]))
		for n := len(ratios); ; p, ratio = unsafe.Add(p, 4*lanes), next(ratio) {
			r0, r1, r2, r3 := (*vec)(p), (*vec)(unsafe.Add(p, step)), (*vec)(unsafe.Add(p, 2*step)), (*vec)(unsafe.Add(p, 3*step))
			a, b, c, d, r := *r0, *r1, *r2, *r3, *ratio
			a, b, c, d = a.MulAdd(r, floor), b.MulAdd(r, floor), c.MulAdd(r, floor), d.MulAdd(r, floor)
			s0, s1, s2, s3 = s0.Add(a), s1.Add(b), s2.Add(c), s3.Add(d)
			*r3, *r2, *r1, *r0 = d, c, b, a
			if n -= lanes; n == 0 {
				break
			}
		}
		*(*archsimd.Float32x4)(unsafe.Pointer(&sums[i])) = sumEach(s0, s1, s2, s3)
	}
	leave()
}
