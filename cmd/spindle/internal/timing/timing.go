// Package timing measures how fast this machine runs and trains models, on one
// thread and on generated data.
package timing

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/cmd/internal/cold"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

const (
	// BatchRows is the number of windows in a timed batch.
	BatchRows = 256
	rounds    = 9
	roundTime = 4 * time.Millisecond
)

// timeCall returns the median time of one call of work, over several rounds
// that are each long enough for the clock.
func timeCall(work func()) float64 {
	round := func(calls int) time.Duration {
		start := time.Now()
		for range calls {
			work()
		}
		return time.Since(start)
	}
	calls := 1
	for round(calls) < roundTime {
		calls *= 2
	}
	times := make([]time.Duration, rounds)
	for i := range times {
		times[i] = round(calls)
	}
	slices.Sort(times)
	return float64(times[rounds/2]) / float64(calls)
}

// Latency is a model's time for each window, from features to probabilities.
type Latency struct {
	Single float64 `json:"single_ns"`
	Batch  float64 `json:"batch_ns"`
}

// Classify times a model on one window at a time and on a batch. The rows are
// real features if there are any, since zeros can be skipped, and else generated.
func Classify(m *model.Model, rows []float32) Latency {
	width, classes := m.Width(), m.Classifier.Outputs()
	if len(rows) == 0 {
		rows = typicalRows(m)
	}
	count := min(BatchRows, len(rows)/width)
	runner, probabilities := m.NewRunner(), make([]float32, count*classes)
	next := 0
	return Latency{
		Single: timeCall(func() {
			runner.Probabilities(probabilities[:classes], rows[next*width:][:width])
			if next++; next == count {
				next = 0
			}
		}),
		Batch: timeCall(func() { runner.Probabilities(probabilities, rows[:count*width]) }) / float64(count),
	}
}

// ClassifyCold times one window as it comes live, to empty caches.
func ClassifyCold(m *model.Model) cold.Latency {
	runner, rows, outputs := m.NewRunner(), typicalRows(m), make([]float32, m.Classifier.Outputs())
	return cold.Time(func(call int) { runner.Probabilities(outputs, rows[call%BatchRows*m.Width():][:m.Width()]) })
}

// typicalRows draws features like those that the model was trained on.
func typicalRows(m *model.Model) []float32 {
	rows := noise(BatchRows*m.Width(), 1)
	for i, z := range rows {
		feature := i % m.Width()
		if rows[i] = m.Transform.Mean[feature]; m.Transform.Scale[feature] != 0 {
			rows[i] += z / m.Transform.Scale[feature]
		}
	}
	return rows
}

// Decide times a signal model's whole path from samples to a decision, with its
// monitor, in nanoseconds for each window: with the caches warm, and empty.
func Decide(m *model.Model) (float64, cold.Latency, error) {
	plain, spec := *m, *m.Pipeline
	plain.Pipeline = &spec
	// With a reference outside its channels a model needs one more input, which costs next to nothing.
	if !slices.Contains(spec.Names, spec.Reference) && spec.Reference != pipeline.AverageReference {
		spec.Reference = ""
	}
	// A locked model is timed as if each marker came a window after the last.
	if spec.Locked() {
		spec.Epoch, spec.Hop = nil, spec.Window
	}
	stream, err := plain.NewStream(dataset.Layout{Channels: spec.Channels}, model.Smoothing{})
	if err != nil {
		return 0, cold.Latency{}, err
	}
	// The signal repeats after so many hops, which is no sooner than a window for most models.
	hops, size := min(spec.Window/spec.Hop+2, 8), spec.Hop*spec.Channels
	samples, written := noise(hops*size, 20), 0
	write := func() {
		chunk := dataset.Chunk{Index: int64(written) * int64(spec.Hop), Samples: samples[written%hops*size:][:size]}
		_ = stream.Write(chunk, func(*model.Decision) error { return nil }) // only emit can fail
		written++
	}
	for written*spec.Hop < spec.Window {
		write()
	}
	return timeCall(write), cold.Time(func(int) { write() }), nil
}

func noise(n int, deviation float64) []float32 {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(deviation * random.NormFloat64())
	}
	return values
}

// Format prints nanoseconds to three digits, in a fitting unit.
func Format(nanoseconds float64) string {
	unit := time.Duration(math.Pow(10, max(0, math.Floor(math.Log10(nanoseconds))-2)))
	return time.Duration(nanoseconds).Round(unit).String()
}
