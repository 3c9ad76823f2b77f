//go:build go1.27 && goexperiment.simd

package kernel

import (
	"slices"
	"testing"
)

// These tests otherwise take 16 lanes where they can.
func TestWithoutAVX512(t *testing.T) {
	defer func(was bool) { avx512 = was }(avx512)
	avx512 = false
	for _, test := range []func(*testing.T){TestDense, TestMulOfATransposeInParts, TestChain, TestSoftmax, TestSoftmaxOfScoresFarApart, TestKernelsStopAtAPageEnd} {
		test(t)
	}
}

// So a trained network, and the features, do not depend on the width of a product's vectors.
func TestMulGivesTheSameBitsWithoutAVX512(t *testing.T) {
	present := avx512
	defer func() { avx512 = present }()
	for _, rows := range []int{1, 2, 7, 18} {
		for _, cols := range awkward[1:] {
			a, b := View(noise(1, rows*300), 300), padded(noise(2, 300*cols), cols)
			var products [2][]float32
			for i, use := range []bool{present, false} {
				avx512, products[i] = use, fenced(t, make([]float32, rows*cols))
				Mul(View(products[i], cols), a, b, View(noise(3, cols), cols))
			}
			if !slices.Equal(products[0], products[1]) {
				t.Errorf("%d rows of %d differ", rows, cols)
			}
		}
	}
}
