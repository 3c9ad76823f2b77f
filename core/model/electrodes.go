package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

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
	// A trial may end after so many windows, if it is so many standard errors clear.
	fewestWindows = 12
	clearMargin   = 2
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

// fitElectrodes finds what the model can spare by trying: windows of the set are
// classified without each channel, and without some at random.
func (m *Model) fitElectrodes(ctx context.Context, set *dataset.Set, heldOut *HeldOut) error {
	if m.Electrodes = nil; m.Pipeline == nil {
		return nil
	}
	examples, err := quality.Sample(ctx, *m.Pipeline, set)
	covariance := quality.NewCovariance(examples, *m.Pipeline)
	if err != nil || covariance == nil {
		return err
	}
	trial := &lossTrial{repairer: quality.NewRepairer(*m.Pipeline, covariance), bad: make([]bool, m.Pipeline.Channels)}
	if heldOut.ModelOf != nil {
		err = trial.addCases(set, examples, heldOut.ModelOf)
	}
	if err == nil && len(trial.cases) < fewestWindows {
		trial.cases = nil
		err = trial.addCases(set, examples, func(int, float64, float64) *Model { return m })
	}
	if err != nil {
		return err
	}
	m.Electrodes = &Electrodes{Covariance: covariance}
	m.Electrodes.Spare, m.Electrodes.Essential = trial.findSpare()
	return ctx.Err()
}

// A lossTrial compares skill on windows with and without some channels.
type lossTrial struct {
	cases    []lossCase
	repairer *quality.Repairer
	bad      []bool
	// intact holds the skill on the first cases with all their channels.
	intact []float32
}

type lossCase struct {
	window []float32
	// skill is how much better than a guess the answer is, on the window or a repair of it.
	skill func(window []float32) float32
}

// addCases gives each example to the model that is to answer for it.
func (t *lossTrial) addCases(set *dataset.Set, examples []quality.Example, modelOf func(recording int, start, end float64) *Model) (err error) {
	var meanValue float32
	for _, e := range examples {
		meanValue += e.Value / float32(len(examples))
	}
	answerers := map[*Model]func([]float32) []float32{}
	for _, e := range examples {
		m := modelOf(e.Recording, e.Start, e.End)
		if m == nil {
			continue
		}
		if answerers[m] == nil {
			if answerers[m], err = m.newAnswerer(); err != nil {
				return err
			}
		}
		answer := answerers[m]
		if m.Target != "" {
			t.cases = append(t.cases, lossCase{e.Window, func(w []float32) float32 { return abs(meanValue-e.Value) - abs(answer(w)[0]-e.Value) }})
		} else if class := slices.Index(m.Classes, set.Classes[e.Class]); class >= 0 {
			t.cases = append(t.cases, lossCase{e.Window, func(w []float32) float32 { return answer(w)[class] - 1/float32(len(m.Classes)) }})
		}
	}
	return nil
}

// newAnswerer returns a function from one filtered window to the classifier's outputs.
func (m *Model) newAnswerer() (func(window []float32) []float32, error) {
	extractor, err := m.Pipeline.NewExtractor()
	runner, row, outputs := m.NewRunner(), make([]float32, m.Width()), make([]float32, m.Classifier.Outputs())
	return func(window []float32) []float32 {
		extractor.Reset()
		extractor.Extract(row, window)
		runner.run(outputs, row)
		return outputs
	}, err
}

func (t *lossTrial) findSpare() (spare int, essential []int) {
	channels, random := len(t.bad), rand.New(rand.NewPCG(1, 1))
	optional, most := random.Perm(channels), quality.MostRepaired(channels)
	survivesAny := func(lost int) bool {
		return t.margin(len(t.cases), func() []int {
			random.Shuffle(len(optional), func(i, j int) { optional[i], optional[j] = optional[j], optional[i] })
			return optional[:lost]
		}) >= 0
	}
	if channels >= manyChannels && survivesAny(most) {
		return most, nil
	}
	optional = optional[:0]
	for c := range channels {
		// One of many channels would often fall short by chance, so each has the benefit of the doubt.
		if t.margin(max(sparingWindows, sparingBudget/channels), func() []int { return []int{c} }) >= -1 {
			optional = append(optional, c)
		} else {
			essential = append(essential, c)
		}
	}
	return sort.Search(min(most, len(optional)), func(i int) bool { return i > 0 && !survivesAny(i+1) }), essential
}

// margin tries some windows, each without the channels that lose gives. It returns by
// how many standard errors their skill is above sparedSkill of what it was, or NaN.
func (t *lossTrial) margin(windows int, lose func() []int) (margin float64) {
	var excesses []float64
	for i, c := range t.cases[:min(windows, len(t.cases))] {
		clear(t.bad)
		for _, channel := range lose() {
			t.bad[channel] = true
		}
		if i == len(t.intact) {
			t.intact = append(t.intact, c.skill(c.window))
		}
		excesses = append(excesses, float64(c.skill(t.repairer.Repair(c.window, t.bad))-sparedSkill*t.intact[i]))
		mean, deviation := stat.MeanStdDev(excesses, nil)
		if margin = mean / stat.StdErr(deviation, float64(i+1)); i+1 >= fewestWindows && margin > clearMargin {
			break
		}
	}
	return margin
}

func abs(x float32) float32 { return max(x, -x) }
