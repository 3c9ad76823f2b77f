//go:build go1.27 && goexperiment.simd

package kernel

import (
	"math"
	"os"
	"simd/archsimd"
	"unsafe"
)

// avx512 says whether layers, products and the softmax may take 16 lanes. No other
// loop gains enough from them to be written again. Package simd cannot spare that:
// it emulates on a Pi that lacks the cryptographic extension, as a 3 and a 4 do.
var avx512 = archsimd.X86.AVX512() && os.Getenv("SPINDLE_KERNEL") != "avx2"

type vec16 = archsimd.Float32x16

// orders holds permutations: four that repeat a quarter of a vector, and two that
// swap neighbouring quarters and halves.
var orders = [6][lanes16]uint32{
	{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3},
	{4, 5, 6, 7, 4, 5, 6, 7, 4, 5, 6, 7, 4, 5, 6, 7},
	{8, 9, 10, 11, 8, 9, 10, 11, 8, 9, 10, 11, 8, 9, 10, 11},
	{12, 13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15},
	{4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11},
	{8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7},
}

func order(i int) archsimd.Uint32x16 { return archsimd.LoadUint32x16Array(&orders[i]) }
func splat16(x float32) vec16        { return archsimd.BroadcastFloat32x16(x) }

// firstLanes selects n lanes, from 1 to 16.
func firstLanes(n int) archsimd.Mask32x16 { return archsimd.Mask32x16FromBits(1<<(n&31) - 1) }

// addPairs16 adds neighbours, of a and then of b, within each quarter.
func addPairs16(a, b vec16) vec16 {
	return a.ConcatPermuteScalarsGrouped(0, 2, 4, 6, b).Add(a.ConcatPermuteScalarsGrouped(1, 3, 5, 7, b))
}

// addQuarters gives each quarter the sum of all four.
func addQuarters(v vec16) vec16 {
	v = v.Add(v.Permute(order(4)))
	return v.Add(v.Permute(order(5)))
}

// nearPageEnd says whether a vector from p reaches another page, which may not be mapped.
func nearPageEnd(p *float32) bool { return uintptr(unsafe.Pointer(p))%page > page-4*lanes16 }

// copy16 loads n values from p and zeros for the rest, and reads no further. It
// is rare, and so stays out of line.
//
//go:noinline
func copy16(p *float32, n int) vec16 {
	var padded [lanes16]float32
	copy(padded[:], unsafe.Slice(p, n))
	return archsimd.LoadFloat32x16Array(&padded)
}

