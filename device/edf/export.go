package edf

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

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
	for i, signal := range signals {
		var err error
		if copies[i], err = f.planCopy(ctx, signal, format); err != nil {
			return h, err
		}
		h.Signals = append(h.Signals, copies[i].to)
	}
	annotations := f.annotationsFor(signals)
	e := NewEncoder(h, maxStampSize+shareOfRoom(annotations, h.Records))
	buffer, err := e.Header(h.Records)
	if err != nil {
		return h, err
	}
	for _, s := range f.stretches {
		for r := range s.records {
			if err := ctx.Err(); err != nil {
				return h, err
			}
			for i := range copies {
				if err := copies[i].copyRecord(w, &buffer, s.record+r); err != nil {
					return h, err
				}
			}
			end := len(buffer) + e.room
			buffer = appendTAL(buffer, e.origin+ticks(s.onset)+r*ticks(h.RecordDuration), 0, "")
			buffer, annotations = e.appendAnnotations(buffer, end, annotations)
		}
	}
	return h, drain(w, &buffer, true)
}

// annotationsFor returns the annotations, with lead-off marks counting the given signals.
func (f *File) annotationsFor(signals []int) []device.Annotation {
	annotations := slices.Clone(f.Annotations)
	for i, a := range annotations {
		if off, ok := parseLeadOff(a.Text, signals); ok {
			annotations[i].Text = string(appendLeadOff(nil, off))
		}
	}
	return annotations
}

// A signalCopy moves one signal from a file's records to another's.
type signalCopy struct {
	file   *File
	place  extent
	to     Signal
	format Format
	// recount is nil if counts are kept.
	recount func(int32) int32
	raw     []byte
	counts  []int32
}

func (f *File) planCopy(ctx context.Context, signal int, format Format) (signalCopy, error) {
	from := f.Signals[signal]
	n := min(from.PerRecord, 1024)
	c := signalCopy{file: f, place: f.places[signal], to: from, format: format, raw: make([]byte, n*int(f.Format)), counts: make([]int32, n)}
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
		if changed, err := format.cover(&c.to, s.low[0], s.high[0]); !changed {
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

func (c *signalCopy) copyRecord(w io.Writer, buffer *[]byte, record int64) error {
	width := int(c.file.Format)
	for done := int64(0); done < c.place.size; done += int64(len(c.raw)) {
		raw := c.raw[:min(int64(len(c.raw)), c.place.size-done)]
		if err := c.file.readAt(raw, c.file.recordOffset(record)+c.place.offset+done); err != nil {
			return err
		}
		counts := c.counts[:len(raw)/width]
		for i := range counts {
			counts[i] = int32(int8(raw[i*width+width-1]))<<(8*width-8) | int32(raw[i*width+width-2])<<(8*width-16) | int32(raw[i*width])
			if c.recount != nil {
				counts[i] = c.recount(counts[i])
			}
		}
		at, size := len(*buffer), len(counts)*int(c.format)
		*buffer = slices.Grow(*buffer, size)[:at+size]
		encodeSignal((*buffer)[at:], counts, 1, c.format)
		if err := drain(w, buffer, false); err != nil {
			return err
		}
	}
	return nil
}
