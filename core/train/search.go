package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
)

const (
	searchFolds = 3
	// A search sees at most this many rows, and this many values of its widest view.
	searchRows   = 24000
	searchValues = 4 << 20
	// Candidates are dropped only once this many units have been tested.
	decisiveUnits = 30
	// Losses this close are a tie, which the smaller model wins.
	tie = 0.0005
	// The likeliest candidate starts ahead by the loss of this much of one unit.
	// On few units the best of many is mostly the luckiest, and does worse afresh.
	headStart = 0.6
	// Fewer units than this give no greater head start.
	fewestUnits = 8
)

// A Trial is how one recipe did inside a search. Its scores chose the model, so
// they flatter it: they are no estimate of its accuracy.
type Trial struct {
	Recipe Recipe `json:"recipe"`
	// Folds counts the search's folds that it was tried on before being dropped.
	Folds int `json:"folds"`
	// Loss is the mean of its error rate and half its Brier score.
	Loss float64 `json:"loss"`
}

type trial struct {
	candidate
	loss, weight float64
	// lead is its head start.
	lead        float64
	folds, size int
	diverged    error
}

func (t *trial) mean() float64 {
	if t.diverged != nil {
		return math.Inf(1)
	}
	return t.loss / t.weight
}

// standing stops at 0, so that no head start outranks a smaller model without fault.
func (t *trial) standing() float64 { return max(t.mean()-t.lead, 0) }

// search picks a candidate by successive halving on folds of the given rows.
func (j *job) search(ctx context.Context, candidates []candidate, rows []int, progress *meter) (candidate, []Trial, error) {
	if len(candidates) == 1 {
		return candidates[0], nil, nil
	}
	widest := slices.MaxFunc(candidates, func(a, b candidate) int { return a.view.width - b.view.width }).view.width
	rows = pick(rows, thin(pick(j.items, rows), len(j.classes), min(searchRows, max(searchValues/widest, 500))))
	split, err := j.split(rows, searchFolds)
	if err != nil {
		// With too little data to compare on, the likeliest candidate is the best guess.
		return candidates[0], nil, nil
	}
	trials := make([]*trial, len(candidates))
	for i, c := range candidates {
		trials[i] = &trial{candidate: c}
	}
	weights := slices.Repeat([]float64{1}, len(j.classes))
	if !j.Unbalanced {
		weights = balance(j.truth(rows), len(j.classes))
	}
	ranked := slices.Clone(trials)
	alive, units := ranked, evidence(j.truth(rows), split.Units)
	for f, fold := range split.Folds {
		if err := j.round(ctx, alive, fold, weights); err != nil {
			return candidate{}, nil, err
		}
		favoured := j.favourite(trials, split.Kind, unmixed(j.truth(rows), split.Units))
		for _, t := range alive {
			if t.lead = 0; t == favoured {
				t.lead = headStart / float64(max(units, fewestUnits))
			}
		}
		// Those dropped stay behind, so that all end up in order.
		slices.SortStableFunc(alive, func(a, b *trial) int { return cmp.Compare(a.mean()-a.lead, b.mean()-b.lead) })
		if units*(f+1) >= decisiveUnits*len(split.Folds) {
			alive = alive[:min(len(alive), max(len(alive)/3, 3))]
		}
		progress.reach(math.Sqrt(float64(f+1) / float64(len(split.Folds))))
	}
	return winner(alive).candidate, summarize(ranked), alive[0].diverged
}

