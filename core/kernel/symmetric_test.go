package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestGram(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, rows := range []int{1, 2, 3, 4, 5, 16, 17} {
			for _, cols := range awkward[1:] {
				x, dst := View(fenced(t, noise(1, rows*cols)), cols), NewMatrix(rows, rows)
				Gram(dst, x)
				for i := range rows {
					near(t, dst.Row(i)[i:], 1e-4, func(j int) float64 { return naiveDot(x.Row(i), x.Row(i+j)) })
				}
			}
		}
	})
}

func TestSmallProductsStayInTheirRows(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		const depth = 5
		for _, rows := range []int{1, 2, 3, 4, 5, 7} {
			for _, cols := range awkward[1:18] {
				room, before := NewMatrix(1, depth*cols), noise(3, rows*cols)
				copy(room.Row(0), noise(2, depth*cols))
				a, b, dst := View(fenced(t, noise(1, rows*depth)), depth), room.Fold(depth, cols), fenced(t, before)
				Mul(View(dst, cols), a, b, View(dst, cols))
				near(t, dst, 1e-5, func(n int) float64 {
					sum := float64(before[n])
					for k, v := range a.Row(n / cols) {
						sum += float64(v) * float64(b.Row(k)[n%cols])
					}
					return sum
				})
			}
		}
	})
}

func TestReflect(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		const n, stride = 2 * ReflectTile, 3 * ReflectTile
		for first := range n {
			x, a, v := noise(1, n*n), slices.Repeat([]float64{math.NaN()}, n*stride), make([]float64, n)
			for i := range n {
				for j := range n {
					a[i*stride+j] = float64(x[i*n+j] + x[j*n+i])
				}
				if i >= first {
					v[i] = float64(x[i])
				}
			}
			reflection := func(i, j int) float64 { return float64(1-min(1, (i-j)*(i-j))) - v[i]*v[j] }
			before := slices.Clone(a)
			Reflect(a, stride, v, make([]float64, n), first)
			for i := first; i < n; i++ {
				for j := first; j < n; j++ {
					var want float64
					for k := range n * n {
						want += reflection(i, k/n) * before[k/n*stride+k%n] * reflection(k%n, j)
					}
					if got := a[i*stride+j]; !(math.Abs(got-want) < 1e-10) {
						t.Fatalf("from row %d, element %d, %d is %g, want %g", first, i, j, got, want)
					}
				}
			}
		}
	})
}

func TestDecay(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, width := range []int{8, 16, 24} {
			before, ratios := noise(1, 12*width), fenced(t, noise(2, width))
			rows, sums := fenced(t, before), fenced(t, make([]float32, 12))
			Decay(sums, rows, ratios)
			near(t, rows, 1e-6, func(i int) float64 { return float64(before[i] * ratios[i%width]) })
			near(t, sums, 1e-5, func(i int) float64 { return naiveDot(before[i*width:][:width], ratios) })
		}
	})
}
