package supervise

import "time"

// Below this many seconds of data, jitter says more than the oscillator does.
const shortestMeasurement = 5

// A rateMeter fits time against frame index by least squares, which averages
// out jitter. Each unbroken stretch has its own intercept, since the length of
// a gap may itself be an estimate.
type rateMeter struct {
	points, meanIndex, meanTime float64
	lastTime                    float64
	// Pooled over all stretches.
	indexIndex, indexTime, seconds float64
}

func (m *rateMeter) restart() { m.points, m.meanIndex, m.meanTime = 0, 0, 0 }

func (m *rateMeter) add(index int64, at time.Duration) {
	x, y := float64(index), at.Seconds()
	if m.points > 0 {
		m.seconds += y - m.lastTime
	}
	m.points++
	m.lastTime = y
	dx := x - m.meanIndex
	m.meanIndex += dx / m.points
	m.meanTime += (y - m.meanTime) / m.points
	m.indexIndex += dx * (x - m.meanIndex)
	m.indexTime += dx * (y - m.meanTime)
}

func (m *rateMeter) rate() float64 {
	if m.seconds < shortestMeasurement {
		return 0
	}
	return m.indexIndex / m.indexTime
}
