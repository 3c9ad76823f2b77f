package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestOptimiserSteps(t *testing.T) {
	const rows = 3
	a := Adam{Rate: 0.1, Epsilon: 1e-3, Beta1: 0.75, Beta2: 0.875, L2: 0.5}
	eachForm(t, func(t *testing.T) {
		for _, cols := range awkward[1:] {
			w, g, m, s := noise(1, rows*cols), noise(2, rows*cols), noise(3, rows*cols), halfZero(noise(4, rows*cols))
			gradient := func(i int) float64 { return float64(g[i]) + 0.5*float64(w[i]) }
			check := func(got Matrix, want func(i int) float64) {
				for r := range rows {
					near(t, got.Row(r), 1e-5, func(j int) float64 { return want(r*cols + j) })
				}
			}

			weights, mean, square := padded(w, cols), padded(m, cols), padded(s, cols)
			a.Step(weights, padded(g, cols), mean, square)
			wantMean := func(i int) float64 { return 0.75*float64(m[i]) + 0.25*gradient(i) }
			wantSquare := func(i int) float64 { return 0.875*float64(s[i]) + 0.125*gradient(i)*gradient(i) }
			check(mean, wantMean)
			check(square, wantSquare)
			check(weights, func(i int) float64 { return float64(w[i]) - 0.1*wantMean(i)/(math.Sqrt(wantSquare(i))+1e-3) })

			weights, velocity := padded(w, cols), padded(m, cols)
			Momentum{Rate: 0.1, Momentum: 0.75, L2: 0.5}.Step(weights, padded(g, cols), velocity)
			check(velocity, func(i int) float64 { return 0.75*float64(m[i]) + gradient(i) })
			check(weights, func(i int) float64 { return float64(w[i]) - 0.1*(0.75*float64(m[i])+gradient(i)) })
		}
	})
}

// A dead unit has no gradient, so all that belongs to it decays for ever.
func TestDecayNeverReachesDenormals(t *testing.T) {
	const cols = 11
	isDenormal := func(v float32) bool { return v != 0 && math.Abs(float64(v)) < smallestNormal }
	eachForm(t, func(t *testing.T) {
		var m [5]Matrix
		for i := range m {
			m[i] = padded(slices.Repeat([]float32{1}, cols), cols)
		}
		zero := NewMatrix(1, cols)
		for step := range 3000 {
			Adam{Rate: 0.01, Epsilon: 1e-8, Beta1: 0.9, Beta2: 0.9}.Step(m[0], zero, m[1], m[2])
			Momentum{Rate: 0.1, Momentum: 0.5, L2: 1}.Step(m[3], zero, m[4])
			for i := range m {
				if slices.ContainsFunc(m[i].Values(), isDenormal) {
					t.Fatalf("step %d left matrix %d with %v", step, i, m[i].Row(0))
				}
			}
		}
	})
}

func TestOptimisersKeepNaN(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		gradient, a, b := padded([]float32{float32(math.NaN())}, 1), NewMatrix(1, 1), NewMatrix(1, 1)
		Adam{Rate: 1, Epsilon: 1}.Step(a, gradient, NewMatrix(1, 1), NewMatrix(1, 1))
		Momentum{Rate: 1}.Step(b, gradient, NewMatrix(1, 1))
		if !math.IsNaN(float64(a.Row(0)[0])) || !math.IsNaN(float64(b.Row(0)[0])) {
			t.Errorf("the weights are %v and %v", a.Row(0), b.Row(0))
		}
	})
}
