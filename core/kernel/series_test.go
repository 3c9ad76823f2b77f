package kernel

import (
	"math"
	"slices"
	"testing"
)

// total sums f over 0 to n-1.
func total(n int, f func(i int) float64) (s float64) {
	for i := range n {
		s += f(i)
	}
	return s
}

func TestMeanBesideALargeOffset(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward[1:] {
			x := fenced(t, noise(1, n))
			Rescale(x, x, -1e5, 1)
			near(t, []float32{Mean(x)}, 1e-7, func(int) float64 {
				return total(n, func(i int) float64 { return float64(x[i]) }) / float64(n)
			})
		}
	})
}

func TestSeriesElementWise(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			x, y, z := fenced(t, noise(1, n)), fenced(t, noise(2, n)), fenced(t, noise(3, n))
			dst := fenced(t, make([]float32, n))
			Rescale(dst, x, 2, 3)
			near(t, dst, 0, func(i int) float64 { return float64((x[i] - 2) * 3) })
			Standardize(dst, x, y, z)
			near(t, dst, 0, func(i int) float64 { return float64((x[i] - y[i]) * z[i]) })
			Multiply(dst, x, y)
			near(t, dst, 0, func(i int) float64 { return float64(x[i] * y[i]) })
		}
	})
}

func TestDifference(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			x, y, dst := fenced(t, noise(1, n)), fenced(t, noise(2, n)), fenced(t, make([]float32, n))
			m := Difference(dst, x, y)
			near(t, dst, 0, func(i int) float64 { return float64(x[i] - y[i]) })
			near(t, []float32{m.Abs, m.Square, m.Cube, m.Fourth}, 1e-4, func(k int) float64 {
				return total(n, func(i int) float64 {
					if k == 0 {
						return math.Abs(float64(dst[i]))
					}
					return math.Pow(float64(dst[i]), float64(k+1))
				})
			})
		}
	})
}

func TestDotAbout(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward {
			taps, x := fenced(t, noise(1, n)), fenced(t, noise(2, n))
			near(t, []float32{DotAbout(taps, x, 0.5)}, 1e-4, func(int) float64 {
				return total(n, func(i int) float64 { return float64(taps[i]) * (float64(x[i]) - 0.5) })
			})
		}
	})
}

func TestLattice(t *testing.T) {
	const k = 0.25
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward[1:] {
			f, b := fenced(t, noise(1, n+LatticeSlack))[:n], fenced(t, noise(2, n+LatticeSlack))[:n]
			oldF, oldB := slices.Clone(f), slices.Clone(b)
			cross, energy := Lattice(f, b, k)
			f, b = f[:n-1], b[:n-1]
			near(t, f, 1e-6, func(i int) float64 { return float64(oldF[i+1]) - k*float64(oldB[i+1]) })
			near(t, b, 1e-6, func(i int) float64 { return float64(oldB[i]) - k*float64(oldF[i]) })
			want := []float64{naiveDot(f, b), naiveDot(f, f) + naiveDot(b, b)}
			near(t, []float32{cross, energy}, 1e-5, func(i int) float64 { return want[i] })
		}
	})
}

func TestAutocorrelate(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, n := range awkward[1:] {
			whole := roundUp(n, CorrelateTile)
			dst, x := fenced(t, make([]float32, min(whole, 96))), fenced(t, make([]float32, whole+CorrelateTile))
			copy(x, noise(1, n))
			Autocorrelate(dst, x)
			near(t, dst, 1e-4, func(lag int) float64 { return naiveDot(x[lag:], x) })
		}
	})
}
