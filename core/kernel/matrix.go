package kernel

import "unsafe"

const (
	// stripWidth is the number of columns that the kernels work on together.
	stripWidth = 2 * lanes
	// passWidth is the number of columns that one row's product sums at a time.
	passWidth = 4 * stripWidth
	// cacheLine is in floats.
	cacheLine = 16
)

// A Matrix is a view of float32 values. Copies of it share them.
type Matrix struct {
	data             []float32
	rows, cols       int
	rowStep, colStep int
	// padded is set if each row is followed by room, up to a whole strip, that
	// kernels may read and write.
	padded bool
}

// NewMatrix returns a zero matrix with padded rows, as the right operand of Mul
// must have. Each row takes an odd number of cache lines, so that a column is
// spread over all the sets of a cache.
func NewMatrix(rows, cols int) (m Matrix) {
	m.reshape(rows, cols, (roundUp(cols, cacheLine)/cacheLine|1)*cacheLine)
	return m
}

// reshape makes m a padded matrix, in its old storage if that is large enough.
// Slack follows the last row, for a pass to read.
func (m *Matrix) reshape(rows, cols, step int) {
	data, size := m.data, rows*step+passWidth
	if cap(data) < size {
		data = aligned(make([]float32, size+cacheLine))
	}
	*m = Matrix{data[:rows*step], rows, cols, step, 1, true}
}

// aligned returns s from the start of its first whole cache line.
func aligned(s []float32) []float32 { return s[-uintptr(unsafe.Pointer(&s[0]))/4%cacheLine:] }

// View returns the matrix whose rows, of cols values each, are data.
func View(data []float32, cols int) Matrix {
	rows := len(data) / cols
	mustMatch(len(data), rows*cols)
	return Matrix{data, rows, cols, cols, 1, false}
}

// Fold views the start of a single row from NewMatrix as a matrix that can be the
// right operand of Mul. It cannot be the destination: each row's padding is the next row.
func (m Matrix) Fold(rows, cols int) Matrix {
	if !m.padded || m.rows != 1 || rows*cols > m.cols {
		panic("kernel: the row cannot be folded so")
	}
	return Matrix{m.data[:rows*cols], rows, cols, cols, 1, true}
}

// Rows is the number of rows.
func (m Matrix) Rows() int { return m.rows }

// Cols is the number of columns.
func (m Matrix) Cols() int { return m.cols }

// Row returns row i of a matrix that is not a transpose.
func (m Matrix) Row(i int) []float32 { return m.data[i*m.rowStep:][:m.cols] }

// Values returns the rows of a matrix that is not a transpose, with their
// padding, for element-wise kernels. Matrices made alike line up.
func (m Matrix) Values() []float32 { return m.data[:m.rows*m.rowStep] }

// Slice returns the rows from lo up to hi.
func (m Matrix) Slice(lo, hi int) Matrix {
	if lo < 0 || hi < lo || hi > m.rows {
		panic("kernel: rows out of range")
	}
	m.data, m.rows = m.data[min(lo*m.rowStep, len(m.data)):], hi-lo
	return m
}

// Columns returns the columns from lo up to hi.
func (m Matrix) Columns(lo, hi int) Matrix {
	if lo < 0 || hi < lo || hi > m.cols {
		panic("kernel: columns out of range")
	}
	m.data, m.cols, m.padded = m.data[min(lo*m.colStep, len(m.data)):], hi-lo, false
	return m
}

// Narrow returns the first columns of a matrix from NewMatrix. The others become
// its padding, so kernels may overwrite them.
func (m Matrix) Narrow(cols int) Matrix {
	if !m.padded || cols < 0 || cols > m.cols {
		panic("kernel: the matrix cannot be narrowed so")
	}
	m.cols = cols
	return m
}

// T returns the transpose, without copying. It can be read by Copy, and be the
// left operand of Mul.
func (m Matrix) T() Matrix {
	return Matrix{m.data, m.cols, m.rows, m.colStep, m.rowStep, false}
}

// Copy sets m to src, which has the same shape.
func (m Matrix) Copy(src Matrix) {
	mustMatch(m.rows, src.rows)
	mustMatch(m.cols, src.cols)
	if src.colStep == 1 {
		for i := range m.rows {
			copy(m.Row(i), src.Row(i))
		}
		return
	}
	i := 0
	for ; src.rowStep == 1 && i+4 <= m.rows; i += 4 {
		transposeFour(m.data[i*m.rowStep:], m.rowStep, src.data[i:], src.colStep, m.cols)
	}
	for ; i < m.rows; i++ {
		row := m.Row(i)
		for j := range row {
			row[j] = src.data[i*src.rowStep+j*src.colStep]
		}
	}
}

// transposeFour copies the first four columns of n rows of src into four rows of dst.
var transposeFour = transposeFourScalar

func transposeFourScalar(dst []float32, dstStep int, src []float32, srcStep, n int) {
	a, b, c, d := dst[:n], dst[dstStep:][:n], dst[2*dstStep:][:n], dst[3*dstStep:][:n]
	for j := range a {
		s := (*[4]float32)(src[j*srcStep:])
		a[j], b[j], c[j], d[j] = s[0], s[1], s[2], s[3]
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
