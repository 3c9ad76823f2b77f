//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() {
	accelerate(&adam, adamVector)
	accelerate(&momentum, momentumVector)
}

// vectors returns the range of vectors that covers the row starting at a value.
// The limit is there to spare the loop its bounds checks.
func (r rowLayout) vectors(at, limit int) (first, end uint) {
	return uint(at) / lanes, min(uint(at+r.cols+lanes-1)/lanes, uint(limit))
}

func adamVector(a Adam, rows rowLayout, w, gradient, mean, square []float32) {
	rest1, rest2, minusRate := 1-a.Beta1, 1-a.Beta2, -a.Rate
	beta1, beta2, gain1, gain2 := splat(a.Beta1), splat(a.Beta2), splat(rest1), splat(rest2)
	rate, epsilon, l2 := splat(minusRate), splat(a.Epsilon), splat(a.L2)
	leastWeight, leastMean, leastSquare := splat(tinyWeight), splat(tinyMean), splat(tinySquare)
	ws := blocks(w[:rows.end])
	gs, ms, ss := blocks(gradient)[:len(ws)], blocks(mean)[:len(ws)], blocks(square)[:len(ws)]
	for at := 0; at < rows.end; at += rows.step {
		for i, end := rows.vectors(at, len(ws)); i < end; i++ {
			x := load(&ws[i])
			g := x.MulAdd(l2, load(&gs[i]))
			m := flushVec(load(&ms[i]).MulAdd(beta1, g.Mul(gain1)), leastMean)
			s := g.Mul(gain2).MulAdd(g, load(&ss[i]).MulAdd(beta2, leastSquare))
			m.StoreArray(&ms[i])
			s.StoreArray(&ss[i])
			flushVec(m.Div(s.Sqrt().Add(epsilon)).MulAdd(rate, x), leastWeight).StoreArray(&ws[i])
		}
	}
	leave()
}

func momentumVector(m Momentum, rows rowLayout, w, gradient, velocity []float32) {
	minusRate := -m.Rate
	rate, keep, l2 := splat(minusRate), splat(m.Momentum), splat(m.L2)
	leastWeight, leastMean := splat(tinyWeight), splat(tinyMean)
	ws := blocks(w[:rows.end])
	gs, vs := blocks(gradient)[:len(ws)], blocks(velocity)[:len(ws)]
	for at := 0; at < rows.end; at += rows.step {
		for i, end := rows.vectors(at, len(ws)); i < end; i++ {
			x := load(&ws[i])
			v := flushVec(load(&vs[i]).MulAdd(keep, x.MulAdd(l2, load(&gs[i]))), leastMean)
			v.StoreArray(&vs[i])
			flushVec(v.MulAdd(rate, x), leastWeight).StoreArray(&ws[i])
		}
	}
	leave()
}

// flushVec is flush. It compares bits, to keep NaN, which is how divergence shows.
func flushVec(x, tiny vec) vec {
	return x.Masked(x.Abs().ToBits().BitsToInt32().Greater(tiny.ToBits().BitsToInt32()))
}
