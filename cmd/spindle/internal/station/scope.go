package station

import (
	"sync"

	"github.com/spindle-eeg/spindle/device"
)

// ScopeSeconds is the most signal that is kept for viewers.
const ScopeSeconds = 8

const scopeValues = 1 << 18

// An Excerpt is a copy of a session's latest frames.
type Excerpt struct {
	Samples []float32
	// Indices holds each frame's index, which jumps at a gap.
	Indices []int64
	// seen counts the frames that the session had received, up to the last one here.
	seen int64
}

// Channel fills dst with the latest samples of one channel.
func (e *Excerpt) Channel(dst []float32, c int) {
	channels, skipped := len(e.Samples)/len(e.Indices), len(e.Indices)-len(dst)
	for f := range dst {
		dst[f] = e.Samples[(skipped+f)*channels+c]
	}
}

// A scope is a ring of the latest frames, for whoever wants to look at them.
// Viewers copy out at their own pace, so they need no queue.
type scope struct {
	mu       sync.Mutex
	channels int
	ring     Excerpt
}

func newScope(channels int, rate float64) *scope {
	frames := max(1, min(int(ScopeSeconds*rate), scopeValues/channels))
	return &scope{channels: channels, ring: Excerpt{Samples: make([]float32, frames*channels), Indices: make([]int64, frames)}}
}

func (s *scope) write(b *device.Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.ring
	for f := 0; f < b.Frames; {
		at := int(r.seen % int64(len(r.Indices)))
		n := copy(r.Samples[at*s.channels:], b.Samples[f*s.channels:]) / s.channels
		for i := range n {
			r.Indices[at+i] = b.Index + int64(f+i)
		}
		f, r.seen = f+n, r.seen+int64(n)
	}
}

// latest stands for the frame from which a read ends with the newest.
const latest = -1

// read copies at most that many frames, after the first from of those received.
// It passes over those that the ring no longer holds.
func (s *scope) read(dst *Excerpt, from int64, most int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.ring
	if from == latest {
		from = r.seen - int64(most)
	}
	from = max(from, r.seen-int64(len(r.Indices)), 0)
	to := min(r.seen, from+int64(most))
	*dst = Excerpt{dst.Samples[:0], dst.Indices[:0], to}
	for from < to {
		at := int(from % int64(len(r.Indices)))
		end := min(len(r.Indices), at+int(to-from))
		dst.Samples = append(dst.Samples, r.Samples[at*s.channels:end*s.channels]...)
		dst.Indices = append(dst.Indices, r.Indices[at:end]...)
		from += int64(end - at)
	}
}

// Advance replaces an excerpt by at most that many of the frames that follow
// it. One that is new, or has fallen behind, goes on from ScopeSeconds ago.
func (s *Station) Advance(e *Excerpt, frames int) { s.scope.read(e, e.seen, frames) }

// Latest replaces an excerpt by at most that many of the latest frames.
func (s *Station) Latest(e *Excerpt, frames int) { s.scope.read(e, latest, frames) }
