package features

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// An Extractor computes a window's features.
type Extractor struct {
	kind  Kind
	shape Shape
	width int
	views []view
}

// A view is one of an extractor's kinds.
type view struct {
	measurer *Measurer
	// projector and measured are nil if the kind learns nothing.
	projector *Projector
	measured  []float32
	width     int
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
	measurers := NewMeasurers(kind.Split(), shape)
	for i, k := range kind.Split() {
		v := view{measurer: measurers[i], width: k.Width(shape)}
		if weights := k.Weights(shape); weights > 0 {
			v.projector, v.measured = k.NewProjector(shape, learnt[:weights]), make([]float32, k.Measured(shape))
			learnt = learnt[weights:]
		}
		e.views = append(e.views, v)
	}
	return e, nil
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
		if len(e.views) > 1 {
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
	for _, v := range e.views {
		if v.projector == nil {
			v.measurer.slide(dst[:v.width], window, advance)
		} else {
			v.measurer.slide(v.measured, window, advance)
			v.projector.Project(dst[:v.width], v.measured)
		}
		dst = dst[v.width:]
	}
}

// Reset forgets the context, as after a gap.
func (e *Extractor) Reset() {
	for _, v := range e.views {
		v.measurer.Reset()
	}
}

// A slider measures a window, with the advance of [Extractor.Slide].
type slider func(dst, window []float32, advance int)

// A Measurer does the part of a single kind that learns nothing.
type Measurer struct {
	measure       slider
	values, width int
	// past is a ring of the latest measurements, or nil without a context. Of
	// its rows, so many are held, and the next to be replaced is at next.
	past       []float32
	held, next int
	// latest keeps the last window's measurements if another measurer needs them.
	latest []float32
}

// NewMeasurers returns measurers that must be given each window in turn, since
// one may build on the work of an earlier one.
func NewMeasurers(kinds []Kind, s Shape) []*Measurer {
	measurers := make([]*Measurer, len(kinds))
	for i, kind := range kinds {
		measurers[i] = kind.NewMeasurer(s)
		if at := slices.Index(kinds[:i], kind.definition().source); at >= 0 {
			derive, latest := kind.definition().newDerive(s), make([]float32, measurers[at].width)
			measurers[at].latest = latest
			measurers[i].measure = func(dst, _ []float32, _ int) { derive(dst, latest) }
		}
	}
	return measurers
}

// NewMeasurer returns a single kind's measurer, for a shape that is valid.
func (k Kind) NewMeasurer(s Shape) *Measurer {
	d := k.definition()
	m := &Measurer{values: s.Channels * s.Window, width: d.measured(s)}
	if d.newSlider != nil {
		m.measure = d.newSlider(s)
	} else {
		measure := d.newMeasure(s)
		m.measure = func(dst, window []float32, _ int) { measure(dst, window) }
	}
	if s.Context > 0 {
		m.past = make([]float32, (s.Context+1)*m.width)
	}
	return m
}

// Measure writes the next window's measurements.
func (m *Measurer) Measure(dst, window []float32) { m.slide(dst, window, 0) }

func (m *Measurer) slide(dst, window []float32, advance int) {
	if len(window) != m.values {
		panic("features: wrong length")
	}
	m.measure(dst[:m.width], window, advance)
	copy(m.latest, dst)
	if m.past == nil {
		return
	}
	rows := len(m.past) / m.width
	copy(m.past[m.next*m.width:], dst[:m.width])
	m.held, m.next = min(m.held+1, rows), (m.next+1)%rows
	mean := dst[m.width:]
	clear(mean)
	for row := range m.held {
		kernel.Axpy(mean, 1/float32(m.held), m.past[row*m.width:][:m.width])
	}
}

// Reset forgets the context, as after a gap.
func (m *Measurer) Reset() { m.held, m.next = 0, 0 }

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

// Rows are the rows of a matrix that something is fitted to.
type Rows struct {
	X     []float32
	Width int
	// Index lists them, or is nil for all.
	Index []int
	// Classes holds the class of each, if it has one, and Names names the classes.
	Classes []int
	Names   []string
	// Values holds the target of each in a regression.
	Values []float32
}

func (r Rows) len() int {
	if r.Index == nil {
		return len(r.X) / r.Width
	}
	return len(r.Index)
}

func (r Rows) row(i int) []float32 {
	if r.Index != nil {
		i = r.Index[i]
	}
	return r.X[i*r.Width:][:r.Width]
}

// members lists the rows of each class that has any. In a regression the two
// classes are the values up to the median and those above it.
func (r Rows) members() [][]int {
	classes := r.Classes
	if r.Values != nil {
		middle := median(slices.Clone(r.Values))
		classes = make([]int, len(r.Values))
		for i, v := range r.Values {
			if v > middle {
				classes[i] = 1
			}
		}
	}
	members := make([][]int, slices.Max(classes)+1)
	for i, class := range classes {
		members[class] = append(members[class], i)
	}
	return slices.DeleteFunc(members, func(rows []int) bool { return rows == nil })
}

// median reorders its values.
func median(values []float32) float32 {
	slices.Sort(values)
	return values[len(values)/2]
}

var rawKind = definition{
	kind:  Raw,
	width: func(s Shape) int { return s.Channels * s.Window },
	names: func(s Shape, channels []string) []string {
		return crossNames(channels, numberedNames("sample ", 0, s.Window))
	},
	top:        Shape.top,
	newMeasure: func(Shape) func(dst, window []float32) { return func(dst, window []float32) { copy(dst, window) } },
}
