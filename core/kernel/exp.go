package kernel

import "math"

var (
	exp = expScalar
	log = logScalar
)

// Exp sets dst to eˣ, with a relative error under 3e-7. Below x = -87 it gives
// exactly 0, never a denormal, and above 88 it gives e⁸⁸. NaN stays NaN.
func Exp(dst, x []float32) {
	mustMatch(len(dst), len(x))
	exp(dst, x)
}

// Log sets dst to the natural logarithm of x, with an error under 3e-7 of the
// larger of 1 and the result. The result is always finite for a number: x is
// first held within the positive normal floats. NaN stays NaN.
func Log(dst, x []float32) {
	mustMatch(len(dst), len(x))
	log(dst, x)
}

const (
	expLow, expHigh = -87, 88
	// ln 2 in two parts. The first has so few bits that its product with an
	// exponent is exact.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High
	// Adding rounder to a small float rounds it to an integer, and leaves that
	// integer, biased as an exponent is, in the low bits.
	rounder = 3<<22 + 127
	// eʳ ≈ 1 + r + exp2·r² + … + exp5·r⁵ for |r| ≤ ½ ln 2, fitted for the least
	// maximum relative error.
	exp2, exp3, exp4, exp5 = 0.49999231, 0.16667114, 0.04189012, 0.00831253

	smallestNormal = 0x1p-126
	mantissaBits   = 23
	// sqrtHalfBits is √½ as a float32.
	sqrtHalfBits = 0x3f3504f3
)

func expScalar(dst, x []float32) {
	dst = dst[:len(x)]
	for i, v := range x {
		if v < expLow {
			dst[i] = 0
			continue
		}
		if v > expHigh {
			v = expHigh
		}
		dst[i] = expWithin(v)
	}
}

// expWithin writes x, from expLow to expHigh, as n·ln 2 + r and returns 2ⁿ·eʳ.
func expWithin(x float32) float32 {
	biased := x*math.Log2E + rounder
	n := biased - rounder
	r := x - n*ln2High - n*ln2Low
	// The halves of the polynomial do not wait for each other.
	q := r * r
	return (1 + r + q*(exp2+exp3*r+q*(exp4+exp5*r))) * math.Float32frombits(math.Float32bits(biased)<<mantissaBits)
}

// logScalar writes x as 2ⁿ·m with m between √½ and √2, and sums the series for
// ln m = 2 artanh s, where s = (m-1)/(m+1).
func logScalar(dst, x []float32) {
	dst = dst[:len(x)]
	for i, v := range x {
		if v != v {
			dst[i] = v
			continue
		}
		bits := int32(math.Float32bits(min(max(v, smallestNormal), math.MaxFloat32)))
		n := (bits - sqrtHalfBits) >> mantissaBits
		m := math.Float32frombits(uint32(bits - n<<mantissaBits))
		s := (m - 1) / (m + 1)
		q := s * s
		dst[i] = float32(n)*math.Ln2 + s*(((2.0/7*q+2.0/5)*q+2.0/3)*q+2)
	}
}
