package features

import "github.com/spindle-eeg/spindle/core/kernel"

// A measure writes a kind's measurements of its input's latest window.
type measure func(dst []float32)

// An input holds the latest window, and the steps that several kinds have in common.
type input struct {
	Shape
	window []float32
	// advance is as [Extractor.Slide] takes it, and count numbers the windows.
	advance, count int
	steps          map[any]step
}

// A step returns values of the latest window, which must not be changed.
type step func() []float32

// shared returns the step with a name, which is done once a window however many kinds ask.
func (in *input) shared(name any, width int, newMeasure func(*input) measure) step {
	if in.steps[name] == nil {
		measure, values, done := newMeasure(in), make([]float32, width), 0
		in.steps[name] = func() []float32 {
			if done != in.count {
				done = in.count
				measure(values)
			}
			return values
		}
	}
	return in.steps[name]
}

// copyTo is the measure whose values are the step's.
func (s step) copyTo(dst []float32) { copy(dst, s()) }

// centred gives each channel less its mean.
func (in *input) centred() step {
	return in.shared("centred", in.Channels*in.Window, func(in *input) measure {
		return func(dst []float32) {
			for at := 0; at < len(dst); at += in.Window {
				centre(dst[at:][:in.Window], in.window[at:][:in.Window])
			}
		}
	})
}

// centre writes x less its mean, and zeros if it is flat.
func centre(dst, x []float32) {
	// Two samples show that most windows are not.
	if step := x[len(x)/2] - x[0]; -flatRange < step && step < flatRange {
		if low, high := kernel.Extremes(x); high-low < flatRange {
			clear(dst)
			return
		}
	}
	kernel.Rescale(dst, x, kernel.Mean(x), 1)
}

// A Measurer does the part of some kinds that learns nothing.
type Measurer struct {
	in    input
	parts []measurerPart
	// With a context, each part's past is a ring of rows. So many of those are
	// held, and the next to be replaced is at next.
	held, next int
}

type measurerPart struct {
	measure measure
	width   int
	past    []float32
}

// NewMeasurer returns the kinds' measurer, for a shape that is valid.
func (k Kind) NewMeasurer(s Shape) *Measurer {
	m := &Measurer{in: input{Shape: s, steps: map[any]step{}}}
	for _, kind := range k.Split() {
		part := measurerPart{measure: kind.definition().newMeasure(&m.in), width: kind.definition().measured(s)}
		if s.Context > 0 {
			part.past = make([]float32, (s.Context+1)*part.width)
		}
		m.parts = append(m.parts, part)
	}
	return m
}

// Measure writes the next window's measurements, one kind's after another's. The
// advance is as [Extractor.Slide] takes it.
func (m *Measurer) Measure(dst, window []float32, advance int) {
	if len(window) != m.in.Channels*m.in.Window {
		panic("features: wrong length")
	}
	m.in.window, m.in.advance = window, advance
	m.in.count++
	m.held = min(m.held+1, m.in.Context+1)
	for _, p := range m.parts {
		p.measure(dst[:p.width])
		if p.past != nil {
			copy(p.past[m.next*p.width:], dst[:p.width])
			mean := dst[p.width:][:p.width]
			clear(mean)
			for row := range m.held {
				kernel.Axpy(mean, 1/float32(m.held), p.past[row*p.width:][:p.width])
			}
		}
		dst = dst[m.in.copies()*p.width:]
	}
	m.next = (m.next + 1) % (m.in.Context + 1)
}

// Reset forgets the context, as after a gap.
func (m *Measurer) Reset() { m.held, m.next = 0, 0 }
