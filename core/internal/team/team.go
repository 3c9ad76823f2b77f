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

// A round is a number of jobs, in a share for each worker. A worker starts on its
// own, whose data it has cached from the last round, and then helps with the others.
type round struct {
	do     func(worker, job int)
	shares []share
	done   atomic.Int32
}

type share struct {
	next atomic.Int32
	end  int32
	_    [56]byte // A cache line to itself.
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
	t.current.Store(nil)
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
	r := &round{do: do, shares: make([]share, t.size)}
	for i := range r.shares {
		r.shares[i].next.Store(int32(jobs * i / t.size))
		r.shares[i].end = int32(jobs * (i + 1) / t.size)
	}
	t.current.Store(r)
	for len(t.wake) < cap(t.wake) {
		t.wake <- struct{}{}
	}
	r.work(0)
	for spins := 1; int(r.done.Load()) < jobs; spins++ {
		pause(spins)
	}
}

func (t *Team) help(worker int) {
	// About 200 µs, which covers the solver's serial steps.
	const patience = 400_000
	var last *round
	for range t.wake {
		for spins := 1; spins < patience; spins++ {
			if r := t.current.Load(); r == nil {
				return
			} else if r != last {
				r.work(worker)
				last, spins = r, 0
			}
			pause(spins + 1)
		}
	}
}

// pause lets other goroutines run, but seldom: a yield takes the scheduler's lock,
// and may move the worker to a core that has none of its data.
func pause(spins int) {
	if spins%(1<<14) == 0 {
		runtime.Gosched()
	}
}

// work does jobs until none is left to take.
func (r *round) work(worker int) {
	var done int32
	for i := range r.shares {
		s := &r.shares[(worker+i)%len(r.shares)]
		for s.next.Load() < s.end {
			if job := s.next.Add(1) - 1; job < s.end {
				r.do(worker, int(job))
				done++
			}
		}
	}
	r.done.Add(done)
}

// Size is the number of workers.
func (t *Team) Size() int { return t.size }
