package kernel

// These kernels run along one channel's samples.

var (
	sumAbout    = sumAboutScalar
	rescale     = rescaleScalar
	standardize = standardizeScalar
	multiply    = multiplyScalar
	difference  = differenceScalar
	dotAbout    = dotAboutScalar
	lattice     = latticeScalar
	correlate   = correlateScalar
)

// Mean returns the mean of x, which must not be empty. It sums about the first
// value, so a large offset does not spoil it.
func Mean(x []float32) float32 { return x[0] + sumAbout(x, x[0])/float32(len(x)) }

// Rescale sets dst to (x - shift)·scale.
func Rescale(dst, x []float32, shift, scale float32) {
	mustMatch(len(dst), len(x))
	rescale(dst, x, shift, scale)
}

// Standardize sets dst to (x - shift)·scale, element by element.
func Standardize(dst, x, shift, scale []float32) {
	mustMatch(len(dst), len(x))
	mustMatch(len(shift), len(x))
	mustMatch(len(scale), len(x))
	standardize(dst, x, shift, scale)
}

// Multiply sets dst to x·y, element by element.
func Multiply(dst, x, y []float32) {
	mustMatch(len(dst), len(x))
	mustMatch(len(x), len(y))
	multiply(dst, x, y)
}

// Moments are the sums of |d|, d², d³ and d⁴ over a series d.
type Moments struct{ Abs, Square, Cube, Fourth float32 }

// Difference sets dst to x - y and returns its moments.
func Difference(dst, x, y []float32) Moments {
	mustMatch(len(dst), len(x))
	mustMatch(len(x), len(y))
	return difference(dst, x, y)
}

// DotAbout returns the inner product of taps and x - centre.
func DotAbout(taps, x []float32, centre float32) float32 {
	mustMatch(len(taps), len(x))
	return dotAbout(taps, x, centre)
}

// LatticeSlack is the spare capacity that Lattice needs after each slice.
const LatticeSlack = 8

// Lattice is one stage of Burg's method. It applies the reflection coefficient
// k to the forward and backward prediction errors f and b, and pairs them up
// for the next stage, which has one pair fewer:
//
//	f[i], b[i] = f[i+1] - k·b[i+1], b[i] - k·f[i]
//
// It returns the sums of f·b and of f² + b² over those pairs. The slices' spare
// capacity must hold finite numbers, and may be overwritten.
func Lattice(f, b []float32, k float32) (cross, energy float32) {
	mustMatch(len(f), len(b))
	return lattice(f[:len(f)+LatticeSlack], b[:len(b)+LatticeSlack], len(f)-1, k)
}

// CorrelateTile divides the lengths that Autocorrelate takes.
const CorrelateTile = 32

// Autocorrelate sets dst[lag] to the inner product of x and x[lag:]. The last
// CorrelateTile values of x must be zeros.
func Autocorrelate(dst, x []float32) {
	mustMatch(len(dst)%CorrelateTile, 0)
	mustMatch(len(x)%CorrelateTile, 0)
	for lag := 0; lag < len(dst); lag += CorrelateTile {
		correlate((*[CorrelateTile]float32)(dst[lag:]), x[:len(x)-CorrelateTile-lag], x[lag:])
	}
}

func sumAboutScalar(x []float32, centre float32) (total float32) {
	for _, v := range x {
		total += v - centre
	}
	return total
}

func rescaleScalar(dst, x []float32, shift, scale float32) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = (v - shift) * scale
	}
}

func standardizeScalar(dst, x, shift, scale []float32) {
	dst, shift, scale = dst[:len(x)], shift[:len(x)], scale[:len(x)]
	for i, v := range x {
		dst[i] = (v - shift[i]) * scale[i]
	}
}

func multiplyScalar(dst, x, y []float32) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

func differenceScalar(dst, x, y []float32) (m Moments) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		d := v - y[i]
		q := d * d
		dst[i] = d
		m = Moments{m.Abs + magnitude(d), m.Square + q, m.Cube + q*d, m.Fourth + q*q}
	}
	return m
}

func dotAboutScalar(taps, x []float32, centre float32) float32 {
	var s0, s1 float32
	for ; len(taps) >= 2 && len(x) >= 2; taps, x = taps[2:], x[2:] {
		s0 += taps[0] * (x[0] - centre)
		s1 += taps[1] * (x[1] - centre)
	}
	if len(taps) > 0 {
		s0 += taps[0] * (x[0] - centre)
	}
	return s0 + s1
}

func latticeScalar(f, b []float32, pairs int, k float32) (cross, energy float32) {
	f, b = f[:pairs+1], b[:pairs+1]
	for i := 1; i < len(f); i++ {
		forward, backward := f[i]-k*b[i], b[i-1]-k*f[i-1]
		f[i-1], b[i-1] = forward, backward
		cross += forward * backward
		energy += forward*forward + backward*backward
	}
	return cross, energy
}

func correlateScalar(dst *[CorrelateTile]float32, taps, x []float32) {
	for lag := 0; lag < len(dst); lag += 4 {
		var s0, s1, s2, s3 float32
		x0, x1, x2 := x[lag], x[lag+1], x[lag+2]
		for i, x3 := range x[lag+3:][:len(taps)] {
			t := taps[i]
			s0, s1, s2, s3 = s0+t*x0, s1+t*x1, s2+t*x2, s3+t*x3
			x0, x1, x2 = x1, x2, x3
		}
		dst[lag], dst[lag+1], dst[lag+2], dst[lag+3] = s0, s1, s2, s3
	}
}
