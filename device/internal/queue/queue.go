package queue

import "iter"

// A Queue is a Pair of batches. Each entry is a head of type H and a run of values of type V.
type Queue[H, V any] struct {
	*Pair[Batch[H, V]]
	values int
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
	return &Queue[H, V]{values: values, Pair: NewPair(func() *Batch[H, V] {
		return &Batch[H, V]{make([]H, 0, entries), make([]int, 0, entries), make([]V, 0, values)}
	}, (*Batch[H, V]).reset)}
}

// Put copies an entry into the queue, and reports whether it did, as Add does.
func (q *Queue[H, V]) Put(head H, values []V, wait bool) bool { return q.put(head, values, wait, Due) }

// Hold is Put for an entry that is not worth waking the consumer for, unless the queue is half full.
func (q *Queue[H, V]) Hold(head H, values []V, wait bool) bool {
	return q.put(head, values, wait, Held)
}

func (q *Queue[H, V]) put(head H, values []V, wait bool, outcome Outcome) bool {
	return len(values) <= q.values && q.Add(wait, func(b *Batch[H, V]) Outcome {
		if len(b.heads) == cap(b.heads) || len(b.values)+len(values) > cap(b.values) {
			return Full
		}
		b.values = append(b.values, values...)
		b.heads, b.ends = append(b.heads, head), append(b.ends, len(b.values))
		if 2*len(b.heads) >= cap(b.heads) || 2*len(b.values) > cap(b.values) {
			return Due
		}
		return outcome
	})
}

// Batches yields whatever has been put, until the queue is closed and empty. A
// batch is valid until the next is asked for.
func (q *Queue[H, V]) Batches() iter.Seq[*Batch[H, V]] {
	return func(yield func(*Batch[H, V]) bool) {
		for {
			if b, last := q.Take(); b.Len() > 0 && !yield(b) || last {
				return
			}
		}
	}
}

func (b *Batch[H, V]) reset() {
	clear(b.heads)
	b.heads, b.ends, b.values = b.heads[:0], b.ends[:0], b.values[:0]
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
