package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// Channels can be spared if the model keeps this share of its lead over guessing without them.
	sparedSkill = 0.7
	// The trials of losing channels classify about sparingBudget windows in all,
	// and at least sparingWindows each.
	sparingBudget  = 1024
	sparingWindows = 24
)

// Electrodes is what a model knows of how its channels depend on each other.
type Electrodes struct {
	Covariance quality.Covariance `json:"-"`
	// Spare is how many bad channels the model goes on deciding without, provided
	// that none of them is Essential.
	Spare     int   `json:"spare"`
	Essential []int `json:"essential,omitempty"`
}

func (e *Electrodes) validate(channels int) error {
	outside := func(c int) bool { return c < 0 || c >= channels }
	if e.Spare < 0 || e.Spare > quality.MostRepaired(channels) || slices.ContainsFunc(e.Essential, outside) {
		return errors.New("the channels that the model can spare are not among its own")
	}
	return e.Covariance.Validate(channels)
}

// spares reports whether the model can decide without a window's bad channels. e may be nil.
func (e *Electrodes) spares(f *quality.Findings) bool {
	return e != nil && f.BadCount <= e.Spare && !slices.ContainsFunc(e.Essential, func(c int) bool { return f.Bad[c] })
}

// fitElectrodes finds what the model can spare by trying: it classifies windows of
// the set without each channel, and then without more and more at random.
func (m *Model) fitElectrodes(ctx context.Context, set *dataset.Set) error {
	if m.Electrodes = nil; m.Pipeline == nil {
		return nil
	}
	channels := m.Pipeline.Channels
	examples, err := quality.Sample(ctx, *m.Pipeline, set)
	e := &Electrodes{Covariance: quality.NewCovariance(examples, channels)}
	if err != nil || e.Covariance == nil {
		return err
	}
	trial, err := m.newLossTrial(examples, e.Covariance)
	if err != nil {
		return err
	}
	var optional []int
	for c := range channels {
		if trial.survives(max(sparingWindows, sparingBudget/2/channels), func() []int { return []int{c} }) {
			optional = append(optional, c)
		} else {
			e.Essential = append(e.Essential, c)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	// Spare stays a number that the model survives, and tooMany one that it does not.
	e.Spare = min(1, len(optional))
	for tooMany := min(quality.MostRepaired(channels), len(optional)) + 1; e.Spare+1 < tooMany && ctx.Err() == nil; {
		lost := (e.Spare + tooMany) / 2
		draw := func() []int {
			random.Shuffle(len(optional), func(i, j int) { optional[i], optional[j] = optional[j], optional[i] })
			return optional[:lost]
		}
		if trial.survives(len(examples), draw) {
			e.Spare = lost
		} else {
			tooMany = lost
		}
	}
	m.Electrodes = e
	return ctx.Err()
}

// A lossTrial compares a model's skill on windows with and without some channels.
type lossTrial struct {
	examples []quality.Example
	repairer *quality.Repairer
	// skill is how much better than a guess the model's answer on a window is.
	skill  func(window []float32, truth quality.Example) float32
	intact []float32
	bad    []bool
}

func (m *Model) newLossTrial(examples []quality.Example, covariance quality.Covariance) (*lossTrial, error) {
	extractor, err := m.Pipeline.NewExtractor()
	if err != nil {
		return nil, err
	}
	var meanValue float32
	for _, example := range examples {
		meanValue += example.Value / float32(len(examples))
	}
	runner, row, outputs := m.NewRunner(), make([]float32, m.Width()), make([]float32, m.Classifier.Outputs())
	t := &lossTrial{examples: examples, repairer: quality.NewRepairer(*m.Pipeline, covariance), bad: make([]bool, m.Pipeline.Channels)}
	t.skill = func(window []float32, truth quality.Example) float32 {
		extractor.Reset()
		extractor.Extract(row, window)
		if runner.run(outputs, row); m.Target != "" {
			return abs(meanValue-truth.Value) - abs(outputs[0]-truth.Value)
		}
		return outputs[truth.Class] - 1/float32(len(outputs))
	}
	for _, example := range examples {
		t.intact = append(t.intact, t.skill(example.Window, example))
	}
	return t, nil
}

// survives tries some windows, each without the channels that lose gives.
func (t *lossTrial) survives(windows int, lose func() []int) bool {
	var intact, repaired float32
	for i, example := range t.examples[:min(windows, len(t.examples))] {
		clear(t.bad)
		for _, c := range lose() {
			t.bad[c] = true
		}
		intact += t.intact[i]
		repaired += t.skill(t.repairer.Repair(example.Window, t.bad), example)
	}
	return intact > 0 && repaired >= sparedSkill*intact
}

func abs(x float32) float32 { return max(x, -x) }
