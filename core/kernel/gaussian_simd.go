//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "math"

func init() {
	accelerate(&gaussian, gaussianVector)
	accelerate(&combine, combineVector)
}

func gaussianVector(dst, x []float32, shift float32) {
	by := splat(shift)
	gaussianBlocks(blocks(dst), blocks(x), by)
	if len(rest(x)) > 0 {
		last := loadPart(rest(x))
		tail := blockOf(&last)
		gaussianBlocks(tail, tail, by)
		last.StorePart(rest(dst))
	}
	leave()
}

// gaussianBlocks is expBlocks without the care for range and NaN that a kernel
// value does not need, which halves its work.
func gaussianBlocks(dst, x []block, shift vec) {
	var zero vec
	low, one, places := splat(gaussianFloor), splat(1), splatInt(mantissaBits)
	log2e, round, minusLn2 := splat(math.Log2E), splat(rounder), splat(-math.Ln2)
	c2, c3, c4, c5 := splat(exp2), splat(exp3), splat(exp4), splat(exp5)
	dst = dst[:len(x)]
	for i := range x {
		v := load(&x[i]).Add(shift).Max(low).Min(zero)
		biased := v.MulAdd(log2e, round)
		r := biased.Sub(round).MulAdd(minusLn2, v)
		p := r.MulAdd(c5, c4).MulAdd(r, c3).MulAdd(r, c2).MulAdd(r, one).MulAdd(r, one)
		p.Mul(shiftLeft(biased, places)).StoreArray(&dst[i])
	}
}

func combineVector(dst []float32, rows *[combineRows][]float32, weights *[combineRows]float32) {
	w0, w1, w2, w3 := splat(weights[0]), splat(weights[1]), splat(weights[2]), splat(weights[3])
	w4, w5, w6, w7 := splat(weights[4]), splat(weights[5]), splat(weights[6]), splat(weights[7])
	d := blocks(dst)
	r0, r1, r2, r3 := blocks(rows[0])[:len(d)], blocks(rows[1])[:len(d)], blocks(rows[2])[:len(d)], blocks(rows[3])[:len(d)]
	r4, r5, r6, r7 := blocks(rows[4])[:len(d)], blocks(rows[5])[:len(d)], blocks(rows[6])[:len(d)], blocks(rows[7])[:len(d)]
	for i := range d {
		s := load(&r0[i]).MulAdd(w0, load(&d[i]))
		s = load(&r2[i]).MulAdd(w2, load(&r1[i]).MulAdd(w1, s))
		s = load(&r4[i]).MulAdd(w4, load(&r3[i]).MulAdd(w3, s))
		s = load(&r6[i]).MulAdd(w6, load(&r5[i]).MulAdd(w5, s))
		load(&r7[i]).MulAdd(w7, s).StoreArray(&d[i])
	}
	if tail := rest(dst); len(tail) > 0 {
		s := loadPart(tail)
		for k := range rows {
			s = loadPart(rest(rows[k])).MulAdd(splat(weights[k]), s)
		}
		s.StorePart(tail)
	}
	leave()
}
