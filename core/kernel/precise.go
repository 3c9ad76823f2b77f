package kernel

var preciseDot = preciseDotScalar

// PreciseDot is Dot without the rounding error of the running sum, for terms
// that are large and will nearly cancel. It errs by at most about one float32
// rounding of each product.
func PreciseDot(x, y []float32) float64 {
	mustMatch(len(x), len(y))
	return preciseDot(x, y)
}

func preciseDotScalar(x, y []float32) float64 {
	var s0, s1 float64
	for ; len(x) >= 2 && len(y) >= 2; x, y = x[2:], y[2:] {
		s0 += float64(x[0]) * float64(y[0])
		s1 += float64(x[1]) * float64(y[1])
	}
	if len(x) > 0 {
		s0 += float64(x[0]) * float64(y[0])
	}
	return s0 + s1
}
