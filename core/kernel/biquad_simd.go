//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

func init() { accelerate(&cascade, cascadeVector) }

// cascadeVector filters the channels that make whole groups, one to a lane. It takes
// four frames through each section together, so that they share its loads and stores.
func cascadeVector(c *Cascade, dst, x []float32) int {
	type group = [wideLanes]float32
	sections, step := unsafe.Slice((*sectionOf[wideVec])(unsafe.Pointer(&c.sections[0])), len(c.sections)), c.channels
	states := unsafe.Slice((*stateOf[wideVec])(unsafe.Pointer(&c.state[0])), len(c.state))
	grouped := step &^ (wideLanes - 1)
	floor := splatWide(trickle)
	for g := 0; g < grouped; g += wideLanes {
		state := states[g/wideLanes*len(sections):][:len(sections)]
		i := g
		for ; i+3*step < len(x); i += 4 * step {
			v0, v1 := widen((*group)(x[i:])), widen((*group)(x[i+step:]))
			v2, v3 := widen((*group)(x[i+2*step:])), widen((*group)(x[i+3*step:]))
			for k := range state {
				s, z := &sections[k], &state[k]
				b0, b1, b2, a1, a2, z1, z2 := s.b0, s.b1, s.b2, s.a1, s.a2, z.z1, z.z2
				// This is biquad four times over, in the order that makes each step wait least.
				t := v0.MulAdd(b2, floor)
				v0, z2 = v0.MulAdd(b0, z1), v0.MulAdd(b1, z2)
				z1, z2 = v0.MulAdd(a1, z2), v0.MulAdd(a2, t)
				t = v1.MulAdd(b2, floor)
				v1, z2 = v1.MulAdd(b0, z1), v1.MulAdd(b1, z2)
				z1, z2 = v1.MulAdd(a1, z2), v1.MulAdd(a2, t)
				t = v2.MulAdd(b2, floor)
				v2, z2 = v2.MulAdd(b0, z1), v2.MulAdd(b1, z2)
				z1, z2 = v2.MulAdd(a1, z2), v2.MulAdd(a2, t)
				t = v3.MulAdd(b2, floor)
				v3, z2 = v3.MulAdd(b0, z1), v3.MulAdd(b1, z2)
				z.z2, z.z1 = v3.MulAdd(a2, t), v3.MulAdd(a1, z2)
			}
			narrow((*group)(dst[i:]), v0)
			narrow((*group)(dst[i+step:]), v1)
			narrow((*group)(dst[i+2*step:]), v2)
			narrow((*group)(dst[i+3*step:]), v3)
		}
		for ; i < len(x); i += step {
			v := widen((*group)(x[i:]))
			for k := range state {
				s, z := &sections[k], &state[k]
				v, z.z1, z.z2 = biquad(v, z.z1, z.z2, s.b0, s.b1, s.b2, s.a1, s.a2, floor)
			}
			narrow((*group)(dst[i:]), v)
		}
	}
	leave()
	return grouped
}

// biquad takes one value through a section, and returns its output and new delays.
func biquad(x, z1, z2, b0, b1, b2, a1, a2, floor wideVec) (_, _, _ wideVec) {
	y := x.MulAdd(b0, z1)
	return y, y.MulAdd(a1, x.MulAdd(b1, z2)), y.MulAdd(a2, x.MulAdd(b2, floor))
}
