package study

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/train"
)

var comparisonStudy = Study{
	Name: "svm-vs-mlp", title: "An RBF SVM against an MLP", paper: slidesPaper, run: runComparison,
	defaults: Settings{Repeats: 5, Epochs: 60, Rows: 13800, Rate: 0.003},
	quick:    Settings{Repeats: 2, Epochs: 10, Rows: 900},
}

// The slides test on three rows in ten.
const testedParts, allParts = 3, 10

type comparisonFindings struct {
	Summary
	Classes     []string `json:"classes"`
	HiddenUnits int      `json:"hidden_units"`
	// Projected is the accuracy of a linear SVM on three principal components, by the slides' protocol.
	Projected   estimate   `json:"projected_accuracy"`
	Slides      comparison `json:"slides"`
	ByRecording comparison `json:"by_recording"`

	// PCARows is how many of the data's rows the components were taken from.
	PCARows int `json:"pca_rows"`

	// sampled is set if some of the data's rows are left out.
	onSlidesData, sampled bool
	projection            []page.Chart
}

// A comparison is both classifiers under one protocol, with a new split for each repeat.
type comparison struct {
	Split       eval.Kind `json:"split"`
	SVMAccuracy float64   `json:"svm_accuracy"`
	MLPAccuracy float64   `json:"mlp_accuracy"`
	HiddenUnits int       `json:"hidden_units"`
	// Copied is the share of the test rows that were also trained on.
	Copied float64    `json:"copied_share"`
	SVM    meanScores `json:"svm"`
	MLP    meanScores `json:"mlp"`
	// Activity is the first MLP's mean hidden outputs, with a row for each class.
	Activity [][]float64 `json:"hidden_activity"`
}

// meanScores are one classifier's results over the repeats.
type meanScores struct {
	Training estimate `json:"training_accuracy"`
	Test     estimate `json:"test_accuracy"`
	Balanced estimate `json:"balanced_accuracy"`
	// Settings holds what validation chose in each split.
	Settings []setting `json:"settings"`
	// Interval and RecallIntervals hold the mean bounds of one split's 95 % interval.
	Interval        eval.Interval   `json:"interval"`
	RecallIntervals []eval.Interval `json:"recall_intervals"`
	// Confusion holds the share of each true class that got each label.
	Confusion [][]float64 `json:"confusion"`

	runs []outcome
}

func runComparison(ctx context.Context, r *runner) (findings, error) {
	d := r.data[0]
	f := &comparisonFindings{Classes: d.Classes, onSlidesData: d.slides}
	var leaky, grouped []split
	for repeat := range r.Repeats {
		s, err := d.holdOut(testedParts, allParts, r.seed(repeat))
		if err != nil {
			return nil, err
		}
		copied := d.shuffleWithCopies(r.seed(repeat))
		f.sampled = d.excerpt || len(copied.Train)+len(copied.Test) > r.Rows
		grouped = append(grouped, d.subsample(s, r.Rows))
		leaky = append(leaky, d.subsample(copied, r.Rows))
	}
	r.describe(d, leaky[0])
	r.describe(d, grouped[0])
	if d.slides {
		r.notef("The slides' tumour class is not one. It is EEG from inside the skull of patients with epilepsy, between their seizures.")
	}
	err := f.project(ctx, r, slices.Concat(grouped[0].Train, grouped[0].Test), leaky)
	if err != nil {
		return nil, err
	}
	if f.Slides, err = r.compare(ctx, "The slides' split", d, leaky, f.HiddenUnits); err != nil {
		return nil, err
	}
	f.ByRecording, err = r.compare(ctx, "Split by "+grouped[0].kind.Noun(), d, grouped, f.HiddenUnits)
	return f, err
}

// shuffleWithCopies is the slides' protocol: it repeats rows until the classes
// are of one size, and then deals them at random, so that copies and neighbours
// of the test rows are trained on.
func (d *Data) shuffleWithCopies(seed uint64) split {
	byClass := make([][]int, len(d.Classes))
	for row, item := range d.Items {
		byClass[item.Class] = append(byClass[item.Class], row)
	}
	size := slices.Max(each(byClass, func(rows []int) int { return len(rows) }))
	rng, s := rand.New(rand.NewPCG(seed, 0)), split{kind: eval.ByRow}
	for _, rows := range byClass {
		tested := max(1, size*testedParts/allParts)
		dealt := each(rng.Perm(size), func(i int) int { return rows[i%len(rows)] })
		s.Test, s.Train = append(s.Test, dealt[:tested]...), append(s.Train, dealt[tested:]...)
	}
	return s
}

