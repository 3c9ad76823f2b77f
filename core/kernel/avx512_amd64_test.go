//go:build go1.27 && goexperiment.simd

package kernel

import "testing"

// These tests otherwise take 16 lanes where they can.
func TestWithoutAVX512(t *testing.T) {
	defer func(was bool) { avx512 = was }(avx512)
	avx512 = false
	for _, test := range []func(*testing.T){TestDense, TestChain, TestSoftmax, TestSoftmaxOfScoresFarApart, TestKernelsStopAtAPageEnd} {
		test(t)
	}
}
