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

func axpyVector(dst []float32, a float32, x []float32) {
	scale := splat(a)
	xs := blocks(x)
	ds := blocks(dst)[:len(xs)]
	for i := range xs {
		load(&xs[i]).MulAdd(scale, load(&ds[i])).StoreArray(&ds[i])
	}
	if tail := rest(dst); len(tail) > 0 {
		loadPart(rest(x)).MulAdd(scale, loadPart(tail)).StorePart(tail)
	}
	leave()
}
