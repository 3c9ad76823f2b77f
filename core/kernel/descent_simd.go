//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() {
	accelerate(&adam, adamVector)
	accelerate(&momentum, momentumVector)
}

// strips returns the range of strips that covers the row starting at a value. The
// limit is there to spare the loop its bounds checks.
func (r rowLayout) strips(at, limit int) (first, end uint) {
	return uint(at) / stripWidth, min(uint(at+r.cols+stripWidth-1)/stripWidth, uint(limit))
}

// stripsLike views as many strips of s as there are of another.
func stripsLike(other []strip, s []float32) []strip {
	whole, _ := strips(s)
	return whole[:len(other)]
}

func adamVector(a Adam, rows rowLayout, w, gradient, mean, square []float32) {
	rest1, rest2, minusRate := 1-a.Beta1, 1-a.Beta2, -a.Rate
	beta1, beta2, gain1, gain2 := splat(a.Beta1), splat(a.Beta2), splat(rest1), splat(rest2)
	rate, epsilon, l2 := splat(minusRate), splat(a.Epsilon), splat(a.L2)
	leastWeight, leastMean, leastSquare := splat(tinyWeight), splat(tinyMean), splat(tinySquare)
	ws, _ := strips(w[:rows.end])
	gs, ms, ss := stripsLike(ws, gradient), stripsLike(ws, mean), stripsLike(ws, square)
	for at := 0; at < rows.end; at += rows.step {
		for i, end := rows.strips(at, len(ws)); i < end; i++ {
			x, y, g, h := ws[i][0], ws[i][1], gs[i][0], gs[i][1]
			s, t, m, n := ss[i][0], ss[i][1], ms[i][0], ms[i][1]
			g, h = x.MulAdd(l2, g), y.MulAdd(l2, h)
			s, t = s.MulAdd(beta2, leastSquare), t.MulAdd(beta2, leastSquare)
			p, q := g.Mul(gain2), h.Mul(gain2)
			u, v := g.Mul(gain1), h.Mul(gain1)
			s, t = p.MulAdd(g, s), q.MulAdd(h, t)
			m, n = m.MulAdd(beta1, u), n.MulAdd(beta1, v)
			p, q = s.Sqrt(), t.Sqrt()
			m, n = flushVec(m, leastMean), flushVec(n, leastMean)
			p, q = p.Add(epsilon), q.Add(epsilon)
			p, q = m.Div(p), n.Div(q)
			x, y = p.MulAdd(rate, x), q.MulAdd(rate, y)
			ms[i][1], ms[i][0], ss[i][1], ss[i][0] = n, m, t, s
			ws[i][1], ws[i][0] = flushVec(y, leastWeight), flushVec(x, leastWeight)
		}
	}
	leave()
}

func momentumVector(m Momentum, rows rowLayout, w, gradient, velocity []float32) {
	minusRate := -m.Rate
	rate, keep, l2 := splat(minusRate), splat(m.Momentum), splat(m.L2)
	leastWeight, leastMean := splat(tinyWeight), splat(tinyMean)
	ws, _ := strips(w[:rows.end])
	gs, vs := stripsLike(ws, gradient), stripsLike(ws, velocity)
	for at := 0; at < rows.end; at += rows.step {
		for i, end := rows.strips(at, len(ws)); i < end; i++ {
			x, y, g, h, u, v := ws[i][0], ws[i][1], gs[i][0], gs[i][1], vs[i][0], vs[i][1]
			g, h = x.MulAdd(l2, g), y.MulAdd(l2, h)
			u, v = u.MulAdd(keep, g), v.MulAdd(keep, h)
			u, v = flushVec(u, leastMean), flushVec(v, leastMean)
			x, y = u.MulAdd(rate, x), v.MulAdd(rate, y)
			vs[i][1], vs[i][0] = v, u
			ws[i][1], ws[i][0] = flushVec(y, leastWeight), flushVec(x, leastWeight)
		}
	}
	leave()
}

// flushVec is flush. It compares bits, to keep NaN, which is how divergence shows.
func flushVec(x, tiny vec) vec {
	return x.Masked(x.Abs().ToBits().BitsToInt32().Greater(tiny.ToBits().BitsToInt32()))
}
