package kernel

import (
	"math"
	"testing"
)

func TestExp(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range append(awkward, 100_000) {
			x, dst := fenced(t, make([]float32, n)), fenced(t, make([]float32, n))
			for i := range x {
				x[i] = expLow + (expHigh-expLow)*float32(i)/float32(n)
			}
			Exp(dst, x)
			for i, v := range x {
				if want := math.Exp(float64(v)); !(math.Abs(float64(dst[i])/want-1) < 3e-7) {
					t.Fatalf("Exp(%g) = %g, want %g", v, dst[i], want)
				}
			}
		}
	})
}

func TestLog(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range append(awkward, 100_000) {
			x, dst := fenced(t, noise(1, n)), fenced(t, make([]float32, n))
			for i, v := range x {
				x[i] = float32(math.Exp(float64(v) * float64(1+i%16)))
			}
			Log(dst, x)
			near(t, dst, 3e-7, func(i int) float64 { return math.Log(float64(x[i])) })
		}
	})
}

func TestExpAndLogAtTheEdges(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	eachForm(t, func(t *testing.T) {
		x := []float32{nan, -inf, -1e30, -200, -87.5, 0, 89, inf}
		Exp(x, x)
		if x[0] == x[0] || [5]float32(x[1:]) != [5]float32{4: 1} {
			t.Errorf("Exp gave %v", x)
		}
		near(t, x[6:], 1e-6, func(int) float64 { return math.Exp(expHigh) })

		x = []float32{nan, 1, -inf, -1, 0, 1e-42, inf}
		Log(x, x)
		if x[0] == x[0] || x[1] != 0 {
			t.Errorf("Log gave %v", x)
		}
		near(t, x[2:6], 1e-6, func(int) float64 { return math.Log(smallestNormal) })
		near(t, x[6:], 1e-6, func(int) float64 { return math.Log(math.MaxFloat32) })
	})
}

func BenchmarkExp(b *testing.B) {
	x, dst := noise(1, 1000), make([]float32, 1000)
	eachForm(b, func(b *testing.B) {
		for b.Loop() {
			Exp(dst, x)
		}
	})
}
