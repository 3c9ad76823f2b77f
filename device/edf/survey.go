package edf

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/device"
)

// A survey is what must be known of a source before its header can be written.
type survey struct {
	info      device.Info
	low, high []float32
	spreads   []spread
	pieces    []piece
	frames    int64 // real ones
	rescaled  []int // the channels whose counts cannot be kept
}

func (s *survey) begin(info device.Info) {
	s.info, s.spreads = info, make([]spread, len(info.Channels))
	s.low = slices.Repeat([]float32{math.MaxFloat32}, len(info.Channels))
	s.high = slices.Repeat([]float32{-math.MaxFloat32}, len(info.Channels))
}

func (s *survey) add(b *device.Block) error {
	for frame := range slices.Chunk(b.Samples, len(s.low)) {
		low, high := s.low[:len(frame)], s.high[:len(frame)]
		for c, v := range frame {
			if v < low[c] {
				low[c] = v
			}
			if v > high[c] {
				high[c] = v
			}
		}
	}
	channels := len(s.low)
	for at := 0; at+2*channels <= len(b.Samples); at += spreadStride * channels {
		for c := range channels {
			s.spreads[c].add(b.Samples[at+c], b.Samples[at+channels+c])
		}
	}
	if n := len(s.pieces); n == 0 || b.Index != s.end() || b.LeadOff != s.pieces[n-1].leadOff {
		if n == maxAnnotations {
			return fmt.Errorf("%s has more than %d gaps", s.info.Name, maxAnnotations)
		}
		s.pieces = append(s.pieces, piece{index: b.Index, leadOff: b.LeadOff, cause: b.Cause})
	}
	s.pieces[len(s.pieces)-1].frames += int64(b.Frames)
	s.frames += int64(b.Frames)
	return nil
}

func (s *survey) end() int64 {
	last := s.pieces[len(s.pieces)-1]
	return last.index + last.frames
}

func (s *survey) header(format Format) (Header, error) {
	if s.frames == 0 {
		return Header{}, fmt.Errorf("%s has no samples", s.info.Name)
	}
	h, err := NewHeader(s.info, format)
	if err != nil {
		return h, err
	}
	filler := s.end() - s.frames
	h.Discontinuous = filler > 10*s.frames && float64(filler) > 600*s.info.Rate
	for c := range h.Signals {
		changed, err := s.cover(c, &h.Signals[c], format)
		if err != nil {
			return h, err
		}
		if changed {
			s.rescaled = append(s.rescaled, c)
		}
	}
	return h, nil
}

// cover gives channel c's signal a new scale, unless the format holds its own
// and that reaches all its values.
func (s *survey) cover(c int, signal *Signal, format Format) (changed bool, err error) {
	if rails := signal.Scale.Rails(); format.holds(*signal) && rails.Low <= s.low[c] && s.high[c] <= rails.High {
		return false, nil
	}
	low, high := s.spreads[c].reach(s.low[c], s.high[c], 2*float64(format.maxCount()))
	if signal.Scale, err = format.fit(signal.Unit, float64(low), float64(high)); err != nil {
		return false, fmt.Errorf("signal %q: %w", signal.Name, err)
	}
	signal.Clipped = signal.Scale.Min > float64(s.low[c]) || signal.Scale.Max < float64(s.high[c])
	return true, nil
}

func (s *survey) newPacker(h Header, emit func(*Record) error) (*Packer, error) {
	if !h.Discontinuous {
		return NewPacker(h, math.Inf(1), emit), nil
	}
	p := NewPacker(h, 0, emit)
	if s.pieces[0].index < int64(h.Signals[0].PerRecord) {
		return p, nil
	}
	return p, p.Pad() // time counts from the first record, so a file cannot open with a hole
}

// dryRun packs the source's gaps around a single blank signal, to learn how
// many records there will be and the most room that the marks of one need.
func (s *survey) dryRun(h Header) (records int64, need int, err error) {
	h.Signals = h.Signals[:1]
	e := NewEncoder(h, 0)
	packer, err := s.newPacker(h, func(r *Record) error {
		records, need = records+1, max(need, e.Need(r))
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	blank := make([]int32, 4096)
	for _, p := range s.pieces {
		for done := int64(0); done < p.frames; done += int64(len(blank)) {
			n := int(min(p.frames-done, int64(len(blank))))
			if err := packer.Write(&device.Block{Index: p.index + done, Counts: blank[:n], LeadOff: p.leadOff, Cause: p.cause}); err != nil {
				return 0, 0, err
			}
		}
	}
	err = packer.Flush()
	return records, need, err
}

// recount replaces the counts of the channels that have a new scale.
func (s *survey) recount(b *device.Block, signals []Signal) {
	b.Counts = b.Counts[:len(b.Samples)]
	for _, c := range s.rescaled {
		q := NewQuantizer(signals[c].Scale)
		for i := c; i < len(b.Samples); i += len(signals) {
			b.Counts[i] = q.Count(float64(b.Samples[i]))
		}
	}
}
