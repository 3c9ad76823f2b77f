package quality

import (
	"context"
	"errors"
	"fmt"
	"math"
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

// An Example is one filtered window with its place and its truth.
type Example struct {
	Window []float32
	// Recording indexes the set's recordings, and Start and End are in seconds.
	Recording  int
	Start, End float64
	Class      int
	Value      float32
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
		if err := s.play(ctx, spec, set, r); err != nil {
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

func (s *sampler) play(ctx context.Context, spec pipeline.Spec, set *dataset.Set, recording int) error {
	r := &set.Recordings[recording]
	stream, err := pipeline.NewStream(spec.For(r), r.Layout)
	if err != nil {
		return err
	}
	screen, labels := NewScreen(spec, stream), set.NewLabeller(r, spec.Rate)
	glitches := func(r Reading) bool { return r.Defect == Glitch }
	take := func(w *pipeline.Window) error {
		class, value := labels.Label(w.Start, w.End)
		if f := screen.Check(w); class != dataset.Unlabelled && f.BadCount == 0 && !slices.ContainsFunc(f.Readings, glitches) {
			s.add(Example{w.Filtered, recording, w.Start, w.End, class, value})
		}
		return ctx.Err()
	}
	if err := r.Replay(ctx, func(c dataset.Chunk) error { return stream.Write(c, take) }); err != nil {
		return err
	}
	return stream.Flush(take)
}

// add copies the example's window if it keeps it.
func (s *sampler) add(e Example) {
	kept := &s.kept[e.Class]
	if s.seen[e.Class]++; len(*kept) < s.each {
		e.Window = slices.Clone(e.Window)
		*kept = append(*kept, e)
	} else if i := s.random.IntN(s.seen[e.Class]); i < s.each {
		e.Window = append((*kept)[i].Window[:0], e.Window...)
		(*kept)[i] = e
	}
}

// A Covariance says how channels move together: channels by channels, with a
// trace of about 1. It is that of the signal's steps over stepSeconds.
type Covariance []float32

// Steps this long hold the rhythms that features use, at any sample rate. Blinks and
// slow drifts hardly show in them, and hum cancels.
const stepSeconds = 0.02

// NewCovariance returns the mean over the examples, or nil if there are none.
// Each counts the same, however large its signal.
func NewCovariance(examples []Example, spec pipeline.Spec) Covariance {
	if len(examples) == 0 {
		return nil
	}
	channels := spec.Channels
	mean, meter := make(Covariance, channels*channels), newStepMeter(spec, spec.Window)
	for _, example := range examples {
		products, trace := meter.measure(example.Window), float32(0)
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

// A stepMeter sums the products of the channels' steps, at the end of a window.
type stepMeter struct {
	length, lag  int
	steps, upper kernel.Matrix
	products     []float32
}

// newStepMeter takes span steps, or as many as a window holds.
func newStepMeter(spec pipeline.Spec, span int) stepMeter {
	n, lag := spec.Channels, min(max(1, int(math.Round(stepSeconds*spec.Rate))), spec.Window/2)
	return stepMeter{
		length: spec.Window, lag: lag,
		steps: kernel.NewMatrix(n, min(span, spec.Window-lag)), upper: kernel.NewMatrix(n, n), products: make([]float32, n*n),
	}
}

func (m *stepMeter) measure(window []float32) []float32 {
	n, span := m.steps.Rows(), m.steps.Cols()
	for c := range n {
		from := (c+1)*m.length - span
		copy(m.steps.Row(c), window[from:][:span])
		kernel.Axpy(m.steps.Row(c), -1, window[from-m.lag:][:span])
	}
	kernel.Gram(m.upper, m.steps)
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
