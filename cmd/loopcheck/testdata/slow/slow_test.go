// Package slow holds loops with the faults that loopcheck must find.
package slow

import (
	"simd/archsimd"
	"testing"
)

// chained waits for each multiply-add before it starts the next.
//
//go:noinline
func chained(x [][4]float32) archsimd.Float32x4 {
	var sum archsimd.Float32x4
	for i := range x {
		v := archsimd.LoadFloat32x4Array(&x[i])
		sum = sum.MulAdd(v, v)
	}
	return sum
}

//go:noinline
func plain(x []float32) (a, b, c, d float32) {
	for _, v := range x {
		a, b, c, d = a+v*v, b+v*v, c+v*v, d+v*v
	}
	return a, b, c, d
}

func TestLink(t *testing.T) {
	t.Log(chained(nil))
	t.Log(plain(nil))
}
