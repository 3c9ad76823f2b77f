// Package queue hands work from a goroutine that must not wait to one that may.
//
// A queue is two buffers of fixed size. Producers fill one while the consumer
// works through the other, so a consumer that falls behind gets larger batches,
// and nothing is allocated once the queue is made.
package queue

import "sync"

// An Outcome is what came of adding to a buffer.
type Outcome int

// The outcomes.
const (
	// Full means that there was no room.
	Full Outcome = iota
	// Held means that the input was added, and can wait for more.
	Held
	// Due means that the input was added, and the consumer should take it now.
	Due
)

// A Pair is two buffers of type B, between any number of producers and one consumer.
type Pair[B any] struct {
	mu             sync.Mutex
	filled, taken  sync.Cond
	filling, spare *B
	reset          func(*B)
	due, closed    bool
}

// NewPair makes both buffers. reset must empty one.
func NewPair[B any](newBuffer func() *B, reset func(*B)) *Pair[B] {
	p := &Pair[B]{filling: newBuffer(), spare: newBuffer(), reset: reset}
	p.filled.L, p.taken.L = &p.mu, &p.mu
	return p
}

// Add calls add with the buffer that is being filled, and reports whether that
// succeeded. If the buffer is full it tries the next one if asked to wait, and
// otherwise fails. It also fails once the pair is closed.
func (p *Pair[B]) Add(wait bool, add func(*B) Outcome) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed {
		outcome := add(p.filling)
		if outcome != Held {
			p.due = true
			p.filled.Signal()
		}
		if outcome != Full || !wait {
			return outcome != Full
		}
		p.taken.Wait()
	}
	return false
}

// Take waits for a buffer that is due, which is valid until the next call. Once
// the pair is closed it returns what is left, as the last.
func (p *Pair[B]) Take() (buffer *B, last bool) {
	p.reset(p.spare)
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.due && !p.closed {
		p.filled.Wait()
	}
	p.filling, p.spare = p.spare, p.filling
	p.due = false
	p.taken.Broadcast()
	return p.spare, p.closed
}

// Close refuses further input. What was added is still delivered.
func (p *Pair[B]) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.filled.Signal()
	p.taken.Broadcast()
}
