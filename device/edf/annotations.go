package edf

import (
	"fmt"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// Limits on the annotations of one file, which are held in memory.
const (
	maxAnnotations    = 1 << 20
	maxAnnotationText = 16 << 20 // bytes of distinct texts
)

// An annotationReader gathers a file's annotations and the times of its records.
type annotationReader struct {
	*File
	texts     map[string]string // so that a repeated text is stored once
	textBytes int
	origin    float64 // the first record's start, from the header's start
	slack     float64 // how far a record may start from its place without leaving a hole
	damaged   int64   // records
	skipping  bool    // the last record was left out
}

func (f *File) readAnnotations() error {
	if len(f.notes) == 0 {
		f.stretches = []stretch{{records: f.Records}}
		return nil
	}
	r := annotationReader{File: f, texts: map[string]string{}, slack: f.RecordDuration / 2}
	for _, s := range f.Signals {
		r.slack = min(r.slack, 0.5/s.Rate)
	}
	if err := f.eachRecord(f.notes, r.readRecord); err != nil {
		return err
	}
	if r.damaged > 0 {
		f.warn("the annotations of %d records are damaged", r.damaged)
	}
	for i := range f.Annotations {
		f.Annotations[i].Onset = math.Round((f.Annotations[i].Onset-r.origin)*1e9) / 1e9
	}
	dataset.SortByOnset(f.Annotations)
	if !f.Start.IsZero() {
		f.Start = f.Start.Add(time.Duration(math.Round(r.origin * 1e9)))
	}
	return nil
}

func (r *annotationReader) readRecord(record int64, parts [][]byte) error {
	start, timed, first, sound := 0.0, false, true, true
	for _, part := range parts {
		sound = parseTALs(part, func(onset, duration float64, text []byte) {
			if len(text) > 0 {
				r.add(onset, duration, text)
			} else if first {
				start, timed = onset, true
			}
			first = false
		}) && sound
		first = false
	}
	if len(r.Annotations) > maxAnnotations || len(r.stretches) > maxAnnotations || r.textBytes > maxAnnotationText {
		return fmt.Errorf("the file is past the limit of %d annotations or holes, or %d bytes of annotation text", maxAnnotations, maxAnnotationText)
	}
	if record == 0 && (timed && len(r.Signals) > 0 || math.Abs(start) < 1) {
		r.origin = start
	}
	start -= r.origin
	if !r.Discontinuous || len(r.Signals) == 0 {
		// Other programs' continuous files often keep time badly, and need not.
		due := float64(record) * r.RecordDuration
		sound = sound && (!r.own || timed && math.Abs(start-due) <= r.slack)
		start, timed = due, sound || !r.own
	}
	if !sound || !timed {
		r.damaged++
	}
	if !timed {
		r.skipping = true
		return nil
	}
	return r.place(record, start)
}

func (r *annotationReader) add(onset, duration float64, raw []byte) {
	if len(r.Annotations) > maxAnnotations {
		return
	}
	text, seen := r.texts[string(raw)]
	if !seen {
		text = decode(raw)
		r.textBytes += len(text)
		if len(r.texts) < 1<<12 {
			r.texts[text] = text
		}
	}
	r.Annotations = append(r.Annotations, dataset.Event{Onset: onset, Duration: duration, Text: text})
}

// place adds a record to the last stretch, or begins a new one.
func (r *annotationReader) place(record int64, start float64) error {
	end, cause := r.Duration(), "a break in the recording"
	if start < end-max(r.RecordDuration/2, 1e-6) {
		return fmt.Errorf("record %d starts at %g s, but the one before it ends at %g s", record+1, start, end)
	}
	if r.skipping {
		cause, r.skipping = "a damaged record", false
	} else if len(r.stretches) > 0 && start <= end+r.slack {
		r.stretches[len(r.stretches)-1].records++
		return nil
	}
	r.stretches = append(r.stretches, stretch{record: record, records: 1, onset: max(start, end), cause: cause})
	return nil
}
