package pipeline

import (
	"fmt"
	"math"
	"slices"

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
	// Filtered holds the referenced and filtered samples, and Raw the samples
	// before both, one channel after another.
	Filtered, Raw []float32
	// LeadOff has bit c set if the spec's channel c was ever reported off.
	LeadOff uint64
	// AfterGap is set on the first window after a gap.
	AfterGap bool
}

// A Stream cuts one signal into windows.
//
// A jump in the chunks' indices is a gap. So is a frame in which a channel in
// use is NaN, infinite or beyond features.MaxSample. After a gap the filters
// and the windows start afresh.
type Stream struct {
	spec      Spec
	in        dataset.Layout
	picks     []int // the input's channels in use
	picksAll  bool  // whether that is all of them, in order
	reference int   // index in picks, or -1
	step      float64

	resampler *dsp.Resampler // nil at the spec's rate
	filter    *dsp.Filter
	// Blocks of frames on their way through the stages.
	picked, resampled, filtered []float32

	started  bool  // whether a frame has come
	next     int64 // the index that continues the input
	origin   int64 // the index of the first frame since the last gap
	position int64 // frames at the spec's rate from origin to the window
	held     int   // frames in the window; negative while skipping to the next
	offUntil [64]int64
	offSeen  uint64
	invalid  int64
	window   Window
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
	picks, reference, err := spec.pick(in)
	if err != nil {
		return nil, err
	}
	if err := spec.checkRate(in.Rate); err != nil {
		return nil, err
	}
	s := &Stream{spec: spec, in: in, picks: picks, reference: reference, step: 1}
	if in.Rate == 0 {
		s.in.Rate = spec.Rate
	}
	if s.in.Rate == 0 {
		s.in.Rate = 1
	}
	s.picksAll = len(picks) == in.Channels && slices.IsSorted(picks)
	frames := max(16, blockValues/len(picks))
	s.picked = make([]float32, frames*len(picks))
	s.filtered = make([]float32, frames*len(picks))
	if needsResampling(in.Rate, spec.Rate) {
		s.step = in.Rate / spec.Rate
		s.resampler = dsp.NewResampler(in.Rate, spec.Rate, len(picks))
		s.resampled = make([]float32, frames*len(picks))
	}
	s.filter = dsp.NewFilter(spec.sections(), len(picks))
	s.window.Raw = make([]float32, spec.Channels*spec.Window)
	s.window.Filtered = make([]float32, spec.Channels*spec.Window)
	return s, nil
}

// Rails returns the converter's limits for the spec's channel c.
func (s *Stream) Rails(c int) dataset.Rails {
	if s.in.Rails == nil {
		return dataset.Rails{}
	}
	return s.in.Rails[s.picks[c]]
}

// Invalid counts the frames that were gaps because of their values.
func (s *Stream) Invalid() int64 { return s.invalid }

// Reset readies the stream for another signal of the same layout.
func (s *Stream) Reset() {
	s.restart()
	s.started, s.invalid, s.window.AfterGap = false, 0, false
}

