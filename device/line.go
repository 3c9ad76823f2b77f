package device

// Terms returns the line's slope and intercept, for code that converts in bulk.
// It must round as Microvolts does.
func (l Line) Terms() (step, zero float64) { return l.step, l.zero }
