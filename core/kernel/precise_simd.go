//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&preciseDot, preciseDotVector) }

// preciseDotVector keeps, beside each sum, what rounding took from it. A fused
// multiply-add finds that as a·b + (before − after).
func preciseDotVector(x, y []float32) float64 {
	var s0, s1, lost0, lost1 vec
	xs, x := strips(x)
	ys, y := strips(y)
	for i := 0; i < len(x); i += lanes {
		s0 = loadPart(x[i:]).MulAdd(loadPart(y[i:]), s0)
	}
	ys = ys[:len(xs)]
	for i := range xs {
		a, b, c, d := xs[i][0], ys[i][0], xs[i][1], ys[i][1]
		t0, t1 := a.MulAdd(b, s0), c.MulAdd(d, s1)
		lost0, lost1 = lost0.Add(a.MulAdd(b, s0.Sub(t0))), lost1.Add(c.MulAdd(d, s1.Sub(t1)))
		s0, s1 = t0, t1
	}
	var first, second block
	s0.StoreArray(&first)
	s1.StoreArray(&second)
	lost := sum(lost0.Add(lost1))
	leave()
	total := float64(lost)
	for i := range first {
		total += float64(first[i]) + float64(second[i])
	}
	return total
}
