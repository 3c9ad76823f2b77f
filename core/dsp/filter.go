package dsp

// A Filter runs a cascade of sections over every channel.
type Filter struct {
	sections []Section
	channels int
	state    [][2]float64
	started  bool
}

// NewFilter returns a filter for frames of the given number of channels.
func NewFilter(sections []Section, channels int) *Filter {
	return &Filter{sections: sections, channels: channels, state: make([][2]float64, channels*len(sections))}
}

// Reset forgets the past, as after a gap.
func (f *Filter) Reset() { f.started = false }

// Apply filters whole frames in place.
func (f *Filter) Apply(frames []float32) {
	if len(frames) == 0 || len(f.sections) == 0 {
		return
	}
	if !f.started {
		f.settle(frames[:f.channels])
	}
	for c := range f.channels {
		state := f.state[c*len(f.sections):][:len(f.sections)]
		for i := c; i < len(frames); i += f.channels {
			x := float64(frames[i])
			for k := range f.sections {
				s, z := &f.sections[k], &state[k]
				y := s.B0*x + z[0]
				z[0] = s.B1*x + z[1] - s.A1*y
				z[1] = s.B2*x + 1e-100 - s.A2*y
				x = y
			}
			frames[i] = float32(x)
		}
	}
}

// settle sets the state that the filter would have had the input always been
// at its first value, so that an electrode's offset causes no transient.
func (f *Filter) settle(first []float32) {
	for c, v := range first {
		x := float64(v)
		for k, s := range f.sections {
			y := s.dcGain() * x
			f.state[c*len(f.sections)+k] = [2]float64{y - s.B0*x, s.B2*x - s.A2*y}
			x = y
		}
	}
	f.started = true
}
