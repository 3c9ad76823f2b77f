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

// correlateVector keeps four vectors of lags in registers, twice over so that
// even and odd taps do not wait for each other.
func correlateVector(dst *[CorrelateTile]float32, taps, x []float32) {
	for lag := 0; lag < len(dst); lag += 4 * lanes {
		var e0, e1, e2, e3, o0, o1, o2, o3 vec
		from := x[lag:][:len(taps)+4*lanes]
		i := 0
		for ; i < len(taps)-1; i += 2 {
			even, odd := splat(taps[i]), splat(taps[i+1])
			e, o := fourBlocks(from, i), fourBlocks(from, i+1)
			e0, o0 = load(&e[0]).MulAdd(even, e0), load(&o[0]).MulAdd(odd, o0)
			e1, o1 = load(&e[1]).MulAdd(even, e1), load(&o[1]).MulAdd(odd, o1)
			e2, o2 = load(&e[2]).MulAdd(even, e2), load(&o[2]).MulAdd(odd, o2)
			e3, o3 = load(&e[3]).MulAdd(even, e3), load(&o[3]).MulAdd(odd, o3)
		}
		last, e := loadFirst(taps[i:]), fourBlocks(from, i)
		to := fourBlocks(dst[:], lag)
		load(&e[0]).MulAdd(last, e0.Add(o0)).StoreArray(&to[0])
		load(&e[1]).MulAdd(last, e1.Add(o1)).StoreArray(&to[1])
		load(&e[2]).MulAdd(last, e2.Add(o2)).StoreArray(&to[2])
		load(&e[3]).MulAdd(last, e3.Add(o3)).StoreArray(&to[3])
	}
	leave()
}

// fourBlocks views the four vectors from s[i], which the caller knows to exist.
func fourBlocks(s []float32, i int) *[4]block {
	return (*[4]block)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), 4*i))
}

// loadFirst repeats s[0] in every lane, or 0 if s is empty.
func loadFirst(s []float32) (v vec) {
	if len(s) > 0 {
		v = splat(s[0])
	}
	return v
}
