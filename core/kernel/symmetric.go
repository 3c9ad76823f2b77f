package kernel

// These kernels are the inner loops of a symmetric matrix's logarithm.

var (
	sumRows   = sumRowsScalar
	downdate  = downdateScalar
	decayRows = decayRowsScalar
)

// ReflectTile divides the length of the vectors that Reflect takes.
const ReflectTile = 8

// Reflect applies the reflection I - v·vᵀ to both sides of a symmetric matrix, whose
// rows are stride apart. v must be 0 before first. The rows before that one are left
// alone, and so are no longer of use. w is room to work in.
func Reflect(a []float64, stride int, v, w []float64, first int) {
	mustMatch(len(v), len(w))
	mustMatch(len(v)%ReflectTile, 0)
	a = a[:(len(v)-1)*stride+len(v)]
	sumRows(w, a[first&^1*stride:], stride, v[first&^1:])
	var along float64
	for i := first; i < len(v); i++ {
		along += w[i] * v[i]
	}
	for i := first; i < len(v); i++ {
		w[i] -= along / 2 * v[i]
	}
	downdate(a[first*stride:], stride, v, w, first)
}

// sumRowsScalar sets dst to the weighted sum of an even number of rows.
func sumRowsScalar(dst, rows []float64, stride int, weights []float64) {
	clear(dst)
	for i := 0; i < len(weights); i += 2 {
		x, y, a, b := weights[i], weights[i+1], rows[i*stride:][:len(dst)], rows[(i+1)*stride:][:len(dst)]
		for j := range dst {
			dst[j] += x*a[j] + y*b[j]
		}
	}
}

// downdateScalar subtracts the rows of v·wᵀ + w·vᵀ, from first on.
func downdateScalar(rows []float64, stride int, v, w []float64, first int) {
	w = w[:len(v)]
	for i, x := range v[first:] {
		y, row := w[first+i], rows[i*stride:][:len(v)]
		for j := range row {
			row[j] -= x*w[j] + y*v[j]
		}
	}
}

// DecayTile divides the number of rows that Decay takes, and twice it their length.
const DecayTile = 4

// decayFloor keeps what decays from becoming a slow denormal.
const decayFloor = 1e-20

// Decay multiplies each row by ratios, element by element, and sets sums to the rows' sums.
func Decay(sums, rows, ratios []float32) {
	mustMatch(len(rows), len(sums)*len(ratios))
	mustMatch(len(sums)%DecayTile, 0)
	mustMatch(len(ratios)%(2*DecayTile), 0)
	decayRows(sums, rows, ratios)
}

func decayRowsScalar(sums, rows, ratios []float32) {
	for i := range sums {
		var sum float32
		row := rows[i*len(ratios):][:len(ratios)]
		for j, ratio := range ratios {
			row[j] = row[j]*ratio + decayFloor
			sum += row[j]
		}
		sums[i] = sum
	}
}
