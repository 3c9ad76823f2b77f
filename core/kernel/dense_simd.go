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
		if p.in*p.wide < largeLayer {
			addProductVector(dst, x, 1, p.in, p.slabs)
		} else {
			p.addByTurns(dst, x)
		}
		return
	}
	mulSlabs(&Matrix{dst, rows, p.wide, p.out, 1, false}, &Matrix{x, rows, p.in, p.in, 1, false},
		p.slabs, &Matrix{p.bias, 1, p.wide, 0, 1, false})
}

// largeLayer is the weights in 512 KB, which is the second cache of many processors.
const largeLayer = 1 << 17

// addByTurns adds one row's product to dst. That takes as long as the weights take
// to arrive from memory, so each row begins at the end where the last one
// finished, with those that are still in the cache.
func (p *Packed) addByTurns(dst, x []float32) {
	const parts = 4
	backwards := p.turns.Add(1)%2 == 0
	for part := range parts {
		if backwards {
			part = parts - 1 - part
		}
		lo, hi, first := len(p.slabs)*part/parts, len(p.slabs)*(part+1)/parts, 0
		for i := range lo {
			first += p.slabs[i].cols
		}
		addProductVector(dst[first:], x, 1, p.in, p.slabs[lo:hi])
	}
}

func denseLooseVector(p *Packed, dst, x []float32) {
	bias := archsimd.LoadFloat32x4(p.bias[p.wide:])
	first, last := (*[maxLoose]vec)(unsafe.Pointer(&p.loose[0])), (*[maxLoose]vec)(unsafe.Pointer(&p.loose[len(p.loose)-1]))
	for at, to := 0, p.wide; at < len(x); at, to = at+p.in, to+p.out {
		end := *(*vec)(unsafe.Pointer(&x[at+p.in-lanes]))
		s0, s1, s2, s3 := last[0].Mul(end), last[1].Mul(end), last[2].Mul(end), last[3].Mul(end)
		for w, v := first, unsafe.Pointer(&x[at]); w != last; w, v = next(w), unsafe.Add(v, lanes*4) {
			x := *(*vec)(v)
			s0, s1 = plusProduct(s0, w[0], x), plusProduct(s1, w[1], x)
			s2, s3 = plusProduct(s2, w[2], x), plusProduct(s3, w[3], x)
		}
		// The sums move as integers, since a scalar float would be an SSE instruction.
		var sums [maxLoose]uint32
		sumEach(s0, s1, s2, s3).Add(bias).ToBits().StoreArray(&sums)
		out := dst[to : to+p.out-p.wide]
		for j := range out {
			*(*uint32)(unsafe.Pointer(&out[j])) = sums[j%maxLoose]
		}
	}
	leave()
}
