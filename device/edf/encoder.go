package edf

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// An Encoder lays out the records of one file.
type Encoder struct {
	h          Header
	headerSize int
	sampleSize int // bytes of a record before its annotations
	room       int
	origin     int64 // the ticks from the header's whole second to frame 0
	scratch    []byte
}

// NewEncoder returns an Encoder whose records have at least room bytes for annotations.
func NewEncoder(h Header, room int) *Encoder {
	width := int(h.Format)
	e := &Encoder{h: h, headerSize: (len(h.Signals) + 2) * blockSize, room: (room + width - 1) / width * width}
	for _, s := range h.Signals {
		e.sampleSize += s.PerRecord * width
	}
	if h.dated() {
		e.origin = int64(h.Start.Nanosecond() / 100)
	}
	return e
}

// Header returns the bytes that begin a file of the given number of records.
func (e *Encoder) Header(records int64) ([]byte, error) {
	e.h.Records = records
	return e.h.encode(e.room)
}

// RecordSize is the number of bytes in a record.
func (e *Encoder) RecordSize() int { return e.sampleSize + e.room }

// Size is the number of bytes in a file of the given number of records.
func (e *Encoder) Size(records int64) int64 {
	return int64(e.headerSize) + records*int64(e.RecordSize())
}

// Need is the room that r takes before any annotation is added.
func (e *Encoder) Need(r *Record) int {
	e.scratch = e.appendMarks(e.scratch[:0], r)
	return len(e.scratch)
}

// Room is the most room that the annotations can take.
func Room(annotations ...dataset.Event) (bytes int) {
	for _, a := range annotations {
		bytes += maxStampSize + len(cleanText(a.Text))
	}
	return bytes
}

// Append appends a record, which must not Need more room than there is, with as
// many of the annotations as fit, and returns the others. Their onsets count
// from the run's frame 0.
func (e *Encoder) Append(dst []byte, r *Record, annotations []dataset.Event) ([]byte, []dataset.Event) {
	end := len(dst) + e.RecordSize()
	return e.appendAnnotations(e.appendMarks(append(dst, r.samples...), r), end, annotations)
}

// appendAnnotations completes a record that ends at dst[end].
func (e *Encoder) appendAnnotations(dst []byte, end int, annotations []dataset.Event) ([]byte, []dataset.Event) {
	var first float64
	if e.h.First != 0 {
		first = float64(e.h.First) / e.h.Signals[0].Rate
	}
	for ; len(annotations) > 0; annotations = annotations[1:] {
		a := annotations[0]
		longer := appendTAL(dst, e.origin+ticks(a.Onset-first), ticks(a.Duration), cleanText(a.Text))
		if len(longer) > end {
			break
		}
		dst = longer
	}
	used := len(dst)
	dst = slices.Grow(dst, end-used)[:end]
	clear(dst[used:])
	return dst, annotations
}

// appendMarks writes the record's start, its gaps and its changes of lead-off.
func (e *Encoder) appendMarks(dst []byte, r *Record) []byte {
	at := r.Index - e.h.First
	dst = appendTAL(dst, e.tickOf(at), 0, "")
	for _, m := range r.marks {
		if m.carried && at > 0 {
			continue
		}
		from := e.tickOf(at + int64(m.frame))
		dst = appendTAL(dst, from, e.tickOf(at+int64(m.frame)+m.frames)-from, m.text)
		if m.text == "" {
			dst = append(appendLeadOff(dst[:len(dst)-2], m.leadOff), textEnd, 0)
		}
	}
	return dst
}

// tickOf is exact at the start of every record.
func (e *Encoder) tickOf(frame int64) int64 {
	perRecord, duration := int64(e.h.Signals[0].PerRecord), ticks(e.h.RecordDuration)
	return e.origin + frame/perRecord*duration + int64(math.Round(float64(frame%perRecord)*float64(duration)/float64(perRecord)))
}
