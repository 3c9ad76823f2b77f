package quant

import "math"

// This file is the contract in code. A conversion to float32 around a product
// forbids the compiler to fuse it with the addition that follows.

const (
	// tinyTop keeps a row's scale, and its reciprocal, normal numbers.
	tinyTop = 0x1p-100
	// Adding rounder to a small float rounds it to an integer, ties to even, and
	// leaves that integer in the low bits.
	rounder = 3 << 22
)

func round(x float32) int8 { return int8(math.Float32bits(x + rounder)) }

// largestMagnitude compares bits, so that a NaN is larger than any number.
func largestMagnitude(x []float32) float32 {
	var top uint32
	for _, v := range x {
		top = max(top, math.Float32bits(v)&math.MaxInt32)
	}
	return math.Float32frombits(top)
}

func isFinite(magnitude float32) bool { return magnitude <= math.MaxFloat32 }

// rowScales returns what takes a row with the given largest magnitude to int8,
// and what takes it back.
func rowScales(top float32) (up, down float32) {
	if !isFinite(top) {
		return 0, float32(math.NaN())
	}
	top = max(top, tinyTop)
	return limit / top, top / limit
}

func denseScalar(r *Runner, dst, x []float32, alpha float32) {
	up, down := rowScales(largestMagnitude(x))
	q := r.q
	for k, v := range x {
		q[k] = round(float32(v * up))
	}
	p := r.layer
	for j := 0; j < len(dst); j += group {
		for n, sum := range sumGroup(p.weights[j*len(q):], q) {
			if j+n == len(dst) {
				break
			}
			y := float32(float32(sum)*(down*p.scales[j+n])) + p.bias[j+n]
			dst[j+n] = max(y, float32(y*alpha)) + 0
		}
	}
}

// sumGroup multiplies a group of rows of w by q, whose length is even.
func sumGroup(w, q []int8) [group]int32 {
	var s0, s1, s2, s3 int32
	for ; len(q) >= 2 && len(w) >= 2*group; q, w = q[2:], w[2*group:] {
		a, b := int32(q[0]), int32(q[1])
		s0 += a*int32(w[0]) + b*int32(w[4])
		s1 += a*int32(w[1]) + b*int32(w[5])
		s2 += a*int32(w[2]) + b*int32(w[6])
		s3 += a*int32(w[3]) + b*int32(w[7])
	}
	return [group]int32{s0, s1, s2, s3}
}

// placeScalar is where denseScalar wants the weight of an output and an input.
func placeScalar(j, k, in int) int { return j/group*group*in + k*group + j%group }
