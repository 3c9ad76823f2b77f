package edf

import "math"

// A piece is a run of real frames that share their lead-off bits.
type piece struct {
	index, frames int64
	stored        int64 // the first frame's place among those that the file stores
	leadOff       uint64
	cause         string // of the gap before it, if there is one
}

// A timeline walks the pieces of one file, for signals of one rate.
type timeline struct {
	file      *File
	signals   []int
	rate      float64
	perRecord int64

	stretch, annotation int   // the next of each
	rest                piece // what is left of the current stretch
	skipTo              int64 // the end of the gaps met so far
	leadOff             uint64
	cause               string
}

func newTimeline(f *File, signals []int) timeline {
	s := f.Signals[signals[0]]
	return timeline{file: f, signals: signals, rate: f.clockRate(s), perRecord: int64(s.PerRecord), cause: notRecorded}
}

// next returns the next piece, or false at the end of the file.
func (t *timeline) next() (piece, bool) {
	for {
		if t.rest.frames == 0 && !t.nextStretch() {
			return piece{}, false
		}
		frames := min(t.rest.frames, t.applyMarks()-t.rest.index)
		filler := t.skipTo > t.rest.index
		if filler {
			frames = min(frames, t.skipTo-t.rest.index)
		}
		p := piece{t.rest.index, frames, t.rest.stored, t.leadOff, t.cause}
		t.rest.index, t.rest.stored, t.rest.frames = p.index+frames, p.stored+frames, t.rest.frames-frames
		if !filler && frames > 0 {
			return p, true
		}
	}
}

func (t *timeline) nextStretch() bool {
	if t.stretch == len(t.file.stretches) {
		return false
	}
	s := t.file.stretches[t.stretch]
	t.stretch++
	index := max(int64(math.Round(s.onset*t.rate)), t.rest.index)
	if index > t.rest.index && t.skipTo < index {
		t.cause = s.cause
	}
	t.rest = piece{index: index, frames: s.records * t.perRecord, stored: s.record * t.perRecord}
	return true
}

// applyMarks takes in the marks up to the current frame, and returns the frame of the next.
func (t *timeline) applyMarks() int64 {
	for ; t.annotation < len(t.file.Annotations); t.annotation++ {
		a := t.file.Annotations[t.annotation]
		if !IsMark(a) {
			continue
		}
		if at := t.frameAt(a.Onset); at > t.rest.index {
			return at
		}
		if off, ok := parseLeadOff(a.Text, t.signals); ok {
			t.leadOff = off
		} else {
			t.skipTo, t.cause = max(t.skipTo, t.frameAt(a.Onset+a.Duration)), gapCause(a.Text)
		}
	}
	return math.MaxInt64 / 2
}

// frameAt returns the first frame at or after a time that was rounded when it was written.
func (t *timeline) frameAt(seconds float64) int64 {
	return int64(math.Ceil(seconds*t.rate - min(0.5, 1e-4*t.rate)))
}
