package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// awkward holds sizes under, at, over and in multiples of every tile.
var awkward = []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 82, 178, 246, 1000}

// eachForm runs a test or benchmark on the scalar kernels and then, where there
// are any, on the vector ones. It must not be used in parallel tests.
func eachForm[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	use := func(vector bool) {
		vectorized = vector
		for _, choose := range switches {
			choose()
		}
	}
	defer use(vectorized)
	use(false)
	t.Run(Name(), f)
	if hasVectors() {
		use(true)
		t.Run(Name(), f)
	}
}

// noise returns n normal values, the same for the same seed.
func noise(seed uint64, n int) []float32 {
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

// fenced copies x between two runs of NaN, off any alignment. A kernel that
// reads past it gives NaN, and one that writes past it fails the test.
func fenced(t testing.TB, x []float32) []float32 {
	const fence, mark = 33, 0x7fc0beef
	all := make([]float32, len(x)+2*fence)
	for i := range all {
		all[i] = math.Float32frombits(mark)
	}
	t.Cleanup(func() {
		for i := range fence {
			if math.Float32bits(all[i]) != mark || math.Float32bits(all[len(all)-1-i]) != mark {
				t.Errorf("a write landed outside a slice of %d", len(x))
				return
			}
		}
	})
	inner := all[fence : fence+len(x) : fence+len(x)]
	copy(inner, x)
	return inner
}

// near fails unless each got[i] is within tolerance of want(i), as a share of
// the larger of 1 and want(i).
func near(t testing.TB, got []float32, tolerance float64, want func(i int) float64) {
	t.Helper()
	for i, g := range got {
		if w := want(i); !(math.Abs(float64(g)-w) <= tolerance*max(1, math.Abs(w))) {
			t.Fatalf("element %d of %d is %g, want %g", i, len(got), g, w)
		}
	}
}
