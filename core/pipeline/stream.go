package pipeline

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// blockValues is how many samples go through the stages at a time: few enough
// to stay in the first-level cache.
const blockValues = 2048

// A Window is a stretch of signal without a gap, at the spec's rate. It and its
// slices are valid only until emit returns, and must not be changed.
type Window struct {
	// Index is the input's frame at which the window starts.
	Index int64
	// Start and End are in seconds from the input's frame 0. End is where the
	// frame after the last would be. If no rate is known they count frames.
	Start, End float64
	// Marker is the text of the marker that the window was laid from, if any.
	Marker string
	// Advance is how many samples after the last window this one starts. It is 0
	// for the first, after a gap, and if it starts no later.
	Advance int
	// Filtered holds the referenced and filtered samples, one channel after another.
	Filtered []float32
	// Raw holds the samples before both. After the channels come the stream's Electrodes.
	Raw []float32
	// LeadOff has bit r set if the electrode of Raw's row r was ever reported off.
	LeadOff uint64
	// AfterGap is set on the first window after a gap, and Unsettled too unless
	// the filters have had as long as a window to settle, as they may before a marker.
	AfterGap, Unsettled bool
}

// A Stream cuts one signal into windows.
//
// A jump in the chunks' indices is a gap. So is a frame in which a channel in
// use is NaN, infinite or beyond features.MaxSample. After a gap that is too
// long to bridge, the filters and the windows start afresh.
type Stream struct {
	in dataset.Layout
	// step is the input's frames for each of the spec's.
	step float64

	montage   *montage
	bridge    bridge
	resampler *dsp.Resampler // nil at the spec's rate
	filter    *dsp.Filter
	cutter    cutter
	// Blocks of frames on their way through the stages.
	picked, resampled, filtered []float32

	started bool  // whether a frame has come
	broken  bool  // whether the next frame cannot continue the last
	first   int64 // the index of the first frame
	origin  int64 // the index of the first frame since the last gap
	next    int64 // the index that continues the input
	latest  int64 // the position of the last window since the last gap
	leadOff leadOffLog
	invalid int64
	dropped Dropped
	window  Window
}

// NewStream returns a stream for signals of the given layout, or an error that
// says how they differ from what the spec needs. An input that states no rate
// or no names is taken to have the spec's.
func NewStream(spec Spec, in dataset.Layout) (*Stream, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	if in.Names != nil && len(in.Names) != in.Channels || in.Rails != nil && len(in.Rails) != in.Channels {
		return nil, fmt.Errorf("the input's %d channels have %d names and %d rails", in.Channels, len(in.Names), len(in.Rails))
	}
	montage, err := newMontage(spec, in)
	if err != nil {
		return nil, err
	}
	if err := spec.checkRate(in.Rate); err != nil {
		return nil, err
	}
	rows := len(montage.rows)
	frames := max(16, blockValues/rows)
	s := &Stream{
		in: in, step: 1, montage: montage, bridge: newBridge(rows),
		filter: dsp.NewFilter(spec.sections(), rows), cutter: newCutter(spec, rows, frames),
		picked: make([]float32, frames*rows), filtered: make([]float32, frames*rows),
		window: Window{Raw: make([]float32, rows*spec.Window), Filtered: make([]float32, spec.Channels*spec.Window)},
	}
	s.in.Rate = cmp.Or(in.Rate, spec.Rate, 1)
	if needsResampling(in.Rate, spec.Rate) {
		s.step = in.Rate / spec.Rate
		s.resampler = dsp.NewResampler(in.Rate, spec.Rate, rows)
		s.resampled = make([]float32, frames*rows)
	}
	return s, nil
}

// Electrodes describes the rows of a window's Raw that follow the spec's channels.
func (s *Stream) Electrodes() []Electrode { return s.montage.electrodes }

// Rails returns the converter's limits for a row of a window's Raw.
func (s *Stream) Rails(row int) dataset.Rails {
	if from := s.montage.rows[row]; s.in.Rails != nil && from.Minus < 0 {
		return s.in.Rails[from.Plus]
	}
	return dataset.Rails{}
}

// Invalid counts the frames that were gaps because of their values.
func (s *Stream) Invalid() int64 { return s.invalid }

// Dropped counts the windows that markers have asked for in vain.
func (s *Stream) Dropped() Dropped { return s.dropped }

// Reset readies the stream for another signal of the same layout.
func (s *Stream) Reset() {
	s.restart()
	if s.cutter.epochs != nil {
		s.cutter.epochs.clear()
	}
	s.started, s.window.AfterGap = false, false
	s.invalid, s.dropped = 0, Dropped{}
}

// Write passes each window that the chunk completes to emit, and stops at
// emit's first error. After an error, only Reset is of use.
func (s *Stream) Write(chunk dataset.Chunk, emit func(*Window) error) error {
	if len(chunk.Samples)%s.in.Channels != 0 {
		panic("pipeline: a chunk holds part of a frame")
	}
	if s.cutter.epochs != nil && len(chunk.Events) > 0 {
		s.cutter.epochs.add(chunk.Events)
		if err := s.emitComplete(emit); err != nil {
			return err
		}
	}
	s.broken = s.broken || chunk.Break
	width := len(s.montage.rows)
	index, samples := chunk.Index, chunk.Samples
	for len(samples) > 0 {
		frames := min(len(samples)/s.in.Channels, len(s.picked)/width)
		block := s.montage.apply(s.picked, samples[:frames*s.in.Channels])
		samples = samples[frames*s.in.Channels:]
		// No square exceeds the sum of all, and NaN fails the comparison.
		allValid := kernel.Dot(block, block) <= features.MaxSample*features.MaxSample
		for len(block) > 0 {
			good := frames
			if !allValid {
				good = leadingValid(block) / width
			}
			if good == 0 {
				s.invalid++
				block, index = block[width:], index+1
				continue
			}
			if err := s.accept(index, block[:good*width], chunk.LeadOff, emit); err != nil {
				return err
			}
			block, index = block[good*width:], index+int64(good)
		}
	}
	return nil
}

