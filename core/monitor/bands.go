package monitor

import "slices"

const (
	// bandTail is the share of held-out windows beyond each end of a band.
	bandTail = 0.005
	// New data reach a little further than any sample of them.
	distanceMargin = 1.05
	// A few windows reach less far still: this many double the margin's factor.
	scarceWindows = 30
)

// traces holds every statistic's values on held-out windows.
type traces struct {
	distance []float32
	layers   []layerTraces
}

type layerTraces struct{ entropy, pooled, kl, dead, distance []float32 }

func newTraces(layers int) *traces { return &traces{layers: make([]layerTraces, layers)} }

// follow measures stretches of windows against a baseline that has not seen them.
func (t *traces) follow(m *Monitor, stretches [][]Observation) {
	for _, windows := range stretches {
		m.Reset()
		distances := make([][]float32, 1+len(t.layers))
		for w := range windows {
			m.measure(&windows[w])
			distances[0] = append(distances[0], m.report.Distance)
			for i, reading := range m.report.Layers {
				layer := &t.layers[i]
				layer.entropy = append(layer.entropy, windows[w].Entropy[i])
				distances[i+1] = append(distances[i+1], reading.Distance)
				if w+1 >= min(recent, len(windows)) {
					layer.pooled = append(layer.pooled, reading.Pooled)
					layer.kl = append(layer.kl, reading.KL)
					layer.dead = append(layer.dead, reading.Dead)
				}
			}
		}
		t.distance = appendSustained(t.distance, distances[0])
		for i := range t.layers {
			t.layers[i].distance = appendSustained(t.layers[i].distance, distances[i+1])
		}
	}
}

// appendSustained appends, for each run of recent values, the level that a
// quorum of them reach: a limit below it would have raised drift.
func appendSustained(dst, values []float32) []float32 {
	if len(values) < recent {
		return append(dst, values...)
	}
	for end := recent; end <= len(values); end++ {
		sorted := [recent]float32(values[end-recent : end])
		slices.Sort(sorted[:])
		dst = append(dst, sorted[recent-quorum])
	}
	return dst
}

func (t *traces) setBands(b *Baseline) {
	b.Distance = distanceBand(t.distance)
	for i, trace := range t.layers {
		layer := &b.Layers[i]
		layer.Entropy = spread(trace.entropy, bandTail)
		layer.Pooled = spread(trace.pooled, bandTail)
		layer.KL = Band{0, spread(trace.kl, bandTail).High}
		layer.Dead = spread(trace.dead, bandTail)
		layer.Distance = distanceBand(trace.distance)
	}
}

func distanceBand(sustained []float32) Band {
	margin := distanceMargin * (1 + scarceWindows/float32(scarceWindows+len(sustained)))
	return Band{0, margin * spread(sustained, bandTail).High}
}