// runLinks takes x through count layers from l. It says whether it applied the
// softmax that was asked for.
//
// A layer's outputs are stored as whole vectors, just as the next layer loads them,
// since a load that spans two stores must wait until both reach the cache. The
// last of those vectors, whose spare lanes are zero, stays in a register.
//
//go:nocheckptr
func runLinks(l *link, count int, dst, x *float32, softmax bool) bool {
	var last vec16
	if whole := (l.in - 1) &^ (lanes16 - 1); nearPageEnd(at[float32](x, whole)) {
		last = copy16(at[float32](x, whole), l.in-whole)
	} else {
		last = at[vec16](x, whole).Masked(firstLanes(l.in - whole))
	}
	q0, q1, q2, q3 := order(0), order(1), order(2), order(3)
	for ; ; l, count = next(l), count-1 {
		whole := (l.in - 1) &^ (lanes16 - 1)
		tail, alpha, from, to := l.in-whole, splat16(l.slope), l.weights, l.hidden
		if count == 1 {
			to = dst
		}
		for left := l.out; ; left, from, to = left-lanes16, at[float32](from, lanes16), at[float32](to, lanes16) {
			var y vec16
			if left > mostInFours {
				var s0, s1, s2, s3 vec16
				w, v, k, in := at[[16]vec16](from, 0), at[vec16](x, 0), whole, last
				// A tail of four steps takes the loop instead. Were it here, Zen 5 would
				// stop fetching ahead, and read its second-level cache a third slower.
				if tail <= 12 {
					a := last.Permute(q0)
					s0, s1, s2, s3 = a.Mul(w[0]), a.Mul(w[1]), a.Mul(w[2]), a.Mul(w[3])
					if tail > 4 {
						a := last.Permute(q1)
						s0, s1, s2, s3 = s0.Add(a.Mul(w[4])), s1.Add(a.Mul(w[5])), s2.Add(a.Mul(w[6])), s3.Add(a.Mul(w[7]))
					}
					if tail > 8 {
						a := last.Permute(q2)
						s0, s1, s2, s3 = s0.Add(a.Mul(w[8])), s1.Add(a.Mul(w[9])), s2.Add(a.Mul(w[10])), s3.Add(a.Mul(w[11]))
					}
					if w, k = at[[16]vec16](from, (tail+3)&^3*lanes16), k-lanes16; k >= 0 {
						in, v = *v, next(v)
					}
				}
				for ; k >= 0; in, v = *v, next(v) {
					a, b := in.Permute(q0), in.Permute(q1)
					s0, s1 = s0.Add(w[0].MulAdd(a, b.Mul(w[4]))), s1.Add(w[1].MulAdd(a, b.Mul(w[5])))
					s2, s3 = s2.Add(w[2].MulAdd(a, b.Mul(w[6]))), s3.Add(w[3].MulAdd(a, b.Mul(w[7])))
					a, b = in.Permute(q2), in.Permute(q3)
					s0, s1 = s0.Add(w[8].MulAdd(a, b.Mul(w[12]))), s1.Add(w[9].MulAdd(a, b.Mul(w[13])))
					s2, s3 = s2.Add(w[10].MulAdd(a, b.Mul(w[14]))), s3.Add(w[11].MulAdd(a, b.Mul(w[15])))
					if w, k = next(w), k-lanes16; k < 0 {
						break
					}
				}
				y, from = addPairs16(addPairs16(s0, s1), addPairs16(s2, s3)), (*float32)(unsafe.Pointer(w))
			} else {
				w := at[[4]vec16](from, 0)
				for j, quarter := 0, uint16(0xf); j < left; j, quarter = j+4, quarter<<4 {
					s0, s1, s2, s3 := last.Mul(w[0]), last.Mul(w[1]), last.Mul(w[2]), last.Mul(w[3])
					step := min(4, left-j) * 4 * lanes16
					w = (*[4]vec16)(unsafe.Add(unsafe.Pointer(w), step))
					for v, k := at[vec16](x, 0), whole; k > 0; v, w, k = next(v), (*[4]vec16)(unsafe.Add(unsafe.Pointer(w), step)), k-lanes16 {
						x := *v
						s0, s1, s2, s3 = s0.Add(x.Mul(w[0])), s1.Add(x.Mul(w[1])), s2.Add(x.Mul(w[2])), s3.Add(x.Mul(w[3]))
					}
					y = addQuarters(addPairs16(addPairs16(s0, s1), addPairs16(s2, s3))).IfElse(archsimd.Mask32x16FromBits(quarter&(1<<(left&31)-1)), y)
				}
				from = (*float32)(unsafe.Pointer(w))
			}
			y = y.Add(*at[vec16](from, 0))
			if softmax && count == 1 && l.out <= lanes16 {
				return storeLast(to, y, left, true)
			}
			y = y.Max(y.Mul(alpha))
			if left <= lanes16 && count == 1 {
				return storeLast(to, y, left, false)
			}
			*at[vec16](to, 0) = y
			if left <= lanes16 {
				last, x = y, l.hidden
				break
			}
		}
	}
}

// softmax16 is storeLast's softmax, in place.
//
//go:nocheckptr
func softmax16(row []float32) bool {
	p, n := &row[0], len(row)
	if nearPageEnd(p) {
		return storeLast(p, copy16(p, n), n, true)
	}
	return storeLast(p, at[vec16](p, 0).Masked(firstLanes(n)), n, true)
}

// storeLast stores n scores, whose other lanes are zero, and says whether it applied
// the softmax that was asked for. It takes their exponentials as they are, which
// saves finding the highest, and so declines if they are too large.
//
//go:nocheckptr
func storeLast(dst *float32, y vec16, n int, softmax bool) bool {
	used := firstLanes(n)
	within := softmax && y.Mul(y).LessEqual(splat16(softmaxReach*softmaxReach)).ToBits() == math.MaxUint16
	if within {
		round := splat16(rounder)
		power := y.MulAdd(splat16(math.Log2E), round).Sub(round)
		r := power.MulAdd(splat16(-math.Ln2), y)
		q := r.Mul(r)
		high := q.MulAdd(r.MulAdd(splat16(exp5), splat16(exp4)), r.MulAdd(splat16(exp3), splat16(exp2)))
		y = q.MulAdd(high, r.Add(splat16(1))).Scale(power).Masked(used)
		total := y.Add(y.ConcatPermuteScalarsGrouped(1, 0, 3, 2, y))
		total = total.Add(total.ConcatPermuteScalarsGrouped(2, 3, 0, 1, total))
		if n > 4 {
			total = addQuarters(total)
		}
		y = y.Div(total)
	}
	if nearPageEnd(dst) { // A masked store that reaches the next page takes 160 ns on Zen 5.
		bits := y.ToBits()
		for i := range n {
			*at[uint32](dst, i) = (*[lanes16]uint32)(unsafe.Pointer(&bits))[i%lanes16]
		}
	} else {
		y.StoreArrayMasked(at[[lanes16]float32](dst, 0), used)
	}
	leave()
	return within
}
