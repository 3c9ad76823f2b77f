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
)

func vectorKernel() *kernel {
	if !hasVectors() {
		return nil
	}
	return &kernel{span, group, 0, placeVector, denseVector}
}

func placeVector(j, k, in int) int {
	return j/group*group*in + k/span*span*group + j%group*span + narrowed(k%span)
}

func denseVector(r *Runner, dst, x []float32, alpha float32) {
	p, y := r.layer, dst
	if len(x) < len(r.x) {
		copy(r.x, x)
		x = r.x
	}
	if len(dst) < len(r.y) {
		y = r.y
	}
	up, down := rowScales(math.Float32frombits(uint32(largestInSpans(view[floatSpan](x)))))
	roundSpans(view[bytes](r.q), view[floatSpan](x), up)
	sumSpans(view[[group]float32](y), p, view[bytes](r.q), down, alpha)
	if len(dst) < len(r.y) {
		copy(dst, y)
	}
}

// largestInSpans returns bits, since making a float of them is an SSE instruction.
func largestInSpans(x []floatSpan) int32 {
	var top, other ints
	noSign := splatInt(math.MaxInt32)
	for i := range x {
		s := &x[i]
		a, b, c, d := bitsOf(s[0]), bitsOf(s[1]), bitsOf(s[2]), bitsOf(s[3])
		a, b, c, d = a.And(noSign), b.And(noSign), c.And(noSign), d.And(noSign)
		a, c = a.Max(b), c.Max(d)
		top, other = top.Max(a), other.Max(c)
	}
	bits := greatest(top.Max(other))
	leave()
	return bits
}

func bitsOf(v floats) ints { return v.ToBits().BitsToInt32() }

func roundSpans(q []bytes, x []floatSpan, up float32) {
	scale, round := splat(up), splat(rounder)
	q = q[:len(x)]
	for i := range x {
		s := &x[i]
		a, b, c, d := s[0], s[1], s[2], s[3]
		a, b, c, d = a.Mul(scale), b.Mul(scale), c.Mul(scale), d.Mul(scale)
		a, b, c, d = a.Add(round), b.Add(round), c.Add(round), d.Add(round)
		q[i] = narrow(a.ToBits(), b.ToBits(), c.ToBits(), d.ToBits())
	}
	leave()
}

// sumSpans walks with pointers, since the compiler folds offsets into loads only
// from a pointer that is itself the loop's variable.
func sumSpans(y [][group]float32, p *Packed, q []bytes, down, alpha float32) {
	var zero archsimd.Float32x4
	step, slope, by := archsimd.BroadcastFloat32x4(down), archsimd.BroadcastFloat32x4(alpha), newWidener()
	scales, bias := view[[group]float32](p.scales)[:len(y)], view[[group]float32](p.bias)[:len(y)]
	weights, first, last := view[weightSpan](p.weights), &q[0], &q[len(q)-1]
	for j := range y {
		var s0, s1, s2, s3 ints
		for w, at := &weights[j*len(q)], first; ; w, at = next(w), next(at) {
			x := *at // It is loaded first, since every product waits for it.
			p0, p1, p2, p3 := pairs(w[0], w[1], w[2], w[3], x)
			s0, s1, s2, s3 = addWide(s0, s1, s2, s3, p0, p1, p2, p3, by)
			if at == last {
				break
			}
		}
		scale := archsimd.LoadFloat32x4Array(&scales[j]).Mul(step)
		v := sumEach(s0, s1, s2, s3).ConvertToFloat32().Mul(scale).Add(archsimd.LoadFloat32x4Array(&bias[j]))
		v.Max(v.Mul(slope)).Add(zero).StoreArray(&y[j])
	}
	leave()
}

func next[T any](p *T) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(*p))) }
