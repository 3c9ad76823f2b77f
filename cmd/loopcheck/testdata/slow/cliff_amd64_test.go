package slow

import (
	"simd/archsimd"
	"testing"
)

// mixed does scalar arithmetic among its vectors.
func mixed(x [][8]float32) (total float32) {
	for i := range x {
		archsimd.LoadFloat32x8Array(&x[i]).Sqrt().StoreArray(&x[i])
		total += x[i][0]
	}
	archsimd.ClearAVXUpperBits()
	return total
}

// careless leaves the registers dirty.
//
//go:noinline
func careless(x *[8]float32) { archsimd.LoadFloat32x8Array(x).Sqrt().StoreArray(x) }

// victim is scalar, and follows a call that leaves them dirty.
func victim(x *[8]float32) (total float32) {
	careless(x)
	for _, v := range x {
		total += v
	}
	return total
}

// tidy clears them first.
func tidy(x *[8]float32) (total float32) {
	careless(x)
	archsimd.ClearAVXUpperBits()
	for _, v := range x {
		total += v
	}
	return total
}

func TestLinkAMD64(t *testing.T) { t.Log([]any{mixed, victim, tidy}...) }
