package monitor

// Multiples of the top of a distance's band.
const (
	// New wearers lie up to half as far again as the band allows, and are classified
	// no worse for it. So a distance that the run began with must be further out.
	steadyRatio = 1.75
	// A window this far out is drift by itself.
	farRatio = 8
)

// A distance has risen within a run if it is this many times what it was.
const distanceStep = 1.4

// A distanceWatch follows the distance of the inputs, or of a layer, from the training data.
type distanceWatch struct {
	// usual is the mean over the run's windows that were not unusual.
	usual   runningMean
	unusual tally
}

// observe reports whether the signal is unfamiliar.
func (w *distanceWatch) observe(distance float32, band Band) bool {
	rose := distance > band.High && w.usual.windows >= leastHistory && distance > distanceStep*w.usual.value
	unusual := rose || distance > steadyRatio*band.High
	if !unusual {
		w.usual.add(distance)
	}
	return w.unusual.add(unusual) || distance > farRatio*band.High
}

// A runningMean is the mean of about the last levelMemory values.
type runningMean struct {
	value   float32
	windows int
}

func (m *runningMean) add(value float32) {
	m.windows = min(m.windows+1, levelMemory)
	m.value += (value - m.value) / float32(m.windows)
}
