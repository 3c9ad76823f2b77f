//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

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
	centres := splat(centre)
	s := loadPart(rest(x)).Sub(centres).Mul(leadingOnes(len(rest(x))))
	xs := blocks(x)
	for i := range xs {
		s = s.Add(load(&xs[i]).Sub(centres))
	}
	total := sum(s)
	leave()
	return total
}

func rescaleVector(dst, x []float32, shift, scale float32) {
	shifts, scales := splat(shift), splat(scale)
	xs := blocks(x)
	ds := blocks(dst)[:len(xs)]
	for i := range xs {
		load(&xs[i]).Sub(shifts).Mul(scales).StoreArray(&ds[i])
	}
	if tail := rest(dst); len(tail) > 0 {
		loadPart(rest(x)).Sub(shifts).Mul(scales).StorePart(tail)
	}
	leave()
}

func standardizeVector(dst, x, shift, scale []float32) {
	xs := blocks(x)
	shifts, scales, ds := blocks(shift)[:len(xs)], blocks(scale)[:len(xs)], blocks(dst)[:len(xs)]
	for i := range xs {
		load(&xs[i]).Sub(load(&shifts[i])).Mul(load(&scales[i])).StoreArray(&ds[i])
	}
	leave()
	standardizeScalar(rest(dst), rest(x), rest(shift), rest(scale))
}

func multiplyVector(dst, x, y []float32) {
	xs := blocks(x)
	ys, ds := blocks(y)[:len(xs)], blocks(dst)[:len(xs)]
	for i := range xs {
		load(&xs[i]).Mul(load(&ys[i])).StoreArray(&ds[i])
	}
	loadPart(rest(x)).Mul(loadPart(rest(y))).StorePart(rest(dst))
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
		abs, square, cube, fourth = abs.Add(d.Abs()), square.Add(q), cube.Add(q.Mul(d)), fourth.Add(q.Mul(q))
	}
	m := Moments{sum(abs), sum(square), sum(cube), sum(fourth)}
	leave()
	return m
}

func dotAboutVector(taps, x []float32, centre float32) float32 {
	centres := splat(centre)
	s := loadPart(rest(x)).Sub(centres).Mul(loadPart(rest(taps)))
	ts := blocks(taps)
	xs := blocks(x)[:len(ts)]
	for i := range ts {
		s = s.Add(load(&xs[i]).Sub(centres).Mul(load(&ts[i])))
	}
	total := sum(s)
	leave()
	return total
}

func latticeVector(f, b []float32, pairs int, k float32) (cross, energy float32) {
	ks := splat(k).Neg()
	whole := pairs / lanes
	fs, bs := blocks(f)[:whole+1], blocks(b)[:whole+1]
	nextFs, nextBs := blocks(f[1:])[:whole+1], blocks(b[1:])[:whole+1]
	var crosses, energies vec
	for i := range whole {
		forward := load(&nextBs[i]).MulAdd(ks, load(&nextFs[i]))
		backward := load(&fs[i]).MulAdd(ks, load(&bs[i]))
		forward.StoreArray(&fs[i])
		backward.StoreArray(&bs[i])
		crosses = crosses.Add(forward.Mul(backward))
		energies = energies.Add(forward.MulAdd(forward, backward.Mul(backward)))
	}
	keep := leadingOnes(pairs - whole*lanes)
	forward := load(&nextBs[whole]).MulAdd(ks, load(&nextFs[whole])).Mul(keep)
	backward := load(&fs[whole]).MulAdd(ks, load(&bs[whole])).Mul(keep)
	forward.StoreArray(&fs[whole])
	backward.StoreArray(&bs[whole])
	cross = sum(forward.MulAdd(backward, crosses))
	energy = sum(energies.Add(forward.MulAdd(forward, backward.Mul(backward))))
	leave()
	return cross, energy
}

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
				s0 = s0.Add(a.MulAdd(t, b.Mul(u)))
				s1 = s1.Add(b.MulAdd(t, c.Mul(u)))
				s2 = s2.Add(c.MulAdd(t, d.Mul(u)))
				s3 = s3.Add(t.MulAdd(d, e.Mul(u)))
				a, b, c = c, d, e
			}
			to := (*[3*lanes + 1]float32)(dst[lag:])
			to[0], to[lanes], to[2*lanes], to[3*lanes] = sum(s0), sum(s1), sum(s2), sum(s3)
		}
	}
	leave()
}
