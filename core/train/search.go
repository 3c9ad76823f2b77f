package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
)

const (
	// With more folds, each fit is more like the final one. A search has as many as
	// it takes to go through foldRows, within limits.
	foldRows               = 3000
	fewestFolds, mostFolds = 3, 6
	// It sees at most this many rows, and this many values of its widest view.
	searchRows   = 8000
	searchValues = 4 << 20
	// Losses this close are a tie, which the smaller model wins.
	tie = 0.0005
	// To replace the linear SVM, a recipe must beat it by caution/√units standard
	// errors: on few units, a lead is mostly luck.
	caution = 3
)

// A Trial is how one recipe did inside a search. Its scores chose the model, so
// they flatter it: they are no estimate of its accuracy.
type Trial struct {
	Recipe Recipe `json:"recipe"`
	// Folds counts the search's folds that it was tried on before being dropped.
	Folds int `json:"folds"`
	// Loss is the mean of its error rate and half its Brier score. In a regression
	// it is the mean absolute error over the target's standard deviation.
	Loss float64 `json:"loss"`
}

// A View is how one kind of features did inside a search.
type View struct {
	Features string `json:"features"`
	// Correlation is that of its linear SVM's held-out scores with the truth.
	Correlation float64 `json:"correlation"`
	// Weight is its share of the blend, or 0 if it was left out.
	Weight float64 `json:"weight"`
}

type trial struct {
	candidate
	// outputs holds what it made of the search's rows when they were held out.
	outputs     []float32
	loss        float64
	folds, size int
	diverged    error
	// favourite is set on the likeliest trial of its kind, if that has a head start.
	favourite bool
}

// A search chooses a candidate on folds of some rows.
type search struct {
	*trainer
	rows []int
	// folds and units index the rows.
	folds []eval.Fold
	units []int
	truth *heldOutTruth
	// scarce lists the rows of classes that have too few to hold any out. Every fold trains on them.
	scarce []int
}

// trainingRows lists what a fold trains on, in order.
func (s *search) trainingRows(fold eval.Fold) []int {
	rows := append(pick(s.rows, fold.Train), s.scarce...)
	slices.Sort(rows)
	return rows
}

// A choice is what a search found. Where nothing was compared it has a candidate alone.
type choice struct {
	candidate
	trials   []Trial
	compared []View
	heldOut  *eval.Predictions
}

// choose searches for what a recipe leaves open.
func (t *trainer) choose(ctx context.Context, given Recipe, rows []int, progress *meter) (choice, error) {
	views, err := t.learnUnsupervised(ctx, rows)
	if err != nil {
		return choice{}, err
	}
	required := t.spec == nil || given.Features != ""
	likeliest := t.candidates(given, viewSets(views, required), len(rows))
	// A lone candidate needs no search, unless it is to be blended.
	blends := t.spec != nil && slices.Contains(given.kinds(), LinearSVM) && (len(views) > 1 || given.C == 0)
	if len(likeliest) == 1 && !blends && (required || len(views) == 1) {
		return choice{candidate: likeliest[0]}, nil
	}
	s, ok := t.newSearch(views, rows)
	if !ok && blends {
		return t.guessBlend(ctx, t.newBlend(given, views, len(rows)), rows, required)
	} else if !ok {
		// With too little data to compare on, the likeliest candidate is the best guess.
		return choice{candidate: likeliest[0]}, nil
	}
	var found choice
	var blended []*trial
	if blends || !required && len(views) > 1 {
		b := t.newBlend(given, views, len(s.rows))
		if blended, found.compared, err = s.tryBlend(ctx, b, required); err != nil {
			return choice{}, err
		}
		views = b.chosenViews()
	}
	progress.reach(0.3)
	var others []*trial
	for _, c := range t.candidates(given, viewSets(views, required), len(rows)) {
		if !blends || c.Model != LinearSVM {
			first := len(others) == 0 || others[len(others)-1].Model != c.Model
			others = append(others, &trial{candidate: c, outputs: make([]float32, len(s.rows)*t.outputs()), favourite: first && t.spec != nil})
		}
	}
	if !blends {
		blended = nil
	}
	if err := s.halve(ctx, others, progress); err != nil {
		return choice{}, err
	}
	trials := append(blended, others...)
	slices.SortStableFunc(trials, byStanding)
	best := s.winner(trials)
	found.candidate, found.trials = best.candidate, summarize(best, trials)
	found.heldOut = t.predictions(s.rows, s.units, best.outputs)
	return found, best.diverged
}

