//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package quant

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

const (
	// span is the number of bytes in a vector.
	span = 4 * lanes
	// group is the number of outputs that are summed together.
	group = 4
)

type (
	// A floatSpan is the floats that make one vector of bytes.
	floatSpan = [4]floats
	// A weightSpan is a group's weights for those inputs.
	weightSpan = [group]bytes
	// A four is their outputs.
	four = archsimd.Float32x4
)

func vectorKernel() *kernel {
	if !hasVectors() {
		return nil
	}
	return &kernel{span, group, 0, placeVector, denseVector}
}

// placeVector follows denseVector, whose last span ends at the last input.
func placeVector(j, k, in int) int {
	padded := roundUp(in, span)
	if in > span && k >= padded-span {
		k += padded - in
	}
	return j/group*group*padded + k/span*span*group + j%group*span + narrowed(k%span)
}

// denseVector keeps the row's scales in vectors, since a small layer spends most
// of its time waiting for them. They are those of rowScales.
func denseVector(r *Runner, dst, x []float32) {
	if len(x) < span {
		copy(r.x, x)
		x = r.x
	}
	q := view[bytes](r.q)
	// The last span may overlap the one before. Its weights are zero there.
	spans, last := view[floatSpan](x), view[floatSpan](x[len(x)-span:])
	top := largestInSpans(spans, splatInt(tinyTopBits))
	if len(spans) < len(q) {
		top = largestInSpans(last, top)
	}
	top = greatest(top)
	up := splat(limit).Div(floatsOf(top))
	roundSpans(q, spans, up)
	if len(spans) < len(q) {
		roundSpans(q[len(spans):], last, up)
	}
	down := floatsOf(top).Div(splat(limit)).IfElse(splatInt(infinityBits).Greater(top), floatsOf(splatInt(nanBits)))
	sumSpans(dst, r, q, down)
	leave()
}

const tinyTopBits, infinityBits, nanBits = (127 - 100) << 23, 0x7f800000, 0x7fc00000

// largestInSpans raises top to the bits of the largest magnitudes.
//
//go:noinline
func largestInSpans(x []floatSpan, top ints) ints {
	other, noSign := top, splatInt(math.MaxInt32)
	for i := range x {
		s := &x[i]
		a, b, c, d := bitsOf(s[0]), bitsOf(s[1]), bitsOf(s[2]), bitsOf(s[3])
		a, b, c, d = a.And(noSign), b.And(noSign), c.And(noSign), d.And(noSign)
		a, c = a.Max(b), c.Max(d)
		top, other = top.Max(a), other.Max(c)
	}
	return top.Max(other)
}

func floatsOf(v ints) floats { return v.ToBits().BitsToFloat32() }
func bitsOf(v floats) ints   { return v.ToBits().BitsToInt32() }

//go:noinline
func roundSpans(q []bytes, x []floatSpan, scale floats) {
	round := splat(rounder)
	q = q[:len(x)]
	for i := range x {
		s := &x[i]
		a, b, c, d := s[0], s[1], s[2], s[3]
		a, b, c, d = a.Mul(scale), b.Mul(scale), c.Mul(scale), d.Mul(scale)
		a, b, c, d = a.Add(round), b.Add(round), c.Add(round), d.Add(round)
		q[i] = narrow(a.ToBits(), b.ToBits(), c.ToBits(), d.ToBits())
	}
}

// sumSpans walks with pointers, since the compiler folds offsets into loads only
// from a pointer that is itself the loop's variable.
func sumSpans(dst []float32, r *Runner, q []bytes, down floats) {
	p, step, slope := r.layer, firstFour(down), archsimd.BroadcastFloat32x4(r.activation.alpha)
	zero := slope.Sub(slope) // A constant would take an SSE instruction.
	w, scale, bias := first[weightSpan](p.weights), first[four](p.scales), first[four](p.bias)
	for last, by := &q[len(q)-1], newWidener(); ; w, scale, bias, dst = next(w), next(scale), next(bias), dst[group:] {
		var s0, s1, s2, s3 ints
		for at := &q[0]; ; w, at = next(w), next(at) {
			x := *at // It is loaded first, since every product waits for it.
			p0, p1, p2, p3 := pairs(w[0], w[1], w[2], w[3], x)
			s0, s1, s2, s3 = addWide(s0, s1, s2, s3, p0, p1, p2, p3, by)
			if at == last {
				break
			}
		}
		v := sumEach(s0, s1, s2, s3).ConvertToFloat32().Mul(scale.Mul(step)).Add(*bias)
		v = v.Max(v.Mul(slope)).Add(zero)
		if len(dst) < group {
			// A masked store would take 125 ns on Zen 5 if it reached another page.
			bits := v.ToBits()
			for i := range dst {
				*first[uint32](dst[i:]) = (*[group]uint32)(unsafe.Pointer(&bits))[i]
			}
			return
		}
		if v.Store(dst); len(dst) == group {
			return
		}
	}
}

func first[T, E any](s []E) *T { return (*T)(unsafe.Pointer(&s[0])) }

func next[T any](p *T) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(*p))) }
