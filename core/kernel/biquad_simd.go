//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&cascade, cascadeVector) }

// cascadeVector filters the channels that make whole groups, one to a lane.
func cascadeVector(c *Cascade, dst, x []float32) int {
	sections, channels := c.sections, c.channels
	grouped := channels &^ (wideLanes - 1)
	floor := splatWide(trickle)
	for g := 0; g < grouped; g += wideLanes {
		state := c.state[g/wideLanes*len(sections):][:len(sections)]
		for i := g; i < len(x); i += channels {
			v := widen((*[wideLanes]float32)(x[i:]))
			for k := range state {
				s, z := &sections[k], &state[k]
				y := loadWide(&s.b0).MulAdd(v, loadWide(&z.z1))
				loadWide(&s.a1).MulAdd(y, loadWide(&s.b1).MulAdd(v, loadWide(&z.z2))).StoreArray(&z.z1)
				loadWide(&s.a2).MulAdd(y, loadWide(&s.b2).MulAdd(v, floor)).StoreArray(&z.z2)
				v = y
			}
			narrow((*[wideLanes]float32)(dst[i:]), v)
		}
	}
	leave()
	return grouped
}
