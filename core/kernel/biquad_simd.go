//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "unsafe"

func init() { accelerate(&cascade, cascadeVector) }

// cascadeVector filters a group of channels at a time, one to a lane. It takes four
// frames through each section together, so that they share its loads and stores.
//
// A last group that is short fills its lanes from the next frame. It goes first, so
// that what it writes there is overwritten.
func cascadeVector(c *Cascade, dst, x []float32) {
	type group = [wideLanes]float32
	var last group
	sections, step := unsafe.Slice((*sectionOf[wideVec])(unsafe.Pointer(&c.sections[0])), len(c.sections)), c.channels
	states := unsafe.Slice((*stateOf[wideVec])(unsafe.Pointer(&c.state[0])), len(c.state))
	floor, gain := splatWide(trickle), splatWide(c.gain)
	for g := (step - 1) / wideLanes; g >= 0; g-- {
		state := states[g*len(sections):][:len(sections)]
		i := g * wideLanes
		for ; i+3*step+wideLanes <= len(x); i += 4 * step {
			v0, v1 := widen((*group)(x[i:])), widen((*group)(x[i+step:]))
			v2, v3 := widen((*group)(x[i+2*step:])), widen((*group)(x[i+3*step:]))
			for k := range state {
				s, z := &sections[k], &state[k]
				b1, a1, a2, z1, z2 := s.b1, s.a1, s.a2, z.z1, z.z2.Add(floor)
				v0, z1, z2 = biquad(v0, z1, z2, b1, a1, a2)
				v1, z1, z2 = biquad(v1, z1, z2, b1, a1, a2)
				v2, z1, z2 = biquad(v2, z1, z2, b1, a1, a2)
				v3, z.z1, z.z2 = biquad(v3, z1, z2, b1, a1, a2)
			}
			narrow((*group)(dst[i:]), v0.Mul(gain))
			narrow((*group)(dst[i+step:]), v1.Mul(gain))
			narrow((*group)(dst[i+2*step:]), v2.Mul(gain))
			narrow((*group)(dst[i+3*step:]), v3.Mul(gain))
		}
		for ; i < len(x); i += step {
			copy(last[:], x[i:])
			v := widen(&last)
			for k := range state {
				s, z := &sections[k], &state[k]
				v, z.z1, z.z2 = biquad(v, z.z1, z.z2.Add(floor), s.b1, s.a1, s.a2)
			}
			narrow(&last, v.Mul(gain))
			copy(dst[i:], last[:])
		}
	}
	leave()
}

// biquad takes one value through a section, and returns its output and new delays.
func biquad(x, z1, z2, b1, a1, a2 wideVec) (_, _, _ wideVec) {
	y := x.Add(z1)
	return y, y.MulAdd(a1, x.MulAdd(b1, z2)), y.MulAdd(a2, x)
}
