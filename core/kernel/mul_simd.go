//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

// tileHeight is the number of rows in a tile, which is a strip wide. Its eight
// accumulators are as many as the compiler keeps in AVX2's registers.
const tileHeight = 4

// tallHeight is the number of rows in AVX-512's tile for a single strip.
const tallHeight = 6

// A cursor is the place of a tile's operand: its first element, and the bytes
// from one row to the next.
type cursor struct {
	first unsafe.Pointer
	step  uintptr
}

func (m *Matrix) cursor(i, j int) cursor {
	return cursor{unsafe.Pointer(&m.data[i*m.rowStep+j*m.colStep]), uintptr(m.rowStep) * 4}
}

// startCursor is cursor for what a sum starts from, which may be the zero Matrix.
func (m *Matrix) startCursor(i, j int) cursor {
	if m.rows == 0 {
		return cursor{first: unsafe.Pointer(&zeroStrips)}
	}
	return m.cursor(i, j)
}

var zeroStrips [2]strip

func (c cursor) down(rows int) cursor {
	return cursor{unsafe.Add(c.first, uintptr(rows)*c.step), c.step}
}

func (c cursor) across(cols int) cursor { return cursor{unsafe.Add(c.first, cols*4), c.step} }

// mulSlabs takes b as slabs of its columns. It gives whole tiles of rows to
// mulTiles and does the rest singly, unless mulDirect is faster.
func mulSlabs(dst, a *Matrix, b []Matrix, add *Matrix) {
	if a.rows > 1 && a.cols > 0 && (avx512 || isSmall(a, dst.cols)) {
		for n, first := 0, 0; n < len(b); n, first = n+1, first+b[n].cols {
			mulDirect(dst, a, &b[n], add, first)
		}
		return
	}
	tiled := dst.rows &^ (tileHeight - 1)
	if a.cols == 0 {
		tiled = 0
	}
	if tiled > 0 {
		mulTiles(dst, a, b, add, tiled)
	}
	for i := tiled; i < dst.rows; i++ {
		startRow(dst.Row(i), add, i)
		addProductVector(dst.Row(i), a.data[min(i*a.rowStep, len(a.data)):], a.colStep, a.cols, b)
	}
}

// A column is what a tile's rows hold for one term of their sums, each value
// filling a vector. Go has no multiply by lane and no broadcast from memory, and a
// broadcast from a register holds up a multiply-add, so each value is broadcast
// once and not once for every strip.
type column = [tileHeight]vec

// A job is a block of a product: some rows, over part of their sums.
type job struct {
	left               *[blockHeight / tileHeight][blockDepth]column
	dst, start         *Matrix
	row, height, depth int
	edge               edge
}

// mulTiles works through a in blocks that stay in the smallest cache, while the
// rows of b that they need stay in the next.
func mulTiles(dst, a *Matrix, b []Matrix, add *Matrix, rows int) {
	var room [blockHeight*blockDepth*lanes + cacheLine]float32
	w := job{left: (*[blockHeight / tileHeight][blockDepth]column)(unsafe.Pointer(&aligned(room[:])[0])), dst: dst, start: add}
	parts := roundUp(a.cols, blockDepth) / blockDepth
	even := roundUp(a.cols, parts) / parts
	for k := 0; k < a.cols; k, w.start = k+even, dst {
		w.depth = min(even, a.cols-k)
		for w.row = 0; w.row < rows; w.row += blockHeight {
			w.height = min(blockHeight, rows-w.row)
			for r := 0; r < w.height; r += tileHeight {
				broadcast(w.left[r/tileHeight][:w.depth], a.cursor(w.row+r, k), a.colStep*4)
			}
			for n, first := 0, 0; n < len(b); n, first = n+1, first+b[n].cols {
				w.slab(first, b[n].cols, b[n].cursor(k, 0))
			}
		}
	}
	leave()
}

// broadcast sets dst from a tile's rows of a, whose columns are step bytes apart.
func broadcast(dst []column, a cursor, step int) {
	r1, r2, r3 := a.step, 2*a.step, 3*a.step
	for p, to, last := a.first, &dst[0], &dst[len(dst)-1]; ; p, to = unsafe.Add(p, step), next(to) {
		to[0], to[1] = splat(*(*float32)(p)), splat(*(*float32)(unsafe.Add(p, r1)))
		to[2], to[3] = splat(*(*float32)(unsafe.Add(p, r2))), splat(*(*float32)(unsafe.Add(p, r3)))
		if to == last {
			return
		}
	}
}

