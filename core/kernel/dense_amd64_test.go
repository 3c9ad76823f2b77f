//go:build go1.27 && goexperiment.simd

package kernel

import "testing"

// TestDense takes 16 lanes where it can.
func TestDenseOnEightLanes(t *testing.T) {
	defer func(was bool) { avx512 = was }(avx512)
	avx512 = false
	TestDense(t)
}
