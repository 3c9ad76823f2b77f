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
	xs := blocks(x)
	for i := range xs {
		v := load(&xs[i])
		lows, highs = lows.Min(v), highs.Max(v)
	}
	low, high = least(lows), greatest(highs)
	leave()
	return low, high
}
