package kernel

import "math"

var (
	gaussian = gaussianScalar
	combine  = combineScalar
)

// gaussianFloor keeps a kernel value, and its product with any likely weight,
// well clear of the denormals.
const gaussianFloor = -50

// Gaussian finishes a row of an RBF kernel: it sets dst to exp(x + shift), with
// the exponent held between -50 and 0. The error is under 3e-7. What NaN gives
// is not defined.
func Gaussian(dst, x []float32, shift float32) {
	mustMatch(len(dst), len(x))
	gaussian(dst, x, shift)
}

// Combine sets dst to the sum of the rows, each times its weight.
func Combine(dst []float32, rows [][]float32, weights []float32) {
	mustMatch(len(rows), len(weights))
	for _, row := range rows {
		mustMatch(len(dst), len(row))
	}
	clear(dst)
	for ; len(rows) >= combineRows; rows, weights = rows[combineRows:], weights[combineRows:] {
		combine(dst, (*[combineRows][]float32)(rows), (*[combineRows]float32)(weights))
	}
	for i, row := range rows {
		axpy(dst, weights[i], row)
	}
}

// combineRows is how many rows are read side by side, which hides the wait for
// those that come from memory.
const combineRows = 8

func gaussianScalar(dst, x []float32, shift float32) {
	dst = dst[:len(x)]
	for i, v := range x {
		v += shift
		if v > 0 {
			v = 0
		} else if v < gaussianFloor {
			v = gaussianFloor
		}
		biased := v*math.Log2E + rounder
		r := v - (biased-rounder)*math.Ln2
		p := ((((exp5*r+exp4)*r+exp3)*r+exp2)*r+1)*r + 1
		dst[i] = p * math.Float32frombits(math.Float32bits(biased)<<mantissaBits)
	}
}

func combineScalar(dst []float32, rows *[combineRows][]float32, weights *[combineRows]float32) {
	for at := 0; at < combineRows; at += 4 {
		a, b, c, d := rows[at][:len(dst)], rows[at+1][:len(dst)], rows[at+2][:len(dst)], rows[at+3][:len(dst)]
		wa, wb, wc, wd := weights[at], weights[at+1], weights[at+2], weights[at+3]
		for i := range dst {
			dst[i] += (wa*a[i] + wb*b[i]) + (wc*c[i] + wd*d[i])
		}
	}
}
