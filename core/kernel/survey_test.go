package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestSurveyOf(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward[2:] {
			x := fenced(t, noise(3, n))
			for i := 4; i < n; i += 5 {
				x[i] = x[i-1]
			}
			want := []float64{float64(slices.Min(x)), float64(slices.Max(x)), 0, 0, 0, 0, 0, 0}
			for i := 1; i < n; i++ {
				centred, step := float64(x[i]-x[0]), math.Abs(float64(x[i]-x[i-1]))
				want[2], want[3] = want[2]+centred, want[3]+centred*centred
				want[4], want[6] = want[4]+step, max(want[6], step)
				if i > 1 {
					want[5] += math.Abs(float64(x[i] - 2*x[i-1] + x[i-2]))
				}
				if step > 0 {
					want[7]++
				}
			}
			s := SurveyOf(x)
			got := []float32{s.Low, s.High, s.Sum, s.Squares, s.Steps, s.Bends, s.LargestStep, s.Moves}
			near(t, got, 1e-4, func(i int) float64 { return want[i] })
		}
	})
}
