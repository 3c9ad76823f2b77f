package interchange

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
)

// A Score is how an imported model did on the data that came with it. It is empty
// if they had no labels that the model knows.
type Score struct {
	Accuracy *float64 `json:"accuracy,omitempty"`
	MAE      *float64 `json:"mae,omitempty"`
}

// Check takes from a set the names of columns and classes that the file lacked,
// and scores the model on it. It fails if the outputs are plainly misnamed.
func (a *Imported) Check(ctx context.Context, set *dataset.Set, note func(string, ...any)) (Score, error) {
	if t := set.Table; t != nil && a.Pipeline == nil && a.Columns == nil && t.Width == a.Width() {
		a.Columns = t.Columns
	}
	if a.Target != "" {
		return a.scoreValues(ctx, set)
	}
	unknown := func(class string) bool { return !slices.Contains(a.Classes, class) }
	if a.numbered && len(set.Classes) == len(a.Classes) && slices.ContainsFunc(set.Classes, unknown) {
		a.Classes = slices.SortedFunc(slices.Values(set.Classes), files.CompareLabels)
		note("the file names no classes, so its outputs are taken to be those of DATA in sorted order, %q; --classes says otherwise", a.Classes)
		if err := model.CheckClasses(a.Classes); err != nil {
			return Score{}, err
		}
	}
	if i := slices.IndexFunc(set.Classes, unknown); i >= 0 {
		note("the model is not scored on DATA, whose class %q is not among its own, %q", set.Classes[i], a.Classes)
		return Score{}, nil
	}
	return a.scoreClasses(ctx, set, note)
}

func (a *Imported) scoreValues(ctx context.Context, set *dataset.Set) (Score, error) {
	if set.Target == "" {
		return Score{}, nil
	}
	var sum, count float64
	err := a.Walk(ctx, set, model.Smoothing{}, func(v *model.Visit) error {
		if miss := math.Abs(float64(v.Value - v.TrueValue)); v.Truth != dataset.Unlabelled && miss < math.Inf(1) {
			sum, count = sum+miss, count+1
		}
		return nil
	})
	if count == 0 {
		return Score{}, err
	}
	return Score{MAE: new(sum / count)}, err
}

func (a *Imported) scoreClasses(ctx context.Context, set *dataset.Set, note func(string, ...any)) (Score, error) {
	// counts has a row for each output, and a column for each true class.
	counts, names, total := make([][]int, len(a.Classes)), make([]int, len(a.Classes)), 0
	for output := range counts {
		counts[output], names[output] = make([]int, len(a.Classes)), output
	}
	err := a.Walk(ctx, set, model.Smoothing{}, func(v *model.Visit) error {
		if v.Truth != dataset.Unlabelled {
			counts[v.Class][slices.Index(a.Classes, set.Classes[v.Truth])]++
			total++
		}
		return nil
	})
	if err != nil || total == 0 {
		return Score{}, err
	}
	accuracy := func() (share float64) {
		for output, class := range names {
			share += float64(counts[output][class]) / float64(total)
		}
		return min(share, 1)
	}
	given := accuracy()
	improveNames(names, counts)
	// One class alone cannot tell misnamed outputs from a model that fails on it.
	if best := accuracy(); len(set.Classes) > 1 && plainlyBetter(best, given, total) {
		var order []string
		for _, output := range a.order {
			order = append(order, a.Classes[names[output]])
		}
		err := fmt.Errorf("it is %.0f%% accurate on DATA, and would be %.0f%% with --classes %s", 100*given, 100*best, strings.Join(order, ","))
		if !a.named {
			return Score{}, err
		}
		note("warning: %v", err)
	}
	return Score{Accuracy: &given}, nil
}

// improveNames swaps the classes of two outputs for as long as that gains anything.
func improveNames(names []int, counts [][]int) {
	for improved := true; improved; {
		improved = false
		for i := range names {
			for j := range i {
				if counts[i][names[j]]+counts[j][names[i]] > counts[i][names[i]]+counts[j][names[j]] {
					names[i], names[j], improved = names[j], names[i], true
				}
			}
		}
	}
}

// plainlyBetter reports whether a gain in accuracy is beyond both chance and the
// luck of a weak model on a few recordings: whether it is three standard errors,
// and halves the mistakes.
func plainlyBetter(best, given float64, windows int) bool {
	// Only a window that one of the two gets wrong can tell them apart.
	telling := min(best+given, 2-best-given)
	return best-given > 3*math.Sqrt(telling/float64(windows)) && 1-best < (1-given)/2
}
