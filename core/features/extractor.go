package features

import "github.com/spindle-eeg/spindle/core/kernel"

// An Extractor computes a window's features.
type Extractor struct {
	kind  Kind
	shape Shape
	width int
	// mixer is nil unless spatial filters come first.
	mixer    *mixer
	measurer *Measurer
	// measured is nil if no kind learns, and otherwise views has one for each.
	measured []float32
	views    []view
}

// A view is one of an extractor's kinds.
type view struct {
	// project copies if the kind learns nothing.
	project         func(dst, measured []float32)
	measured, width int
}

// NewExtractor returns an extractor for windows of the given shape. It keeps
// learnt, which holds the weights of the kinds, one after another.
func NewExtractor(kind Kind, shape Shape, learnt []float32) (*Extractor, error) {
	if err := kind.Validate(shape); err != nil {
		return nil, err
	}
	if err := kind.ValidateLearnt(shape, learnt); err != nil {
		return nil, err
	}
	e := &Extractor{kind: kind, shape: shape, width: kind.Width(shape)}
	if d := kind.definition(); d != nil && d.learner != nil && d.learner.spatial && len(learnt) < shape.Channels*shape.Channels {
		e.mixer, shape, learnt = newMixer(shape, learnt)
	}
	if e.measurer = kind.NewMeasurer(shape); len(learnt) == 0 {
		return e, nil
	}
	e.measured = make([]float32, kind.Measured(shape))
	for _, k := range kind.Split() {
		v := view{func(dst, measured []float32) { copy(dst, measured) }, k.Measured(shape), k.Width(shape)}
		if weights := k.Weights(shape); weights > 0 {
			v.project, learnt = k.NewProjector(shape, learnt[:weights]).Project, learnt[weights:]
		}
		e.views = append(e.views, v)
	}
	return e, nil
}

// A mixer applies a lone kind's spatial filters, which leaves fewer channels to measure.
type mixer struct{ filters, channels, components kernel.Matrix }

// newMixer also returns the components' shape, and the filters that pass them unchanged.
func newMixer(s Shape, filters []float32) (*mixer, Shape, []float32) {
	n := len(filters) / s.Channels
	m := &mixer{kernel.View(filters, s.Channels), kernel.NewMatrix(s.Channels, s.Window), kernel.View(make([]float32, n*s.Window), s.Window)}
	identity := make([]float32, n*n)
	for i := range n {
		identity[i*(n+1)] = 1
	}
	s.Channels = n
	return m, s, identity
}

func (m *mixer) apply(window []float32) []float32 {
	channels := kernel.View(window, m.channels.Cols())
	for c := range m.channels.Rows() {
		centre(m.channels.Row(c), channels.Row(c))
	}
	kernel.Mul(m.components, m.filters, m.channels, kernel.Matrix{})
	return m.components.Values()
}

// Width is the number of features in a row.
func (e *Extractor) Width() int { return e.width }

// Names names each feature after the channels, which are numbered if nil.
func (e *Extractor) Names(channels []string) []string {
	if channels == nil {
		channels = numberedNames("ch", 1, e.shape.Channels)
	}
	var all []string
	for _, kind := range e.kind.Split() {
		names := kind.definition().names(e.shape, channels)
		if e.shape.Context > 0 {
			names = append(names, crossNames(names, []string{"in context"})...)
		}
		if len(e.kind.Split()) > 1 {
			names = crossNames([]string{string(kind)}, names)
		}
		all = append(all, names...)
	}
	return all
}

// Extract writes the next window's features. They are finite if no sample's
// magnitude exceeds MaxSample.
func (e *Extractor) Extract(dst, window []float32) { e.Slide(dst, window, 0) }

// Slide is Extract for a window that starts advance samples after the last, in the
// same signal. It gives the same features, and may save work on the samples that
// the two share. An advance of 0 says nothing of the last window.
func (e *Extractor) Slide(dst, window []float32, advance int) {
	if len(dst) != e.width {
		panic("features: wrong length")
	}
	if e.mixer != nil {
		window = e.mixer.apply(window)
	}
	if e.measured == nil {
		e.measurer.Measure(dst, window, advance)
		return
	}
	measured := e.measured
	e.measurer.Measure(measured, window, advance)
	for _, v := range e.views {
		v.project(dst[:v.width], measured[:v.measured])
		dst, measured = dst[v.width:], measured[v.measured:]
	}
}

// Reset forgets the context, as after a gap.
func (e *Extractor) Reset() { e.measurer.Reset() }

// A Projector takes a single kind's measurements to its features.
type Projector struct {
	project         func(dst, measured []float32)
	measured, width int
}

// NewProjector returns the projector of a kind that learns, for weights from Learn.
func (k Kind) NewProjector(s Shape, weights []float32) *Projector {
	d := k.definition()
	return &Projector{d.learner.newProject(s, weights), d.measured(s), d.width(s)}
}

// Project takes one or many rows.
func (p *Projector) Project(dst, measured []float32) {
	for ; len(measured) > 0; dst, measured = dst[p.width:], measured[p.measured:] {
		p.project(dst[:p.width], measured[:p.measured])
	}
}

var rawKind = definition{
	kind:  Raw,
	width: func(s Shape) int { return s.Channels * s.Window },
	names: func(s Shape, channels []string) []string {
		return crossNames(channels, numberedNames("sample ", 0, s.Window))
	},
	top:        Shape.top,
	newMeasure: func(in *input) measure { return func(dst []float32) { copy(dst, in.window) } },
}
