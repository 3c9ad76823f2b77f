//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"math"
	"unsafe"
)

const maxTerms = 256

// terms lists rows of a matrix, and what to multiply each by.
type terms struct {
	value unsafe.Pointer // count float32s
	row   unsafe.Pointer // count uint8s
	count int
}

var everyRow = func() (rows [maxTerms]uint8) {
	for i := range rows {
		rows[i] = uint8(i)
	}
	return rows
}()

// addProductVector adds x·b to dst. The depth values of x are step apart, and b
// is given as slabs of its columns. The weights are read once and in order,
// leaving out the rows that would be multiplied by zero, as half are after a ReLU.
func addProductVector(dst, x []float32, step, depth int, b []Matrix) {
	for k := 0; k < depth; k += maxTerms {
		x, count := x[k*step:], min(maxTerms, depth-k)
		if step == 1 && !startsSparse(x[:count]) {
			addTerms(dst, &terms{unsafe.Pointer(&x[0]), unsafe.Pointer(&everyRow), count}, b, k)
			continue
		}
		var value [maxTerms]uint32
		var row [maxTerms]uint8
		if count = dropZeros(&value, &row, x, step, count); count > 0 {
			addTerms(dst, &terms{unsafe.Pointer(&value), unsafe.Pointer(&row), count}, b, k)
		}
	}
}

// startsSparse guesses whether x is worth searching for zeros.
func startsSparse(x []float32) bool {
	var zeros uint32
	for _, v := range x[:min(len(x), 8)] {
		zeros |= 1 - nonZero(math.Float32bits(v))
	}
	return zeros != 0
}

// dropZeros lists those of n values of x, step apart, that are not zero.
func dropZeros(value *[maxTerms]uint32, row *[maxTerms]uint8, x []float32, step, n int) int {
	var count uint32
	_, _, _ = value[0], row[0], x[(n-1)*step]
	first := unsafe.Pointer(&x[0])
	for k := range n {
		bits := *(*uint32)(unsafe.Add(first, k*step*4))
		value[uint8(count)], row[uint8(count)] = bits, uint8(k)
		count += nonZero(bits)
	}
	return int(count)
}

// nonZero is 0 for the bits of ±0 and otherwise 1, with no branch to mispredict.
func nonZero(bits uint32) uint32 { return (bits&math.MaxInt32 + math.MaxInt32) >> 31 }

// A pass is the outputs that are summed together, in registers.
type pass = [passWidth / lanes]vec

// addTerms adds the terms, whose rows count from row k of b, to dst.
func addTerms(dst []float32, t *terms, b []Matrix, k int) {
	for ; avx512 && len(b) > 1 && b[1].cols == passWidth; dst, b = dst[2*passWidth:], b[2:] {
		addTwoPasses((*[2 * passWidth]float32)(dst), t, b[0].cursor(k, 0), b[1].cursor(k, 0))
	}
	for n := range b {
		for j, slab := 0, &b[n]; j < slab.cols; j += passWidth {
			width := min(passWidth, slab.cols-j)
			if width == passWidth {
				addPass((*[passWidth]float32)(dst), t, slab.cursor(k, j))
			} else {
				var sums [passWidth]float32
				copy(sums[:], dst[:width])
				addPass(&sums, t, slab.cursor(k, j))
				copy(dst[:width], sums[:])
			}
			dst = dst[width:]
		}
	}
}

// addPass serves narrower passes too, since eight sums take no longer than
// one does while each waits for its last multiply-add. What it reads past the
// end of a row is the next row, or the slack that follows every padded matrix.
//
// The splat and the row are worked out a turn ahead. If they were not, the
// compiler would load all the weights first, spill, and add up each address.
func addPass(dst *[passWidth]float32, t *terms, b cursor) {
	sums := (*pass)(unsafe.Pointer(dst))
	c0, c1, c2, c3 := sums[0], sums[1], sums[2], sums[3]
	c4, c5, c6, c7 := sums[4], sums[5], sums[6], sums[7]
	value, row, last := t.value, t.row, unsafe.Add(t.row, t.count-1)
	for x, w := splat(*(*float32)(value)), b.pass(row); ; x, w = splat(*(*float32)(value)), b.pass(row) {
		w0, w1, w2, w3 := w[0], w[1], w[2], w[3]
		c0, c1, c2, c3 = w0.MulAdd(x, c0), w1.MulAdd(x, c1), w2.MulAdd(x, c2), w3.MulAdd(x, c3)
		w4, w5, w6, w7 := w[4], w[5], w[6], w[7]
		c4, c5, c6, c7 = w4.MulAdd(x, c4), w5.MulAdd(x, c5), w6.MulAdd(x, c6), w7.MulAdd(x, c7)
		if row == last {
			break
		}
		value, row = unsafe.Add(value, 4), unsafe.Add(row, 1)
	}
	sums[0], sums[1], sums[2], sums[3] = c0, c1, c2, c3
	sums[4], sums[5], sums[6], sums[7] = c4, c5, c6, c7
	leave()
}

func (c cursor) pass(row unsafe.Pointer) *pass {
	return (*pass)(unsafe.Add(c.first, uintptr(*(*uint8)(row))*c.step))
}
