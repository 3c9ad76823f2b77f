package quality

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// repairRidge keeps the weights small where channels are nearly alike.
const repairRidge = 1e-3

// MostRepaired is how many of so many channels a Repairer can rebuild: a minority.
func MostRepaired(channels int) int {
	if channels > maxChannels {
		return 0
	}
	return (channels - 1) / 2
}

// A Repairer rebuilds bad channels as the least-squares prediction from the good
// ones. That alone would be too smooth and would make the channels' covariance
// singular, so it adds what no prediction can hold: the unpredictable part of a
// good channel, scaled to size and reversed in time. That has the right spectrum
// and is unrelated to the rest.
type Repairer struct {
	covariance       Covariance
	channels, length int
	// averaged is set if the channels' mean was subtracted. That mean holds the
	// bad channels too, so only the good ones' differences can be trusted.
	averaged bool

	// The plan for one set of bad channels. Each of those has a row of weights
	// on the good ones for its prediction, and one for its residual.
	planned               []bool
	good, bad             []int
	predictors, residuals []float32

	inverse, cross []float64
	taken          []bool
	rows           [][]float32
	out, spare     []float32
}

// NewRepairer returns a repairer of a spec's filtered windows. The covariance must be valid.
func NewRepairer(spec pipeline.Spec, covariance Covariance) *Repairer {
	n := spec.Channels
	return &Repairer{
		covariance: covariance, channels: n, length: spec.Window, averaged: strings.EqualFold(spec.Reference, pipeline.AverageReference),
		planned: make([]bool, n), good: make([]int, 0, n), bad: make([]int, 0, n),
		predictors: make([]float32, n*n/2), residuals: make([]float32, n*n/2),
		inverse: make([]float64, n*n), cross: make([]float64, n), taken: make([]bool, n),
		rows: make([][]float32, n), out: make([]float32, n*spec.Window), spare: make([]float32, spec.Window),
	}
}

// Repair returns a copy of the window with the bad channels rebuilt, which is
// valid until the next call. They must be at least one, and at most MostRepaired.
func (r *Repairer) Repair(window []float32, bad []bool) []float32 {
	if !slices.Equal(bad, r.planned) {
		r.plan(bad)
	}
	copy(r.out, window)
	good := r.rows[:len(r.good)]
	for i, c := range r.good {
		good[i] = r.row(c)
	}
	if r.averaged {
		r.subtractFromGood(r.good)
	}
	for i, c := range r.bad {
		kernel.Combine(r.row(c), good, r.predictors[i*len(good):][:len(good)])
		kernel.Combine(r.spare, good, r.residuals[i*len(good):][:len(good)])
		slices.Reverse(r.spare)
		kernel.Axpy(r.row(c), 1, r.spare)
	}
	if r.averaged {
		r.subtractFromGood(r.bad)
	}
	return r.out
}

func (r *Repairer) row(c int) []float32 { return r.out[c*r.length:][:r.length] }

// subtractFromGood shares the sum of some channels out among the good ones.
func (r *Repairer) subtractFromGood(channels []int) {
	clear(r.spare)
	for _, c := range channels {
		kernel.Axpy(r.spare, 1/float32(len(r.good)), r.row(c))
	}
	for _, c := range r.good {
		kernel.Axpy(r.row(c), -1, r.spare)
	}
}

func (r *Repairer) plan(bad []bool) {
	copy(r.planned, bad)
	r.good, r.bad = r.good[:0], r.bad[:0]
	for c, isBad := range bad {
		if isBad {
			r.bad = append(r.bad, c)
		} else {
			r.good = append(r.good, c)
		}
	}
	n := len(r.good)
	inverse := r.inverse[:n*n]
	for i, c := range r.good {
		copy(inverse[i*n:], r.withGood(c))
	}
	if r.averaged {
		for j := range n {
			centre(inverse[j:], n, n)
		}
	}
	if !invert(inverse, n, repairRidge) {
		clear(r.predictors) // the good channels never moved in training
		clear(r.residuals)
		return
	}
	if r.averaged {
		for i := range n {
			centre(inverse[i*n:], n, 1)
		}
	}
	clear(r.taken)
	for i, c := range r.bad {
		r.planChannel(c, r.predictors[i*n:][:n], r.residuals[i*n:][:n])
	}
}

func (r *Repairer) planChannel(c int, predictor, residual []float32) {
	n, cross := len(r.good), r.withGood(c)
	unexplained, donor := float64(r.covariance[c*r.channels+c]), -1
	for i := range n {
		weight := floats.Dot(r.inverse[i*n:][:n], cross)
		predictor[i], unexplained = float32(weight), unexplained-weight*cross[i]
		if !r.taken[i] && (donor < 0 || predictor[i] > predictor[donor]) {
			donor = i
		}
	}
	// A row of the inverse gives its channel's residual, with the diagonal's variance.
	r.taken[donor] = true
	row := r.inverse[donor*n:][:n]
	scale := math.Sqrt(max(0, unexplained) / row[donor])
	for i, weight := range row {
		residual[i] = float32(scale * weight)
	}
}

// withGood returns a channel's covariance with each good one, as Repair will have them.
func (r *Repairer) withGood(c int) []float64 {
	cross := r.cross[:len(r.good)]
	for i, g := range r.good {
		cross[i] = float64(r.covariance[c*r.channels+g])
	}
	if r.averaged {
		centre(cross, len(cross), 1)
	}
	return cross
}

// centre subtracts their mean from n values that lie a stride apart.
func centre(x []float64, n, stride int) {
	var mean float64
	for i := range n {
		mean += x[i*stride] / float64(n)
	}
	for i := range n {
		x[i*stride] -= mean
	}
}
