package features

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Transform takes rows of features to a classifier's inputs, of the same
// width. It is read-only, so goroutines may share it.
type Transform struct {
	// A feature x becomes (x - Mean) * Scale.
	Mean, Scale []float32
	// Limit, unless 0, softly bounds that result z: it becomes Limit·tanh(z/Limit).
	Limit float32

	// The rest is for pipelines from other programs.

	// Fill gives, by feature, the value that first takes the place of NaN.
	Fill map[int]float32
	// Projection, if set, has up to Width rows of weights. Their products with the
	// result take its place, and zeros make up the width.
	Projection []float32
}

// Identity returns the Transform that changes nothing.
func Identity(width int) *Transform {
	return &Transform{Mean: make([]float32, width), Scale: slices.Repeat([]float32{1}, width)}
}

// Width is the number of features in a row.
func (t *Transform) Width() int { return len(t.Mean) }

// Validate checks a transform that came from outside.
func (t *Transform) Validate() error {
	if len(t.Mean) == 0 || len(t.Scale) != len(t.Mean) {
		return fmt.Errorf("the scaler has %d means and %d scales", len(t.Mean), len(t.Scale))
	}
	if n := len(t.Projection); n%t.Width() != 0 || n/t.Width() > t.Width() {
		return fmt.Errorf("a projection of %d values does not fit %d features", n, t.Width())
	}
	for feature, v := range t.Fill {
		if feature < 0 || feature >= t.Width() || v-v != 0 {
			return fmt.Errorf("the scaler cannot fill feature %d of %d with %g", feature+1, t.Width(), v)
		}
	}
	if !finite(t.Mean) || !finite(t.Projection) || !finite(t.Scale) || t.Limit-t.Limit != 0 {
		return errors.New("the scaler holds NaN or infinity")
	}
	if t.Limit < 0 {
		return fmt.Errorf("the scaler's limit %g is negative", t.Limit)
	}
	return nil
}

// A Mapper applies a Transform.
type Mapper struct {
	transform *Transform
	unbounded []float32
	// fill has a scaled value for each feature, which is NaN if it has none.
	fill       []float32
	projection *kernel.Packed
	projected  []float32
}

// NewMapper returns a mapper for one goroutine. The transform must be valid.
func (t *Transform) NewMapper() *Mapper {
	m := &Mapper{transform: t, unbounded: make([]float32, t.Width())}
	if len(t.Fill) > 0 {
		m.fill = slices.Repeat([]float32{float32(math.NaN())}, t.Width())
		for feature, v := range t.Fill {
			m.fill[feature] = (v - t.Mean[feature]) * t.Scale[feature]
		}
	}
	if rows := len(t.Projection) / t.Width(); rows > 0 {
		m.projection, m.projected = kernel.Pack(t.Projection, nil, t.Width(), rows), make([]float32, rows)
	}
	return m
}

// Map transforms one or many rows. dst may be x itself.
func (m *Mapper) Map(dst, x []float32) {
	t, width := m.transform, m.transform.Width()
	if len(dst) != len(x) {
		panic("features: wrong length")
	}
	for ; len(x) > 0; dst, x = dst[width:], x[width:] {
		to, from := dst[:width], x[:width]
		kernel.Standardize(to, from, t.Mean, t.Scale)
		for feature, v := range m.fill {
			if math.IsNaN(float64(to[feature])) {
				to[feature] = v
			}
		}
		if len(x) == width {
			copy(m.unbounded, to)
		}
		if t.Limit > 0 {
			kernel.Rescale(to, to, 0, 1/t.Limit)
			kernel.Tanh.Apply(to)
			kernel.Rescale(to, to, 0, t.Limit)
		}
		if m.projection != nil {
			m.projection.Dense(m.projected, to, kernel.Identity)
			clear(to[copy(to, m.projected):])
		}
	}
}

// Unbounded returns the last row that Map gave, as it was before the limit. It
// shows how far a row lies from the training data, which the limit hides.
func (m *Mapper) Unbounded() []float32 { return m.unbounded }
