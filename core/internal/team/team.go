// Package team shares short rounds of work among goroutines.
package team

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Team shares out many short rounds of work, too short to start goroutines
// for. Between rounds its helpers spin for a moment before they sleep.
type Team struct {
	size    int
	current atomic.Pointer[round]
	wake    chan struct{}
	helpers sync.WaitGroup
}

// A round is a number of jobs, which anyone may take.
type round struct {
	jobs       int32
	do         func(worker, job int)
	next, done atomic.Int32
}

// New returns a team of the caller and size-1 helpers.
func New(size int) *Team {
	t := &Team{size: size, wake: make(chan struct{}, size-1)}
	for worker := 1; worker < size; worker++ {
		t.helpers.Go(func() { t.help(worker) })
	}
	return t
}

// Stop ends the helpers.
func (t *Team) Stop() {
	close(t.wake)
	t.helpers.Wait()
}

// Each calls do for every job, and returns when all are done. Calls with the
// same worker, which is below the team's size, never overlap.
func (t *Team) Each(jobs int, do func(worker, job int)) {
	if t.size == 1 || jobs == 1 {
		for job := range jobs {
			do(0, job)
		}
		return
	}
	r := &round{jobs: int32(jobs), do: do}
	t.current.Store(r)
	for len(t.wake) < cap(t.wake) {
		t.wake <- struct{}{}
	}
	r.work(0)
	for r.done.Load() < r.jobs {
		runtime.Gosched()
	}
}

func (t *Team) help(worker int) {
	// About 200 µs, which covers the solver's serial steps.
	const patience = 2000
	for range t.wake {
		for idle := 0; idle < patience; idle++ {
			if t.current.Load().work(worker) {
				idle = 0
			}
			runtime.Gosched()
		}
	}
}

// work does jobs until none is left to take, and says whether it found any.
func (r *round) work(worker int) (found bool) {
	for r.next.Load() < r.jobs {
		if job := r.next.Add(1) - 1; job < r.jobs {
			r.do(worker, int(job))
			r.done.Add(1)
			found = true
		}
	}
	return found
}

// Size is the number of workers.
func (t *Team) Size() int { return t.size }
