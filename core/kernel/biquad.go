package kernel

// A Section is a second-order filter,
//
//	y[n] = B0 x[n] + B1 x[n-1] + B2 x[n-2] - A1 y[n-1] - A2 y[n-2].
type Section struct{ B0, B1, B2, A1, A2 float64 }

// A Cascade runs sections in series over every channel of a signal, in
// transposed direct form II. It works in float64: a high-pass near 0 Hz would
// amplify float32's rounding of an electrode's offset to the size of the EEG.
type Cascade struct {
	channels int
	sections []wideSection
	// state holds each section's two delays, for one group of channels after
	// another.
	state []wideState
}

// A wideBlock holds one value for each of a group of channels.
type wideBlock = [wideLanes]float64

const wideLanes = lanes / 2

type (
	// A section repeats each coefficient across a block, or a vector. a1 and a2 are negated.
	sectionOf[T any] struct{ b0, b1, b2, a1, a2 T }
	stateOf[T any]   struct{ z1, z2 T }

	wideSection = sectionOf[wideBlock]
	wideState   = stateOf[wideBlock]
)

// trickle is fed to every section, so that on silent input the state settles
// far above the denormals, which are slow, and far below what float32 can hold.
const trickle = 1e-100

var cascade = cascadeScalar

// NewCascade returns a cascade at rest, for frames of the given width.
func NewCascade(sections []Section, channels int) *Cascade {
	c := &Cascade{
		channels: channels,
		sections: make([]wideSection, len(sections)),
		state:    make([]wideState, len(sections)*((channels+wideLanes-1)/wideLanes)),
	}
	for k, s := range sections {
		for w, i := &c.sections[k], 0; i < wideLanes; i++ {
			w.b0[i], w.b1[i], w.b2[i], w.a1[i], w.a2[i] = s.B0, s.B1, s.B2, -s.A1, -s.A2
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
			y := x * (s.b0[0] + s.b1[0] + s.b2[0]) / (1 - s.a1[0] - s.a2[0])
			state[k].z1[lane], state[k].z2[lane] = y-s.b0[0]*x, s.b2[0]*x+s.a2[0]*y
			x = y
		}
	}
}

// Filter filters whole frames. dst may be x itself.
func (c *Cascade) Filter(dst, x []float32) {
	mustMatch(len(dst), len(x))
	mustMatch(len(x)%c.channels, 0)
	if len(c.sections) == 0 {
		copy(dst, x)
		return
	}
	c.filterFrom(cascade(c, dst, x), dst, x)
}

func (c *Cascade) group(g int) []wideState { return c.state[g*len(c.sections):][:len(c.sections)] }

// cascadeScalar filters every channel. Both forms return how many they did.
func cascadeScalar(c *Cascade, dst, x []float32) int {
	c.filterFrom(0, dst, x)
	return c.channels
}

func (c *Cascade) filterFrom(first int, dst, x []float32) {
	for channel := first; channel < c.channels; channel++ {
		state, lane := c.group(channel/wideLanes), uint(channel)%wideLanes
		sections := c.sections[:len(state)]
		for i := channel; i < len(x); i += c.channels {
			v := float64(x[i])
			for k := range state {
				s, z := &sections[k], &state[k]
				y := s.b0[0]*v + z.z1[lane]
				z.z1[lane] = s.b1[0]*v + z.z2[lane] + s.a1[0]*y
				z.z2[lane] = s.b2[0]*v + trickle + s.a2[0]*y
				v = y
			}
			dst[i] = float32(v)
		}
	}
}
