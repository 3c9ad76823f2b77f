//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() {
	accelerate(&leak, leakVector)
	accelerate(&squash, squashVector)
	accelerate(&leakSlope, leakSlopeVector)
	accelerate(&bellSlope, bellSlopeVector)
}

func leakVector(x []float32, slope float32) {
	leakScalar(rest(x), slope)
	var zero vec // Adding it turns -0 into 0.
	alpha := splat(slope)
	xs := blocks(x)
	for i := range xs {
		v := load(&xs[i])
		v.Max(v.MulAdd(alpha, zero)).StoreArray(&xs[i])
	}
	leave()
}

func squashVector(x []float32, height float32) {
	h := splat(height)
	squashBlocks(blocks(x), h)
	if len(rest(x)) > 0 {
		last := loadPart(rest(x))
		tail := blockOf(&last)
		squashBlocks(tail, h)
		last.StorePart(rest(x))
	}
	leave()
}

//go:noinline
func squashBlocks(x []block, h vec) {
	one, limit := splat(1), splat(squashLimit)
	minusH, low := h.Neg(), one.Sub(h)
	for i := range x {
		v := load(&x[i]).Mul(minusH)
		limit.IfElse(v.Greater(limit), v).StoreArray(&x[i])
	}
	expBlocks(x, x)
	for i := range x {
		h.Div(load(&x[i]).Add(one)).Add(low).StoreArray(&x[i])
	}
}

func leakSlopeVector(delta, y []float32, slope float32) {
	leakSlopeScalar(rest(delta), rest(y), slope)
	var zero vec
	alpha := splat(slope)
	ys := blocks(y)
	ds := blocks(delta)[:len(ys)]
	for i := range ys {
		d := load(&ds[i])
		d.IfElse(load(&ys[i]).Greater(zero), d.Mul(alpha)).StoreArray(&ds[i])
	}
	leave()
}

func bellSlopeVector(delta, y []float32, low float32) {
	ys, y := strips(y)
	ds, delta := strips(delta)
	bellSlopeScalar(delta, y, low)
	floor, one := splat(low), splat(1)
	ds = ds[:len(ys)]
	for i := range ys {
		d, a, b := &ds[i], ys[i][0], ys[i][1]
		d[0], d[1] = d[0].Mul(a.Sub(floor).Mul(one.Sub(a))), d[1].Mul(b.Sub(floor).Mul(one.Sub(b)))
	}
	leave()
}
