//go:build go1.27 && goexperiment.simd

package kernel

import "unsafe"

// These kernels give the same bits as their forms for 8 lanes. They have no more
// sums than those, since Go keeps a loop's variables in the first 15 registers.

type strip16 = [2]vec16

func (c cursor) strip16(row uintptr) *strip16 { return (*strip16)(unsafe.Add(c.first, row*c.step)) }
func (c cursor) vec16(row uintptr) *vec16     { return (*vec16)(unsafe.Add(c.first, row*c.step)) }

// doubleTile is smallTile for two strips. It is unrolled as tile is.
func doubleTile(dst, add, a, b cursor, step, depth, height int) {
	i1, i2, i3 := uintptr(min(1, height-1)), uintptr(min(2, height-1)), uintptr(height-1)
	s0, s1, s2, s3 := add.strip16(0), add.strip16(i1), add.strip16(i2), add.strip16(i3)
	c00, c01, c10, c11 := s0[0], s0[1], s1[0], s1[1]
	c20, c21, c30, c31 := s2[0], s2[1], s3[0], s3[1]
	r1, r2, r3, up := i1*a.step, i2*a.step, i3*a.step, -int(b.step)
	var b0, b1, x0, x1, x2, x3 vec16
	for p, w := a.first, (*strip16)(b.first); ; {
		b0, b1 = w[0], w[1]
		x0, x1 = splat16(*(*float32)(p)), splat16(*(*float32)(unsafe.Add(p, r1)))
		x2, x3 = splat16(*(*float32)(unsafe.Add(p, r2))), splat16(*(*float32)(unsafe.Add(p, r3)))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip16)(unsafe.Add(unsafe.Pointer(w), -up))

		b0, b1 = w[0], w[1]
		x0, x1 = splat16(*(*float32)(p)), splat16(*(*float32)(unsafe.Add(p, r1)))
		x2, x3 = splat16(*(*float32)(unsafe.Add(p, r2))), splat16(*(*float32)(unsafe.Add(p, r3)))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip16)(unsafe.Add(unsafe.Pointer(w), -up))

		b0, b1 = w[0], w[1]
		x0, x1 = splat16(*(*float32)(p)), splat16(*(*float32)(unsafe.Add(p, r1)))
		x2, x3 = splat16(*(*float32)(unsafe.Add(p, r2))), splat16(*(*float32)(unsafe.Add(p, r3)))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip16)(unsafe.Add(unsafe.Pointer(w), -up))

		b0, b1 = w[0], w[1]
		x0, x1 = splat16(*(*float32)(p)), splat16(*(*float32)(unsafe.Add(p, r1)))
		x2, x3 = splat16(*(*float32)(unsafe.Add(p, r2))), splat16(*(*float32)(unsafe.Add(p, r3)))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip16)(unsafe.Add(unsafe.Pointer(w), -up))
	}
	s0, s1, s2, s3 = dst.strip16(0), dst.strip16(i1), dst.strip16(i2), dst.strip16(i3)
	s0[0], s0[1], s1[0], s1[1] = c00, c01, c10, c11
	s2[0], s2[1], s3[0], s3[1] = c20, c21, c30, c31
}

// tallTile is smallTile for up to six rows. A strip is one vector here, and four
// sums would each wait for their last multiply-add.
func tallTile(dst, add, a, b cursor, step, depth, height int) {
	last := uintptr(height - 1)
	i1, i2, i3, i4 := min(1, last), min(2, last), min(3, last), min(4, last)
	c0, c1, c2 := *add.vec16(0), *add.vec16(i1), *add.vec16(i2)
	c3, c4, c5 := *add.vec16(i3), *add.vec16(i4), *add.vec16(last)
	r1, r2, r3, r4, r5 := i1*a.step, i2*a.step, i3*a.step, i4*a.step, last*a.step
	for p, w := a.first, b.first; ; p, w = unsafe.Add(p, step), unsafe.Add(w, b.step) {
		y := *(*vec16)(w)
		x0, x1, x2 := splat16(*(*float32)(p)), splat16(*(*float32)(unsafe.Add(p, r1))), splat16(*(*float32)(unsafe.Add(p, r2)))
		c0, c1, c2 = x0.MulAdd(y, c0), x1.MulAdd(y, c1), x2.MulAdd(y, c2)
		x3, x4, x5 := splat16(*(*float32)(unsafe.Add(p, r3))), splat16(*(*float32)(unsafe.Add(p, r4))), splat16(*(*float32)(unsafe.Add(p, r5)))
		c3, c4, c5 = x3.MulAdd(y, c3), x4.MulAdd(y, c4), x5.MulAdd(y, c5)
		if depth--; depth == 0 {
			break
		}
	}
	*dst.vec16(0), *dst.vec16(i1), *dst.vec16(i2) = c0, c1, c2
	*dst.vec16(i3), *dst.vec16(i4), *dst.vec16(last) = c3, c4, c5
}

// addTwoPasses is addPass for two whole slabs, which keep eight sums going.
func addTwoPasses(dst *[2 * passWidth]float32, t *terms, left, right cursor) {
	sums := (*[8]vec16)(unsafe.Pointer(dst))
	c0, c1, c2, c3 := sums[0], sums[1], sums[2], sums[3]
	c4, c5, c6, c7 := sums[4], sums[5], sums[6], sums[7]
	value, row, last := t.value, t.row, unsafe.Add(t.row, t.count-1)
	for v, w := left.slabRow(row), right.slabRow(row); ; v, w = left.slabRow(row), right.slabRow(row) {
		x := splat16(*(*float32)(value))
		c0, c1, c2, c3 = v[0].MulAdd(x, c0), v[1].MulAdd(x, c1), v[2].MulAdd(x, c2), v[3].MulAdd(x, c3)
		c4, c5, c6, c7 = w[0].MulAdd(x, c4), w[1].MulAdd(x, c5), w[2].MulAdd(x, c6), w[3].MulAdd(x, c7)
		if row == last {
			break
		}
		value, row = unsafe.Add(value, 4), unsafe.Add(row, 1)
	}
	sums[0], sums[1], sums[2], sums[3] = c0, c1, c2, c3
	sums[4], sums[5], sums[6], sums[7] = c4, c5, c6, c7
	leave()
}

func (c cursor) slabRow(row unsafe.Pointer) *[4]vec16 {
	return (*[4]vec16)(unsafe.Add(c.first, uintptr(*(*uint8)(row))*4*passWidth))
}
