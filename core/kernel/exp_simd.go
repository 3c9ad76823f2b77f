//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "math"

func init() {
	accelerate(&exp, expVector)
	accelerate(&log, logVector)
}

func expVector(dst, x []float32) {
	expBlocks(blocks(dst), blocks(x))
	if len(rest(x)) > 0 {
		last := loadPart(rest(x))
		tail := blockOf(&last)
		expBlocks(tail, tail)
		last.StorePart(rest(dst))
	}
	leave()
}

func expBlocks(dst, x []block) {
	low, high, one := splat(expLow), splat(expHigh), splat(1)
	log2e, round, places := splat(math.Log2E), splat(rounder), splatInt(mantissaBits)
	minusHigh, minusLow := splat(-ln2High), splat(-ln2Low)
	c2, c3, c4, c5 := splat(exp2), splat(exp3), splat(exp4), splat(exp5)
	dst = dst[:len(x)]
	for i := range x {
		in := load(&x[i])
		v := clamp(in, low, high)
		biased := v.MulAdd(log2e, round)
		n := biased.Sub(round)
		r := n.MulAdd(minusLow, n.MulAdd(minusHigh, v))
		p := r.MulAdd(c5, c4).MulAdd(r, c3).MulAdd(r, c2).MulAdd(r, one).MulAdd(r, one)
		power := shiftLeft(biased, places)
		p.Mul(power.Masked(in.GreaterEqual(low))).StoreArray(&dst[i])
	}
}

func logVector(dst, x []float32) {
	logBlocks(blocks(dst), blocks(x))
	if len(rest(x)) > 0 {
		last := loadPart(rest(x))
		tail := blockOf(&last)
		logBlocks(tail, tail)
		last.StorePart(rest(dst))
	}
	leave()
}

func logBlocks(dst, x []block) {
	low, high, one, two := splat(smallestNormal), splat(math.MaxFloat32), splat(1), splat(2)
	c3, c5, c7, ln2 := splat(2.0/3), splat(2.0/5), splat(2.0/7), splat(math.Ln2/(1<<mantissaBits))
	sqrtHalf, exponent := splatInt(sqrtHalfBits), splatInt(-1<<mantissaBits)
	dst = dst[:len(x)]
	for i := range x {
		in := load(&x[i])
		bits := in.Max(low).Min(high).ToBits().BitsToInt32()
		n := bits.Sub(sqrtHalf).And(exponent) // It stays in the exponent's place.
		m := bits.Sub(n).ToBits().BitsToFloat32()
		s := m.Sub(one).Div(m.Add(one))
		q := s.Mul(s)
		series := q.MulAdd(c7, c5).MulAdd(q, c3).MulAdd(q, two).Mul(s)
		n.ConvertToFloat32().MulAdd(ln2, series).IfElse(in.Equal(in), in).StoreArray(&dst[i])
	}
}

// clamp holds v between low and high. It must keep NaN, which on amd64 depends
// on an order of operands that the compiler is free to change.
func clamp(v, low, high vec) vec {
	return low.IfElse(v.Less(low), high.IfElse(v.Greater(high), v))
}
