package features

import "github.com/spindle-eeg/spindle/core/kernel"

// shrinkage is the share of the mean variance that is added to each channel's.
// It keeps the matrix invertible under an average reference, with a flat
// channel, or with fewer samples than channels.
const shrinkage = 1e-3

// covariance gives the upper triangle of a window's covariance, row by row.
type covariance struct {
	channels, length int
	centred          []float32
}

func newCovariance(s Shape) *covariance {
	return &covariance{channels: s.Channels, length: s.Window, centred: make([]float32, s.Channels*s.Window)}
}

func (v *covariance) names(channels []string) []string { return pairNames("", channels) }

func (v *covariance) extract(dst, window []float32) {
	for at := 0; at < len(window); at += v.length {
		centre(v.centred[at:][:v.length], window[at:][:v.length])
	}
	shrunkCovariance(dst, v.centred, v.channels)
}

// centre writes x less its mean, and zeros if it is flat.
func centre(dst, x []float32) {
	mean, low, high := kernel.Extent(x)
	if high-low < flatRange {
		clear(dst)
		return
	}
	kernel.Rescale(dst, x, mean, 1)
}

// shrunkCovariance writes the upper triangle of the covariance of x's rows,
// whose means are 0.
func shrunkCovariance(dst, x []float32, rows int) {
	length := len(x) / rows
	scale := 1 / float32(length)
	ridge := shrinkage*kernel.Dot(x, x)*scale/float32(rows) + flatRange*flatRange
	for i := range rows {
		for j := i; j < rows; j++ {
			dst[j-i] = scale * kernel.Dot(x[i*length:][:length], x[j*length:][:length])
		}
		dst[0] += ridge
		dst = dst[rows-i:]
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
