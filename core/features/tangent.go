package features

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

type tangent struct {
	n                      int
	whitener, a, b, values []float64
	work                   []float64
}

func newTangent(whitener []float32) *tangent {
	n := int(math.Sqrt(float64(len(whitener))))
	t := &tangent{n: n, whitener: make([]float64, n*n), a: make([]float64, n*n), b: make([]float64, n*n),
		values: make([]float64, n), work: make([]float64, 3*n)}
	for i, v := range whitener {
		t.whitener[i] = float64(v)
	}
	return t
}

func (t *tangent) unpack(row []float32) {
	for i := range t.n {
		for j := i; j < t.n; j++ {
			t.a[i*t.n+j], t.a[j*t.n+i] = float64(row[0]), float64(row[0])
			row = row[1:]
		}
	}
}

// product writes a times the transpose of b.
func (t *tangent) product(dst, a, b []float64) {
	for i := range t.n {
		for j := range t.n {
			var sum float64
			for k := range t.n {
				sum += a[i*t.n+k] * b[j*t.n+k]
			}
			dst[i*t.n+j] = sum
		}
	}
}

// apply replaces t.a by a function of it.
func (t *tangent) apply(f func(float64) float64) {
	gonum.Implementation{}.Dsyev(lapack.EVCompute, blas.Upper, t.n, t.a, t.n, t.values, t.work, len(t.work))
	copy(t.b, t.a)
	for k, v := range t.values {
		t.values[k] = f(max(v, 1e-30))
	}
	for i := range t.n {
		for j := range t.n {
			var sum float64
			for k, v := range t.values {
				sum += t.b[i*t.n+k] * v * t.b[j*t.n+k]
			}
			t.a[i*t.n+j] = sum
		}
	}
}

func (t *tangent) project(dst, row []float32) {
	t.unpack(row)
	t.product(t.b, t.whitener, t.a)
	t.product(t.a, t.b, t.whitener)
	t.apply(math.Log)
	for i := range t.n {
		dst[0] = float32(t.a[i*t.n+i])
		for j := i + 1; j < t.n; j++ {
			dst[j-i] = float32(math.Sqrt2 * t.a[i*t.n+j])
		}
		dst = dst[t.n-i:]
	}
}

func fitWhitener(rows selection) []float32 {
	n := int(math.Sqrt(float64(2 * rows.width)))
	mean := make([]float32, rows.width)
	for i := range rows.len() {
		for j, v := range rows.row(i) {
			mean[j] += v / float32(rows.len())
		}
	}
	whitener := make([]float32, n*n)
	t := newTangent(whitener)
	t.unpack(mean)
	t.apply(func(v float64) float64 { return 1 / math.Sqrt(v) })
	for i, v := range t.a {
		whitener[i] = float32(v)
	}
	return whitener
}
