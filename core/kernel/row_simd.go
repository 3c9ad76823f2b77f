//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"math"
	"unsafe"
)

func init() { accelerate(&addProduct, addProductVector) }

const (
	// group is the number of rows added in one pass over the sums.
	group    = 8
	maxTerms = 256
)

// terms lists rows of a matrix, and what to multiply each by. Values are held
// as bits, which keeps scalar floats out of the vector code.
type terms struct {
	value [maxTerms]uint32
	row   [maxTerms]uint8
}

var everyRow = func() (rows [maxTerms]uint8) {
	for i := range rows {
		rows[i] = uint8(i)
	}
	return rows
}()

// addProductVector streams through b once, and leaves out the rows that would
// be multiplied by zero, as half are after a ReLU.
func addProductVector(dst, x []float32, step int, b Matrix) {
	var (
		sums [slabWidth / stripWidth]strip
		t    terms
	)
	flat := (*[slabWidth]float32)(unsafe.Pointer(&sums))
	for j := 0; j < len(dst); j += slabWidth {
		width := copy(flat[:], dst[j:])
		for k := 0; k < b.rows; k += maxTerms {
			n := t.gather(x[k*step:], step, min(maxTerms, b.rows-k))
			addRows(sums[:(width+stripWidth-1)/stripWidth], &t, n, b.window(k, j))
		}
		copy(dst[j:], flat[:width])
	}
}

// gather takes n values of x, step apart, and returns how many terms it made of
// them. Zeros fill up the last group.
func (t *terms) gather(x []float32, step, n int) int {
	bits := unsafe.Slice((*uint32)(unsafe.Pointer(&x[0])), len(x))
	count := 0
	if step == 1 && !startsSparse(x[:n]) {
		count = copy(t.value[:], bits[:n])
		t.row = everyRow
	} else {
		for k := range n {
			v := bits[k*step]
			t.value[uint8(count)], t.row[uint8(count)] = v, uint8(k)
			count += int((v&math.MaxInt32 + math.MaxInt32) >> 31) // 1 unless zero, with no branch to mispredict
		}
	}
	for ; count%group != 0; count++ {
		t.value[count], t.row[count] = 0, 0
	}
	return count
}

// startsSparse guesses whether x is worth searching for zeros.
func startsSparse(x []float32) bool {
	for _, v := range x[:min(len(x), 8)] {
		if isZero(v) {
			return true
		}
	}
	return false
}

// addRows adds the first n terms, over the rows of b, to sums.
func addRows(sums []strip, t *terms, n int, b window) {
	for k := 0; k < n; k += group {
		v, r := (*[group]float32)(unsafe.Pointer(&t.value[k])), (*[group]uint8)(unsafe.Pointer(&t.row[k]))
		x0, x1, x2, x3 := splat(v[0]), splat(v[1]), splat(v[2]), splat(v[3])
		x4, x5, x6, x7 := splat(v[4]), splat(v[5]), splat(v[6]), splat(v[7])
		o0, o1, o2, o3 := uintptr(r[0])*b.step, uintptr(r[1])*b.step, uintptr(r[2])*b.step, uintptr(r[3])*b.step
		o4, o5, o6, o7 := uintptr(r[4])*b.step, uintptr(r[5])*b.step, uintptr(r[6])*b.step, uintptr(r[7])*b.step
		for j := range sums {
			s, p := &sums[j], unsafe.Add(b.first, j*stripWidth*4)
			lo, hi := load(&s[0]), load(&s[1])
			lo, hi = addStrip(lo, hi, x0, (*strip)(unsafe.Add(p, o0)))
			lo, hi = addStrip(lo, hi, x1, (*strip)(unsafe.Add(p, o1)))
			lo, hi = addStrip(lo, hi, x2, (*strip)(unsafe.Add(p, o2)))
			lo, hi = addStrip(lo, hi, x3, (*strip)(unsafe.Add(p, o3)))
			lo, hi = addStrip(lo, hi, x4, (*strip)(unsafe.Add(p, o4)))
			lo, hi = addStrip(lo, hi, x5, (*strip)(unsafe.Add(p, o5)))
			lo, hi = addStrip(lo, hi, x6, (*strip)(unsafe.Add(p, o6)))
			lo, hi = addStrip(lo, hi, x7, (*strip)(unsafe.Add(p, o7)))
			lo.StoreArray(&s[0])
			hi.StoreArray(&s[1])
		}
	}
	leave()
}

func addStrip(lo, hi, x vec, w *strip) (vec, vec) {
	return load(&w[0]).MulAdd(x, lo), load(&w[1]).MulAdd(x, hi)
}
