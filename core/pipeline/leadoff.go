package pipeline

// A leadOffLog remembers the latest stretches in which electrodes were off, since
// a window may be cut some time after its last frame has come.
type leadOffLog struct {
	stretches [32]struct {
		rows     uint64
		from, to int64
	}
	count int
}

func (l *leadOffLog) reset() { l.count = 0 }

// note takes the rows that were off in the frames from one index up to another.
func (l *leadOffLog) note(rows uint64, from, to int64) {
	if l.count > 0 {
		if last := &l.stretches[l.count-1]; last.rows == rows && last.to == from {
			last.to = to
			return
		}
	}
	if l.count == len(l.stretches) {
		// Joining the two oldest errs towards a fault.
		l.stretches[1].rows |= l.stretches[0].rows
		l.stretches[1].from = l.stretches[0].from
		l.count = copy(l.stretches[:], l.stretches[1:])
	}
	s := &l.stretches[l.count]
	s.rows, s.from, s.to = rows, from, to
	l.count++
}

// between returns the rows that were ever off from one index up to another.
func (l *leadOffLog) between(from, to int64) (rows uint64) {
	for _, s := range l.stretches[:l.count] {
		if s.from < to && s.to > from {
			rows |= s.rows
		}
	}
	return rows
}
