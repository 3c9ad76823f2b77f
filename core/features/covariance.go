package features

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

func (v *covariance) names(channels []string) []string {
	var names []string
	for i, a := range channels {
		for _, b := range channels[i:] {
			names = append(names, a+" with "+b)
		}
	}
	return names
}

func (v *covariance) row(c int) []float32 { return v.centred[c*v.length:][:v.length] }

func (v *covariance) extract(dst, window []float32) {
	var energy float32
	for c := range v.channels {
		centre(v.row(c), window[c*v.length:][:v.length])
		energy += dot(v.row(c), v.row(c))
	}
	scale := 1 / float32(v.length)
	ridge := shrinkage*energy*scale/float32(v.channels) + tiny
	for i := range v.channels {
		for j := i; j < v.channels; j++ {
			dst[j-i] = scale * dot(v.row(i), v.row(j))
		}
		dst[0] += ridge
		dst = dst[v.channels-i:]
	}
}

func dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// triangle is the number of distinct values in a symmetric n by n matrix.
func triangle(n int) int { return n * (n + 1) / 2 }
