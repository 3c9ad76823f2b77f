package edf

import (
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/device"
)

// A Source streams signals of one rate. Its samples are in each signal's Unit.
type Source struct {
	info    device.Info
	signals []int
	layout  kernel.Signals

	parts    []part // the first is being read
	timeline timeline
	piece    piece // what is left of the current one
	window   window
	end      int64 // of the last block
}

// A part is a file and the index that its frame 0 has in a Source.
type part struct {
	file  *File
	first int64
}

// Source returns a stream of the given signals, which index f.Signals.
func (f *File) Source(signals []int) (*Source, error) {
	return newSource([]part{{file: f}}, &f.Header, signals)
}

func newSource(parts []part, h *Header, signals []int) (*Source, error) {
	name := parts[0].file.Name
	if len(signals) == 0 {
		return nil, fmt.Errorf("%s: the file has no signal to read, only annotations or triggers", name)
	}
	if len(signals) > device.MaxChannels {
		return nil, fmt.Errorf("%s: %d signals are more than the limit of %d; choose some of them", name, len(signals), device.MaxChannels)
	}
	lead := h.Signals[signals[0]]
	s := &Source{info: device.Info{Name: name, Rate: lead.Rate, Start: h.Start, Wearer: h.Wearer()}, signals: signals, parts: parts}
	for _, i := range signals {
		signal := h.Signals[i]
		if signal.PerRecord != lead.PerRecord {
			return nil, fmt.Errorf("%s: %q is at %g Hz but %q is at %g Hz; choose signals of one rate",
				name, lead.Name, lead.Rate, signal.Name, signal.Rate)
		}
		s.info.Channels = append(s.info.Channels, signal.Channel())
		step, zero := signal.Scale.Line().Terms()
		s.layout.Steps, s.layout.Zeros = append(s.layout.Steps, step), append(s.layout.Zeros, zero)
	}
	s.begin()
	return s, nil
}

func (s *Source) begin() {
	s.timeline = newTimeline(s.parts[0].file, s.signals)
	s.window.open(s.parts[0].file, s.signals)
	s.layout.Width, s.layout.Starts = int(s.parts[0].file.Format), s.window.starts
}

// Info describes the chosen signals.
func (s *Source) Info() device.Info { return s.info }

// Close does nothing: the File stays open for its other Sources.
func (s *Source) Close() error { return nil }

// Read fills b with the next frames.
func (s *Source) Read(ctx context.Context, b *device.Block) error {
	b.Reset(s.end)
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.piece.frames == 0 && !s.nextPiece() {
		return io.EOF
	}
	p := &s.piece
	b.Index, b.LeadOff = s.parts[0].first+p.index, p.leadOff
	if b.Index > s.end {
		b.Lost, b.Cause = b.Index-s.end, p.cause
	}
	for p.frames > 0 && b.Frames < b.Room() {
		data, held, err := s.window.at(p.stored)
		if err != nil {
			b.Reset(s.end)
			return fmt.Errorf("%s: %w", s.parts[0].file.Name, err)
		}
		n := min(p.frames, held, int64(b.Room()-b.Frames))
		samples, counts := b.Grow(int(n))
		kernel.Unpack(samples, counts, data, &s.layout)
		p.index, p.stored, p.frames = p.index+n, p.stored+n, p.frames-n
	}
	s.end = b.End()
	return nil
}

func (s *Source) nextPiece() bool {
	for {
		var ok bool
		if s.piece, ok = s.timeline.next(); ok {
			return true
		}
		if len(s.parts) == 1 {
			return false
		}
		last := s.timeline
		s.parts = s.parts[1:]
		s.begin()
		if last.skipTo >= last.rest.index {
			s.timeline.cause = last.cause // the gap began in the last file
		}
	}
}

// A window holds the stored bytes of some frames of the chosen signals: whole
// records if they are small, and otherwise a slice of each signal.
type window struct {
	file      *File
	signals   []int
	perRecord int64
	span      extent // of a record, from the first chosen byte to the last
	sliced    bool
	starts    []int // of each signal, from the span's or the buffer's start

	buffer   []byte
	from, to int64 // the stored frames held
}

// maxSpan is the most bytes of one record that are read at once.
const maxSpan = 1 << 20

func (w *window) open(f *File, signals []int) {
	low, high := f.recordSize, int64(0)
	for _, i := range signals {
		low, high = min(low, f.places[i].offset), max(high, f.places[i].offset+f.places[i].size)
	}
	*w = window{
		file: f, signals: signals, perRecord: int64(f.Signals[signals[0]].PerRecord),
		span: extent{low, high - low}, sliced: high-low > maxSpan, starts: w.starts[:0], buffer: w.buffer,
	}
	for c, i := range signals {
		if w.sliced {
			w.starts = append(w.starts, c*(maxSpan/len(signals)))
		} else {
			w.starts = append(w.starts, int(f.places[i].offset-low))
		}
	}
	size := maxSpan + kernel.UnpackSlack
	if !w.sliced {
		size = int((f.recordsPerRead(w.span.size)-1)*f.recordSize+w.span.size) + kernel.UnpackSlack
	}
	if len(w.buffer) < size {
		w.buffer = make([]byte, size)
	}
}

// at returns data in which signal c's samples, from the given stored frame on,
// begin at starts[c], and the number of them.
func (w *window) at(frame int64) (data []byte, frames int64, err error) {
	if frame < w.from || frame >= w.to {
		if err := w.load(frame); err != nil {
			w.to = w.from
			return nil, 0, err
		}
	}
	width := int64(w.file.Format)
	if w.sliced {
		return w.buffer[(frame-w.from)*width:], w.to - frame, nil
	}
	record, within := (frame-w.from)/w.perRecord, (frame-w.from)%w.perRecord
	return w.buffer[record*w.file.recordSize+within*width:], w.perRecord - within, nil
}

func (w *window) load(frame int64) error {
	f, width := w.file, int64(w.file.Format)
	record, within := frame/w.perRecord, frame%w.perRecord
	if !w.sliced {
		records := min(f.recordsPerRead(w.span.size), f.Records-record)
		w.from, w.to = record*w.perRecord, (record+records)*w.perRecord
		return f.readAt(w.buffer[:(records-1)*f.recordSize+w.span.size], f.recordOffset(record)+w.span.offset)
	}
	frames := min(w.perRecord-within, int64(maxSpan/len(w.signals))/width)
	w.from, w.to = frame, frame+frames
	for c, i := range w.signals {
		if err := f.readAt(w.buffer[w.starts[c]:][:frames*width], f.recordOffset(record)+f.places[i].offset+within*width); err != nil {
			return err
		}
	}
	return nil
}
