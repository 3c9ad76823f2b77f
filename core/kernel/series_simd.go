//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

func init() {
	accelerate(&sumAbout, sumAboutVector)
	accelerate(&rescale, rescaleVector)
	accelerate(&standardize, standardizeVector)
	accelerate(&multiply, multiplyVector)
	accelerate(&difference, differenceVector)
	accelerate(&dotAbout, dotAboutVector)
	accelerate(&lattice, latticeVector)
	accelerate(&correlate, correlateVector)
}

// onesThenZeros is a vector of ones followed by a vector of zeros.
var onesThenZeros = func() (s [2 * lanes]float32) {
	for i := range lanes {
		s[i] = 1
	}
	return s
}()

// leadingOnes returns 1 in the first n lanes and 0 in the others.
func leadingOnes(n int) vec { return load((*block)(onesThenZeros[lanes-n:])) }

func sumAboutVector(x []float32, centre float32) float32 {
	head := sumAboutScalar(rest(x), centre)
	return head + sumBlocksAbout(blocks(x), centre)
}

// sumBlocksAbout stays out of line, to keep its AVX apart from its caller's SSE.
//
//go:noinline
func sumBlocksAbout(x []block, centre float32) float32 {
	var s vec
	centres := splat(centre)
	for i := range x {
		s = s.Add(load(&x[i]).Sub(centres))
	}
	total := sum(s)
	leave()
	return total
}

func rescaleVector(dst, x []float32, shift, scale float32) {
	shifts, scales := splat(shift), splat(scale)
	xs, x := strips(x)
	ds, dst := strips(dst)
	ds = ds[:len(xs)]
	for i := range xs {
		ds[i][0], ds[i][1] = xs[i][0].Sub(shifts).Mul(scales), xs[i][1].Sub(shifts).Mul(scales)
	}
	for i := 0; i < len(x); i += lanes {
		loadPart(x[i:]).Sub(shifts).Mul(scales).StorePart(dst[i:])
	}
	leave()
}

func standardizeVector(dst, x, shift, scale []float32) {
	xs, x := strips(x)
	shifts, shift := strips(shift)
	scales, scale := strips(scale)
	ds, dst := strips(dst)
	shifts, scales, ds = shifts[:len(xs)], scales[:len(xs)], ds[:len(xs)]
	for i := range xs {
		x, shift, scale := &xs[i], &shifts[i], &scales[i]
		a, b := x[0].Sub(shift[0]), x[1].Sub(shift[1])
		a, b = a.Mul(scale[0]), b.Mul(scale[1])
		ds[i][0], ds[i][1] = a, b
	}
	leave()
	standardizeScalar(dst, x, shift, scale)
}

func multiplyVector(dst, x, y []float32) {
	xs, x := strips(x)
	ys, y := strips(y)
	ds, dst := strips(dst)
	ys, ds = ys[:len(xs)], ds[:len(xs)]
	for i := range xs {
		ds[i][0], ds[i][1] = xs[i][0].Mul(ys[i][0]), xs[i][1].Mul(ys[i][1])
	}
	for i := 0; i < len(x); i += lanes {
		loadPart(x[i:]).Mul(loadPart(y[i:])).StorePart(dst[i:])
	}
	leave()
}

func differenceVector(dst, x, y []float32) Moments {
	d := loadPart(rest(x)).Sub(loadPart(rest(y)))
	d.StorePart(rest(dst))
	abs, square := d.Abs(), d.Mul(d)
	cube, fourth := square.Mul(d), square.Mul(square)
	xs := blocks(x)
	ys, ds := blocks(y)[:len(xs)], blocks(dst)[:len(xs)]
	for i := range xs {
		d := load(&xs[i]).Sub(load(&ys[i]))
		d.StoreArray(&ds[i])
		q := d.Mul(d)
		abs, square, cube, fourth = abs.Add(d.Abs()), square.Add(q), plusProduct(cube, q, d), plusProduct(fourth, q, q)
	}
	sums := sumEach(abs, square, cube, fourth)
	m := Moments{sums.GetElem(0), sums.GetElem(1), sums.GetElem(2), sums.GetElem(3)}
	leave()
	return m
}

