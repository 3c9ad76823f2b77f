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

// A partStrip holds what strips leaves out, so that the same loop can finish it.
// It is declared before any vector is in use, since an SSE instruction clears it.
type partStrip [1]strip

func (p *partStrip) load(s []float32) {
	p[0][0], p[0][1] = loadPart(s), loadPart(s[min(lanes, len(s)):])
}

func (p *partStrip) store(s []float32) {
	p[0][0].StorePart(s)
	p[0][1].StorePart(s[min(lanes, len(s)):])
}

// A quad is four vectors. A Cortex-A53 works in order, so a loop takes all four
// through each step before the next, and none waits for its own last result.
// It stores the last first, or the compiler would put each store just after its sum.
type quad = [4]vec

// quads returns the first of s's whole quads, how many there are, and what is left.
// A loop over them counts down, and ends before it steps past the last.
func quads(s []float32) (first *quad, count int, left []float32) {
	if len(s) < 4*lanes {
		return nil, 0, s
	}
	return (*quad)(unsafe.Pointer(unsafe.SliceData(s))), len(s) / (4 * lanes), s[len(s)&^(4*lanes-1):]
}

// next steps through an array. The compiler folds an offset into a load only from
// a pointer that is itself a loop's variable.
func next[T any](p *T) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(*p))) }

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
