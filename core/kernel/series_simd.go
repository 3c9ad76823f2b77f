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
// the same vectors of x one after another, and the four lags next to them. Eight
// products then cost three loads.
func correlateVector(dst *[CorrelateTile]float32, taps, x []float32) {
	ts := blocks(taps)
	for first := 0; first < len(dst); first += 4 * lanes {
		for lag := first; lag < first+lanes; lag += 2 {
			var e0, e1, e2, e3, o0, o1, o2, o3 vec
			even, odd := blocks(x[lag:]), blocks(x[lag+1:])
			a0, a1, a2 := load(&even[0]), load(&even[1]), load(&even[2])
			b0, b1, b2 := load(&odd[0]), load(&odd[1]), load(&odd[2])
			even, odd = even[3:][:len(ts)], odd[3:][:len(ts)]
			for i := range ts {
				t, a3, b3 := load(&ts[i]), load(&even[i]), load(&odd[i])
				e0, e1, e2, e3 = a0.MulAdd(t, e0), a1.MulAdd(t, e1), a2.MulAdd(t, e2), a3.MulAdd(t, e3)
				o0, o1, o2, o3 = b0.MulAdd(t, o0), b1.MulAdd(t, o1), b2.MulAdd(t, o2), b3.MulAdd(t, o3)
				a0, a1, a2, b0, b1, b2 = a1, a2, a3, b1, b2, b3
			}
			to := (*[3*lanes + 2]float32)(dst[lag:])
			to[0], to[lanes], to[2*lanes], to[3*lanes] = sum(e0), sum(e1), sum(e2), sum(e3)
			to[1], to[lanes+1], to[2*lanes+1], to[3*lanes+1] = sum(o0), sum(o1), sum(o2), sum(o3)
		}
	}
	leave()
}
