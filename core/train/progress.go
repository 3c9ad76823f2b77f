package train

import "sync"

// stage starts a stage of the work, and returns a function that any goroutine
// may call with the steps that it has just done.
func (j *job) stage(name string, total int) func(steps float64) {
	var mu sync.Mutex
	done := 0.0
	return func(steps float64) {
		if j.Progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done += steps
			j.Progress(name, min(int(done+0.5), total), total)
		}
	}
}

// A meter follows one task, whose share of a stage is fixed.
type meter struct {
	step         func(steps float64)
	share, shown float64
}

// reach notes that a fraction of the task is done. A nil meter ignores it.
func (m *meter) reach(fraction float64) {
	if m != nil && min(fraction, 1) > m.shown {
		m.step((min(fraction, 1) - m.shown) * m.share)
		m.shown = min(fraction, 1)
	}
}
