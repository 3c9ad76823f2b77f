package edf

import (
	"fmt"

	"github.com/spindle-eeg/spindle/device"
)

// A Record is the samples of one record, not yet part of any file.
type Record struct {
	// Index is the index of the first frame.
	Index int64
	// Frames counts those that are not filler.
	Frames int

	samples []byte
	marks   []mark
}

// MarkGapBefore notes why frames are missing between the run's last file and
// the one that r begins.
func (r *Record) MarkGapBefore(cause string) {
	r.marks = append(r.marks, mark{text: describeGap(cause)})
}

// A mark is a gap, or a change of the lead-off bits, from a frame of a record on.
type mark struct {
	frame   int
	frames  int64  // of the whole gap, which may outlast the record
	text    string // of a gap
	leadOff uint64
	carried bool // an earlier record said it, so only a file's first need repeat it
}

// A Packer cuts the blocks of a source into records, filling gaps and marking them.
type Packer struct {
	format    Format
	perRecord int
	longest   int64 // gap that is filled
	emit      func(*Record) error

	record  Record
	filled  int     // frames of record
	last    []int32 // the last real frame
	leadOff uint64
}

// NewPacker returns a Packer for a header from NewHeader, beginning at frame
// h.First. A gap of up to longestGap seconds is filled. A longer one ends the
// record, and the next begins where the gap ends. The record passed to emit is
// valid only during the call.
func NewPacker(h Header, longestGap float64, emit func(*Record) error) *Packer {
	s := h.Signals[0]
	p := &Packer{
		format: h.Format, perRecord: s.PerRecord, emit: emit,
		longest: max(int64(min(longestGap, maxSeconds)*s.Rate), int64(s.PerRecord)),
		record:  Record{Index: h.First, samples: make([]byte, len(h.Signals)*s.PerRecord*int(h.Format))},
	}
	for _, s := range h.Signals {
		p.last = append(p.last, NewQuantizer(s.Scale).Count(0))
	}
	return p
}

// Write adds a block's Counts, and the gap before it.
func (p *Packer) Write(b *device.Block) error {
	missing := b.Index - p.record.Index - int64(p.filled)
	if missing < 0 {
		return fmt.Errorf("frame %d came again, after frame %d", b.Index, b.Index-missing-1)
	}
	if missing > 0 {
		if err := p.skip(missing, b.Cause); err != nil {
			return err
		}
	}
	channels := len(p.last)
	for counts := b.Counts; len(counts) > 0; {
		if b.LeadOff != p.leadOff {
			p.leadOff = b.LeadOff
			p.record.marks = append(p.record.marks, mark{frame: p.filled, leadOff: p.leadOff})
		}
		n := min(len(counts)/channels, p.perRecord-p.filled)
		p.put(counts, channels, n)
		copy(p.last, counts[(n-1)*channels:])
		counts, p.record.Frames = counts[n*channels:], p.record.Frames+n
		if err := p.advance(n); err != nil {
			return err
		}
	}
	return nil
}

// Flush pads and emits the record that is partly filled, if there is one.
func (p *Packer) Flush() error {
	if p.filled == 0 {
		return nil
	}
	return p.Pad()
}

// Pad is Flush, but emits a record even if it is all padding.
func (p *Packer) Pad() error { return p.fill(int64(p.perRecord-p.filled), paddingText) }

func (p *Packer) skip(frames int64, cause string) error {
	text := describeGap(cause)
	if frames <= p.longest {
		return p.fill(frames, text)
	}
	resume := p.record.Index + int64(p.filled) + frames
	if p.filled > 0 {
		if err := p.fill(int64(p.perRecord-p.filled), text); err != nil {
			return err
		}
	}
	p.record.Index = resume
	p.record.MarkGapBefore(cause)
	return nil
}

// fill repeats the last real frame, which disturbs a reader that ignores the mark least.
func (p *Packer) fill(frames int64, text string) error {
	for carried := false; frames > 0; carried = true {
		p.record.marks = append(p.record.marks, mark{frame: p.filled, frames: frames, text: text, carried: carried})
		n := int(min(frames, int64(p.perRecord-p.filled)))
		p.put(p.last, 0, n)
		frames -= int64(n)
		if err := p.advance(n); err != nil {
			return err
		}
	}
	return nil
}

// put stores frames that lie stride counts apart.
func (p *Packer) put(counts []int32, stride, frames int) {
	width := int(p.format)
	for c := range p.last {
		encodeSignal(p.record.samples[(c*p.perRecord+p.filled)*width:][:frames*width], counts[c:], stride, p.format)
	}
}

func encodeSignal(dst []byte, counts []int32, stride int, format Format) {
	if format == EDF {
		for at := 0; len(dst) >= 2; at, dst = at+stride, dst[2:] {
			dst[0], dst[1] = byte(counts[at]), byte(counts[at]>>8)
		}
		return
	}
	for at := 0; len(dst) >= 3; at, dst = at+stride, dst[3:] {
		count := counts[at]
		dst[0], dst[1], dst[2] = byte(count), byte(count>>8), byte(count>>16)
	}
}

func (p *Packer) advance(frames int) error {
	if p.filled += frames; p.filled < p.perRecord {
		return nil
	}
	r := &p.record
	err := p.emit(r)
	r.Index, r.Frames, r.marks, p.filled = r.Index+int64(p.perRecord), 0, r.marks[:0], 0
	if p.leadOff != 0 {
		r.marks = append(r.marks, mark{leadOff: p.leadOff, carried: true})
	}
	return err
}
