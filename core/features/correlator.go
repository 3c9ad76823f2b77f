package features

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A correlator gives the logarithm of the weighted sum, over the sub-bands, of the
// squared canonical correlation with each frequency.
type correlator struct {
	flickerPlan
	// counts lists, rising, the numbers of leading rows to give it for.
	counts     []int
	covariance *gram
	cholesky   *cholesky
	noise      []float32
	// byTone is whited's transpose, and products has a square of each size.
	whited, byTone kernel.Matrix
	products       [tones + 1]kernel.Matrix
}

func (p flickerPlan) newCorrelator(counts []int) *correlator {
	rows := slices.Max(counts)
	c := &correlator{
		flickerPlan: p, counts: counts, covariance: newGram(rows), byTone: kernel.NewMatrix(p.tones(), rows),
		noise: make([]float32, triangle(rows)), cholesky: newCholesky(rows), whited: kernel.NewMatrix(rows, p.tones()),
	}
	for n := range c.products {
		c.products[n] = kernel.NewMatrix(n, n)
	}
	return c
}

func (c *correlator) correlate(dst []float32, measured kernel.Matrix) {
	rows, whited := measured.Rows(), c.whited
	clear(dst)
	for b, edge := range c.edges {
		coefficients := c.coefficients(measured, b)
		shrink(c.noise, rows, c.covariance.of(c.noise, coefficients), leastShrinkage)
		c.cholesky.factor(c.noise)
		whited.Copy(measured.Columns(0, c.tones()))
		c.cholesky.whiten(whited)
		c.byTone.Copy(whited.T())
		weight := subBandWeights[b] / float32(coefficients.Cols())
		for f := range c.flicker {
			first := f * tones
			for c.toneHz(first) < edge {
				first += 2
			}
			for set, count := range c.counts {
				// A matrix and its transpose have the same singular values, so the smaller serves.
				x := c.byTone.Slice(first, (f+1)*tones).Columns(0, count)
				if count < x.Rows() {
					x = whited.Slice(0, count).Columns(first, (f+1)*tones)
				}
				products := c.products[x.Rows()]
				kernel.Gram(products, x)
				dst[set*len(c.flicker)+f] += weight * largestEigenvalue(products)
			}
		}
	}
	kernel.Log(dst, dst)
}

// largestEigenvalue takes the upper triangle of a matrix of up to six rows. It weighs the
// eigenvalues by their 32nd powers, which is within 1 % of the largest even where two nearly tie.
func largestEigenvalue(m kernel.Matrix) float32 {
	const squarings = 5
	n, trace := m.Rows(), float32(0)
	for i := range n {
		trace += m.Row(i)[i]
	}
	if !(trace > tiny) {
		return tiny
	}
	if n == 1 {
		return trace
	}
	var room [2][tones][tones]float64
	power, last := room[0][:n], room[1][:n]
	for i := range power {
		for j, v := range m.Row(i)[i:] {
			power[i][i+j], power[i+j][i] = float64(v/trace), float64(v/trace)
		}
	}
	for range squarings {
		power, last = last, power
		for i := range last {
			a := &last[i]
			for j := range i + 1 {
				b := &last[j]
				sum := a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + (a[3]*b[3] + a[4]*b[4] + a[5]*b[5])
				power[i][j], power[j][i] = sum, sum
			}
		}
	}
	var weighted, weights float64
	for i := range power {
		row := m.Row(i)
		weights += power[i][i]
		weighted += power[i][i] * float64(row[i])
		for j := i + 1; j < n; j++ {
			weighted += 2 * power[i][j] * float64(row[j])
		}
	}
	return float32(weighted / weights)
}
