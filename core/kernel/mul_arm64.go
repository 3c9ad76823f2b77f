//go:build go1.27 && goexperiment.simd

package kernel

import "unsafe"

// A block takes 24 KB, and the smallest data cache on a 64-bit Pi is 32 KB.
const blockHeight, blockDepth = 16, 96

// A leftBlock is part of Mul's left operand. Go has no multiply by lane, and a
// broadcast takes three vector instructions, so each value is broadcast once
// here and not once for every strip.
type leftBlock struct {
	tiles     [blockHeight / tileHeight][blockDepth][tileHeight]block
	depthStep uintptr
}

func (l *leftBlock) set(a *Matrix, i, k, height, depth int) {
	for r := range height {
		column := l.tiles[r/tileHeight][:depth]
		row := a.data[(i+r)*a.rowStep+k*a.colStep:]
		for n := range column {
			splat(row[n*a.colStep]).StoreArray(&column[n][r%tileHeight])
		}
	}
}

func (l *leftBlock) tile(row int) window {
	return window{first: unsafe.Pointer(&l.tiles[row/tileHeight])}
}

// leftSteps are constants here, which the compiler folds into the loads.
func leftSteps(_, _ uintptr) (row, depth uintptr) { return lanes * 4, tileHeight * lanes * 4 }

func loadLeft(p unsafe.Pointer) vec { return *(*vec)(p) }
