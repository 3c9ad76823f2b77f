package model

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// noisySet has classes that overlap, so that an SVM keeps a realistic number of vectors.
func noisySet(layout dataset.Layout, frames int) *dataset.Set {
	set, random := &dataset.Set{Classes: []string{"a", "b"}}, rand.New(rand.NewPCG(3, 3))
	for i := range 8 {
		samples := make([]float32, frames*layout.Channels)
		for j := range samples {
			samples[j] = float32((20 + 0.5*float64(i%2)) * random.NormFloat64())
		}
		set.Recordings = append(set.Recordings, recordingOf(fmt.Sprint(i), layout, samples, i%2))
	}
	return set
}

// BenchmarkMonitor reports what the monitor and smoothing add to the time from
// samples to probabilities and layer entropy, without and with the signal checks.
func BenchmarkMonitor(b *testing.B) {
	for _, shape := range []struct {
		layout dataset.Layout
		window int
	}{{dataset.Layout{Rate: 173.61, Channels: 1}, 178}, {dataset.Layout{Rate: 250, Channels: 8}, 500}} {
		set := noisySet(shape.layout, 100*shape.window)
		var signal dataset.Chunk
		_ = set.Recordings[0].Play(b.Context(), func(c dataset.Chunk) error { signal = c; return nil })
		for _, kind := range floatKinds {
			b.Run(fmt.Sprintf("%d-channel/%s", shape.layout.Channels, kind), func(b *testing.B) {
				m := fit(b, kind, pipeline.Spec{Features: features.EEG, Window: shape.window}, set)
				s, windows := must(m.NewStream(shape.layout, Smoothing{})), 0
				timed := func(each func(*pipeline.Window)) time.Duration {
					s.Reset()
					start := time.Now()
					_ = s.windows.Write(signal, func(w *pipeline.Window) error { each(w); return nil })
					return time.Since(start)
				}
				var bare, monitored, checked time.Duration
				for b.Loop() {
					bare += timed(func(w *pipeline.Window) { s.extractor.Slide(s.row, w.Filtered, w.Advance); s.decider.classify(s.row) })
					checked += timed(func(w *pipeline.Window) { s.decide(w); windows++ })
					monitored += timed(func(w *pipeline.Window) {
						s.extractor.Slide(s.row, w.Filtered, w.Advance)
						s.decider.decide(s.row, true)
					})
				}
				b.ReportMetric(float64(checked)/float64(windows), "ns/op")
				b.ReportMetric(100*float64(monitored-bare)/float64(bare), "%monitor")
				b.ReportMetric(100*float64(checked-bare)/float64(bare), "%with-checks")
			})
		}
	}
}
