package features

import (
	"errors"
	"fmt"
	"math"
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
	// Limit, unless 0, clips the result to ±Limit.
	Limit float32
}

// selection is some rows of a matrix.
type selection struct {
	x     []float32
	width int
	index []int // nil for all
}

func (s selection) len() int {
	if s.index == nil {
		return len(s.x) / s.width
	}
	return len(s.index)
}

func (s selection) row(i int) []float32 {
	if s.index != nil {
		i = s.index[i]
	}
	return s.x[i*s.width:][:s.width]
}

// Fit fits a transform to the given rows of x, or to all if rows is nil. The
// rows of a feature table are of kind Raw.
func Fit(kind Kind, x []float32, width int, rows []int) (*Transform, error) {
	training := selection{x, width, rows}
	if width < 1 || training.len() == 0 {
		return nil, errors.New("there are no features to fit a scaler to")
	}
	t := &Transform{}
	if kind == Covariance {
		t.Whitener = fitWhitener(training)
		tangent := newTangent(t.Whitener)
		projected := selection{x: make([]float32, training.len()*width), width: width}
		for i := range training.len() {
			tangent.project(projected.row(i), training.row(i))
		}
		training = projected
	}
	t.Mean, t.Scale = standardise(training)
	return t, t.Validate()
}

// standardise returns each column's mean and the inverse of its standard
// deviation. A column that never varied says nothing, and is scaled by 0.
func standardise(rows selection) (mean, scale []float32) {
	origin := rows.row(0)
	sums, squares := make([]float64, rows.width), make([]float64, rows.width)
	for i := range rows.len() {
		for j, v := range rows.row(i) {
			d := float64(v) - float64(origin[j])
			sums[j] += d
			squares[j] += d * d
		}
	}
	n := float64(rows.len())
	mean, scale = make([]float32, rows.width), make([]float32, rows.width)
	for j, sum := range sums {
		mean[j] = float32(float64(origin[j]) + sum/n)
		if deviation := math.Sqrt(squares[j]/n - sum*sum/(n*n)); deviation > 1e-30 {
			scale[j] = float32(1 / deviation)
		}
	}
	return mean, scale
}

// Width is the number of features in a row.
func (t *Transform) Width() int { return len(t.Mean) }

// Validate checks a transform that came from outside.
func (t *Transform) Validate() error {
	if len(t.Mean) == 0 || len(t.Scale) != len(t.Mean) {
		return fmt.Errorf("the scaler has %d means and %d scales", len(t.Mean), len(t.Scale))
	}
	if n := side(t.Whitener); len(t.Whitener) > 0 &&
		(n > MaxCovarianceChannels || n*n != len(t.Whitener) || triangle(n) != len(t.Mean)) {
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
}

// NewMapper returns a mapper for one goroutine. The transform must be valid.
func (t *Transform) NewMapper() *Mapper {
	m := &Mapper{transform: t}
	if len(t.Whitener) > 0 {
		m.tangent = newTangent(t.Whitener)
	}
	return m
}

// Map transforms one or many rows. dst may be x itself.
func (m *Mapper) Map(dst, x []float32) {
	t, width := m.transform, m.transform.Width()
	if len(dst) != len(x) || len(x)%width != 0 {
		panic("features: wrong length")
	}
	limit := t.Limit
	if limit == 0 {
		limit = math.MaxFloat32
	}
	for ; len(x) > 0; dst, x = dst[width:], x[width:] {
		row := x[:width]
		if m.tangent != nil {
			m.tangent.project(dst[:width], row)
			row = dst[:width]
		}
		for j, v := range row {
			dst[j] = max(-limit, min(limit, (v-t.Mean[j])*t.Scale[j]))
		}
	}
}
