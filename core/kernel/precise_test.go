package kernel

import (
	"math"
	"testing"
)

func TestPreciseDot(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range append([]int{4000}, awkward...) {
			// With terms of one sign, Dot's error grows with the sum.
			x, y := fenced(t, noise(1, n)), fenced(t, noise(2, n))
			for i := range x {
				x[i], y[i] = 1+x[i]/8, 1+y[i]/8
			}
			if got, want := PreciseDot(x, y), naiveDot(x, y); !(math.Abs(got-want) < 2e-6) {
				t.Errorf("%d terms give %.9f, want %.9f", n, got, want)
			}
		}
	})
}
