package dataset

import "cmp"

// Times in files are rounded, so an edge this close to a span's is on it.
const rounding = 1e-6

// A Labeller gives classes, or values, to a recording's windows.
type Labeller struct {
	waiting, open []Span
	bad           []Event
	// slack is how far a window may stick out of a span, in seconds.
	slack float64
	// lastSample is how long before its end a window's value is read, or 0 if
	// the whole window must lie in a span.
	lastSample float64
}

// NewLabeller returns a labeller for one pass through one of the set's
// recordings, whose windows have the given rate.
func (s *Set) NewLabeller(r *Recording, rate float64) *Labeller {
	l := &Labeller{waiting: r.Spans, bad: r.Bad, slack: rounding}
	if sample := 1 / cmp.Or(rate, 1); r.Epoch != (Epoch{}) {
		// A trial's start and its length are each rounded to a whole sample.
		l.slack += 1.02 * sample
	} else if s.Target != "" {
		l.lastSample = sample
	}
	return l
}

// Label returns the class and the value of the window from start up to end, in
// seconds. Windows must come in order. One is Unlabelled unless it lies wholly
// inside a span, and also if it lies wholly inside spans that disagree. In a
// regression without trials, only its last sample has to.
func (l *Labeller) Label(start, end float64) (class int, value float32) {
	if l.touchesBad(start, end) {
		return Unlabelled, 0
	}
	if l.lastSample > 0 {
		start = end - l.lastSample
		end = start + 2*rounding
	}
	for len(l.waiting) > 0 && l.waiting[0].Start <= start+l.slack {
		l.open, l.waiting = append(l.open, l.waiting[0]), l.waiting[1:]
	}
	open := l.open[:0]
	for _, span := range l.open {
		if span.End+l.slack >= end {
			open = append(open, span)
		}
	}
	l.open = open
	if len(open) == 0 {
		return Unlabelled, 0
	}
	// Of values that overlap, the latest is in force.
	latest := open[len(open)-1]
	for _, span := range open {
		if span.Class != latest.Class {
			return Unlabelled, 0
		}
	}
	return latest.Class, latest.Value
}

func (l *Labeller) touchesBad(start, end float64) bool {
	for len(l.bad) > 0 && l.bad[0].Onset+l.bad[0].Duration <= start+rounding {
		l.bad = l.bad[1:]
	}
	return len(l.bad) > 0 && l.bad[0].Onset < end-rounding
}