// project takes the components of training and test rows together, as the slides
// do, with no labels. It then scores a linear SVM on the first three in each split.
func (f *comparisonFindings) project(ctx context.Context, r *runner, rows []int, splits []split) error {
	d := r.data[0]
	transform, err := standardise(d, rows)
	if err != nil {
		return err
	}
	all := d.inputs(rows, transform)
	pca, err := train.NewPCA(all.X, all.Width)
	if err != nil {
		return err
	}
	f.PCARows, f.HiddenUnits = len(rows), pca.Components(train.PCAShare)
	f.projection = plots.Projection(pca, all.X, all.Y, d.Classes)
	runs, err := runAll(ctx, r, "Three components", each(splits, func(s split) classifierTrial {
		t := newTask(firstThree(pca, d.inputs(s.Train, transform)), firstThree(pca, d.inputs(s.Test, transform)))
		return classifierTrial{Model: train.LinearSVM, fit: fit{Task: t}}
	}))
	f.Projected = estimateOf(each(runs, outcome.accuracy))
	return err
}

func firstThree(pca *train.PCA, rows mlp.Data) mlp.Data {
	point := make([]float64, min(3, rows.Width))
	projected := mlp.Data{Width: len(point), Outputs: rows.Outputs, Y: rows.Y}
	for row := range slices.Chunk(rows.X, rows.Width) {
		pca.Project(point, row)
		projected.X = append(projected.X, narrow(point)...)
	}
	return projected
}

func (r *runner) compare(ctx context.Context, stage string, d *Data, splits []split, hidden int) (comparison, error) {
	c := comparison{Split: splits[0].kind, HiddenUnits: hidden}
	var err error
	if c.SVM, err = r.tuneAndTest(ctx, stage+", SVM", d, splits, classifierTrial{Model: train.RBFSVM}); err != nil {
		return c, err
	}
	if c.MLP, err = r.tuneAndTest(ctx, stage+", MLP", d, splits, classifierTrial{Model: train.MLP, fit: r.annealed(nil, hidden, 0)}); err != nil {
		return c, err
	}
	c.SVMAccuracy, c.MLPAccuracy, c.Activity = c.SVM.Test.Mean, c.MLP.Test.Mean, c.MLP.runs[0].Activity
	c.Copied = estimateOf(each(splits, split.copied)).Mean
	return c, nil
}

// annealed is how the slides' networks are trained: one hidden layer, and a rate that falls to 0.
func (r *runner) annealed(t *task, hidden, repeat int) fit {
	return fit{Task: t, Hidden: []int{hidden}, Optimizer: mlp.Adam, Rate: r.Rate, Anneal: true, Epochs: r.Epochs, Batch: paperBatch, Seed: r.seed(repeat)}
}

func meanScoresOf(runs []outcome) meanScores {
	s := meanScores{runs: runs}
	bounds := func(of func(outcome) eval.Interval) eval.Interval {
		return eval.Interval{s.over(func(o outcome) float64 { return of(o)[0] }).Mean, s.over(func(o outcome) float64 { return of(o)[1] }).Mean}
	}
	s.Training, s.Test, s.Balanced = s.over(func(o outcome) float64 { return o.Training }), s.over(outcome.accuracy), s.over(outcome.balanced)
	s.Interval = bounds(func(o outcome) eval.Interval { return o.Test.Intervals["accuracy"] })
	var totals [][]int
	for class, row := range runs[0].Test.Confusion {
		s.RecallIntervals = append(s.RecallIntervals, bounds(func(o outcome) eval.Interval { return o.Test.PerClass[class].RecallInterval }))
		totals = append(totals, make([]int, len(row)))
		for _, o := range runs {
			for label, n := range o.Test.Confusion[class] {
				totals[class][label] += n
			}
		}
	}
	s.Confusion = plots.Shares(totals)
	return s
}

func (s meanScores) over(figure func(outcome) float64) estimate {
	return estimateOf(each(s.runs, figure))
}

// lead is the SVM's figure less the MLP's, split by split.
func (c comparison) lead(figure func(outcome) float64) estimate {
	var leads []float64
	for i, o := range c.SVM.runs {
		leads = append(leads, figure(o)-figure(c.MLP.runs[i]))
	}
	return estimateOf(leads)
}
