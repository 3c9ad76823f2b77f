package edf

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/device"
)

// Export copies the given signals, whatever their rates, and all annotations to
// an EDF+ or BDF+ file, and returns its header. Counts that fit are kept as they
// are; other signals get a scale that covers their values.
func (f *File) Export(ctx context.Context, w io.Writer, signals []int, format Format) (Header, error) {
	h := Header{Format: format, Patient: f.Patient, Start: f.Start, RecordDuration: f.RecordDuration}
	for _, s := range f.stretches {
		h.Records += s.records
		h.Discontinuous = s.onset > 0
	}
	if h.Records == 0 {
		return h, errors.New(f.Name + " has no records")
	}
	copies := make([]signalCopy, len(signals))
	main := f.Main()
	for i, signal := range signals {
		var err error
		if copies[i], err = f.planCopy(ctx, signal, format); err != nil {
			return h, err
		}
		h.Signals = append(h.Signals, copies[i].to)
		// A copy of the whole file must not pass off as EEG what the original did not.
		if len(signals) == len(f.Signals) && !slices.Contains(main, signal) {
			h.Signals[i].Kind = cmp.Or(h.Signals[i].Kind, dataset.Other)
		}
	}
	annotations := f.annotationsFor(signals)
	e := NewEncoder(h, maxStampSize+shareOfRoom(annotations, h.Records))
	c := newCopier(f, format, w)
	var err error
	if c.out, err = e.Header(h.Records); err != nil {
		return h, err
	}
	for _, s := range f.stretches {
		for r := range s.records {
			if err := ctx.Err(); err != nil {
				return h, err
			}
			for i := range copies {
				if err := c.copy(copies[i], s.record+r); err != nil {
					return h, err
				}
			}
			end := len(c.out) + e.room
			c.out = appendTAL(c.out, e.origin+ticks(s.onset)+r*ticks(h.RecordDuration), 0, "")
			c.out, annotations = e.appendAnnotations(c.out, end, annotations)
		}
	}
	return h, drain(w, &c.out, true)
}

// annotationsFor returns the annotations, with lead-off marks counting the given
// signals. Triggers are among them if no signal carries them along.
func (f *File) annotationsFor(signals []int) []dataset.Event {
	annotations := slices.Clone(f.Annotations)
	for i, a := range annotations {
		if off, ok := parseLeadOff(a.Text, signals); ok {
			annotations[i].Text = string(appendLeadOff(nil, off))
		}
	}
	if !slices.Contains(signals, f.TriggerSignal) {
		annotations = append(annotations, f.Triggers...)
		dataset.SortByOnset(annotations)
	}
	return annotations
}

// A signalCopy is how one signal moves from a file's records to another's.
type signalCopy struct {
	place extent
	to    Signal
	// recount is nil if counts are kept.
	recount func(int32) int32
}

func (f *File) planCopy(ctx context.Context, signal int, format Format) (signalCopy, error) {
	from := f.Signals[signal]
	c := signalCopy{place: f.places[signal], to: from}
	switch {
	case f.Format.isStatus(from) && from.Scale == unscaled(BDF) && format == EDF:
		// Only the trigger inputs fit, and they must stay exact.
		c.to.Scale = device.Scale{MinCount: math.MinInt16, MaxCount: math.MaxInt16, Max: statusInputs}
		c.recount = func(count int32) int32 { return count&statusInputs + math.MinInt16 }
		return c, nil
	case f.Format == EDF && format.isStatus(from):
		c.to.Scale = unscaled(format)
	case format >= f.Format && format.holds(from):
		return c, nil
	default:
		var s survey
		open := func() (device.Source, error) { return f.Source([]int{signal}) }
		if err := play(ctx, open, s.begin, s.add); err != nil || s.frames == 0 {
			return c, cmp.Or(err, errors.New(f.Name+" has no samples"))
		}
		if changed, err := s.cover(0, &c.to, format); !changed {
			return c, err
		}
	}
	step := (from.Scale.Max - from.Scale.Min) / (float64(from.Scale.MaxCount) - float64(from.Scale.MinCount))
	q := NewQuantizer(c.to.Scale)
	c.recount = func(count int32) int32 {
		return q.Count(from.Scale.Min + (float64(count)-float64(from.Scale.MinCount))*step)
	}
	return c, nil
}

// A copier holds the buffers that all signals of an Export pass through.
type copier struct {
	file   *File
	format Format
	w      io.Writer
	in     []byte // bytes of the file, from inFrom to inTo
	out    []byte

	inFrom, inTo int64
	layout       kernel.Signals
	values       [1024]float32
	counts       [1024]int32
}

func newCopier(f *File, format Format, w io.Writer) *copier {
	return &copier{
		file: f, format: format, w: w, in: make([]byte, bufferSize+kernel.UnpackSlack),
		layout: kernel.Signals{Width: int(f.Format), Starts: []int{0}, Steps: []float64{0}, Zeros: []float64{0}},
	}
}

// copy writes one signal's part of a record.
func (c *copier) copy(s signalCopy, record int64) error {
	at, width := c.file.recordOffset(record)+s.place.offset, int64(c.file.Format)
	for end := at + s.place.size; at < end; {
		counts := c.counts[:min(int64(len(c.counts)), (end-at)/width)]
		size := int64(len(counts)) * width
		if at < c.inFrom || at+size > c.inTo {
			c.inFrom, c.inTo = at, min(at+bufferSize, c.file.recordOffset(c.file.Records))
			if err := c.file.readAt(c.in[:c.inTo-at], at); err != nil {
				return err
			}
		}
		kernel.Unpack(c.values[:len(counts)], counts, c.in[at-c.inFrom:], &c.layout)
		for i := 0; s.recount != nil && i < len(counts); i++ {
			counts[i] = s.recount(counts[i])
		}
		used, more := len(c.out), len(counts)*int(c.format)
		c.out = slices.Grow(c.out, more)[:used+more]
		encodeSignal(c.out[used:], counts, 1, c.format)
		if err := drain(c.w, &c.out, false); err != nil {
			return err
		}
		at += size
	}
	return nil
}