// learnUnsupervised gives their weights to the views that learn without the
// classes. Those cannot flatter a held-out score, so a search's folds share them.
func (t *trainer) learnUnsupervised(ctx context.Context, rows []int) ([]*view, error) {
	views := slices.Clone(t.views)
	err := each(ctx, t.Threads, len(views), func(_, i int) error {
		if !views[i].unlearnt || views[i].kind.Supervised() {
			return nil
		}
		return t.pool.run(ctx, 1, 0, func(int) error {
			views[i] = t.learn(views[i], rows)
			return nil
		})
	})
	return views, err
}

func (t *trainer) newSearch(views []*view, rows []int) (*search, bool) {
	// Each trial keeps its outputs, which with many classes cost more than the features.
	const usualTrials = 8
	widest := max(slices.MaxFunc(views, func(a, b *view) int { return a.width - b.width }).width, usualTrials*t.outputs())
	rows = pick(rows, thin(t.truth(rows), min(searchRows, max(searchValues/widest, 500))))
	var scarce []int
	// Most classes, and at least two, must be left to compare on.
	for left := t.outputs(); ; left-- {
		split, err := t.split(rows, min(max(foldRows/len(rows), fewestFolds), mostFolds), t.Seed)
		if err == nil {
			return &search{t, rows, split.Folds, split.Units, t.newHeldOutTruth(rows, slices.Max(split.Units)+1), scarce}, true
		}
		lacking, ok := errors.AsType[eval.ScarceClassError](err)
		if !ok || left <= max(2, (t.outputs()+1)/2) {
			return nil, false
		}
		rows = slices.DeleteFunc(rows, func(row int) bool {
			if t.items[row].Class == lacking.Class {
				scarce = append(scarce, row)
			}
			return t.items[row].Class == lacking.Class
		})
	}
}

// tryBlend weighs a blend, and returns it as a trial.
func (s *search) tryBlend(ctx context.Context, b *blend, required bool) ([]*trial, []View, error) {
	if err := s.scoreMembers(ctx, b); err != nil {
		return nil, nil, err
	}
	all := slices.Clone(b.views)
	t := &trial{outputs: b.weigh(s.truth, required), folds: len(s.folds)}
	t.candidate = candidate{b.recipe, b.chosenViews(), b}
	t.Features, t.loss = kindOf(t.views), s.meanLoss(t.outputs, s.folds)
	var compared []View
	for _, v := range all {
		compared = append(compared, View{Features: string(v.kind), Correlation: v.correlation})
		if slices.Contains(b.views, v) {
			compared[len(compared)-1].Weight = v.share
		}
	}
	slices.SortStableFunc(compared, func(a, b View) int { return cmp.Compare(b.Correlation, a.Correlation) })
	return []*trial{t}, compared, nil
}

// halve tries candidates on one fold after another, and goes on with the best third.
func (s *search) halve(ctx context.Context, trials []*trial, progress *meter) error {
	const fewest = 2
	alive := slices.Clone(trials)
	for f, fold := range s.folds {
		if err := s.round(ctx, alive, fold); err != nil {
			return err
		}
		for _, t := range alive {
			t.folds, t.loss = f+1, s.meanLoss(t.outputs, s.folds[:f+1])
		}
		slices.SortStableFunc(alive, byStanding)
		// Those that the others are measured against stay.
		linear, rank, kept := slices.IndexFunc(alive, isLinear), -1, max(len(alive)/3, fewest)
		alive = slices.DeleteFunc(alive, func(t *trial) bool {
			rank++
			return rank >= kept && rank != linear && !t.favourite
		})
		progress.reach(0.3 + 0.7*math.Sqrt(float64(f+1)/float64(len(s.folds))))
	}
	return nil
}

// byStanding puts those that lasted longer first, and then those with less loss.
func byStanding(a, b *trial) int {
	if (a.diverged == nil) != (b.diverged == nil) {
		if a.diverged == nil {
			return -1
		}
		return 1
	}
	return cmp.Or(b.folds-a.folds, cmp.Compare(a.loss, b.loss))
}

