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
	first, last := &sums[0], &sums[len(sums)-1]
	for k := 0; k < n; k += group {
		v, r := (*[group]float32)(unsafe.Pointer(&t.value[k])), (*[group]uint8)(unsafe.Pointer(&t.row[k]))
		x0, x1, x2, x3 := splat(v[0]), splat(v[1]), splat(v[2]), splat(v[3])
		x4, x5, x6, x7 := splat(v[4]), splat(v[5]), splat(v[6]), splat(v[7])
		w0, w1, w2, w3 := b.strip(r[0]), b.strip(r[1]), b.strip(r[2]), b.strip(r[3])
		w4, w5, w6, w7 := b.strip(r[4]), b.strip(r[5]), b.strip(r[6]), b.strip(r[7])
		for s := first; ; s = nextStrip(s) {
			lo, hi := load(&s[0]), load(&s[1])
			lo, hi = load(&w0[0]).MulAdd(x0, lo), load(&w0[1]).MulAdd(x0, hi)
			lo, hi = load(&w1[0]).MulAdd(x1, lo), load(&w1[1]).MulAdd(x1, hi)
			lo, hi = load(&w2[0]).MulAdd(x2, lo), load(&w2[1]).MulAdd(x2, hi)
			lo, hi = load(&w3[0]).MulAdd(x3, lo), load(&w3[1]).MulAdd(x3, hi)
			lo, hi = load(&w4[0]).MulAdd(x4, lo), load(&w4[1]).MulAdd(x4, hi)
			lo, hi = load(&w5[0]).MulAdd(x5, lo), load(&w5[1]).MulAdd(x5, hi)
			lo, hi = load(&w6[0]).MulAdd(x6, lo), load(&w6[1]).MulAdd(x6, hi)
			lo, hi = load(&w7[0]).MulAdd(x7, lo), load(&w7[1]).MulAdd(x7, hi)
			lo.StoreArray(&s[0])
			hi.StoreArray(&s[1])
			if s == last {
				break
			}
			w0, w1, w2, w3 = nextStrip(w0), nextStrip(w1), nextStrip(w2), nextStrip(w3)
			w4, w5, w6, w7 = nextStrip(w4), nextStrip(w5), nextStrip(w6), nextStrip(w7)
		}
	}
	leave()
}

func (w window) strip(row uint8) *strip { return (*strip)(unsafe.Add(w.first, uintptr(row)*w.step)) }

func nextStrip(s *strip) *strip { return (*strip)(unsafe.Add(unsafe.Pointer(s), unsafe.Sizeof(*s))) }