// Flush says that the signal has ended. It emits the windows that a resampler
// was holding back for want of later frames.
func (s *Stream) Flush(emit func(*Window) error) error {
	err := s.interrupt(emit)
	if s.cutter.epochs != nil {
		s.dropped.Edge += s.cutter.epochs.clear()
	}
	return err
}

// interrupt ends a stretch of frames.
func (s *Stream) interrupt(emit func(*Window) error) error {
	var err error
	if s.resampler != nil {
		s.resampler.End()
		err = s.drain(emit)
	}
	s.restart()
	s.window.AfterGap = s.started
	return err
}

func (s *Stream) restart() {
	if s.resampler != nil {
		s.resampler.Reset()
	}
	s.filter.Reset()
	s.leadOff.reset()
	s.cutter.frames, s.cutter.next, s.latest = 0, 0, math.MaxInt64
	s.broken, s.bridge.credit = true, 0
}

// leadingValid counts the values before the first that is unusable.
func leadingValid(values []float32) int {
	for i, v := range values {
		if !(v >= -features.MaxSample && v <= features.MaxSample) {
			return i
		}
	}
	return len(values)
}

// accept takes consecutive valid frames at the input's rate.
func (s *Stream) accept(index int64, block []float32, leadOff uint64, emit func(*Window) error) error {
	if err := s.join(index, block, emit); err != nil {
		return err
	}
	s.next = index + int64(len(block)/len(s.montage.rows))
	if leadOff != 0 {
		s.leadOff.note(s.montage.leadOff(leadOff), index, s.next)
	}
	s.bridge.pass(block)
	return s.resample(block, emit)
}

// join deals with any gap before a block.
func (s *Stream) join(index int64, block []float32, emit func(*Window) error) error {
	if s.started && !s.broken {
		if index == s.next {
			return nil
		}
		if filled := s.bridge.fill(index-s.next, s.in.Rate, block); filled != nil {
			return s.resample(filled, emit)
		}
	}
	err := s.interrupt(emit)
	if !s.started {
		s.first = index
	}
	s.started, s.broken, s.origin = true, false, index
	return err
}

func (s *Stream) resample(block []float32, emit func(*Window) error) error {
	if s.resampler == nil {
		return s.cut(block, emit)
	}
	for len(block) > 0 {
		block = block[s.resampler.Write(block):]
		if err := s.drain(emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) drain(emit func(*Window) error) error {
	for {
		n := s.resampler.Read(s.resampled)
		if n == 0 {
			return nil
		}
		if err := s.cut(s.resampled[:n], emit); err != nil {
			return err
		}
	}
}

// cut filters a block at the spec's rate, and emits the windows that it completes.
func (s *Stream) cut(raw []float32, emit func(*Window) error) error {
	filtered := s.filtered[:len(raw)]
	s.filter.Apply(filtered, raw)
	s.montage.rereference(filtered)
	s.cutter.add(raw, filtered, len(s.montage.rows))
	return s.emitComplete(emit)
}

func (s *Stream) emitComplete(emit func(*Window) error) error {
	c := &s.cutter
	if c.epochs == nil {
		for ; c.complete(c.next); c.next += int64(c.hop) {
			if err := s.emit(c.next, "", emit); err != nil {
				return err
			}
		}
		return nil
	}
	for c.frames > 0 && c.epochs.first() != nil {
		waiting := *c.epochs.first()
		position := s.positionAt(waiting.start)
		if position >= 0 && !c.complete(position) {
			break
		}
		c.epochs.advance()
		switch {
		case position < 0 && (s.origin == s.first || waiting.start*s.in.Rate < float64(s.first)-0.5):
			s.dropped.Edge++
		case position < 0:
			s.dropped.Gap++
		case c.forgotten(position):
			s.dropped.Late++
		default:
			if err := s.emit(position, waiting.marker, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// positionAt returns the frame at the spec's rate, from origin, that is nearest to a time.
func (s *Stream) positionAt(seconds float64) int64 {
	// A time half-way between two frames goes to the later, however a file rounded it.
	const nudge, far = 0.01, 1 << 60
	position := math.Round((seconds*s.in.Rate-float64(s.origin))/s.step + nudge)
	return int64(min(max(position, -far), far))
}

func (s *Stream) emit(position int64, marker string, emit func(*Window) error) error {
	w, c := &s.window, &s.cutter
	c.raw.load(w.Raw, position, c.window)
	c.filtered.load(w.Filtered, position, c.window)
	offset, length := float64(position)*s.step, float64(c.window)*s.step
	w.Index = s.origin + int64(math.Round(offset))
	w.Start = (float64(s.origin) + offset) / s.in.Rate
	w.End = (float64(s.origin) + offset + length) / s.in.Rate
	w.Advance, s.latest = int(min(max(position-s.latest, 0), math.MaxInt32)), position
	w.Marker, w.Unsettled = marker, w.AfterGap && position < int64(c.window)
	w.LeadOff = s.leadOff.between(w.Index, w.Index+int64(math.Round(length)))
	err := emit(w)
	w.AfterGap = false
	return err
}
