package features

import "github.com/spindle-eeg/spindle/core/kernel"

// leastShrinkage keeps a covariance invertible under an average reference, with
// a flat channel, or with fewer samples than channels.
const leastShrinkage = 1e-3

var covarianceKind = definition{
	kind:       Covariance,
	check:      needFewChannels,
	width:      func(s Shape) int { return triangle(s.Channels) },
	names:      func(_ Shape, channels []string) []string { return pairNames(channels) },
	top:        Shape.top,
	newMeasure: func(s Shape) func(dst, window []float32) { return newCovariance(s).measure },
	learner:    tangentLearner(func(Shape) int { return 1 }),
	scaling:    scaling{shared: true},
}

// covariance gives a window's covariance.
type covariance struct {
	channels, length int
	gram             *gram
	centred, scratch []float32
}

func newCovariance(s Shape) *covariance {
	return &covariance{
		channels: s.Channels, length: s.Window, gram: newGram(s.Channels),
		centred: make([]float32, s.Channels*s.Window), scratch: make([]float32, s.Channels),
	}
}

func (v *covariance) measure(dst, window []float32) {
	centreEach(v.centred, window, v.length)
	variance := v.gram.of(dst, kernel.View(v.centred, v.length))
	shrink(dst, v.channels, variance, max(leastShrinkage, v.shrinkage(dst, variance)))
}

// shrinkage is the oracle approximating shrinkage of Chen et al. (2010), in the
// form that scikit-learn uses. It grows as samples get scarce.
func (v *covariance) shrinkage(upper []float32, variance float32) float32 {
	var squares float64 // of the whole matrix, in units of the mean variance
	for i := range v.channels {
		row := v.scratch[:v.channels-i]
		kernel.Rescale(row, upper[:len(row)], 0, 1/variance)
		squares += float64(2*kernel.Dot(row, row) - row[0]*row[0])
		upper = upper[len(row):]
	}
	channels := float64(v.channels)
	if squares <= channels {
		return 1
	}
	return float32(min(1, (squares+channels*channels)/(float64(v.length+1)*(squares-channels))))
}

// centre writes x less its mean, and zeros if it is flat.
func centre(dst, x []float32) {
	if low, high := kernel.Extremes(x); high-low < flatRange {
		clear(dst)
		return
	}
	kernel.Rescale(dst, x, kernel.Mean(x), 1)
}

func centreEach(dst, window []float32, length int) {
	for at := 0; at < len(window); at += length {
		centre(dst[at:][:length], window[at:][:length])
	}
}

// A gram takes the covariances of matrices with so many rows, whose means are 0.
type gram struct{ square kernel.Matrix }

func newGram(rows int) *gram { return &gram{kernel.NewMatrix(rows, rows)} }

// of writes the covariance of x's rows, and returns their mean variance, which is never 0.
func (g *gram) of(dst []float32, x kernel.Matrix) (variance float32) {
	kernel.Gram(g.square, x)
	pack(dst, g.square, 1/float32(x.Cols()))
	return meanVariance(dst, x.Rows())
}

func meanVariance(upper []float32, n int) (variance float32) {
	for i := range n {
		variance += upper[0]
		upper = upper[n-i:]
	}
	return variance/float32(n) + flatRange*flatRange
}

// shrink moves a covariance the given share of the way to that of independent
// channels of one variance.
func shrink(upper []float32, n int, variance, share float32) {
	kernel.Rescale(upper, upper, 0, 1-share)
	addToDiagonal(upper, n, share*variance)
}

func addToDiagonal(upper []float32, n int, amount float32) {
	for i := range n {
		upper[0] += amount
		upper = upper[n-i:]
	}
}

// pairNames names the upper triangle of a matrix over the channels.
func pairNames(channels []string) []string {
	var names []string
	for i, a := range channels {
		for _, b := range channels[i:] {
			names = append(names, a+" with "+b)
		}
	}
	return names
}
