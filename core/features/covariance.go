package features

import "github.com/spindle-eeg/spindle/core/kernel"

// leastShrinkage keeps a covariance invertible under an average reference, with
// a flat channel, or with fewer samples than channels.
const leastShrinkage = 1e-3

// covariance gives the upper triangle of a window's covariance, row by row.
type covariance struct {
	channels, length int
	centred, scratch []float32
}

func newCovariance(s Shape) *covariance {
	return &covariance{
		channels: s.Channels, length: s.Window,
		centred: make([]float32, s.Channels*s.Window), scratch: make([]float32, s.Channels),
	}
}

func (v *covariance) names(channels []string) []string { return pairNames("", channels) }

func (v *covariance) extract(dst, window []float32) {
	for at := 0; at < len(window); at += v.length {
		centre(v.centred[at:][:v.length], window[at:][:v.length])
	}
	variance := covary(dst, v.centred, v.channels)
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

// covary writes the upper triangle of the covariance of x's rows, whose means are
// 0, and returns their mean variance, which is never 0.
func covary(dst, x []float32, rows int) (variance float32) {
	length := len(x) / rows
	scale := 1 / float32(length)
	for i := range rows {
		for j := i; j < rows; j++ {
			dst[j-i] = scale * kernel.Dot(x[i*length:][:length], x[j*length:][:length])
		}
		variance += dst[0]
		dst = dst[rows-i:]
	}
	return variance/float32(rows) + flatRange*flatRange
}

// shrink moves an upper triangle the given share of the way to the covariance of
// independent channels of one variance.
func shrink(upper []float32, rows int, variance, share float32) {
	kernel.Rescale(upper, upper, 0, 1-share)
	for i := range rows {
		upper[0] += share * variance
		upper = upper[rows-i:]
	}
}

// pairNames names the upper triangle of a matrix over the channels.
func pairNames(prefix string, channels []string) []string {
	var names []string
	for i, a := range channels {
		for _, b := range channels[i:] {
			names = append(names, prefix+a+" with "+b)
		}
	}
	return names
}

// triangle is the number of distinct values in a symmetric n by n matrix.
func triangle(n int) int { return n * (n + 1) / 2 }
