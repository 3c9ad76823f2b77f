//go:build go1.27 && goexperiment.simd

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

const blockHeight, blockDepth = 64, 256

// A leftBlock is part of Mul's left operand. Broadcasting is cheap in AVX2, so
// tiles read it where it is.
type leftBlock struct {
	origin    window
	depthStep uintptr
}

func (l *leftBlock) set(a *Matrix, i, k, _, _ int) {
	l.origin, l.depthStep = a.window(i, k), uintptr(a.colStep)*4
}

func (l *leftBlock) tile(row int) window { return l.origin.down(row) }

func leftSteps(row, depth uintptr) (uintptr, uintptr) { return row, depth }

func loadLeft(p unsafe.Pointer) vec { return archsimd.BroadcastFloat32x8(*(*float32)(p)) }
