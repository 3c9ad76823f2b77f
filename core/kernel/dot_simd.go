//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() {
	accelerate(&dot, dotVector)
	accelerate(&axpy, axpyVector)
}

func dotVector(x, y []float32) float32 {
	var s1, s2, s3 vec
	s0 := loadPart(rest(x)).Mul(loadPart(rest(y)))
	xs := blocks(x)
	ys := blocks(y)[:len(xs)]
	i := 0
	for ; i < len(xs)-3; i += 4 {
		a, b := (*[4]block)(xs[i:i+4]), (*[4]block)(ys[i:i+4])
		s0 = load(&a[0]).MulAdd(load(&b[0]), s0)
		s1 = load(&a[1]).MulAdd(load(&b[1]), s1)
		s2 = load(&a[2]).MulAdd(load(&b[2]), s2)
		s3 = load(&a[3]).MulAdd(load(&b[3]), s3)
	}
	for ; i < len(xs); i++ {
		s0 = load(&xs[i]).MulAdd(load(&ys[i]), s0)
	}
	total := sum(s0.Add(s1).Add(s2.Add(s3)))
	leave()
	return total
}

func axpyVector(dst []float32, factor float32, x []float32) {
	scale := splat(factor)
	xs, n, x := quads(x)
	ds, _, dst := quads(dst)
	for ; n > 0; xs, ds = next(xs), next(ds) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := ds[0], ds[1], ds[2], ds[3]
		a, b, c, d = a.MulAdd(scale, e), b.MulAdd(scale, f), c.MulAdd(scale, g), d.MulAdd(scale, h)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	for i := 0; i < len(x); i += lanes {
		loadPart(x[i:]).MulAdd(scale, loadPart(dst[i:])).StorePart(dst[i:])
	}
	leave()
}
