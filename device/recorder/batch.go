package recorder

import (
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/queue"
)

// The size of the queue. Pages that a healthy disk never lets it reach stay untouched.
const (
	stallSeconds   = 20 + 1 // and the record being filled
	minCounts      = 1 << 15
	maxCounts      = 1 << 25
	maxSpans       = 1 << 12
	maxAnnotations = 1 << 11
	logQueueSize   = 1 << 19
	maxLogLines    = 1 << 12
)

// A batch is the input that gathered while the disk was busy with the last.
type batch struct {
	counts      []int32
	spans       []span
	annotations []dataset.Event
	log         lines
}

// A span is a run of frames with no gap or change of lead-off inside it.
type span struct {
	index, lost int64
	frames      int
	cause       string
	leadOff     uint64
}

// newBatch leaves less room for notes if the callers wait, since they then fill whatever there is and lose nothing.
func newBatch(info device.Info, wait bool) *batch {
	channels, share := len(info.Channels), 1
	if wait {
		share = 8
	}
	frames := int(min(max(stallSeconds*info.Rate, float64(minCounts/channels)), float64(maxCounts/channels)))
	return &batch{
		counts:      make([]int32, 0, frames*channels),
		spans:       make([]span, 0, maxSpans/share),
		annotations: make([]dataset.Event, 0, maxAnnotations/share),
		log:         lines{text: make([]byte, 0, logQueueSize/share), marks: make([]lineMark, 0, maxLogLines/share)},
	}
}

func (b *batch) reset() {
	b.counts, b.spans, b.annotations = b.counts[:0], b.spans[:0], b.annotations[:0]
	b.log.drop(len(b.log.marks))
}

// outcome calls for the writer early if the batch is half full, so that a healthy disk never lets it fill.
func (b *batch) outcome() queue.Outcome {
	if halfFull(b.counts) || halfFull(b.spans) || halfFull(b.annotations) || halfFull(b.log.marks) || halfFull(b.log.text) {
		return queue.Due
	}
	return queue.Held
}

func halfFull[T any](s []T) bool { return 2*len(s) >= cap(s) }

func (b *batch) roomForCounts() int {
	if len(b.spans) == cap(b.spans) {
		return 0
	}
	return cap(b.counts) - len(b.counts)
}

func (b *batch) addFrames(s span, counts []int32) {
	b.counts = append(b.counts, counts...)
	if n := len(b.spans); n > 0 {
		if last := &b.spans[n-1]; last.index+int64(last.frames) == s.index && last.leadOff == s.leadOff {
			last.frames += s.frames
			return
		}
	}
	b.spans = append(b.spans, s)
}

// lines is a queue of log lines.
type lines struct {
	text  []byte
	marks []lineMark
}

type lineMark struct {
	frame int64
	size  int
}

// roomFor lets an empty queue grow for a line that is longer than it.
func (l *lines) roomFor(line []byte) bool {
	return len(l.marks) == 0 || len(l.marks) < cap(l.marks) && len(l.text)+len(line) < cap(l.text)
}

func (l *lines) add(frame int64, line []byte) {
	before := len(l.text)
	l.text = append(l.text, line...)
	if line[len(line)-1] != '\n' {
		l.text = append(l.text, '\n')
	}
	l.marks = append(l.marks, lineMark{frame, len(l.text) - before})
}

// before counts the leading lines that concern frames before end.
func (l *lines) before(end int64) (n int) {
	for n < len(l.marks) && l.marks[n].frame < end {
		n++
	}
	return n
}

// first returns the text of the first n lines.
func (l *lines) first(n int) []byte {
	size := 0
	for _, m := range l.marks[:n] {
		size += m.size
	}
	return l.text[:size]
}

func (l *lines) drop(n int) {
	l.text = append(l.text[:0], l.text[len(l.first(n)):]...)
	l.marks = append(l.marks[:0], l.marks[n:]...)
}
