package model

import (
	"cmp"
	"context"
	"math"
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
	// A region is tried on so many windows, and blinds the model if a class falls short by so many standard errors.
	groupWindows = 36
	blindMargin  = 4
	// Of this many channels the largest minority is so near half that a model which
	// needs any one of them cannot survive its loss at random.
	manyChannels = 7
)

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
	trial.findGroups(m.Electrodes)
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
	quality.Example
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
			t.cases = append(t.cases, lossCase{e, func(w []float32) float32 { return abs(meanValue-e.Value) - abs(answer(w)[0]-e.Value) }})
		} else if class := slices.Index(m.Classes, set.Classes[e.Class]); class >= 0 {
			t.cases = append(t.cases, lossCase{e, func(w []float32) float32 { return answer(w)[class] - 1/float32(len(m.Classes)) }})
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
		margin, _ := t.margins(len(t.cases), func() []int {
			random.Shuffle(len(optional), func(i, j int) { optional[i], optional[j] = optional[j], optional[i] })
			return optional[:lost]
		})
		return margin >= 0
	}
	if channels >= manyChannels && survivesAny(most) {
		return most, nil
	}
	optional = optional[:0]
	for c := range channels {
		// One of many channels would often fall short by chance, so each has the benefit of the doubt.
		if margin, _ := t.margins(max(sparingWindows, sparingBudget/channels), func() []int { return []int{c} }); margin >= -1 {
			optional = append(optional, c)
		} else {
			essential = append(essential, c)
		}
	}
	return sort.Search(min(most, len(optional)), func(i int) bool { return i > 0 && !survivesAny(i+1) }), essential
}

// findGroups takes away one region of the head after another, since neighbours
// often fail together. If that blinds the model to a class, it finds the few that matter.
func (t *lossTrial) findGroups(e *Electrodes) {
	blinds := func(lost []int) bool {
		_, worst := t.margins(groupWindows, func() []int { return lost })
		return worst < -blindMargin
	}
	tried := make([]bool, len(t.bad))
	for c := range tried {
		if tried[c] || slices.Contains(e.Essential, c) || e.Spare < 2 {
			continue
		}
		region := e.neighbours(c)[:e.Spare]
		for _, near := range region[:(len(region)+1)/2] {
			tried[near] = true
		}
		clear(t.bad)
		for _, near := range region {
			t.bad[near] = true
		}
		if !e.spares(t.bad, len(region)) || !blinds(region) {
			continue
		}
		// The farthest are given back while that does not help.
		e.Groups = append(e.Groups, region[:1+sort.Search(len(region)-1, func(last int) bool { return blinds(region[:last+1]) })])
	}
}

// neighbours orders the channels that are not essential by their correlation with one, which comes first.
func (e *Electrodes) neighbours(channel int) (order []int) {
	n := int(math.Sqrt(float64(len(e.Covariance))))
	for c := range n {
		if c != channel && !slices.Contains(e.Essential, c) {
			order = append(order, c)
		}
	}
	likeness := func(c int) float64 {
		return float64(e.Covariance[channel*n+c]) / math.Sqrt(float64(e.Covariance[c*n+c]))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(likeness(b), likeness(a)) })
	return slices.Insert(order, 0, channel)
}

// margins tries some windows, each without the channels that lose gives. It returns by
// how many standard errors their skill is above sparedSkill of what it was, and the
// least of that for any class.
func (t *lossTrial) margins(windows int, lose func() []int) (overall, worst float64) {
	var excesses []float64
	byClass := map[int][]float64{}
	for i, c := range t.cases[:min(windows, len(t.cases))] {
		clear(t.bad)
		for _, channel := range lose() {
			t.bad[channel] = true
		}
		if i == len(t.intact) {
			t.intact = append(t.intact, c.skill(c.Window))
		}
		excess := float64(c.skill(t.repairer.Repair(c.Window, t.bad)) - sparedSkill*t.intact[i])
		excesses, byClass[c.Class] = append(excesses, excess), append(byClass[c.Class], excess)
		if overall = standardScore(excesses); i+1 >= fewestWindows && overall > clearMargin {
			break
		}
	}
	for _, own := range byClass {
		if score := standardScore(own); len(own) >= fewestWindows/2 && score < worst {
			worst = score
		}
	}
	return overall, worst
}

// standardScore is the mean over its standard error, or NaN.
func standardScore(x []float64) float64 {
	mean, deviation := stat.MeanStdDev(x, nil)
	return mean / stat.StdErr(deviation, float64(len(x)))
}

func abs(x float32) float32 { return max(x, -x) }
