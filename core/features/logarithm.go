package features

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// The logarithm is the integral over s of 1/(1+s) - 1/(x+s). By the trapezoid rule
// in log s it becomes a short sum of poles, w/(x+s), which errs by about 2e-6.
const (
	// poleStep is the logarithm of the ratio of one pole to the next.
	poleStep = 1.25
	// Poles reach this factor beyond the spectrum. One more on each side stands
	// for all the rest.
	poleMargin = 12
	// leastEigenvalue is the smallest share of the mean eigenvalue that float32
	// entries resolve. A matrix with a smaller one has as much added to them all.
	leastEigenvalue = 1e-7
	// maxPoles covers the widest spectrum that is then left.
	maxPoles = 32
)

// A logarithm takes the logarithms of positive definite matrices without finding
// their eigenvectors, which would take several times as long. It reduces a matrix
// to a tridiagonal one, whose inverse at each pole costs one product an element.
type logarithm struct {
	n int
	// a is the matrix, on its way to diagonal and beside. Zeros above it and to its
	// left make up a square of whole tiles, whose side is the length of v and w.
	a, diagonal, beside []float64
	v, w                []float64
	// rotation takes the matrix to its tridiagonal form.
	rotation, inner, product kernel.Matrix
	reflector, along         kernel.Matrix
	// ratios and inverses hold, for each row and pole, the ratio of an element of
	// the inverse to the one below it, and the element on the diagonal.
	ratios, inverses [][maxPoles]float64
	poles, weights   []float64
	// terms holds, for each column and pole, the pole's part in the latest row of the sum.
	terms, sums []float32
	decay       [maxPoles]float32
}

func newLogarithm(n int) *logarithm {
	side, columns := roundUp(n, kernel.ReflectTile), n+kernel.DecayTile
	return &logarithm{
		n: n, a: make([]float64, side*side), diagonal: make([]float64, n), beside: make([]float64, n),
		v: make([]float64, side), w: make([]float64, side),
		terms: make([]float32, columns*maxPoles), sums: make([]float32, columns),
		rotation: kernel.NewMatrix(n, n), inner: kernel.NewMatrix(n, n), product: kernel.NewMatrix(n, n),
		reflector: kernel.NewMatrix(2, n), along: kernel.NewMatrix(1, n),
		ratios: make([][maxPoles]float64, n), inverses: make([][maxPoles]float64, n),
		poles: make([]float64, 0, maxPoles), weights: make([]float64, 0, maxPoles),
	}
}

