package kernel

var extremes = extremesScalar

// Extremes returns the least and greatest values of x, which must not be empty.
// Whether a NaN in x is returned or passed over is not defined.
func Extremes(x []float32) (low, high float32) { return extremes(x) }

func extremesScalar(x []float32) (low, high float32) {
	low, high = x[0], x[0]
	for _, v := range x[1:] {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}
