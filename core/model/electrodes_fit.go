package model

import (
	"cmp"
	"context"
	"iter"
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
	groupWindows   = 36
	blindMargin    = 4
	fewestPerClass = 3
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

// findGroups takes away one region of the head after another, since neighbours
// often fail together. If that blinds the model to a class, it finds the few that matter.
func (t *lossTrial) findGroups(e *Electrodes) {
	tried := make([]bool, len(t.bad))
	for c := range tried {
		if tried[c] || slices.Contains(e.Essential, c) || e.Spare < 2 {
			continue
		}
		region := e.neighbours(c)[:e.Spare]
		for _, near := range region[:(len(region)+1)/2] {
			tried[near] = true
		}
		if t.markBad(region); !e.spares(t.bad, len(region)) || !t.blinds(region) {
			continue
		}
		// The farthest are given back while that does not help.
		e.Groups = append(e.Groups, region[:1+sort.Search(len(region)-1, func(last int) bool { return t.blinds(region[:last+1]) })])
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

// excesses classifies up to so many windows, each without the channels that lose gives. After each, it
// yields by how much their skill has been above sparedSkill of what it was: all, and class by class.
func (t *lossTrial) excesses(windows int, lose func() []int) iter.Seq2[[]float64, map[int][]float64] {
	return func(yield func([]float64, map[int][]float64) bool) {
		var all []float64
		byClass := map[int][]float64{}
		for i, c := range t.cases[:min(windows, len(t.cases))] {
			t.markBad(lose())
			if i == len(t.intact) {
				t.intact = append(t.intact, c.skill(c.Window))
			}
			excess := float64(c.skill(t.repairer.Repair(c.Window, t.bad)) - sparedSkill*t.intact[i])
			all, byClass[c.Class] = append(all, excess), append(byClass[c.Class], excess)
			if !yield(all, byClass) {
				return
			}
		}
	}
}

func (t *lossTrial) markBad(channels []int) {
	clear(t.bad)
	for _, c := range channels {
		t.bad[c] = true
	}
}

// margin is by how many standard errors the model survives a loss.
func (t *lossTrial) margin(windows int, lose func() []int) (margin float64) {
	for all := range t.excesses(windows, lose) {
		if margin = standardScore(all); len(all) >= fewestWindows && margin > clearMargin {
			break
		}
	}
	return margin
}

// blinds reports whether a loss plainly takes away most of the skill on some class.
func (t *lossTrial) blinds(lost []int) (blind bool) {
	for all, byClass := range t.excesses(groupWindows, func() []int { return lost }) {
		var worst float64
		for _, own := range byClass {
			if score := standardScore(own); len(own) >= fewestPerClass && score < worst {
				worst = score
			}
		}
		if len(all) >= max(fewestWindows, 2*fewestPerClass*len(byClass)) && worst > -clearMargin {
			return false
		}
		blind = worst < -blindMargin
	}
	return blind
}

// standardScore is the mean over its standard error, or NaN.
func standardScore(x []float64) float64 {
	mean, deviation := stat.MeanStdDev(x, nil)
	return mean / stat.StdErr(deviation, float64(len(x)))
}

func abs(x float32) float32 { return max(x, -x) }
