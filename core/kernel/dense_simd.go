//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() {
	accelerate(&denseWide, denseWideVector)
	accelerate(&denseLoose, denseLooseVector)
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

func denseLooseVector(p *Packed, dst, x []float32) {
	bias := archsimd.LoadFloat32x4(p.bias[p.wide:])
	body, last := p.loose[:len(p.loose)-1], &p.loose[len(p.loose)-1]
	for ; len(x) > 0; dst, x = dst[p.out:], x[p.in:] {
		v := load((*block)(x[p.in-lanes:]))
		s0, s1, s2, s3 := load(&last[0]).Mul(v), load(&last[1]).Mul(v), load(&last[2]).Mul(v), load(&last[3]).Mul(v)
		xs := blocks(x)[:len(body)]
		for n := range body {
			v, w := load(&xs[n]), &body[n]
			s0, s1 = load(&w[0]).MulAdd(v, s0), load(&w[1]).MulAdd(v, s1)
			s2, s3 = load(&w[2]).MulAdd(v, s2), load(&w[3]).MulAdd(v, s3)
		}
		// The sums move as integers, since a scalar float would be an SSE instruction.
		var sums [maxLoose]uint32
		sumEach(s0, s1, s2, s3).Add(bias).ToBits().StoreArray(&sums)
		out := dst[p.wide:p.out]
		for j := range out {
			*(*uint32)(unsafe.Pointer(&out[j])) = sums[j%maxLoose]
		}
	}
	leave()
}
