//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func init() { accelerate(&unpack, unpackVector) }

// spreads move four samples of each width to the tops of four words.
var spreads = [4][16]int8{
	2: {-1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1, 6, 7},
	3: {-1, 0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11},
}

// unpackVector works in tiles of four frames by four signals. The last tile each
// way overlaps the one before, rather than leave a remainder.
func unpackVector(values []float32, counts []int32, data []byte, s *Signals) {
	channels := len(s.Starts)
	frames := len(values) / channels
	if frames < 4 || channels < 4 {
		unpackScalar(values, counts, data, s)
		return
	}
	for _, start := range s.Starts {
		_ = data[start:][frames*s.Width+UnpackSlack-1] // the loops below check nothing
	}
	for c := 0; c < channels; c += 4 {
		unpackFour(values, counts, data, s, min(c, channels-4))
	}
	leave()
}

func unpackFour(values []float32, counts []int32, data []byte, s *Signals, c int) {
	width, row, last := s.Width, 4*len(s.Starts), len(values)/len(s.Starts)-4
	spread, shift := archsimd.LoadInt8x16Array(&spreads[width]), rightShift(32-8*width)
	step, zero := loadDoubles(s.Steps[c:]), loadDoubles(s.Zeros[c:])
	p0, p1 := unsafe.Pointer(&data[s.Starts[c]]), unsafe.Pointer(&data[s.Starts[c+1]])
	p2, p3 := unsafe.Pointer(&data[s.Starts[c+2]]), unsafe.Pointer(&data[s.Starts[c+3]])
	toValues, toCounts := unsafe.Pointer(&values[c]), unsafe.Pointer(&counts[c])
	for next := 0; next < last+4; next += 4 {
		from, to := min(next, last)*width, min(next, last)*row
		a, b := loadCounts(unsafe.Add(p0, from), spread, shift), loadCounts(unsafe.Add(p1, from), spread, shift)
		x, y := loadCounts(unsafe.Add(p2, from), spread, shift), loadCounts(unsafe.Add(p3, from), spread, shift)
		a, x = a.InterleaveLo(x), a.InterleaveHi(x)
		b, y = b.InterleaveLo(y), b.InterleaveHi(y)
		a, b, x, y = a.InterleaveLo(b), a.InterleaveHi(b), x.InterleaveLo(y), x.InterleaveHi(y)
		a.StoreArray((*[4]int32)(unsafe.Add(toCounts, to)))
		b.StoreArray((*[4]int32)(unsafe.Add(toCounts, to+row)))
		x.StoreArray((*[4]int32)(unsafe.Add(toCounts, to+2*row)))
		y.StoreArray((*[4]int32)(unsafe.Add(toCounts, to+3*row)))
		e, f, g, h := toDoubles(a), toDoubles(b), toDoubles(x), toDoubles(y)
		e, f, g, h = e.Mul(step), f.Mul(step), g.Mul(step), h.Mul(step)
		e, f, g, h = e.Add(zero), f.Add(zero), g.Add(zero), h.Add(zero)
		t, u, v, w := e.ConvertToFloat32(), f.ConvertToFloat32(), g.ConvertToFloat32(), h.ConvertToFloat32()
		t.StoreArray((*[4]float32)(unsafe.Add(toValues, to)))
		u.StoreArray((*[4]float32)(unsafe.Add(toValues, to+row)))
		v.StoreArray((*[4]float32)(unsafe.Add(toValues, to+2*row)))
		w.StoreArray((*[4]float32)(unsafe.Add(toValues, to+3*row)))
	}
}
