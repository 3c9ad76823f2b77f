//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package quant

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// span is the number of bytes in a vector.
const span = 4 * lanes

type (
	// A floatSpan is the floats that make one vector of bytes.
	floatSpan = [4][lanes]float32
	// A weightSpan is a group's weights for those inputs.
	weightSpan = [group][span]int8
)

func vectorKernel() *kernel {
	if !hasVectors() {
		return nil
	}
	return &kernel{span, placeVector, denseVector}
}

// placeVector follows roundSpans, which makes the four bytes of a lane from the
// same lane of four vectors. That needs no shuffle, and a sum has no order.
func placeVector(j, k, in int) int {
	return j/group*group*in + k/span*span*group + j%group*span + k%lanes*4 + k%span/lanes
}

// view returns the whole Ts in s.
func view[T, E any](s []E) []T {
	var t T
	return unsafe.Slice((*T)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(t))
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
	up, down := rowScales(largestInSpans(view[floatSpan](x)))
	roundSpans(view[[span]int8](r.q), view[floatSpan](x), up)
	sumSpans(view[[group]float32](y), p, view[[span]int8](r.q), down, alpha)
	if len(dst) < len(r.y) {
		copy(dst, y)
	}
}

func largestInSpans(x []floatSpan) float32 {
	var top ints
	noSign := splatInt(math.MaxInt32)
	for i := range x {
		s := &x[i]
		a, b := bitsOf(loadFloats(&s[0])).And(noSign), bitsOf(loadFloats(&s[1])).And(noSign)
		c, d := bitsOf(loadFloats(&s[2])).And(noSign), bitsOf(loadFloats(&s[3])).And(noSign)
		top = top.Max(a.Max(b).Max(c.Max(d)))
	}
	bits := greatest(top)
	leave()
	return math.Float32frombits(uint32(bits))
}

func bitsOf(v floats) ints { return v.ToBits().BitsToInt32() }

func roundSpans(q [][span]int8, x []floatSpan, up float32) {
	scale, round, low := splat(up), splat(rounder), splatInt(0xff)
	q = q[:len(x)]
	for i := range x {
		s := &x[i]
		a := bitsOf(loadFloats(&s[0]).Mul(scale).Add(round)).And(low)
		b := bitsOf(loadFloats(&s[1]).Mul(scale).Add(round)).And(low)
		c := bitsOf(loadFloats(&s[2]).Mul(scale).Add(round)).And(low)
		d := bitsOf(loadFloats(&s[3]).Mul(scale).Add(round))
		packed := a.Or(b.ShiftAllLeft(8)).Or(c.ShiftAllLeft(16).Or(d.ShiftAllLeft(24)))
		packed.StoreArray((*[lanes]int32)(unsafe.Pointer(&q[i])))
	}
	leave()
}

// sumSpans walks with pointers, since the compiler folds offsets into loads only
// from a pointer that is itself the loop's variable.
func sumSpans(y [][group]float32, p *Packed, q [][span]int8, down, alpha float32) {
	var zero archsimd.Float32x4
	step, slope, widen := archsimd.BroadcastFloat32x4(down), archsimd.BroadcastFloat32x4(alpha), newWidener()
	scales, bias := view[[group]float32](p.scales)[:len(y)], view[[group]float32](p.bias)[:len(y)]
	weights, first, last := view[weightSpan](p.weights), &q[0], &q[len(q)-1]
	for j := range y {
		var s0, s1, s2, s3 ints
		for w, at := &weights[j*len(q)], first; ; w, at = next(w), next(at) {
			x := loadBytes(at)
			s0, s1 = s0.Add(products(loadBytes(&w[0]), x, widen)), s1.Add(products(loadBytes(&w[1]), x, widen))
			s2, s3 = s2.Add(products(loadBytes(&w[2]), x, widen)), s3.Add(products(loadBytes(&w[3]), x, widen))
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
