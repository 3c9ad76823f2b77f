// Package queue hands work from a goroutine that must not wait to one that may.
//
// A queue is two buffers of fixed size. Producers fill one while the consumer
// works through the other, so a consumer that falls behind gets larger batches,
// and nothing is allocated after New.
package queue

import (
	"iter"
	"sync"
)

// A Queue carries entries, each a head of type H and a run of values of type V,
// from any number of producers to one consumer.
type Queue[H, V any] struct {
	mu             sync.Mutex
	filled, taken  sync.Cond
	filling, spare *Batch[H, V]
	closed         bool
}

// A Batch holds entries in the order in which they were put.
type Batch[H, V any] struct {
	heads  []H
	ends   []int
	values []V
}

// New returns a queue in which that many entries, with that many values between
// them, can wait for the consumer.
func New[H, V any](entries, values int) *Queue[H, V] {
	batch := func() *Batch[H, V] {
		return &Batch[H, V]{make([]H, 0, entries), make([]int, 0, entries), make([]V, 0, values)}
	}
	q := &Queue[H, V]{filling: batch(), spare: batch()}
	q.filled.L, q.taken.L = &q.mu, &q.mu
	return q
}

// Put copies an entry into the queue, and reports whether it did. It fails if
// the queue is closed. If the queue is full it waits for room if asked to, and
// otherwise fails.
func (q *Queue[H, V]) Put(head H, values []V, wait bool) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for wait && !q.closed && q.filling.Len() > 0 && !q.filling.fits(values) {
		q.taken.Wait()
	}
	b := q.filling
	if q.closed || !b.fits(values) {
		return false
	}
	b.values = append(b.values, values...)
	b.heads, b.ends = append(b.heads, head), append(b.ends, len(b.values))
	q.filled.Signal()
	return true
}

// Close refuses further entries. Those already put are still delivered.
func (q *Queue[H, V]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.filled.Signal()
	q.taken.Broadcast()
}

// Batches yields whatever has been put, until the queue is closed and empty. A
// batch is valid until the next is asked for.
func (q *Queue[H, V]) Batches() iter.Seq[*Batch[H, V]] {
	return func(yield func(*Batch[H, V]) bool) {
		for b := q.take(); b.Len() > 0 && yield(b); {
			b = q.take()
		}
	}
}

func (q *Queue[H, V]) take() *Batch[H, V] {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.filling.Len() == 0 && !q.closed {
		q.filled.Wait()
	}
	full, empty := q.filling, q.spare
	clear(empty.heads)
	*empty = Batch[H, V]{empty.heads[:0], empty.ends[:0], empty.values[:0]}
	q.filling, q.spare = empty, full
	q.taken.Broadcast()
	return full
}

func (b *Batch[H, V]) fits(values []V) bool {
	return len(b.heads) < cap(b.heads) && len(b.values)+len(values) <= cap(b.values)
}

// Len is the number of entries.
func (b *Batch[H, V]) Len() int { return len(b.heads) }

// At returns entry i.
func (b *Batch[H, V]) At(i int) (H, []V) {
	start := 0
	if i > 0 {
		start = b.ends[i-1]
	}
	return b.heads[i], b.values[start:b.ends[i]]
}

// Values returns the values of all entries, end to end.
func (b *Batch[H, V]) Values() []V { return b.values }
