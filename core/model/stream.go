package model

import (
	"errors"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// A Stream takes one signal to decisions, on one goroutine. They depend only on
// the frames and their indices, never on how those were split into chunks.
type Stream struct {
	windows   *pipeline.Stream
	extractor *features.Extractor
	screen    *quality.Screen
	// electrodes, repairer and swaps are nil if the model knows nothing of its electrodes.
	electrodes *Electrodes
	repairer   *quality.Repairer
	swaps      *quality.SwapDetector
	decider    *decider
	row        []float32
	// sound is set if the last window had no bad channel.
	sound bool
}

// NewStream returns a stream for signals of the given layout, which are
// reordered and resampled as the model needs. If that cannot be done, the error
// names the difference.
func (m *Model) NewStream(in dataset.Layout, smoothing Smoothing) (*Stream, error) {
	if m.Pipeline == nil {
		return nil, errors.New("the model was trained on rows of a feature table, and this is a signal")
	}
	if _, err := m.Resolve(smoothing); err != nil {
		return nil, err
	}
	windows, err := pipeline.NewStream(*m.Pipeline, in)
	if err != nil {
		return nil, err
	}
	extractor, err := m.Pipeline.NewExtractor()
	if err != nil {
		return nil, err
	}
	screen := quality.NewScreen(*m.Pipeline, windows)
	s := &Stream{
		windows:    windows,
		extractor:  extractor,
		screen:     screen,
		electrodes: m.Electrodes,
		decider:    m.newDecider(smoothing, screen.Names()),
		row:        make([]float32, m.Width()),
	}
	if e := m.Electrodes; e != nil {
		s.repairer = quality.NewRepairer(*m.Pipeline, e.Covariance)
		s.swaps = quality.NewSwapDetector(*m.Pipeline, e.Covariance)
	}
	return s, nil
}

// Write passes emit a decision for each window that the chunk completes, and
// stops at emit's first error. After an error, only Reset is of use.
func (s *Stream) Write(chunk dataset.Chunk, emit func(*Decision) error) error {
	return s.windows.Write(chunk, func(w *pipeline.Window) error { return emit(s.decide(w)) })
}

// Flush ends the signal, and emits what a resampler was holding back.
func (s *Stream) Flush(emit func(*Decision) error) error {
	return s.windows.Flush(func(w *pipeline.Window) error { return emit(s.decide(w)) })
}

// Reset readies the stream for another signal of the same layout.
func (s *Stream) Reset() {
	s.windows.Reset()
	s.screen.Reset()
	s.extractor.Reset()
	s.decider.reset()
	if s.swaps != nil {
		s.swaps.Reset()
	}
}

// SetPolicy replaces the policy that the stream's decisions go through.
func (s *Stream) SetPolicy(policy Policy) { s.decider.policy = policy }

// Dropped counts the trials that have given no decision since the last Reset.
func (s *Stream) Dropped() pipeline.Dropped { return s.windows.Dropped() }

// Features returns the latest window's features, before the model's Transform.
// They are valid until the next window.
func (s *Stream) Features() []float32 { return s.row }

func (s *Stream) decide(w *pipeline.Window) *Decision {
	out, seen := &s.decider.decision, &s.decider.seen
	findings, signal := s.screen.Check(w), w.Filtered
	seen.Findings, seen.AfterGap, seen.Swapped = *findings, w.Unsettled, [2]int{}
	usable := findings.BadCount == 0
	// Work on the samples that two windows share is kept, unless either is repaired.
	advance := 0
	if usable && s.sound {
		advance = w.Advance
	}
	s.sound = usable
	if usable && s.swaps != nil {
		seen.Swapped = s.swaps.Check(signal)
	} else if !usable && s.electrodes.spares(findings.Bad, findings.BadCount) {
		signal, usable = s.repairer.Repair(signal, findings.Bad), true
	}
	out.Sample, out.Start, out.End, out.Marker = w.Index, w.Start, w.End, w.Marker
	out.Channels, out.LeadOff = findings.Readings, w.LeadOff
	if w.AfterGap {
		s.extractor.Reset()
	}
	s.extractor.Slide(s.row, signal, advance)
	return s.decider.decide(s.row, usable && !w.Unsettled)
}
