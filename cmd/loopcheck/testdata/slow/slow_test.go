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

func TestLink(t *testing.T) { t.Log(chained(nil)) }
