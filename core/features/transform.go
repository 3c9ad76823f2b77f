package features

import (
	"errors"
	"fmt"
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Transform takes rows of features to a classifier's inputs, of the same
// width. It is read-only, so goroutines may share it.
type Transform struct {
	// Whitener is the inverse square root of the mean covariance, channels by
	// channels. Rows are first mapped to the tangent space there. It is empty
	// unless the features are Covariance.
	Whitener []float32
	// A feature x becomes (x - Mean) * Scale.
	Mean, Scale []float32
	// Limit, unless 0, softly bounds that result z: it becomes Limit·tanh(z/Limit).
	Limit float32
}

// Width is the number of features in a row.
func (t *Transform) Width() int { return len(t.Mean) }

// Validate checks a transform that came from outside.
func (t *Transform) Validate() error {
	if len(t.Mean) == 0 || len(t.Scale) != len(t.Mean) {
		return fmt.Errorf("the scaler has %d means and %d scales", len(t.Mean), len(t.Scale))
	}
	if n := side(t.Whitener); len(t.Whitener) > 0 &&
		(n > maxCovarianceChannels || n*n != len(t.Whitener) || triangle(n) != len(t.Mean)) {
		return fmt.Errorf("a whitener of %d values does not fit %d features", len(t.Whitener), len(t.Mean))
	}
	for _, values := range [][]float32{t.Whitener, t.Mean, t.Scale, {t.Limit}} {
		for _, v := range values {
			if v-v != 0 {
				return errors.New("the scaler holds NaN or infinity")
			}
		}
	}
	if t.Limit < 0 {
		return fmt.Errorf("the scaler's limit %g is negative", t.Limit)
	}
	return nil
}

// side is the number of rows in a square matrix.
func side(matrix []float32) int { return int(math.Sqrt(float64(len(matrix)))) }

// A Mapper applies a Transform.
type Mapper struct {
	transform *Transform
	tangent   *tangent
	unbounded []float32
}

// NewMapper returns a mapper for one goroutine. The transform must be valid.
func (t *Transform) NewMapper() *Mapper {
	m := &Mapper{transform: t, unbounded: make([]float32, t.Width())}
	if len(t.Whitener) > 0 {
		m.tangent = newTangent(t.Whitener)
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
		if m.tangent != nil {
			m.tangent.project(to, from)
			from = to
		}
		kernel.Standardize(to, from, t.Mean, t.Scale)
		if len(x) == width {
			copy(m.unbounded, to)
		}
		if t.Limit > 0 {
			kernel.Rescale(to, to, 0, 1/t.Limit)
			kernel.Tanh.Apply(to)
			kernel.Rescale(to, to, 0, t.Limit)
		}
	}
}

// Unbounded returns the last row that Map gave, as it was before the limit. It
// shows how far a row lies from the training data, which the limit hides.
func (m *Mapper) Unbounded() []float32 { return m.unbounded }
