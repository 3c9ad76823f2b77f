//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"math"
	"unsafe"
)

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
	var s0, s1, s2, s3 vec
	centres := splat(centre)
	xs, n, x := quads(x)
	for i := 0; i < len(x); i += lanes {
		s0 = s0.Add(loadPart(x[i:]).Sub(centres).Mul(leadingOnes(min(len(x)-i, lanes))))
	}
	for ; n > 0; xs = next(xs) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		a, b, c, d = a.Sub(centres), b.Sub(centres), c.Sub(centres), d.Sub(centres)
		s0, s1, s2, s3 = s0.Add(a), s1.Add(b), s2.Add(c), s3.Add(d)
		if n--; n == 0 {
			break
		}
	}
	total := sum(s0.Add(s1).Add(s2.Add(s3)))
	leave()
	return total
}

func rescaleVector(dst, x []float32, shift, scale float32) {
	shifts, scales := splat(shift), splat(scale)
	xs, n, x := quads(x)
	ds, _, dst := quads(dst)
	for ; n > 0; xs, ds = next(xs), next(ds) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		a, b, c, d = a.Sub(shifts), b.Sub(shifts), c.Sub(shifts), d.Sub(shifts)
		a, b, c, d = a.Mul(scales), b.Mul(scales), c.Mul(scales), d.Mul(scales)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	for i := 0; i < len(x); i += lanes {
		loadPart(x[i:]).Sub(shifts).Mul(scales).StorePart(dst[i:])
	}
	leave()
}

func standardizeVector(dst, x, shift, scale []float32) {
	xs, n, x := quads(x)
	shifts, _, shift := quads(shift)
	scales, _, scale := quads(scale)
	ds, _, dst := quads(dst)
	for ; n > 0; xs, shifts, scales, ds = next(xs), next(shifts), next(scales), next(ds) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := shifts[0], shifts[1], shifts[2], shifts[3]
		u, v, w, z := scales[0], scales[1], scales[2], scales[3]
		a, b, c, d = a.Sub(e), b.Sub(f), c.Sub(g), d.Sub(h)
		a, b, c, d = a.Mul(u), b.Mul(v), c.Mul(w), d.Mul(z)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	whole := len(x) &^ (lanes - 1)
	for i := 0; i < whole; i += lanes {
		load((*block)(x[i:])).Sub(load((*block)(shift[i:]))).Mul(load((*block)(scale[i:]))).StoreArray((*block)(dst[i:]))
	}
	leave()
	standardizeScalar(dst[whole:], x[whole:], shift[whole:], scale[whole:])
}

func multiplyVector(dst, x, y []float32) {
	xs, n, x := quads(x)
	ys, _, y := quads(y)
	ds, _, dst := quads(dst)
	for ; n > 0; xs, ys, ds = next(xs), next(ys), next(ds) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := ys[0], ys[1], ys[2], ys[3]
		a, b, c, d = a.Mul(e), b.Mul(f), c.Mul(g), d.Mul(h)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		if n--; n == 0 {
			break
		}
	}
	for i := 0; i < len(x); i += lanes {
		loadPart(x[i:]).Mul(loadPart(y[i:])).StorePart(dst[i:])
	}
	leave()
}

func differenceVector(dst, x, y []float32) Moments {
	var abs, square, cube, cube1, fourth, fourth1 vec
	noSign := splatInt(math.MaxInt32).ToBits()
	xs, n, x := quads(x)
	ys, _, y := quads(y)
	ds, _, dst := quads(dst)
	for i := 0; i < len(x); i += lanes {
		d := loadPart(x[i:]).Sub(loadPart(y[i:]))
		d.StorePart(dst[i:])
		q := d.Mul(d)
		abs, square, cube, fourth = abs.Add(d.ToBits().And(noSign).BitsToFloat32()), square.Add(q), plusProduct(cube, q, d), plusProduct(fourth, q, q)
	}
	for ; n > 0; xs, ys, ds = next(xs), next(ys), next(ds) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := ys[0], ys[1], ys[2], ys[3]
		a, b, c, d = a.Sub(e), b.Sub(f), c.Sub(g), d.Sub(h)
		e, f, g, h = a.Mul(a), b.Mul(b), c.Mul(c), d.Mul(d)
		ds[3], ds[2], ds[1], ds[0] = d, c, b, a
		cube, fourth = e.MulAdd(a, cube), e.MulAdd(e, fourth)
		cube1, fourth1 = f.MulAdd(b, cube1), f.MulAdd(f, fourth1)
		a, b = a.ToBits().And(noSign).BitsToFloat32(), b.ToBits().And(noSign).BitsToFloat32()
		u, v := c.ToBits().And(noSign).BitsToFloat32(), d.ToBits().And(noSign).BitsToFloat32()
		e, f = e.Add(g), f.Add(h)
		a, b = a.Add(b), u.Add(v)
		e, a = e.Add(f), a.Add(b)
		cube, fourth = g.MulAdd(c, cube), g.MulAdd(g, fourth)
		cube1, fourth1 = h.MulAdd(d, cube1), h.MulAdd(h, fourth1)
		square, abs = square.Add(e), abs.Add(a)
		if n--; n == 0 {
			break
		}
	}
	sums := sumEach(abs, square, cube.Add(cube1), fourth.Add(fourth1))
	m := Moments{sums.GetElem(0), sums.GetElem(1), sums.GetElem(2), sums.GetElem(3)}
	leave()
	return m
}

