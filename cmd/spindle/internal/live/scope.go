package live

import (
	"sync"

	"github.com/spindle-eeg/spindle/device"
)

const (
	scopeSeconds = 8
	scopeValues  = 1 << 18
)

// An Excerpt is a copy of a session's latest frames.
type Excerpt struct {
	Samples []float32
	// Indices holds each frame's index, which jumps at a gap.
	Indices []int64
	// LeadOff is as in the latest block.
	LeadOff uint64
	// seen counts the frames that the session had received.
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
	frames := max(1, min(int(scopeSeconds*rate), scopeValues/channels))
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
	r.LeadOff = b.LeadOff
}

// read copies the frames that came after the first from, or the latest most of them.
func (s *scope) read(dst *Excerpt, from int64, most int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.ring
	*dst = Excerpt{dst.Samples[:0], dst.Indices[:0], r.LeadOff, r.seen}
	for from = max(from, r.seen-int64(min(most, len(r.Indices)))); from < r.seen; {
		at := int(from % int64(len(r.Indices)))
		end := min(len(r.Indices), at+int(r.seen-from))
		dst.Samples = append(dst.Samples, r.Samples[at*s.channels:end*s.channels]...)
		dst.Indices = append(dst.Indices, r.Indices[at:end]...)
		from += int64(end - at)
	}
}

// Advance replaces an excerpt by the frames that have come since it was taken,
// or by the last few seconds if it is new or older than that.
func (s *Session) Advance(e *Excerpt) { s.scope.read(e, e.seen, scopeValues) }

// Latest replaces an excerpt by at most that many of the latest frames.
func (s *Session) Latest(e *Excerpt, frames int) { s.scope.read(e, 0, frames) }
