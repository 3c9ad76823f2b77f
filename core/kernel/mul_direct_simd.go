//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

// directDepth is how many rows of b stay in the smallest cache, two strips wide.
const directDepth = 192

// isSmall reports whether a product is too narrow or too short to repay mulTiles
// for broadcasting a beforehand.
func isSmall(a *Matrix, cols int) bool {
	return cols <= smallStrips*stripWidth || a.rows*a.cols <= smallProducts/cols
}

// mulDirect reads a where it lies. It sets as many columns of dst as b has, from the first.
func mulDirect(dst, a, b, add *Matrix, first int) {
	rows, whole, step := dst.rows, wholeStrips(b.cols, dst, add), a.colStep*4
	var e edge
	tall := tileHeight
	if avx512 {
		tall = tallHeight
	}
	for k := 0; k < a.cols; k, add = k+directDepth, dst {
		depth, left, j := min(directDepth, a.cols-k), a.cursor(0, k), 0
		for ; avx512 && j+stripWidth < whole; j += 2 * stripWidth {
			to, from, right := dst.cursor(0, first+j), add.startCursor(0, first+j), b.cursor(k, j)
			for i := 0; i < rows; i += tileHeight {
				doubleTile(to.down(i), from.down(i), left.down(i), right, step, depth, min(tileHeight, rows-i))
			}
		}
		for ; j < b.cols; j += stripWidth {
			top, start, right := dst.cursor(0, first+j), add.startCursor(0, first+j), b.cursor(k, j)
			for i := 0; i < rows; i += tall {
				to, from, height := top.down(i), start.down(i), min(tall, rows-i)
				if j >= whole {
					to = e.load(add, i, first+j, height)
					from = to
				}
				if avx512 {
					tallTile(to, from, left.down(i), right, step, depth, height)
				} else {
					smallTile(to, from, left.down(i), right, step, depth, height)
				}
				if j >= whole {
					e.store(dst, i, first+j, height)
				}
			}
		}
	}
	leave()
}

// smallTile is tile for up to four rows of a, whose columns are step bytes apart.
// The last row stands in for any that are missing.
func smallTile(dst, add, a, b cursor, step, depth, height int) {
	i1, i2, i3 := uintptr(min(1, height-1)), uintptr(min(2, height-1)), uintptr(height-1)
	s0, s1, s2, s3 := add.strip(0), add.strip(i1), add.strip(i2), add.strip(i3)
	c00, c01, c10, c11 := s0[0], s0[1], s1[0], s1[1]
	c20, c21, c30, c31 := s2[0], s2[1], s3[0], s3[1]
	// Given plain products, the arm64 compiler would multiply at every turn.
	r3 := min(3*a.step, i3*a.step)
	r1, r2 := min(a.step, r3), min(2*a.step, r3)
	for p, w := a.first, b.first; ; p, w = unsafe.Add(p, step), unsafe.Add(w, b.step) {
		b0, b1 := (*strip)(w)[0], (*strip)(w)[1]
		x0, x1 := splat(*(*float32)(p)), splat(*(*float32)(unsafe.Add(p, r1)))
		x2, x3 := splat(*(*float32)(unsafe.Add(p, r2))), splat(*(*float32)(unsafe.Add(p, r3)))
		c00, c01, c10, c11 = x0.MulAdd(b0, c00), x0.MulAdd(b1, c01), x1.MulAdd(b0, c10), x1.MulAdd(b1, c11)
		c20, c21, c30, c31 = x2.MulAdd(b0, c20), x2.MulAdd(b1, c21), x3.MulAdd(b0, c30), x3.MulAdd(b1, c31)
		if depth--; depth == 0 {
			break
		}
	}
	s0, s1, s2, s3 = dst.strip(0), dst.strip(i1), dst.strip(i2), dst.strip(i3)
	s0[0], s0[1], s1[0], s1[1] = c00, c01, c10, c11
	s2[0], s2[1], s3[0], s3[1] = c20, c21, c30, c31
}

func (c cursor) strip(row uintptr) *strip { return (*strip)(unsafe.Add(c.first, row*c.step)) }