// slab does the job for so many columns, from the first.
func (w *job) slab(first, cols int, right cursor) {
	whole, up := wholeStrips(cols, w.dst, w.start), -int(right.step)
	for j := 0; j < whole; j += stripWidth {
		to, from := w.dst.cursor(w.row, first+j), w.start.startCursor(w.row, first+j)
		for r := 0; r < w.height; r += tileHeight {
			tile(to.down(r), from.down(r), &w.left[r/tileHeight], right.across(j).first, up, w.depth)
		}
	}
	for r := 0; r < w.height && whole < cols; r += tileHeight {
		to := w.edge.load(w.start, w.row+r, first+whole, tileHeight)
		tile(to, to, &w.left[r/tileHeight], right.across(whole).first, up, w.depth)
		w.edge.store(w.dst, w.row+r, first+whole, tileHeight)
	}
}

// wholeStrips returns how many of the columns can be done in place, in whole strips.
func wholeStrips(cols int, dst, add *Matrix) int {
	if dst.padded && (add.padded || add.rows == 0) {
		return roundUp(cols, stripWidth)
	}
	return cols &^ (stripWidth - 1)
}

// An edge stands in for a tile's last columns, which have no padding to spill into.
type edge [tallHeight][stripWidth]float32

func (e *edge) load(add *Matrix, i, j, height int) cursor {
	leave()
	for r := range height {
		clear(e[r][:])
		if add.rows > 0 {
			copy(e[r][:], add.Row(i + r)[j:])
		}
	}
	return cursor{unsafe.Pointer(e), stripWidth * 4}
}

func (e *edge) store(dst *Matrix, i, j, height int) {
	leave()
	for r := range height {
		copy(dst.Row(i + r)[j:], e[r][:])
	}
}

// tile sets four strips of dst to add + a·b, over depth > 0 columns of a. From a
// row of b to the one above is up bytes.
//
// The loop is unrolled four times because on amd64 every turn of it ends by
// moving all the accumulators. The exit after each step stops the compiler from
// starting the next step's loads early and spilling. It subtracts to move down b,
// since after an addition it would work out each load's address afresh.
func tile(dst, add cursor, a *[blockDepth]column, b unsafe.Pointer, up, depth int) {
	s0, s1, s2, s3 := add.strips()
	c00, c01, c10, c11 := s0[0], s0[1], s1[0], s1[1]
	c20, c21, c30, c31 := s2[0], s2[1], s3[0], s3[1]
	w := (*strip)(b)
	for p := (*[4]column)(a[:]); ; p = next(p) {
		b0, b1, x := w[0], w[1], &p[0]
		c00, c01, c10, c11 = x[0].MulAdd(b0, c00), x[0].MulAdd(b1, c01), x[1].MulAdd(b0, c10), x[1].MulAdd(b1, c11)
		c20, c21, c30, c31 = x[2].MulAdd(b0, c20), x[2].MulAdd(b1, c21), x[3].MulAdd(b0, c30), x[3].MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		w = (*strip)(unsafe.Add(unsafe.Pointer(w), -up))

		b0, b1, x = w[0], w[1], &p[1]
		c00, c01, c10, c11 = x[0].MulAdd(b0, c00), x[0].MulAdd(b1, c01), x[1].MulAdd(b0, c10), x[1].MulAdd(b1, c11)
		c20, c21, c30, c31 = x[2].MulAdd(b0, c20), x[2].MulAdd(b1, c21), x[3].MulAdd(b0, c30), x[3].MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		w = (*strip)(unsafe.Add(unsafe.Pointer(w), -up))

		b0, b1, x = w[0], w[1], &p[2]
		c00, c01, c10, c11 = x[0].MulAdd(b0, c00), x[0].MulAdd(b1, c01), x[1].MulAdd(b0, c10), x[1].MulAdd(b1, c11)
		c20, c21, c30, c31 = x[2].MulAdd(b0, c20), x[2].MulAdd(b1, c21), x[3].MulAdd(b0, c30), x[3].MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		w = (*strip)(unsafe.Add(unsafe.Pointer(w), -up))

		b0, b1, x = w[0], w[1], &p[3]
		c00, c01, c10, c11 = x[0].MulAdd(b0, c00), x[0].MulAdd(b1, c01), x[1].MulAdd(b0, c10), x[1].MulAdd(b1, c11)
		c20, c21, c30, c31 = x[2].MulAdd(b0, c20), x[2].MulAdd(b1, c21), x[3].MulAdd(b0, c30), x[3].MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		w = (*strip)(unsafe.Add(unsafe.Pointer(w), -up))
	}
	s0, s1, s2, s3 = dst.strips()
	s0[0], s0[1], s1[0], s1[1] = c00, c01, c10, c11
	s2[0], s2[1], s3[0], s3[1] = c20, c21, c30, c31
}

func (c cursor) strips() (s0, s1, s2, s3 *strip) {
	return (*strip)(c.first), (*strip)(unsafe.Add(c.first, c.step)),
		(*strip)(unsafe.Add(c.first, 2*c.step)), (*strip)(unsafe.Add(c.first, 3*c.step))
}
