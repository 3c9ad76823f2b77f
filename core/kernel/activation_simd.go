//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() {
	accelerate(&leak, leakVector)
	accelerate(&squash, squashVector)
	accelerate(&leakSlope, leakSlopeVector)
	accelerate(&bellSlope, bellSlopeVector)
}

func leakVector(x []float32, slope float32) {
	var zero vec // Adding it turns -0 into 0.
	alpha := splat(slope)
	xs := blocks(x)
	for i := range xs {
		v := load(&xs[i])
		v.Max(v.MulAdd(alpha, zero)).StoreArray(&xs[i])
	}
	leave()
	leakScalar(rest(x), slope)
}

func squashVector(x []float32, height float32) {
	squashBlocks(blocks(x), height)
	if len(rest(x)) > 0 {
		var tail [1]block
		loadPart(rest(x)).StoreArray(&tail[0])
		squashBlocks(tail[:], height)
		load(&tail[0]).StorePart(rest(x))
	}
	leave()
}

func squashBlocks(x []block, height float32) {
	h, one, limit := splat(height), splat(1), splat(squashLimit)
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
	var zero vec
	alpha := splat(slope)
	ys := blocks(y)
	ds := blocks(delta)[:len(ys)]
	for i := range ys {
		d := load(&ds[i])
		d.IfElse(load(&ys[i]).Greater(zero), d.Mul(alpha)).StoreArray(&ds[i])
	}
	leave()
	leakSlopeScalar(rest(delta), rest(y), slope)
}

func bellSlopeVector(delta, y []float32, low float32) {
	floor, one := splat(low), splat(1)
	ys, y := strips(y)
	ds, delta := strips(delta)
	ds = ds[:len(ys)]
	for i := range ys {
		d, a, b := &ds[i], ys[i][0], ys[i][1]
		d[0], d[1] = d[0].Mul(a.Sub(floor).Mul(one.Sub(a))), d[1].Mul(b.Sub(floor).Mul(one.Sub(b)))
	}
	leave()
	bellSlopeScalar(delta, y, low)
}
