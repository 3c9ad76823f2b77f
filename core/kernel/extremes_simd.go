//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&extremes, extremesVector) }

func extremesVector(x []float32) (low, high float32) {
	if len(x) < lanes {
		return extremesScalar(x)
	}
	// The last vector overlaps the others, and so covers the rest.
	lows := load((*block)(x[len(x)-lanes:]))
	highs := lows
	xs, n, x := quads(x)
	for i := range blocks(x) {
		v := load(&blocks(x)[i])
		lows, highs = lows.Min(v), highs.Max(v)
	}
	lows1, highs1 := lows, highs
	for ; n > 0; xs = next(xs) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := a.Min(b), a.Max(b), c.Min(d), c.Max(d)
		lows, highs, lows1, highs1 = lows.Min(e), highs.Max(f), lows1.Min(g), highs1.Max(h)
		if n--; n == 0 {
			break
		}
	}
	lows, highs = lows.Min(lows1), highs.Max(highs1)
	low, high = least(lows), greatest(highs)
	leave()
	return low, high
}
