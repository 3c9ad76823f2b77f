//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&preciseDot, preciseDotVector) }

// preciseDotVector keeps, beside each sum, what rounding took from it. A fused
// multiply-add finds that as a·b + (before − after).
func preciseDotVector(x, y []float32) float64 {
	var s0, s1, s2, s3, lost0, lost1 vec
	xs, n, x := quads(x)
	ys, _, y := quads(y)
	for i := 0; i < len(x); i += lanes {
		a, b := loadPart(x[i:]), loadPart(y[i:])
		t := a.MulAdd(b, s0)
		s0, lost0 = t, lost0.Add(a.MulAdd(b, s0.Sub(t)))
	}
	for ; n > 0; xs, ys = next(xs), next(ys) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := ys[0], ys[1], ys[2], ys[3]
		t0, t1, t2, t3 := a.MulAdd(e, s0), b.MulAdd(f, s1), c.MulAdd(g, s2), d.MulAdd(h, s3)
		s0, s1, s2, s3 = s0.Sub(t0), s1.Sub(t1), s2.Sub(t2), s3.Sub(t3)
		a, b, c, d = a.MulAdd(e, s0), b.MulAdd(f, s1), c.MulAdd(g, s2), d.MulAdd(h, s3)
		a, b = a.Add(b), c.Add(d)
		s0, s1, s2, s3, lost0, lost1 = t0, t1, t2, t3, lost0.Add(a), lost1.Add(b)
		if n--; n == 0 {
			break
		}
	}
	var first, second, third, fourth block
	s0.StoreArray(&first)
	s1.StoreArray(&second)
	s2.StoreArray(&third)
	s3.StoreArray(&fourth)
	lost := sum(lost0.Add(lost1))
	leave()
	total := float64(lost)
	for i := range first {
		total += float64(first[i]) + float64(second[i]) + float64(third[i]) + float64(fourth[i])
	}
	return total
}
