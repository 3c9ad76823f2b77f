//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() {
	accelerate(&denseWide, denseWideVector)
	accelerate(&denseEights, denseEightsVector)
	accelerate(&denseFours, denseFoursVector)
}

func denseWideVector(p *Packed, dst, x []float32, rows int) {
	if rows == 1 {
		copy(dst, p.bias[:p.wide])
		addProductVector(dst, x, 1, p.in, p.slabs)
		return
	}
	mulSlabs(&Matrix{dst, rows, p.wide, p.out, 1, false}, &Matrix{x, rows, p.in, p.in, 1, false},
		p.slabs, &Matrix{p.bias, 1, p.wide, 0, 1, false})
}

// at views the values from i after p, with no check of their end.
func at[T any](p *float32, i int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), 4*i)) }

// denseEightsVector needs two steps or more.
func denseEightsVector(p *Packed, dst, x *float32, j, count int, slope float32) {
	alpha, end := splat(slope), at[vec](x, p.in-lanes)
	to, bias, steps := at[eight](dst, j), at[eight](unsafe.SliceData(p.bias), j), p.eights.steps
	for w := at[[8]vec](unsafe.SliceData(p.eights.weights), j*steps*lanes); ; to, bias = next(to), next(bias) {
		last := *end
		s0, s1, s2, s3 := last.Mul(w[0]), last.Mul(w[1]), last.Mul(w[2]), last.Mul(w[3])
		s4, s5, s6, s7 := last.Mul(w[4]), last.Mul(w[5]), last.Mul(w[6]), last.Mul(w[7])
		w = next(w)
		for v, left := at[vec](x, 0), steps; ; v = next(v) {
			x := *v
			s0, s1, s2, s3 = plusProduct(s0, x, w[0]), plusProduct(s1, x, w[1]), plusProduct(s2, x, w[2]), plusProduct(s3, x, w[3])
			s4, s5, s6, s7 = plusProduct(s4, x, w[4]), plusProduct(s5, x, w[5]), plusProduct(s6, x, w[6]), plusProduct(s7, x, w[7])
			if w, left = next(w), left-1; left == 1 {
				break
			}
		}
		finishEight(to, bias, addPairs(addPairs(s0, s1), addPairs(s2, s3)), addPairs(addPairs(s4, s5), addPairs(s6, s7)), alpha)
		if count -= 8; count == 0 {
			break
		}
	}
	leave()
}

// An eight is so many values.
type eight = [8 / lanes]vec

// leakOne is a leaky ReLU.
func leakOne(v, alpha vec) vec { return v.Max(v.Mul(alpha)) }

func denseFoursVector(p *Packed, dst, x *float32, slope float32) {
	type four = archsimd.Float32x4
	d, alpha, end := &p.fours, archsimd.BroadcastFloat32x4(slope), at[vec](x, p.in-lanes)
	to, bias := at[uint32](dst, d.first), at[four](unsafe.SliceData(p.bias), d.first)
	for w, count := at[[4]vec](unsafe.SliceData(d.weights), 0), d.count; ; to, bias, count = (*uint32)(unsafe.Add(unsafe.Pointer(to), 16)), next(bias), count-4 {
		last := *end
		s0, s1, s2, s3 := last.Mul(w[0]), last.Mul(w[1]), last.Mul(w[2]), last.Mul(w[3])
		w = next(w)
		for v, left := unsafe.Pointer(x), d.steps; left > 1; w, v, left = next(w), unsafe.Add(v, 4*lanes), left-1 {
			x := *(*vec)(v)
			s0, s1, s2, s3 = plusProduct(s0, x, w[0]), plusProduct(s1, x, w[1]), plusProduct(s2, x, w[2]), plusProduct(s3, x, w[3])
		}
		sums := sumEach(s0, s1, s2, s3).Add(*bias)
		// The sums move as integers, since a scalar float would be an SSE instruction.
		bits := sums.Max(sums.Mul(alpha)).ToBits()
		switch count {
		default:
			bits.StoreArray((*[4]uint32)(unsafe.Pointer(to)))
		case 3:
			*next(next(to)) = bits.GetElem(2)
			fallthrough
		case 2:
			*next(to) = bits.GetElem(1)
			fallthrough
		case 1:
			*to = bits.GetElem(0)
		}
		if count <= 4 {
			leave()
			return
		}
	}
}
