package monitor

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	bins = 16
	// maxUnits caps the units watched in one layer: an SVM may have thousands.
	maxUnits = 64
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

// A histogram is one window's units, sorted into the bins.
type histogram struct {
	counts [bins]uint8
	// alive has a bit for each unit above deadLevel.
	alive uint64
	class int
}

// oneIn holds, for each bin, sixteen byte-wide counters with a 1 in that bin.
var oneIn = func() (table [bins][2]uint64) {
	for bin := range table {
		table[bin][bin/8] = 1 << (bin % 8 * 8)
	}
	return table
}()

// take counts units. The outer two bins hold whatever lies beyond the span.
// The counters stay in registers, since most units of a ReLU layer fall in one
// bin and would queue for its memory.
func (c *histogram) take(units []float32, span Band) {
	var first, second, alive uint64
	scale := bins / (span.High - span.Low)
	for _, v := range units {
		one := &oneIn[min(max(int((v-span.Low)*scale), 0), bins-1)]
		first, second = first+one[0], second+one[1]
		alive = alive<<1 | uint64(math.Float32bits(deadLevel-v)>>31)
	}
	binary.LittleEndian.PutUint64(c.counts[:], first)
	binary.LittleEndian.PutUint64(c.counts[8:], second)
	c.alive = alive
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
	histograms   [recent]histogram
	filled, next int
	totals       [bins]uint16
}

func newLayerWatch(baseline *Layer) layerWatch {
	return layerWatch{baseline: baseline, gauge: newGauge(&baseline.Cloud)}
}

func (w *layerWatch) reset() { w.pool = pool{} }

func (w *layerWatch) observe(layer []float32, class int) Reading {
	units := watched(&w.room, layer)
	slot := &w.histograms[w.next]
	w.filled, w.next = min(w.filled+1, recent), (w.next+1)%recent
	replaced := slot.counts
	slot.take(units, w.baseline.Bins)
	slot.class = class

	each := 1 / float32(w.filled*len(units))
	for b := range w.totals {
		w.totals[b] += uint16(slot.counts[b]) - uint16(replaced[b])
		w.shares[b] = float32(w.totals[b]) * each
	}
	dead := len(units) - bits.OnesCount64(w.expect())
	kernel.Log(w.logs[:], w.shares[:])
	var pooled, cross float32
	for b, share := range w.shares[:bins] {
		pooled, cross = pooled-share*w.logs[b], cross-share*w.logs[bins+b]
	}
	return Reading{
		Pooled: max(0, pooled), KL: max(0, cross-pooled),
		Dead: float32(dead) / float32(len(units)), Distance: w.gauge.distance(units),
	}
}

// expect mixes the training shares of the recent windows' classes, and returns
// the units that were alive in any of those windows.
func (w *layerWatch) expect() (alive uint64) {
	expected, run := w.shares[bins:], 0
	clear(expected)
	for i := range w.filled {
		c := &w.histograms[i]
		alive, run = alive|c.alive, run+1
		if i+1 == w.filled || w.histograms[i+1].class != c.class {
			kernel.Axpy(expected, float32(run)/float32(w.filled), w.baseline.Shares[c.class*bins:][:bins])
			run = 0
		}
	}
	return alive
}
