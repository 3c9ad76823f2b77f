package kernel

import "testing"

func naiveDot(x, y []float32) (total float64) {
	for i := range x {
		total += float64(x[i]) * float64(y[i])
	}
	return total
}

func TestDot(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			x, y := fenced(t, noise(1, n)), fenced(t, noise(2, n))
			near(t, []float32{Dot(x, y)}, 1e-5, func(int) float64 { return naiveDot(x, y) })
		}
	})
}

func TestAxpy(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			x, y := fenced(t, noise(1, n)), noise(2, n)
			dst := fenced(t, y)
			Axpy(dst, 0.75, x)
			near(t, dst, 1e-6, func(i int) float64 { return float64(y[i]) + 0.75*float64(x[i]) })
		}
	})
}

func BenchmarkDot(b *testing.B) {
	x, y := noise(1, 1000), noise(2, 1000)
	eachForm(b, func(b *testing.B) {
		for b.Loop() {
			Dot(x, y)
		}
	})
}