func dotAboutVector(taps, x []float32, centre float32) float32 {
	var s0, s1, s2, s3 vec
	centres := splat(centre)
	xs, n, x := quads(x)
	ts, _, taps := quads(taps)
	for i := 0; i < len(x); i += lanes {
		s0 = plusProduct(s0, loadPart(x[i:]).Sub(centres), loadPart(taps[i:]))
	}
	for ; n > 0; xs, ts = next(xs), next(ts) {
		a, b, c, d := xs[0], xs[1], xs[2], xs[3]
		e, f, g, h := ts[0], ts[1], ts[2], ts[3]
		a, b, c, d = a.Sub(centres), b.Sub(centres), c.Sub(centres), d.Sub(centres)
		s0, s1, s2, s3 = a.MulAdd(e, s0), b.MulAdd(f, s1), c.MulAdd(g, s2), d.MulAdd(h, s3)
		if n--; n == 0 {
			break
		}
	}
	total := sum(s0.Add(s1).Add(s2.Add(s3)))
	leave()
	return total
}

func latticeVector(f, b []float32, pairs int, k float32) (cross, energy float32) {
	ks := splat(k).Neg()
	var cross0, cross1, forwards0, forwards1, backwards0, backwards1 vec
	_, _ = f[pairs+lanes], b[pairs+lanes]
	fs, n, _ := quads(f[:pairs])
	bs, _, _ := quads(b[:pairs])
	whole := 4 * lanes * n
	for ; n > 0; fs, bs = next(fs), next(bs) {
		fOn, bOn := (*quad)(unsafe.Add(unsafe.Pointer(fs), 4)), (*quad)(unsafe.Add(unsafe.Pointer(bs), 4))
		f0, f1, f2, f3, b0, b1, b2, b3 := fs[0], fs[1], fs[2], fs[3], bs[0], bs[1], bs[2], bs[3]
		b0, b1, b2, b3 = f0.MulAdd(ks, b0), f1.MulAdd(ks, b1), f2.MulAdd(ks, b2), f3.MulAdd(ks, b3)
		f0, f1, f2, f3 = fOn[0], fOn[1], fOn[2], fOn[3]
		c0, c1, c2, c3 := bOn[0], bOn[1], bOn[2], bOn[3]
		f0, f1, f2, f3 = c0.MulAdd(ks, f0), c1.MulAdd(ks, f1), c2.MulAdd(ks, f2), c3.MulAdd(ks, f3)
		backwards0, backwards1 = b0.MulAdd(b0, backwards0), b1.MulAdd(b1, backwards1)
		cross0, cross1 = f0.MulAdd(b0, cross0), f1.MulAdd(b1, cross1)
		forwards0, forwards1 = f0.MulAdd(f0, forwards0), f1.MulAdd(f1, forwards1)
		bs[0], bs[1], bs[2], bs[3], fs[0], fs[1], fs[2], fs[3] = b0, b1, b2, b3, f0, f1, f2, f3
		backwards0, backwards1 = b2.MulAdd(b2, backwards0), b3.MulAdd(b3, backwards1)
		cross0, cross1 = f2.MulAdd(b2, cross0), f3.MulAdd(b3, cross1)
		forwards0, forwards1 = f2.MulAdd(f2, forwards0), f3.MulAdd(f3, forwards1)
		if n--; n == 0 {
			break
		}
	}
	crosses, energies := cross0.Add(cross1), forwards0.Add(forwards1).Add(backwards0.Add(backwards1))
	for i := whole; i <= pairs; i += lanes {
		fs, bs, keep := at[vec](&f[0], i), at[vec](&b[0], i), leadingOnes(min(pairs-i, lanes))
		forward, backward := oneOn(bs).MulAdd(ks, oneOn(fs)).Mul(keep), fs.MulAdd(ks, *bs).Mul(keep)
		*fs, *bs = forward, backward
		crosses, energies = forward.MulAdd(backward, crosses), energies.Add(forward.MulAdd(forward, backward.Mul(backward)))
	}
	cross, energy = sum(crosses), sum(energies)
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
