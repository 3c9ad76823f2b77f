package monitor

import "github.com/spindle-eeg/spindle/core/kernel"

const (
	bins = 16
	// maxUnits caps the units watched in one layer: an SVM may have thousands.
	maxUnits = 96
	// A unit that stays at or below this is dead.
	deadLevel = 1e-4
)

// A Reading holds one layer's statistics.
type Reading struct {
	// Pooled is the entropy, in nats, of the recent windows' activations in
	// bins that were fixed at training.
	Pooled float32 `json:"pooled"`
	// KL is their divergence, in nats, from training windows of the same classes.
	KL float32 `json:"kl"`
	// Dead is the share of units that were not positive in any recent window.
	Dead float32 `json:"dead"`
	// Distance is this window's Mahalanobis distance from the nearest part of
	// the training data, scaled to be about 1 there.
	Distance float32 `json:"distance"`
}

// watched returns the units that are watched, evenly spaced, using room if it must.
func watched(room *[maxUnits]float32, units []float32) []float32 {
	if len(units) <= maxUnits {
		return units
	}
	for i := range room {
		room[i] = units[i*len(units)/maxUnits]
	}
	return room[:]
}

type histogram [bins]uint8

// count sorts units into the bins. The outer two take whatever lies beyond the range.
func (h *histogram) count(units []float32, span Band) {
	*h = histogram{}
	scale := bins / (span.High - span.Low)
	for _, v := range units {
		bin := 0
		if place := (v - span.Low) * scale; place >= bins {
			bin = bins - 1
		} else if place > 0 {
			bin = int(place)
		}
		h[bin%bins]++
	}
}

// A layerWatch pools one layer's activations over the recent windows.
type layerWatch struct {
	baseline *Layer
	gauge    gauge
	room     [maxUnits]float32
	// shares holds the pooled shares and then the expected ones, for one call to Log.
	shares, logs [2 * bins]float32
	pool
}

type pool struct {
	windows    int
	histograms [recent]histogram
	classes    [recent]int
	totals     [bins]int32
	// lastAlive holds the count of windows when each unit was last positive.
	lastAlive [maxUnits]int
}

func newLayerWatch(baseline *Layer) layerWatch {
	return layerWatch{baseline: baseline, gauge: newGauge(&baseline.Cloud)}
}

func (w *layerWatch) reset() { w.pool = pool{} }

func (w *layerWatch) observe(layer []float32, class int) Reading {
	units := watched(&w.room, layer)
	slot := w.windows % recent
	w.windows++
	w.classes[slot] = class
	oldest, newest := w.histograms[slot], &w.histograms[slot]
	newest.count(units, w.baseline.Bins)
	for b := range w.totals {
		w.totals[b] += int32(newest[b]) - int32(oldest[b])
	}
	reading := Reading{Dead: w.deadShare(units), Distance: w.gauge.distance(units)}
	reading.Pooled, reading.KL = w.entropies(len(units))
	return reading
}

func (w *layerWatch) deadShare(units []float32) float32 {
	dead, horizon := 0, max(0, w.windows-recent)
	for i, v := range units {
		last := w.lastAlive[i]
		if v > deadLevel {
			last = w.windows
		}
		if w.lastAlive[i] = last; last <= horizon {
			dead++
		}
	}
	return float32(dead) / float32(len(units))
}

func (w *layerWatch) entropies(units int) (pooled, kl float32) {
	windows := min(w.windows, recent)
	observed, expected := w.shares[:bins], w.shares[bins:]
	clear(expected)
	for _, class := range w.classes[:windows] {
		kernel.Axpy(expected, 1/float32(windows), w.baseline.Shares[class*bins:][:bins])
	}
	each := 1 / float32(windows*units)
	for b, total := range w.totals {
		observed[b] = float32(total) * each
	}
	kernel.Log(w.logs[:], w.shares[:])
	pooled = max(0, -kernel.Dot(observed, w.logs[:bins]))
	return pooled, max(0, -kernel.Dot(observed, w.logs[bins:])-pooled)
}
