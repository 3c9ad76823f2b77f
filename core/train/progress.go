package train

import "sync"

// stage starts a stage of the work, and returns a function that any goroutine
// may call with the steps that it has just done.
func (o *Options) stage(name string, total int) func(steps float64) {
	var mu sync.Mutex
	done := 0.0
	return func(steps float64) {
		if o.Progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done += steps
			o.Progress(name, min(int(done+0.5), total), total)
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

// part returns a meter for the stretch of the task between two fractions.
func (m *meter) part(from, to float64) *meter {
	m.reach(from)
	return &meter{share: to - from, step: func(steps float64) { m.reach(m.shown + steps) }}
}
