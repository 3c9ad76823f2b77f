package dataset

// Times in files are rounded, so an edge this close to a span's is on it.
const slack = 1e-6

// A Labeller gives classes to a recording's windows.
type Labeller struct {
	waiting []Span
	open    []Span
}

// NewLabeller returns a labeller for one pass through the recording.
func (r *Recording) NewLabeller() *Labeller { return &Labeller{waiting: r.Spans} }

// Class returns the class of the window from start up to end, in seconds.
// Windows must come in order. One is Unlabelled unless it lies wholly inside a
// span, and also if it lies wholly inside spans of different classes.
func (l *Labeller) Class(start, end float64) int {
	for len(l.waiting) > 0 && l.waiting[0].Start <= start+slack {
		l.open, l.waiting = append(l.open, l.waiting[0]), l.waiting[1:]
	}
	open := l.open[:0]
	for _, span := range l.open {
		if span.End+slack >= end {
			open = append(open, span)
		}
	}
	l.open = open
	if len(open) == 0 {
		return Unlabelled
	}
	for _, span := range open[1:] {
		if span.Class != open[0].Class {
			return Unlabelled
		}
	}
	return open[0].Class
}
