//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "math"

func init() {
	accelerate(&gaussian, gaussianVector)
	accelerate(&combine, combineVector)
}

// gaussianVector is expVector without the care for range and NaN that a kernel
// value does not need, which halves its work.
func gaussianVector(dst, x []float32, shift float32) {
	var last partStrip
	by := splat(shift)
	ds, dst := strips(dst)
	xs, x := strips(x)
	gaussianStrips(ds, xs, by)
	if len(x) > 0 {
		last.load(x)
		gaussianStrips(last[:], last[:], by)
		last.store(dst)
	}
	leave()
}

func gaussianStrips(dst, x []strip, shift vec) {
	var zero vec
	low, places := splat(gaussianFloor), splatInt(mantissaBits)
	log2e, round, minusLn2 := splat(math.Log2E), splat(rounder), splat(-math.Ln2)
	c2, c3, c4, c5 := splat(exp2), splat(exp3), splat(exp4), splat(exp5)
	dst = dst[:len(x)]
	for i := range x {
		u, v := x[i][0], x[i][1]
		u, v = u.Add(shift), v.Add(shift)
		u, v = u.Max(low), v.Max(low)
		u, v = u.Min(zero), v.Min(zero)
		m, n := u.MulAdd(log2e, round), v.MulAdd(log2e, round)
		p, q := m.Sub(round), n.Sub(round)
		u, v = p.MulAdd(minusLn2, u), q.MulAdd(minusLn2, v)
		p, q = u.MulAdd(c5, c4), v.MulAdd(c5, c4)
		uu, vv := u.Mul(u), v.Mul(v)
		p, q = p.MulAdd(u, c3), q.MulAdd(v, c3)
		p, q = p.MulAdd(u, c2), q.MulAdd(v, c2)
		m, n = shiftLeft(m, places), shiftLeft(n, places)
		p, q = p.MulAdd(uu, u), q.MulAdd(vv, v)
		dst[i][1], dst[i][0] = q.MulAdd(n, n), p.MulAdd(m, m) // 2ⁿ·(eʳ − 1) + 2ⁿ
	}
}

func combineVector(dst []float32, rows *[combineRows][]float32, weights *[combineRows]float32) {
	w0, w1, w2, w3 := splat(weights[0]), splat(weights[1]), splat(weights[2]), splat(weights[3])
	w4, w5, w6, w7 := splat(weights[4]), splat(weights[5]), splat(weights[6]), splat(weights[7])
	d, tail := strips(dst)
	along := func(k int) []strip { return stripsLike(d, rows[k]) }
	r0, r1, r2, r3, r4, r5, r6, r7 := along(0), along(1), along(2), along(3), along(4), along(5), along(6), along(7)
	for i := range d {
		s, t, a, b, c, e := d[i][0], d[i][1], r0[i][0], r0[i][1], r1[i][0], r1[i][1]
		s, t = a.MulAdd(w0, s), b.MulAdd(w0, t)
		a, b = r2[i][0], r2[i][1]
		s, t = c.MulAdd(w1, s), e.MulAdd(w1, t)
		c, e = r3[i][0], r3[i][1]
		s, t = a.MulAdd(w2, s), b.MulAdd(w2, t)
		a, b = r4[i][0], r4[i][1]
		s, t = c.MulAdd(w3, s), e.MulAdd(w3, t)
		c, e = r5[i][0], r5[i][1]
		s, t = a.MulAdd(w4, s), b.MulAdd(w4, t)
		a, b = r6[i][0], r6[i][1]
		s, t = c.MulAdd(w5, s), e.MulAdd(w5, t)
		c, e = r7[i][0], r7[i][1]
		s, t = a.MulAdd(w6, s), b.MulAdd(w6, t)
		d[i][1], d[i][0] = e.MulAdd(w7, t), c.MulAdd(w7, s)
	}
	for i := len(dst) - len(tail); i < len(dst); i += lanes {
		s := loadPart(dst[i:])
		for k := range rows {
			s = loadPart(rows[k][i:]).MulAdd(splat(weights[k]), s)
		}
		s.StorePart(dst[i:])
	}
	leave()
}
