//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "math"

func init() {
	accelerate(&exp, expVector)
	accelerate(&log, logVector)
}

func expVector(dst, x []float32) {
	var last partStrip
	ds, dst := strips(dst)
	xs, x := strips(x)
	expStrips(ds, xs)
	if len(x) > 0 {
		last.load(x)
		expStrips(last[:], last[:])
		last.store(dst)
	}
	leave()
}

// expStrips puts NaN back at the end, since Min can lose it on amd64.
func expStrips(dst, x []strip) {
	low, high := splat(expLow), splat(expHigh)
	log2e, round, places := splat(math.Log2E), splat(rounder), splatInt(mantissaBits)
	minusHigh, minusLow := splat(-ln2High), splat(-ln2Low)
	c2, c3, c4, c5 := splat(exp2), splat(exp3), splat(exp4), splat(exp5)
	dst = dst[:len(x)]
	for i := range x {
		a, b := x[i][0], x[i][1]
		u, v := a.Min(high), b.Min(high)
		m, n := u.MulAdd(log2e, round), v.MulAdd(log2e, round)
		p, q := m.Sub(round), n.Sub(round)
		u, v = p.MulAdd(minusHigh, u), q.MulAdd(minusHigh, v)
		u, v = p.MulAdd(minusLow, u), q.MulAdd(minusLow, v)
		p, q = u.MulAdd(c5, c4), v.MulAdd(c5, c4)
		r, s := u.MulAdd(c3, c2), v.MulAdd(c3, c2)
		uu, vv := u.Mul(u), v.Mul(v)
		p, q = p.MulAdd(uu, r), q.MulAdd(vv, s)
		m, n = shiftLeft(m, places), shiftLeft(n, places)
		p, q = p.MulAdd(uu, u), q.MulAdd(vv, v)
		p, q = p.MulAdd(m, m), q.MulAdd(n, n) // 2ⁿ·(eʳ − 1) + 2ⁿ
		p, q = p.Masked(a.GreaterEqual(low)), q.Masked(b.GreaterEqual(low))
		dst[i][1], dst[i][0] = q.IfElse(b.Equal(b), b), p.IfElse(a.Equal(a), a)
	}
}

func logVector(dst, x []float32) {
	var last partStrip
	ds, dst := strips(dst)
	xs, x := strips(x)
	logStrips(ds, xs)
	if len(x) > 0 {
		last.load(x)
		logStrips(last[:], last[:])
		last.store(dst)
	}
	leave()
}

func logStrips(dst, x []strip) {
	low, high, one, two := splat(smallestNormal), splat(math.MaxFloat32), splat(1), splat(2)
	c3, c5, c7, ln2 := splat(2.0/3), splat(2.0/5), splat(2.0/7), splat(math.Ln2/(1<<mantissaBits))
	sqrtHalf, exponent := splatInt(sqrtHalfBits), splatInt(-1<<mantissaBits)
	dst = dst[:len(x)]
	for i := range x {
		a, b := x[i][0], x[i][1]
		u, v := a.Max(low), b.Max(low)
		j, k := u.Min(high).ToBits().BitsToInt32(), v.Min(high).ToBits().BitsToInt32()
		m, n := j.Sub(sqrtHalf), k.Sub(sqrtHalf)
		m, n = m.And(exponent), n.And(exponent) // They stay in the exponent's place.
		u, v = j.Sub(m).ToBits().BitsToFloat32(), k.Sub(n).ToBits().BitsToFloat32()
		p, q := u.Add(one), v.Add(one)
		u, v = u.Sub(one), v.Sub(one)
		u, v = u.Div(p), v.Div(q)
		s, t := u.Mul(u), v.Mul(v)
		p, q = s.MulAdd(c7, c5), t.MulAdd(c7, c5)
		p, q = p.MulAdd(s, c3), q.MulAdd(t, c3)
		p, q = p.MulAdd(s, two), q.MulAdd(t, two)
		s, t = m.ConvertToFloat32(), n.ConvertToFloat32()
		p, q = p.Mul(u), q.Mul(v)
		p, q = s.MulAdd(ln2, p), t.MulAdd(ln2, q)
		dst[i][1], dst[i][0] = q.IfElse(b.Equal(b), b), p.IfElse(a.Equal(a), a)
	}
}