// round tries candidates on one fold. Those of the same views share their inputs.
func (s *search) round(ctx context.Context, trials []*trial, fold eval.Fold) error {
	rows := s.trainingRows(fold)
	for left := slices.Clone(trials); len(left) > 0; {
		views := left[0].views
		alike := func(t *trial) bool { return slices.Equal(t.views, views) }
		batch := slices.DeleteFunc(slices.Clone(left), func(t *trial) bool { return !alike(t) })
		left = slices.DeleteFunc(left, alike)
		var set *trainingSet
		var tests []float32
		err := s.pool.run(ctx, 1, 0, func(int) error {
			e, err := s.newEncoding(views, rows)
			if err == nil {
				stops := slices.ContainsFunc(batch, func(t *trial) bool { return t.stops() })
				set, tests = s.newTrainingSet(e, rows, use{stops: stops}), e.inputs(pick(s.rows, fold.Test))
			}
			return err
		})
		if err != nil {
			return err
		}
		err = each(ctx, s.Threads, len(batch), func(_, i int) error {
			return s.pool.run(ctx, 1, footprint(batch[i].Model, set.Rows(), set.Width), func(threads int) error {
				return batch[i].try(ctx, set, threads, tests, fold.Test)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// try fits the candidate, and keeps its outputs for the test rows in their places.
func (t *trial) try(ctx context.Context, set *trainingSet, threads int, tests []float32, places []int) error {
	c, err := set.fit(ctx, t.Recipe, threads, nil)
	if errors.Is(err, mlp.ErrDiverged) {
		t.diverged = err
		return nil
	} else if err != nil {
		return err
	}
	t.size = max(t.size, c.size)
	scatter(t.outputs, c.predict(tests), places)
	return nil
}

func (s *search) meanLoss(outputs []float32, folds []eval.Fold) float64 {
	var loss, weight float64
	for _, fold := range folds {
		for _, row := range fold.Test {
			loss += s.truth.weights[row] * s.truth.loss(row, outputs)
			weight += s.truth.weights[row]
		}
	}
	return loss / weight
}

func isLinear(t *trial) bool { return t.Model == LinearSVM }

// winner is the smallest of the trials that tie with the first. It gives way to the
// favourite of its kind, and then to the best linear SVM, unless it clearly beats them.
func (s *search) winner(ranked []*trial) *trial {
	best := ranked[0]
	for _, t := range ranked {
		if t.diverged == nil && t.folds == best.folds && t.loss <= ranked[0].loss+tie && t.size < best.size {
			best = t
		}
	}
	margin := caution / math.Sqrt(float64(slices.Max(s.units)+1))
	favourite := slices.IndexFunc(ranked, func(t *trial) bool { return t.favourite && t.Model == best.Model && t.diverged == nil })
	if favourite >= 0 && !s.beats(best, ranked[favourite], max(margin, 1)) {
		best = ranked[favourite]
	}
	if linear := slices.IndexFunc(ranked, isLinear); linear >= 0 && !isLinear(best) && !s.beats(best, ranked[linear], margin) {
		best = ranked[linear]
	}
	return best
}

// beats reports whether one trial's loss is below another's by so many standard
// errors of their difference, unit by unit.
func (s *search) beats(a, b *trial, margin float64) bool {
	gains, weights := make([]float64, slices.Max(s.units)+1), make([]float64, slices.Max(s.units)+1)
	for row, unit := range s.units {
		gains[unit] += s.truth.weights[row] * (s.truth.loss(row, b.outputs) - s.truth.loss(row, a.outputs))
		weights[unit] += s.truth.weights[row]
	}
	gain, units := b.loss-a.loss, float64(len(gains))
	var variance float64
	for unit, own := range gains {
		excess := own - gain*weights[unit]
		variance += excess * excess * units / (units - 1)
	}
	return gain > margin*math.Sqrt(variance)
}

// summarize lists the winner, and then the other trials in order.
func summarize(winner *trial, trials []*trial) []Trial {
	summary := []Trial{{winner.Recipe, winner.folds, winner.loss}}
	for _, t := range trials {
		if t != winner && t.diverged == nil {
			summary = append(summary, Trial{t.Recipe, t.folds, t.loss})
		}
	}
	return summary
}
