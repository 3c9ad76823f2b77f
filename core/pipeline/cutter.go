package pipeline

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// MaxLateness is how many seconds after its own time a marker may reach a stream.
const MaxLateness = 5

// Dropped counts the windows that markers asked for in vain.
type Dropped struct {
	// Edge counts those that reach past the signal's start or end.
	Edge int `json:"edge"`
	// Gap counts those that hold a gap.
	Gap int `json:"gap"`
	// Late counts those whose marker came more than MaxLateness late.
	Late int `json:"late"`
}

// A cut is a window that is waiting for its last frame.
type cut struct {
	// start is in seconds from frame 0.
	start  float64
	marker string
	// more counts the windows that follow it in its epoch.
	more int
}

// epochs is the queue of the windows that markers have asked for, by start.
type epochs struct {
	epoch dataset.Epoch
	// An epoch has so many windows, hop seconds apart.
	windows int
	hop     float64
	queue   []cut
	head    int
}

func newEpochs(spec Spec) *epochs {
	const usual = 256 // markers in waiting
	return &epochs{
		epoch:   *spec.Epoch,
		windows: 1 + (spec.epochFrames()-spec.Window)/spec.Hop,
		hop:     float64(spec.Hop) / spec.Rate,
		queue:   make([]cut, 0, usual),
	}
}

// lookBack is how many seconds of the past a window may start at when its marker comes.
func (s Spec) lookBack() float64 { return MaxLateness + max(0, -s.Epoch.Start) }

func (e *epochs) add(events []dataset.Event) {
	for _, event := range events {
		if !event.IsLabel() || math.IsNaN(event.Onset) {
			continue
		}
		if len(e.queue) == cap(e.queue) && e.head > 0 {
			e.queue, e.head = slices.Delete(e.queue, 0, e.head), 0
		}
		e.queue = append(e.queue, cut{event.Onset + e.epoch.Start, event.Text, e.windows - 1})
		for i := len(e.queue) - 1; i > e.head && e.queue[i].start < e.queue[i-1].start; i-- {
			e.queue[i], e.queue[i-1] = e.queue[i-1], e.queue[i]
		}
	}
}

// first returns the earliest window, or nil.
func (e *epochs) first() *cut {
	if e.head == len(e.queue) {
		return nil
	}
	return &e.queue[e.head]
}

// advance is done with the earliest window.
func (e *epochs) advance() {
	first := e.first()
	if first.more == 0 {
		e.head++
		return
	}
	first.start += e.hop
	first.more--
	for i := e.head; i+1 < len(e.queue) && e.queue[i+1].start < e.queue[i].start; i++ {
		e.queue[i], e.queue[i+1] = e.queue[i+1], e.queue[i]
	}
}

// clear empties the queue, and counts the windows that it held.
func (e *epochs) clear() (windows int) {
	for _, c := range e.queue[e.head:] {
		windows += 1 + c.more
	}
	e.queue, e.head = e.queue[:0], 0
	return windows
}

// A history keeps the latest frames of some rows, each in a ring of its own.
type history struct {
	values []float32
	length int
}

func newHistory(rows, length int) history {
	// Rows whose distance is a power of two would share a few lines of the cache.
	length = (length+15)/16*16 | 16
	return history{make([]float32, rows*length), length}
}

// store takes its rows from frames of the given width, the first of which is at position.
func (h history) store(position int64, frames []float32, width int) {
	for at := int(position % int64(h.length)); len(frames) > 0; at = 0 {
		n := min(len(frames)/width, h.length-at)
		rows := kernel.View(h.values, h.length)
		rows.Columns(at, at+n).Copy(kernel.View(frames[:n*width], width).Columns(0, rows.Rows()).T())
		frames = frames[n*width:]
	}
}

// load writes n frames from position on, one row after another.
func (h history) load(dst []float32, position int64, n int) {
	at := int(position % int64(h.length))
	for r := range len(h.values) / h.length {
		ring, row := h.values[r*h.length:][:h.length], dst[r*n:][:n]
		copy(row[copy(row, ring[at:]):], ring)
	}
}

// A cutter gathers frames at the spec's rate, and says which windows they complete.
type cutter struct {
	window, hop   int
	raw, filtered history
	// frames counts those since the last gap.
	frames int64
	// next is where the next sliding window starts.
	next int64
	// epochs is nil if windows slide.
	epochs *epochs
}

// newCutter returns a cutter that is given up to block frames at a time.
func newCutter(spec Spec, rows, block int) cutter {
	c := cutter{window: spec.Window, hop: spec.Hop}
	length := spec.Window + block
	if spec.Epoch != nil {
		c.epochs = newEpochs(spec)
		length += int(spec.lookBack() * spec.Rate)
	}
	c.raw, c.filtered = newHistory(rows, length), newHistory(spec.Channels, length)
	return c
}

func (c *cutter) add(raw, filtered []float32, width int) {
	c.raw.store(c.frames, raw, width)
	c.filtered.store(c.frames, filtered, width)
	c.frames += int64(len(raw) / width)
}

// complete reports whether the last frame of the window at a position has come.
func (c *cutter) complete(position int64) bool { return position+int64(c.window) <= c.frames }

// forgotten reports whether its first frame has gone.
func (c *cutter) forgotten(position int64) bool { return position < c.frames-int64(c.raw.length) }