// favourite is the trial that is likeliest to win on new data: the first with
// the features that suit the task. Spatial features carry over between wearers.
// Within a wearer each channel's own features serve best. If they find little
// where each recording has one class, the recordings differ as wearers do;
// elsewhere the classes differ between channels, as in motor imagery.
func (j *job) favourite(trials []*trial, split eval.Kind, unmixed bool) *trial {
	const little = 2.0 / 3 // of the loss of guessing
	guessing := 0.75 * (1 - 1/float64(len(j.classes)))
	suited := trials[0].Features
	findsLittle := trials[0].mean() > little*guessing
	if split == eval.ByGroup || findsLittle && split == eval.ByRecording && unmixed {
		suited = features.Spatial
	} else if findsLittle {
		suited = features.Covariance
	}
	first := trials[max(0, slices.IndexFunc(trials, func(t *trial) bool { return t.Features == suited }))]
	// Thousands of windows of a few channels repay a curved boundary.
	for _, t := range trials {
		if t.view == first.view && t.Features == features.EEG && t.Model == RBFSVM && j.dense(t.view) {
			return t
		}
	}
	return first
}

// evidence is the number of units, but at most what it would be if every class
// were in as few as the rarest.
func evidence(truth, units []int) int {
	holders := make([]int, slices.Max(truth)+1)
	seen := map[[2]int]bool{}
	for i, class := range truth {
		if pair := [2]int{class, units[i]}; !seen[pair] {
			seen[pair] = true
			holders[class]++
		}
	}
	return min(slices.Max(units)+1, slices.Min(holders)*len(holders))
}

// unmixed reports whether each unit holds one class alone.
func unmixed(truth, units []int) bool {
	classOf := map[int]int{}
	for i, unit := range units {
		if class, seen := classOf[unit]; seen && class != truth[i] {
			return false
		}
		classOf[unit] = truth[i]
	}
	return true
}

// winner is the smallest of the trials that tie with the first.
func winner(ranked []*trial) *trial {
	best := ranked[0]
	for _, t := range ranked {
		if t.standing() <= ranked[0].standing()+tie && t.size < best.size {
			best = t
		}
	}
	return best
}

func summarize(trials []*trial) (summary []Trial) {
	for _, t := range trials {
		if t.diverged == nil {
			summary = append(summary, Trial{t.Recipe, t.folds, t.mean()})
		}
	}
	return summary
}

// round tries candidates on one fold. Those of a view share its transform.
func (j *job) round(ctx context.Context, trials []*trial, fold eval.Fold, weights []float64) error {
	truth := j.truth(fold.Test)
	for _, v := range j.views {
		batch := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.view != v })
		if len(batch) == 0 {
			continue
		}
		var l *lesson
		var tests []float32
		err := j.pool.run(ctx, 1, 0, func(int) (err error) {
			if l, err = j.newLesson(v, fold.Train, use{stops: true}); err == nil {
				tests = l.inputs(v, fold.Test)
			}
			return err
		})
		if err != nil {
			return err
		}
		err = each(ctx, j.pool.threads, len(batch), func(_, i int) error {
			return j.pool.run(ctx, 1, footprint(batch[i].Model, l.Rows(), l.Width), func(threads int) error {
				return batch[i].try(ctx, l, threads, tests, truth, weights)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// try fits the candidate and adds its loss on the test rows. Errors alone tie
// too often on few rows, so the Brier score counts as much.
func (t *trial) try(ctx context.Context, l *lesson, threads int, tests []float32, truth []int, weights []float64) error {
	f, err := l.learn(ctx, t.Recipe, threads, nil)
	if errors.Is(err, mlp.ErrDiverged) {
		t.diverged = err
		return nil
	} else if err != nil {
		return err
	}
	t.folds, t.size = t.folds+1, max(t.size, f.size)
	probabilities := l.predict(f, tests)
	for i, class := range truth {
		row := settle(probabilities[i*l.classes:][:l.classes])
		brier := 1 - 2*float64(row[class])
		for _, p := range row {
			brier += float64(p) * float64(p)
		}
		loss := brier / 4
		if eval.Label(row) != class {
			loss += 0.5
		}
		t.loss, t.weight = t.loss+weights[class]*loss, t.weight+weights[class]
	}
	return nil
}

// settle makes probabilities equal if they overflowed, as a live model does.
func settle(row []float32) []float32 {
	if math.IsNaN(float64(slices.Max(row))) {
		for class := range row {
			row[class] = 1 / float32(len(row))
		}
	}
	return row
}