// apply replaces m by its logarithm, or by NaN if it is not finite.
func (l *logarithm) apply(m kernel.Matrix) {
	var mean float64
	for i := range l.n {
		mean += float64(m.Row(i)[i]) / float64(l.n)
	}
	mean = max(mean, 1e-37)
	clear(l.a) // A matrix that was not finite may have spoilt the zeros.
	for i := range l.n {
		at := l.diagonalAt(i)
		for j, v := range m.Row(i)[i:] {
			scaled := float64(v) * (1 / mean)
			l.a[at+j], l.a[at+j*len(l.v)] = scaled, scaled
		}
	}
	l.tridiagonalise()
	least, ok := l.makeDefinite()
	if !ok {
		for i := range l.n {
			kernel.Rescale(m.Row(i), m.Row(i), float32(math.NaN()), 1)
		}
		return
	}
	l.placePoles(least)
	l.invert()
	l.sumPoles(math.Log(mean))
	kernel.Mul(l.product, l.inner, l.rotation, kernel.Matrix{})
	kernel.Mul(m, l.rotation.T(), l.product, kernel.Matrix{})
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// diagonalAt returns where a row's element of the diagonal is in a.
func (l *logarithm) diagonalAt(row int) int { return (len(l.v) - l.n + row) * (len(l.v) + 1) }

// tridiagonalise reflects away one row after another, by Householder's method.
func (l *logarithm) tridiagonalise() {
	n := l.n
	clear(l.rotation.Values())
	for i := range n {
		l.rotation.Row(i)[i] = 1
	}
	for k := range n {
		row := l.a[l.diagonalAt(k)+1:][:n-k-1]
		l.diagonal[k], l.beside[k] = l.a[l.diagonalAt(k)], 0
		if len(row) == 0 {
			break
		}
		var rest float64
		for _, x := range row[1:] {
			rest += x * x
		}
		if l.beside[k] = row[0]; rest < 1e-60 {
			continue
		}
		// The reflection is I - v·vᵀ.
		norm := math.Copysign(math.Sqrt(rest+row[0]*row[0]), row[0])
		row[0] += norm
		scale, v := 1/math.Sqrt(norm*row[0]), l.v[len(l.v)-len(row):]
		for j, x := range row {
			v[j] = scale * x
		}
		l.beside[k] = -norm
		l.reflect(len(v))
		l.rotate(k+1, v)
	}
}

// reflect applies the reflection at the end of v to so many of the last rows and columns.
func (l *logarithm) reflect(size int) {
	side := len(l.v)
	corner := side - roundUp(size, kernel.ReflectTile)
	clear(l.v[corner : side-size])
	kernel.Reflect(l.a[corner*(side+1):], side, l.v[corner:], l.w[corner:], side-size-corner)
}

// rotate adds a reflection to the rotation.
func (l *logarithm) rotate(first int, v []float64) {
	plus, minus := l.reflector.Row(0)[:len(v)], l.reflector.Row(1)[:len(v)]
	for j, x := range v {
		plus[j], minus[j] = float32(x), float32(-x)
	}
	rows := l.rotation.Slice(first, l.n)
	kernel.Mul(l.along, kernel.View(plus, len(v)), rows, kernel.Matrix{})
	kernel.Mul(rows, kernel.View(minus, 1), l.along, rows)
}

// makeDefinite raises the diagonal until no eigenvalue is lost in rounding, and
// returns a bound below them all.
func (l *logarithm) makeDefinite() (least float64, ok bool) {
	l.poles = append(l.poles[:0], 0)
	for shift := leastEigenvalue; shift < 1; shift *= 2 {
		if l.invert() {
			var trace float64
			for i := range l.inverses {
				trace += l.inverses[i][0]
			}
			if trace*leastEigenvalue < float64(l.n) {
				return 1 / trace, true
			}
		}
		for i := range l.diagonal {
			l.diagonal[i] += shift
		}
	}
	return 0, false
}

func (l *logarithm) placePoles(least float64) {
	// No eigenvalue exceeds Gershgorin's bound.
	var most, above float64
	for i, d := range l.diagonal {
		most = max(most, d+above+math.Abs(l.beside[i]))
		above = math.Abs(l.beside[i])
	}
	l.poles, l.weights = l.poles[:0], l.weights[:0]
	add := func(pole, weight float64) { l.poles, l.weights = append(l.poles, pole), append(l.weights, weight) }
	// Each outer pole matches two terms of the series of those that it stands for.
	q := math.Exp(-poleStep)
	pole := least / poleMargin
	add(pole*q/(1+q), poleStep*pole*q/(1-q))
	for ; pole < most*poleMargin && len(l.poles) < maxPoles-2; pole /= q {
		add(pole, poleStep*pole)
	}
	add(pole, poleStep*pole)
	far := pole * (1 + q) / q
	add(far, far*far*poleStep*q/(1-q)/pole)
}

// invert fills in the ratios and inverses, and reports whether every pivot was positive.
func (l *logarithm) invert() (definite bool) {
	poles := l.poles[:min(len(l.poles), maxPoles)]
	var carried [maxPoles]float64
	definite = true
	for i, beside := range l.beside {
		diagonal, ratios, inverses := l.diagonal[i], &l.ratios[i], &l.inverses[i]
		for p, pole := range poles {
			pivot := diagonal + pole + carried[p]
			if !(pivot > 0) {
				definite = false
			}
			inverse := 1 / pivot
			ratio := -beside * inverse
			inverses[p], ratios[p], carried[p] = inverse, ratio, beside*ratio
		}
	}
	for i := l.n - 2; i >= 0; i-- {
		ratios, inverses, below := &l.ratios[i], &l.inverses[i], &l.inverses[i+1]
		for p := range poles {
			inverses[p] += ratios[p] * ratios[p] * below[p]
		}
	}
	return definite
}

// sumPoles sets inner to the logarithm of the tridiagonal matrix, plus offset.
func (l *logarithm) sumPoles(offset float64) {
	for p, pole := range l.poles {
		offset += l.weights[p] / (1 + pole)
	}
	inner, width := l.inner.Values(), roundUp(len(l.poles), 2*kernel.DecayTile)
	stride := len(inner) / l.n
	clear(l.terms[:len(l.sums)*width])
	clear(l.decay[:])
	for i := l.n - 1; i >= 0; i-- {
		diagonal := offset
		for p, weight := range l.weights {
			term := -weight * l.inverses[i][p]
			diagonal += term
			l.terms[i*width+p], l.decay[p] = float32(term), float32(l.ratios[i][p])
		}
		sums := l.sums[:roundUp(l.n-i-1, kernel.DecayTile)]
		kernel.Decay(sums, l.terms[(i+1)*width:][:len(sums)*width], l.decay[:width])
		inner[i*stride+i] = float32(diagonal)
		for j := i + 1; j < l.n; j++ {
			inner[i*stride+j], inner[j*stride+i] = sums[j-i-1], sums[j-i-1]
		}
	}
}