func dotAboutVector(taps, x []float32, centre float32) float32 {
	var s0, s1 vec
	centres := splat(centre)
	ts, taps := strips(taps)
	xs, x := strips(x)
	for i := 0; i < len(x); i += lanes {
		s0 = plusProduct(s0, loadPart(x[i:]).Sub(centres), loadPart(taps[i:]))
	}
	xs = xs[:len(ts)]
	for i := range ts {
		a, b, t, u := xs[i][0], xs[i][1], ts[i][0], ts[i][1]
		s0, s1 = plusProduct(s0, a.Sub(centres), t), plusProduct(s1, b.Sub(centres), u)
	}
	total := sum(s0.Add(s1))
	leave()
	return total
}

func latticeVector(f, b []float32, pairs int, k float32) (cross, energy float32) {
	ks := splat(k).Neg()
	var crosses, energies vec
	fs, bs := (*vec)(unsafe.Pointer((*block)(f))), (*vec)(unsafe.Pointer((*block)(b)))
	_, _ = f[pairs+lanes], b[pairs+lanes]
	for last := (*vec)(unsafe.Pointer(&f[pairs&^(lanes-1)])); fs != last; fs, bs = next(fs), next(bs) {
		forward, backward := oneOn(bs).MulAdd(ks, oneOn(fs)), fs.MulAdd(ks, *bs)
		*fs, *bs = forward, backward
		crosses, energies = plusProduct(crosses, forward, backward), energies.Add(forward.MulAdd(forward, backward.Mul(backward)))
	}
	keep := leadingOnes(pairs & (lanes - 1))
	forward, backward := oneOn(bs).MulAdd(ks, oneOn(fs)).Mul(keep), fs.MulAdd(ks, *bs).Mul(keep)
	*fs, *bs = forward, backward
	cross = sum(forward.MulAdd(backward, crosses))
	energy = sum(energies.Add(forward.MulAdd(forward, backward.Mul(backward))))
	leave()
	return cross, energy
}

// oneOn loads the vector that starts one value after p.
func oneOn(p *vec) vec { return *(*vec)(unsafe.Add(unsafe.Pointer(p), 4)) }

// correlateVector takes four lags that are a whole vector apart, since they use
// the same vectors of x one after another. Eight products then cost four loads.
func correlateVector(dst *[CorrelateTile]float32, taps, x []float32) {
	ts := blocks(taps)
	for first := 0; first < len(dst); first += 4 * lanes {
		for lag := first; lag < first+lanes; lag++ {
			var s0, s1, s2, s3 vec
			xs := blocks(x[lag:])
			a, b, c := load(&xs[0]), load(&xs[1]), load(&xs[2])
			xs = xs[3:][:len(ts)]
			for i := 0; i < len(ts)-1; i += 2 {
				t, u, d, e := load(&ts[i]), load(&ts[i+1]), load(&xs[i]), load(&xs[i+1])
				s0, s1 = plusProducts(s0, a, t, b, u), plusProducts(s1, b, t, c, u)
				s2, s3 = plusProducts(s2, c, t, d, u), plusProducts(s3, t, d, e, u)
				a, b, c = c, d, e
			}
			// The sums move as integers, since a scalar float would be an SSE instruction.
			to, sums := (*[3*lanes + 1]uint32)(unsafe.Pointer(&dst[lag])), sumEach(s0, s1, s2, s3).ToBits()
			to[0], to[lanes], to[2*lanes], to[3*lanes] = sums.GetElem(0), sums.GetElem(1), sums.GetElem(2), sums.GetElem(3)
		}
	}
	leave()
}
