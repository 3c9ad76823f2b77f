package kernel

// A Section is a second-order filter whose zeros are on the unit circle, as those
// of Butterworth and notch filters are:
//
//	y[n] = B0 (x[n] + x[n-2]) + B1 x[n-1] - A1 y[n-1] - A2 y[n-2].
type Section struct{ B0, B1, A1, A2 float64 }

// A Cascade runs sections in series over every channel of a signal, in
// transposed direct form II. It works in float64: a high-pass near 0 Hz would
// amplify float32's rounding of an electrode's offset to the size of the EEG.
type Cascade struct {
	channels int
	// Each section is divided by its B0, which saves two products of five, and
	// gain is the product of those.
	sections []sectionOf[wideBlock]
	gain     float64
	// state holds each section's two delays, for one group of channels after
	// another.
	state []stateOf[wideBlock]
}

// A wideBlock holds one value for each of a group of channels.
type wideBlock = [wideLanes]float64

const wideLanes = lanes / 2

type (
	// A section repeats each coefficient across a block, or a vector. a1 and a2 are negated.
	sectionOf[T any] struct{ b1, a1, a2 T }
	stateOf[T any]   struct{ z1, z2 T }
)

// trickle is fed to every section, so that on silent input the state settles
// far above the denormals, which are slow, and far below what float32 can hold.
const trickle = 1e-100

var cascade = cascadeScalar

// NewCascade returns a cascade at rest, for frames of the given width.
func NewCascade(sections []Section, channels int) *Cascade {
	c := &Cascade{
		channels: channels, gain: 1,
		sections: make([]sectionOf[wideBlock], len(sections)),
		state:    make([]stateOf[wideBlock], len(sections)*roundUp(channels, wideLanes)/wideLanes),
	}
	for k, s := range sections {
		c.gain *= s.B0
		for w, i := &c.sections[k], 0; i < wideLanes; i++ {
			w.b1[i], w.a1[i], w.a2[i] = s.B1/s.B0, -s.A1, -s.A2
		}
	}
	return c
}

// Settle sets the state that the cascade would have had the input always been
// the given frame.
func (c *Cascade) Settle(frame []float32) {
	mustMatch(len(frame), c.channels)
	for channel, v := range frame {
		x, state, lane := float64(v), c.group(channel/wideLanes), channel%wideLanes
		for k := range state {
			s := &c.sections[k]
			y := x * (2 + s.b1[0]) / (1 - s.a1[0] - s.a2[0])
			state[k].z1[lane], state[k].z2[lane] = y-x, x+s.a2[0]*y
			x = y
		}
	}
}

// Filter filters whole frames. dst must not overlap x.
func (c *Cascade) Filter(dst, x []float32) {
	mustMatch(len(dst), len(x))
	mustMatch(len(x)%c.channels, 0)
	if len(x) > 0 && &dst[0] == &x[0] {
		panic("kernel: a cascade cannot filter in place")
	}
	if len(c.sections) == 0 {
		copy(dst, x)
		return
	}
	cascade(c, dst, x)
}

func (c *Cascade) group(g int) []stateOf[wideBlock] {
	return c.state[g*len(c.sections):][:len(c.sections)]
}

func cascadeScalar(c *Cascade, dst, x []float32) {
	for channel := range c.channels {
		state, lane := c.group(channel/wideLanes), uint(channel)%wideLanes
		sections := c.sections[:len(state)]
		for i := channel; i < len(x); i += c.channels {
			v := float64(x[i])
			for k := range state {
				s, z := &sections[k], &state[k]
				y := v + z.z1[lane]
				z.z1[lane] = s.b1[0]*v + z.z2[lane] + s.a1[0]*y
				z.z2[lane] = v + trickle + s.a2[0]*y
				v = y
			}
			dst[i] = float32(v * c.gain)
		}
	}
}
