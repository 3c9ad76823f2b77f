package quality

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

const (
	// With fewer channels none is a minority, and with more the work for each window grows too fast.
	minChannels = 3
	maxChannels = 128
	// The bounds on a Sample's time and memory.
	sampleRecordings = 48
	sampleWindows    = 96
	sampleValues     = 1 << 21
)

// An Example is one filtered window with its truth.
type Example struct {
	Window []float32
	Class  int
	Value  float32
}

// Sample draws labelled windows without defects from a set's recordings, about
// equally many of each class, and always the same ones. There are none if the
// spec has too few or too many channels for a Covariance.
func Sample(ctx context.Context, spec pipeline.Spec, set *dataset.Set) ([]Example, error) {
	if spec.Channels < minChannels || spec.Channels > maxChannels {
		return nil, nil
	}
	classes := max(1, len(set.Classes))
	s := sampler{
		random: rand.New(rand.NewPCG(1, 1)), kept: make([][]Example, classes), seen: make([]int, classes),
		each: max(1, min(sampleWindows, sampleValues/(spec.Channels*spec.Window))/classes),
	}
	for _, r := range s.random.Perm(len(set.Recordings))[:min(len(set.Recordings), sampleRecordings)] {
		if err := s.play(ctx, spec, set, &set.Recordings[r]); err != nil {
			return nil, fmt.Errorf("%s: %w", set.Recordings[r].Name, err)
		}
	}
	examples := slices.Concat(s.kept...)
	s.random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	return examples, nil
}

// A sampler keeps a reservoir for each class.
type sampler struct {
	random *rand.Rand
	each   int
	kept   [][]Example
	seen   []int
}

func (s *sampler) play(ctx context.Context, spec pipeline.Spec, set *dataset.Set, r *dataset.Recording) error {
	stream, err := pipeline.NewStream(spec.For(r), r.Layout)
	if err != nil {
		return err
	}
	screen, labels := NewScreen(spec, stream), set.NewLabeller(r, spec.Rate)
	glitches := func(r Reading) bool { return r.Defect == Glitch }
	take := func(w *pipeline.Window) error {
		class, value := labels.Label(w.Start, w.End)
		if f := screen.Check(w); class != dataset.Unlabelled && f.BadCount == 0 && !slices.ContainsFunc(f.Readings, glitches) {
			s.add(w.Filtered, class, value)
		}
		return ctx.Err()
	}
	if err := r.Replay(ctx, func(c dataset.Chunk) error { return stream.Write(c, take) }); err != nil {
		return err
	}
	return stream.Flush(take)
}

func (s *sampler) add(window []float32, class int, value float32) {
	if s.seen[class]++; len(s.kept[class]) < s.each {
		s.kept[class] = append(s.kept[class], Example{slices.Clone(window), class, value})
	} else if i := s.random.IntN(s.seen[class]); i < s.each {
		s.kept[class][i].Value = value
		copy(s.kept[class][i].Window, window)
	}
}

// A Covariance says how channels move together: channels by channels, with a
// trace of about 1. It is that of the steps between samples, in which blinks and
// slow drifts hardly show.
type Covariance []float32

// NewCovariance returns the mean over the examples, or nil if there are none.
// Each counts the same, however large its signal.
func NewCovariance(examples []Example, channels int) Covariance {
	if len(examples) == 0 {
		return nil
	}
	mean, meter := make(Covariance, channels*channels), newStepMeter(channels, len(examples[0].Window)/channels)
	for _, example := range examples {
		products, trace := meter.measure(example.Window, 0), float32(0)
		for c := range channels {
			trace += products[c*channels+c]
		}
		if trace > 0 {
			kernel.Axpy(mean, 1/trace/float32(len(examples)), products)
		}
	}
	if mean.Validate(channels) != nil {
		return nil
	}
	return mean
}

// Validate checks a covariance that came from outside.
func (c Covariance) Validate(channels int) error {
	if channels < minChannels || channels > maxChannels || len(c) != channels*channels {
		return fmt.Errorf("a covariance of %d values does not fit %d channels", len(c), channels)
	}
	square := make([]float64, len(c))
	for i, v := range c {
		square[i] = float64(v)
	}
	if !invert(square, channels, repairRidge) {
		return errors.New("the channels' covariance is not positive")
	}
	return nil
}

// A stepMeter sums the products of channels' steps from sample to sample. It takes
// a window in halves, since the second is usually the next window's first.
type stepMeter struct {
	length         int
	steps, earlier kernel.Matrix
	// middle is the step between the halves. It stays 0 if they share a sample.
	middle kernel.Matrix
	// These hold upper triangles.
	first, second, upper kernel.Matrix
	products             []float32
}

func newStepMeter(channels, length int) stepMeter {
	half, square := (length-1)/2, func() kernel.Matrix { return kernel.NewMatrix(channels, channels) }
	return stepMeter{
		length: length, steps: kernel.NewMatrix(channels, half), earlier: kernel.NewMatrix(channels, half), middle: kernel.NewMatrix(1, channels),
		first: square(), second: square(), upper: square(), products: make([]float32, channels*channels),
	}
}

// sumHalf takes the half of a window that starts at a sample.
func (m *stepMeter) sumHalf(dst kernel.Matrix, window []float32, from int) {
	half := m.steps.Cols()
	for c := range m.steps.Rows() {
		row := window[c*m.length+from:][:half+1]
		copy(m.steps.Row(c), row[1:])
		copy(m.earlier.Row(c), row)
	}
	kernel.Axpy(m.steps.Values(), -1, m.earlier.Values())
	kernel.Gram(dst, m.steps)
}

// measure takes a window that starts advance samples after the last, or 0 if they are unrelated.
func (m *stepMeter) measure(window []float32, advance int) []float32 {
	n, split := m.steps.Rows(), m.length/2
	if m.first, m.second = m.second, m.first; advance != split {
		m.sumHalf(m.first, window, 0)
	}
	m.sumHalf(m.second, window, split)
	for c := range n {
		row := window[c*m.length:]
		m.middle.Row(0)[c] = row[split] - row[m.steps.Cols()]
	}
	kernel.Mul(m.upper, m.middle.T(), m.middle, m.first)
	kernel.Axpy(m.upper.Values(), 1, m.second.Values())
	kernel.View(m.products, n).Copy(m.upper.T())
	for c := range n {
		copy(m.products[c*n+c:], m.upper.Row(c)[c:])
	}
	return m.products
}

// invert replaces an n by n covariance with its inverse, after adding a share of
// the mean variance to each variance. It sweeps one pivot at a time, in place, and
// reports whether all were positive.
func invert(square []float64, n int, ridge float64) bool {
	var trace float64
	for i := range n {
		trace += square[i*n+i]
	}
	for i := range n {
		square[i*n+i] += ridge * trace / float64(n)
	}
	for k := range n {
		pivotRow := square[k*n:][:n]
		pivot := pivotRow[k]
		if !(pivot > 0) {
			return false
		}
		pivotRow[k] = 1
		floats.Scale(1/pivot, pivotRow)
		for i := range n {
			if row := square[i*n:][:n]; i != k {
				factor := row[k]
				row[k] = 0
				floats.AddScaled(row, -factor, pivotRow)
			}
		}
	}
	return true
}
