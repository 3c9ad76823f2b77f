package kernel

import (
	"math"
	"testing"
)

func TestGaussian(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			for _, shift := range []float32{0, -3, -20, -1e4} {
				x, dst := fenced(t, noise(1, n)), fenced(t, noise(2, n))
				Gaussian(dst, x, shift)
				near(t, dst, 3e-7, func(i int) float64 { return math.Exp(float64(min(x[i]+shift, 0))) })
			}
		}
	})
}

func TestCombine(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			for _, count := range []int{0, 1, 7, 8, 9, 19} {
				rows, weights := make([][]float32, count), fenced(t, noise(0, count))
				for k := range rows {
					rows[k] = fenced(t, noise(uint64(k+1), n))
				}
				dst := fenced(t, noise(99, n))
				Combine(dst, rows, weights)
				near(t, dst, 1e-5, func(i int) (total float64) {
					for k, row := range rows {
						total += float64(weights[k]) * float64(row[i])
					}
					return total
				})
			}
		}
	})
}

func BenchmarkGaussian(b *testing.B) {
	x, dst := noise(1, 1000), make([]float32, 1000)
	eachForm(b, func(b *testing.B) {
		for b.Loop() {
			Gaussian(dst, x, -3)
		}
	})
}
