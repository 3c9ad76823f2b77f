package study

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/train"
)

// The slides state neither C nor the scaling, so validation chooses among these.
var (
	svmCosts = []float64{1, 10, 100, 1000}
	scalings = map[string]scaling{standardised: standardise, withCopies: standardiseWithCopies, ranged: unitRange}
)

const (
	standardised = "standardised"
	withCopies   = "standardised with copies"
	ranged       = "from −1 to 1"
)

// A setting is one candidate. An MLP has no C.
type setting struct {
	Scaling string  `json:"scaling"`
	C       float64 `json:"c,omitempty"`
}

func (s setting) String() string {
	if s.C == 0 {
		return s.Scaling
	}
	return fmt.Sprintf("%s, C = %g", s.Scaling, s.C)
}

// tuneAndTest scores a classifier on each split, with the setting that the split's training rows chose.
func (r *runner) tuneAndTest(ctx context.Context, stage string, d *Data, splits []split, classifier classifierTrial) (meanScores, error) {
	var trials []classifierTrial
	var chosen []setting
	for repeat, s := range splits {
		trial := classifier
		trial.Seed = r.seed(repeat)
		best, err := r.tune(ctx, fmt.Sprintf("%s, validation %d of %d", stage, repeat+1, len(splits)), d, s, trial)
		if err != nil {
			return meanScores{}, err
		}
		if trial.Task, err = d.task(s, scalings[best.Scaling]); err != nil {
			return meanScores{}, err
		}
		trial.C, trial.Units = best.C, s.testUnits()
		trials, chosen = append(trials, trial), append(chosen, best)
	}
	runs, err := runAll(ctx, r, stage, trials)
	if err != nil {
		return meanScores{}, err
	}
	scores := meanScoresOf(runs)
	scores.Settings = chosen
	return scores, nil
}

// tune never sees the split's test rows. Of equally good settings it takes the first.
func (r *runner) tune(ctx context.Context, stage string, d *Data, s split, trial classifierTrial) (setting, error) {
	costs := svmCosts
	if trial.Model == train.MLP {
		costs = []float64{0}
	}
	inner, err := d.validation(s, trial.Seed)
	if err != nil {
		r.notef("%s has too few training rows to validate on, so its features are standardised and C is %g.", d.Name, svmCosts[0])
		return setting{standardised, costs[0]}, nil
	}
	names := []string{standardised, ranged}
	if len(slices.Compact(slices.Clone(inner.Train))) < len(inner.Train) {
		names = append(names, withCopies)
	}
	var trials []classifierTrial
	var settings []setting
	for _, name := range names {
		if trial.Task, err = d.task(inner, scalings[name]); err != nil {
			return setting{}, err
		}
		for _, c := range costs {
			trial.C, trial.Validation = c, true
			trials, settings = append(trials, trial), append(settings, setting{name, c})
		}
	}
	runs, err := runAll(ctx, r, stage, trials)
	return settings[floats.MaxIdx(each(runs, outcome.accuracy))], err
}
