package kernel

import (
	"slices"
	"testing"
)

// smoProblem lets two variables in three rise and three in four fall.
func smoProblem(n int) (s *SMO, rising, falling []float32) {
	s = new(SMO)
	s.Reset(n)
	copy(s.Gradient, noise(1, n))
	for i := range n {
		s.Allow(i, i%3 != 1, i%4 != 2)
	}
	rising, falling = noise(2, len(s.Gradient)), noise(3, len(s.Gradient))
	Gaussian(rising, rising, -1)
	return s, rising, falling
}

func TestSMO(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range []int{2, 3, 7, 8, 9, 33, 128, 511, 512} {
			s, rising, falling := smoProblem(n)
			before := slices.Clone(s.Gradient)
			i := s.Step(0.5, fenced(t, rising), fenced(t, falling))
			near(t, s.Gradient, 1e-6, func(k int) float64 { return float64(before[k] + 0.5*(falling[k]-rising[k])) })
			j, breach := s.Partner(i, fenced(t, rising))

			gap := func(k int) float32 { return max(s.Gradient[i]-s.Gradient[k], 0) }
			gain := func(k int) float32 { return gap(k) * gap(k) / max(1-rising[k], MinCurvature) }
			var widest float32
			for k := range n {
				if k%3 != 1 && s.Gradient[k] > s.Gradient[i]+1e-3 {
					t.Errorf("of %d, %d should rise before %d", n, k, i)
				}
				if k%4 != 2 {
					widest = max(widest, gap(k))
					if gain(k) > gain(j)*1.001 {
						t.Errorf("of %d, %d should fall before %d", n, k, j)
					}
				}
			}
			if i%3 == 1 || i >= n || breach > 0 && (j%4 == 2 || j >= n) || breach != widest {
				t.Errorf("of %d, chose %d and %d with breach %g, want allowed ones and %g", n, i, j, breach, widest)
			}
		}
	})
}

func BenchmarkSMO(b *testing.B) {
	s, rising, falling := smoProblem(128)
	eachForm(b, func(b *testing.B) {
		for b.Loop() {
			s.Partner(s.Step(0, rising, falling), rising)
		}
	})
}
