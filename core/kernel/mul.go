package kernel

import "math"

// Mul sets dst to a·b + add. The matrix b comes from NewMatrix, and is finite.
// The matrix add is the zero Matrix, or one row that is added to every row, or
// dst itself.
//
// Each element is summed in order, from add and then along a's row, so its bits
// are the same however the rows or the sum are shared out between calls.
func Mul(dst, a, b, add Matrix) {
	mustMatch(a.rows, dst.rows)
	mustMatch(a.cols, b.rows)
	mustMatch(b.cols, dst.cols)
	if !b.padded || dst.colStep != 1 || add.colStep > 1 {
		panic("kernel: only Mul's left operand may be a transpose, and its right one must be padded")
	}
	if add.rows > 0 {
		mustMatch(add.cols, dst.cols)
	}
	if add.rows > 1 {
		mustMatch(add.rows, dst.rows)
	} else {
		add.rowStep = 0
	}
	// A call through a variable would copy the four matrices, which a small product feels.
	if vectorized {
		mulSlabs(&dst, &a, []Matrix{b}, &add)
	} else {
		mulScalar(dst, a, b, add)
	}
}

// mulScalar goes through b a few rows at a time, so that they stay in the
// smallest cache while every row of a uses them.
func mulScalar(dst, a, b, add Matrix) {
	const cached = 2048
	depth := max(cached/b.rowStep&^7, 8)
	for i := range dst.rows {
		startRow(dst.Row(i), &add, i)
	}
	for k := 0; k < b.rows; k += depth {
		part := b.Slice(k, min(k+depth, b.rows))
		for i := range dst.rows {
			addProductScalar(dst.Row(i), a.data[i*a.rowStep+k*a.colStep:], a.colStep, part)
		}
	}
}

// startRow sets dst to what add holds for row i.
func startRow(dst []float32, add *Matrix, i int) {
	if add.rows == 0 {
		clear(dst)
		return
	}
	copy(dst, add.Row(i))
}

func addProductScalar(dst, x []float32, step int, b Matrix) {
	var (
		value [4]float32
		row   [4][]float32
		n     int
	)
	for k := range b.rows {
		v := x[k*step]
		if isZero(v) {
			continue
		}
		value[n], row[n] = v, b.data[k*b.rowStep:]
		if n++; n == len(value) {
			addRowsScalar(dst, &value, &row)
			n = 0
		}
	}
	for k := range n {
		axpyScalar(dst, value[k], row[k][:len(dst)])
	}
}

// addRowsScalar adds four scaled rows to dst, in order.
func addRowsScalar(dst []float32, value *[4]float32, row *[4][]float32) {
	x0, x1, x2, x3 := value[0], value[1], value[2], value[3]
	w0, w1, w2, w3 := row[0][:len(dst)], row[1][:len(dst)], row[2][:len(dst)], row[3][:len(dst)]
	for j, s := range dst {
		s += x0 * w0[j]
		s += x1 * w1[j]
		s += x2 * w2[j]
		s += x3 * w3[j]
		dst[j] = s
	}
}

// isZero is x == 0 without floating-point instructions.
func isZero(x float32) bool { return math.Float32bits(x)<<1 == 0 }
