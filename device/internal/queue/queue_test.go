package queue

import (
	"bytes"
	"slices"
	"testing"
	"testing/synctest"
)

func drain(q *Queue[int, byte]) (heads []int, values []string) {
	for batch := range q.Batches() {
		for i := range batch.Len() {
			head, value := batch.At(i)
			heads, values = append(heads, head), append(values, string(value))
		}
	}
	return heads, values
}

func TestFullQueueRefusesWholeEntries(t *testing.T) {
	q := New[int, byte](3, 5)
	for i, text := range []string{"abc", "def", "", "gh", ""} {
		q.Put(i, []byte(text), false)
	}
	q.Close()
	heads, values := drain(q)
	if !slices.Equal(heads, []int{0, 2, 3}) || !slices.Equal(values, []string{"abc", "", "gh"}) {
		t.Errorf("got %v %q", heads, values)
	}
}

func TestWaitingProducerLosesNothing(t *testing.T) {
	const entries = 1000
	q := New[int, byte](4, 10)
	entry := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, i%11) }
	go func() {
		for i := range entries {
			q.Put(i, entry(i), true)
		}
		q.Close()
	}()
	heads, values := drain(q)
	if len(heads) != entries {
		t.Fatalf("got %d entries", len(heads))
	}
	for i, head := range heads {
		if head != i || values[i] != string(entry(i)) {
			t.Fatalf("entry %d is %d %q", i, head, values[i])
		}
	}
}

func TestProducerNeverWaitsInVain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New[int, byte](1, 1)
		if q.Put(0, []byte("too long"), true) {
			t.Error("took an entry larger than the queue")
		}
		q.Put(0, nil, true)
		put := make(chan bool)
		go func() { put <- q.Put(1, nil, true) }()
		synctest.Wait()
		q.Close()
		if <-put {
			t.Error("a closed queue took an entry")
		}
	})
}
