package model

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// Channels can be spared if the model keeps this share of its lead over guessing without them.
	sparedSkill = 0.7
	// The trials without each channel in turn classify about sparingBudget windows in
	// all, and at least sparingWindows each.
	sparingBudget  = 384
	sparingWindows = 16
	// A trial ends after so many windows if they lose nothing. The more it has
	// seen, the nearer to sparedSkill it may end.
	fewestWindows = 6
	// Of this many channels the largest minority is so near half that a model which
	// needs any one of them cannot survive its loss at random.
	manyChannels = 7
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
// the set without each channel, and without some at random.
func (m *Model) fitElectrodes(ctx context.Context, set *dataset.Set) error {
	if m.Electrodes = nil; m.Pipeline == nil {
		return nil
	}
	channels := m.Pipeline.Channels
	examples, err := quality.Sample(ctx, *m.Pipeline, set)
	e := &Electrodes{Covariance: quality.NewCovariance(examples, *m.Pipeline)}
	if err != nil || e.Covariance == nil {
		return err
	}
	if m.Target == "" {
		// The set may have other classes than the model, or another order.
		for i, example := range examples {
			examples[i].Class = slices.Index(m.Classes, set.Classes[example.Class])
		}
		examples = slices.DeleteFunc(examples, func(e quality.Example) bool { return e.Class < 0 })
	}
	trial, err := m.newLossTrial(examples, e.Covariance)
	if err != nil {
		return err
	}
	optional := make([]int, channels)
	for c := range optional {
		optional[c] = c
	}
	random := rand.New(rand.NewPCG(1, 1))
	survivesAny := func(lost int) bool {
		return trial.survives(len(examples), func() []int {
			random.Shuffle(len(optional), func(i, j int) { optional[i], optional[j] = optional[j], optional[i] })
			return optional[:lost]
		})
	}
	m.Electrodes = e
	if e.Spare = quality.MostRepaired(channels); channels >= manyChannels && survivesAny(e.Spare) {
		return nil
	}
	optional = optional[:0]
	for c := range channels {
		if trial.survives(max(sparingWindows, sparingBudget/channels), func() []int { return []int{c} }) {
			optional = append(optional, c)
		} else {
			e.Essential = append(e.Essential, c)
		}
	}
	most := min(e.Spare, len(optional))
	e.Spare = sort.Search(most, func(i int) bool { return i > 0 && !survivesAny(i+1) })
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
		if i == len(t.intact) {
			t.intact = append(t.intact, t.skill(example.Window, example))
		}
		intact += t.intact[i]
		repaired += t.skill(t.repairer.Repair(example.Window, t.bad), example)
		enough := sparedSkill + (1-sparedSkill)*math.Sqrt(fewestWindows/float64(i+1))
		if i+1 >= fewestWindows && intact > 0 && repaired >= float32(enough)*intact {
			return true
		}
	}
	return intact > 0 && repaired >= sparedSkill*intact
}

func abs(x float32) float32 { return max(x, -x) }
