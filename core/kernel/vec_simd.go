//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

// blocks views the whole vectors of s. Ranging over it needs no bounds checks.
func blocks(s []float32) []block {
	if len(s) < lanes {
		return nil // Even an unused pointer to a block must have a block behind it.
	}
	return unsafe.Slice((*block)(unsafe.Pointer(unsafe.SliceData(s))), len(s)/lanes)
}

// blockOf views one vector as blocks. An array would be cleared by an SSE instruction.
func blockOf(v *vec) []block { return (*[1]block)(unsafe.Pointer(v))[:] }

// rest returns what blocks leaves out.
func rest(s []float32) []float32 { return s[len(s)&^(lanes-1):] }

// A strip is two vectors. Short loops take one at a turn, to halve the work of
// finding addresses. It is read in place, as each inlined load can leave a no-op.
type strip = [2]vec

// strips views the whole strips of s, and returns what is left.
func strips(s []float32) (whole []strip, left []float32) {
	if len(s) < stripWidth {
		return nil, s
	}
	return unsafe.Slice((*strip)(unsafe.Pointer(&s[0])), len(s)/stripWidth), s[len(s)&^(stripWidth-1):]
}

// next steps through an array. The compiler folds an offset into a load only from
// a pointer that is itself a loop's variable.
func next[T any](p *T) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(*p))) }

// switches each set one kernel to the form that vectorized asks for. The tester
// runs them again to try both forms.
var switches []func()

// accelerate gives a kernel, which holds its scalar form, a vector form.
func accelerate[F any](kernel *F, vector F) {
	scalar := *kernel
	choose := func() {
		*kernel = scalar
		if vectorized {
			*kernel = vector
		}
	}
	choose()
	switches = append(switches, choose)
}