// Write passes each window that the chunk completes to emit, and stops at
// emit's first error. After an error, only Reset is of use.
func (s *Stream) Write(chunk dataset.Chunk, emit func(*Window) error) error {
	if len(chunk.Samples)%s.in.Channels != 0 {
		panic("pipeline: a chunk holds part of a frame")
	}
	width := len(s.picks)
	index, samples := chunk.Index, chunk.Samples
	for len(samples) > 0 {
		frames := min(len(samples)/s.in.Channels, len(s.picked)/width)
		block := s.gather(samples, frames)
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
	var err error
	if s.resampler != nil {
		s.resampler.End()
		err = s.drain(emit)
	}
	s.restart()
	s.origin, s.window.AfterGap = s.next, s.started
	return err
}

func (s *Stream) restart() {
	if s.resampler != nil {
		s.resampler.Reset()
	}
	s.filter.Reset()
	s.position, s.held, s.offSeen = 0, 0, 0
}

// gather returns the channels in use of the first few frames.
func (s *Stream) gather(samples []float32, frames int) []float32 {
	width := len(s.picks)
	if s.picksAll {
		return samples[:frames*width]
	}
	for f := range frames {
		from, to := samples[f*s.in.Channels:], s.picked[f*width:][:width]
		for c, pick := range s.picks {
			to[c] = from[pick]
		}
	}
	return s.picked[:frames*width]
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
	if !s.started || index != s.next {
		if err := s.Flush(emit); err != nil {
			return err
		}
		s.started, s.origin = true, index
	}
	s.next = index + int64(len(block)/len(s.picks))
	s.noteLeadOff(leadOff)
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

// cut filters a block at the spec's rate and adds it to the window.
func (s *Stream) cut(raw []float32, emit func(*Window) error) error {
	width := len(s.picks)
	filtered := s.filtered[:len(raw)]
	s.filter.Apply(filtered, raw)
	s.rereference(filtered)
	for len(raw) > 0 {
		frames := len(raw) / width
		if s.held < 0 {
			frames = min(frames, -s.held)
		} else {
			frames = min(frames, s.spec.Window-s.held)
			s.store(s.window.Raw, raw, frames)
			s.store(s.window.Filtered, filtered, frames)
		}
		s.held += frames
		raw, filtered = raw[frames*width:], filtered[frames*width:]
		if s.held == s.spec.Window {
			if err := emit(s.describe()); err != nil {
				return err
			}
			s.advance()
		}
	}
	return nil
}

// rereference comes after the filter, with which it commutes, so that the
// offsets are gone before anything is summed.
func (s *Stream) rereference(frames []float32) {
	if !s.spec.referenced() {
		return
	}
	for width := len(s.picks); len(frames) > 0; frames = frames[width:] {
		frame := frames[:width]
		var reference float32
		if s.reference >= 0 {
			reference = frame[s.reference]
		} else {
			for _, v := range frame {
				reference += v
			}
			reference /= float32(width)
		}
		for c := range frame {
			frame[c] -= reference
		}
	}
}

// store appends frames to each channel's row of a window.
func (s *Stream) store(window, block []float32, frames int) {
	width := len(s.picks)
	for c := range s.spec.Channels {
		row := window[c*s.spec.Window+s.held:][:frames]
		for i := range row {
			row[i] = block[i*width+c]
		}
	}
}

func (s *Stream) describe() *Window {
	w := &s.window
	offset := float64(s.position) * s.step
	w.Index = s.origin + int64(math.Round(offset))
	w.Start = (float64(s.origin) + offset) / s.in.Rate
	w.End = (float64(s.origin) + offset + float64(s.spec.Window)*s.step) / s.in.Rate
	w.LeadOff = s.leadOffSince(w.Index)
	return w
}

// advance slides the window by a hop. One move serves all channels, since what
// it brings to the end of each row is about to be overwritten.
func (s *Stream) advance() {
	if s.spec.Hop < s.spec.Window {
		copy(s.window.Raw, s.window.Raw[s.spec.Hop:])
		copy(s.window.Filtered, s.window.Filtered[s.spec.Hop:])
	}
	s.held -= s.spec.Hop
	s.position += int64(s.spec.Hop)
	s.window.AfterGap = false
}

// noteLeadOff records which electrodes are off in the frames up to s.next.
func (s *Stream) noteLeadOff(inputBits uint64) {
	if inputBits == 0 {
		return
	}
	for c, pick := range s.picks[:min(s.spec.Channels, len(s.offUntil))] {
		if inputBits>>pick&1 != 0 {
			s.offUntil[c] = s.next
			s.offSeen |= 1 << c
		}
	}
}

func (s *Stream) leadOffSince(index int64) uint64 {
	for c := 0; s.offSeen>>c != 0; c++ {
		if s.offUntil[c] <= index {
			s.offSeen &^= 1 << c
		}
	}
	return s.offSeen
}
