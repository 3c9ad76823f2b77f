//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

func init() { accelerate(&mul, mulVector) }

// tileHeight is the number of rows in a tile, which is a strip wide. Its eight
// accumulators are as many as the compiler keeps in AVX2's registers.
const tileHeight = 4

// A window is the place of a tile's operand: its first element, and the bytes
// from one row to the next.
type window struct {
	first unsafe.Pointer
	step  uintptr
}

func (m *Matrix) window(i, j int) window {
	return window{unsafe.Pointer(&m.data[i*m.rowStep+j*m.colStep]), uintptr(m.rowStep) * 4}
}

func (w window) down(rows int) window {
	return window{unsafe.Add(w.first, uintptr(rows)*w.step), w.step}
}

func mulVector(dst, a, b, add Matrix) { mulSlabs(&dst, &a, []Matrix{b}, &add) }

// mulSlabs takes b as slabs of its columns. It gives whole tiles of rows to
// mulTiles, and does the rest singly.
func mulSlabs(dst, a *Matrix, b []Matrix, add *Matrix) {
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

// A job is a block of a product: some rows, over part of their sums.
type job struct {
	left               leftBlock
	dst, start         *Matrix
	row, height, depth int
}

// mulTiles works through a in blocks that stay in the cache.
func mulTiles(dst, a *Matrix, b []Matrix, add *Matrix, rows int) {
	w := job{dst: dst}
	for ; w.row < rows; w.row += blockHeight {
		w.height, w.start = min(blockHeight, rows-w.row), add
		for k := 0; k < a.cols; k, w.start = k+blockDepth, dst {
			w.depth = min(blockDepth, a.cols-k)
			w.left.set(a, w.row, k, w.height, w.depth)
			for n, first := 0, 0; n < len(b); n, first = n+1, first+b[n].cols {
				for j := 0; j < b[n].cols; j += stripWidth {
					w.strip(first+j, b[n].window(k, j))
				}
			}
		}
	}
	leave()
}

// strip does the job for the strip that starts at column j.
func (w *job) strip(j int, right window) {
	from := window{first: unsafe.Pointer(&zeroStrip)}
	if w.start.rows > 0 {
		from = w.start.window(w.row, j)
	}
	if j+stripWidth > w.dst.cols && (!w.dst.padded || !w.start.padded && w.start.rows > 0) {
		w.edge(j, right)
		return
	}
	to := w.dst.window(w.row, j)
	for r := 0; r < w.height; r += tileHeight {
		tile(to.down(r), from.down(r), w.left.tile(r), right, w.left.depthStep, w.depth)
	}
}

// edge does a last strip that has no padding to spill into.
func (w *job) edge(j int, right window) {
	var buffer [blockHeight][stripWidth]float32
	leave()
	for r := 0; r < w.height && w.start.rows > 0; r++ {
		copy(buffer[r][:], w.start.Row(w.row + r)[j:])
	}
	to := window{unsafe.Pointer(&buffer), stripWidth * 4}
	for r := 0; r < w.height; r += tileHeight {
		tile(to.down(r), to.down(r), w.left.tile(r), right, w.left.depthStep, w.depth)
	}
	leave()
	for r := range w.height {
		copy(w.dst.Row(w.row + r)[j:], buffer[r][:])
	}
}

var zeroStrip strip

// tile sets four strips of dst to add + a·b. The columns of a are aStep bytes
// apart, and there are depth > 0 of them.
//
// The loop is unrolled four times because on amd64 every turn of it ends by
// moving all the accumulators. The exit after each step stops the compiler from
// starting the next step's loads early and spilling.
func tile(dst, add, a, b window, aStep uintptr, depth int) {
	s0, s1, s2, s3 := add.strips()
	c00, c01, c10, c11 := s0[0], s0[1], s1[0], s1[1]
	c20, c21, c30, c31 := s2[0], s2[1], s3[0], s3[1]
	r1, step := leftSteps(a.step, aStep)
	r2, r3 := 2*r1, 3*r1
	p, w := a.first, (*strip)(b.first)
	for {
		b0, b1, x0, x1 := w[0], w[1], loadLeft(p), loadLeft(unsafe.Add(p, r1))
		x2, x3 := loadLeft(unsafe.Add(p, r2)), loadLeft(unsafe.Add(p, r3))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip)(unsafe.Add(unsafe.Pointer(w), b.step))

		b0, b1, x0, x1 = w[0], w[1], loadLeft(p), loadLeft(unsafe.Add(p, r1))
		x2, x3 = loadLeft(unsafe.Add(p, r2)), loadLeft(unsafe.Add(p, r3))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip)(unsafe.Add(unsafe.Pointer(w), b.step))

		b0, b1, x0, x1 = w[0], w[1], loadLeft(p), loadLeft(unsafe.Add(p, r1))
		x2, x3 = loadLeft(unsafe.Add(p, r2)), loadLeft(unsafe.Add(p, r3))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip)(unsafe.Add(unsafe.Pointer(w), b.step))

		b0, b1, x0, x1 = w[0], w[1], loadLeft(p), loadLeft(unsafe.Add(p, r1))
		x2, x3 = loadLeft(unsafe.Add(p, r2)), loadLeft(unsafe.Add(p, r3))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
		p, w = unsafe.Add(p, step), (*strip)(unsafe.Add(unsafe.Pointer(w), b.step))
	}
	s0, s1, s2, s3 = dst.strips()
	s0[0], s0[1], s1[0], s1[1] = c00, c01, c10, c11
	s2[0], s2[1], s3[0], s3[1] = c20, c21, c30, c31
}

func (w window) strips() (s0, s1, s2, s3 *strip) {
	return (*strip)(w.first), (*strip)(unsafe.Add(w.first, w.step)),
		(*strip)(unsafe.Add(w.first, 2*w.step)), (*strip)(unsafe.Add(w.first, 3*w.step))
}
