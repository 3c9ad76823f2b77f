//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() {
	accelerate(&leak, leakVector)
	accelerate(&squash, squashVector)
	accelerate(&leakSlope, leakSlopeVector)
	accelerate(&bellSlope, bellSlopeVector)
}

func leakVector(x []float32, slope float32) {
	alpha := splat(slope)
	xs, n, x := quads(x)
	for ; n > 0; xs = next(xs) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := a.Mul(alpha), b.Mul(alpha), c.Mul(alpha), d.Mul(alpha)
		a, b, c, d = a.Max(e), b.Max(f), c.Max(g), d.Max(h)
		xs[3], xs[2], xs[1], xs[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	for i := 0; i < len(x); i += lanes {
		leakOne(loadPart(x[i:]), alpha).StorePart(x[i:])
	}
	leave()
}

func squashVector(x []float32, height float32) {
	var last partStrip
	h := splat(height)
	xs, x := strips(x)
	squashStrips(xs, h)
	if len(x) > 0 {
		last.load(x)
		squashStrips(last[:], h)
		last.store(x)
	}
	leave()
}

//go:noinline
func squashStrips(x []strip, h vec) {
	one, limit := splat(1), splat(squashLimit)
	minusH, low := h.Neg(), one.Sub(h)
	for i := range x {
		u, v := x[i][0], x[i][1]
		u, v = u.Mul(minusH), v.Mul(minusH)
		x[i][1], x[i][0] = limit.IfElse(v.Greater(limit), v), limit.IfElse(u.Greater(limit), u)
	}
	expStrips(x, x)
	for i := range x {
		u, v := x[i][0], x[i][1]
		u, v = u.Add(one), v.Add(one)
		u, v = h.Div(u), h.Div(v)
		u, v = u.Add(low), v.Add(low)
		x[i][1], x[i][0] = v, u
	}
}

func leakSlopeVector(delta, y []float32, slope float32) {
	var zero vec
	alpha := splat(slope)
	ys, n, y := quads(y)
	ds, _, delta := quads(delta)
	for ; n > 0; ys, ds = next(ys), next(ds) {
		e, f, g, h := ys[0], ys[1], ys[2], ys[3]
		a, b, c, d := ds[0], ds[1], ds[2], ds[3]
		p, q, r, s := e.Greater(zero), f.Greater(zero), g.Greater(zero), h.Greater(zero)
		e, f, g, h = a.Mul(alpha), b.Mul(alpha), c.Mul(alpha), d.Mul(alpha)
		a, b, c, d = a.IfElse(p, e), b.IfElse(q, f), c.IfElse(r, g), d.IfElse(s, h)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	for i := 0; i < len(y); i += lanes {
		d := loadPart(delta[i:])
		d.IfElse(loadPart(y[i:]).Greater(zero), d.Mul(alpha)).StorePart(delta[i:])
	}
	leave()
}

func bellSlopeVector(delta, y []float32, low float32) {
	floor, one := splat(low), splat(1)
	ys, n, y := quads(y)
	ds, _, delta := quads(delta)
	for ; n > 0; ys, ds = next(ys), next(ds) {
		a, b, c, d := ys[0], ys[1], ys[2], ys[3]
		e, f, g, h := one.Sub(a), one.Sub(b), one.Sub(c), one.Sub(d)
		a, b, c, d = a.Sub(floor), b.Sub(floor), c.Sub(floor), d.Sub(floor)
		a, b, c, d = a.Mul(e), b.Mul(f), c.Mul(g), d.Mul(h)
		e, f, g, h = ds[0], ds[1], ds[2], ds[3]
		a, b, c, d = a.Mul(e), b.Mul(f), c.Mul(g), d.Mul(h)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	for i := 0; i < len(y); i += lanes {
		v := loadPart(y[i:])
		loadPart(delta[i:]).Mul(v.Sub(floor).Mul(one.Sub(v))).StorePart(delta[i:])
	}
	leave()
}
