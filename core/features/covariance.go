package features

import "github.com/spindle-eeg/spindle/core/kernel"

// leastShrinkage keeps a covariance invertible under an average reference, with
// a flat channel, or with fewer samples than channels.
const leastShrinkage = 1e-3

var covarianceKind = definition{
	kind:  Covariance,
	check: needFewChannels,
	width: func(s Shape) int { return triangle(s.Channels) },
	names: func(_ Shape, channels []string) []string { return pairNames(channels) },
	top:   Shape.top,
	newMeasure: func(in *input) measure {
		covariance, centred := newGram(in.Channels), in.centred()
		return func(dst []float32) { covariance.shrunk(dst, kernel.View(centred(), in.Window)) }
	},
	learner: tangentLearner(noRidge),
	scaling: scaling{shared: true},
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

// shrunk writes the covariance with the oracle approximating shrinkage of Chen et
// al. (2010), in the form that scikit-learn uses. It grows as samples get scarce.
func (g *gram) shrunk(dst []float32, x kernel.Matrix) {
	n, variance := x.Rows(), g.of(dst, x)
	// The squares are those of the whole matrix, in units of the mean variance.
	scaled := g.square.Values()[:len(dst)]
	kernel.Rescale(scaled, dst, 0, 1/variance)
	squares := 2 * float64(kernel.Dot(scaled, scaled))
	for i := range n {
		squares -= float64(scaled[0] * scaled[0])
		scaled = scaled[n-i:]
	}
	share := 1.0
	if excess := squares - float64(n); excess > 0 {
		share = min(1, (squares+float64(n*n))/(float64(x.Cols()+1)*excess))
	}
	shrink(dst, n, variance, max(leastShrinkage, float32(share)))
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
