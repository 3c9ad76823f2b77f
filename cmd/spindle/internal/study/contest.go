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

var contestStudy = Study{
	Name: "svm-vs-mlp", title: "An RBF SVM against an MLP", paper: slidesPaper, run: runContest,
	thinned: Settings{Repeats: 5, Epochs: 60, Rows: 13800, Rate: 0.003},
	quick:   Settings{Repeats: 2, Epochs: 10, Rows: 900},
}

// The slides test on three rows in ten.
const testedParts, allParts = 3, 10

type contestFindings struct {
	Summary
	Classes     []string `json:"classes"`
	HiddenUnits int      `json:"hidden_units"`
	// Projected is the accuracy of a linear SVM on three principal components, by the slides' protocol.
	Projected   estimate `json:"projected_accuracy"`
	Slides      contest  `json:"slides"`
	ByRecording contest  `json:"by_recording"`

	onSlidesData bool
	projection   []page.Chart
}

// A contest is both classifiers under one protocol, with a new split for each repeat.
type contest struct {
	Split       eval.Kind `json:"split"`
	SVMAccuracy float64   `json:"svm_accuracy"`
	MLPAccuracy float64   `json:"mlp_accuracy"`
	HiddenUnits int       `json:"hidden_units"`
	// Copied is the share of the test rows that were also trained on.
	Copied float64  `json:"copied_share"`
	SVM    standing `json:"svm"`
	MLP    standing `json:"mlp"`
	// Activity is the first MLP's mean hidden outputs, with a row for each class.
	Activity [][]float64 `json:"hidden_activity"`
}

// A standing is one classifier's results over the repeats.
type standing struct {
	Training estimate `json:"training_accuracy"`
	Test     estimate `json:"test_accuracy"`
	Balanced estimate `json:"balanced_accuracy"`
	// Interval and RecallIntervals hold the mean bounds of one split's 95 % interval.
	Interval        eval.Interval   `json:"interval"`
	RecallIntervals []eval.Interval `json:"recall_intervals"`
	// Confusion holds the share of each true class that got each label.
	Confusion [][]float64 `json:"confusion"`

	runs []outcome
}

func runContest(ctx context.Context, l *lab) (findings, error) {
	d := l.data[0]
	f := &contestFindings{Classes: d.Classes, onSlidesData: d.slides}
	var leaky, sound []division
	for repeat := range l.Repeats {
		div, err := d.holdOut(testedParts, allParts, l.seed(repeat))
		if err != nil {
			return nil, err
		}
		sound, leaky = append(sound, d.thin(div, l.Rows)), append(leaky, d.thin(d.shuffleWithCopies(l.seed(repeat)), l.Rows))
	}
	l.describe(d, leaky[0])
	l.describe(d, sound[0])
	if d.slides {
		l.notef("The slides' tumour class is not one. It is EEG from inside the skull of patients with epilepsy, between their seizures.")
	}
	pca, err := f.analyse(d, slices.Concat(sound[0].Train, sound[0].Test))
	if err != nil {
		return nil, err
	}
	if f.Projected, err = l.projected(ctx, d, pca, leaky); err != nil {
		return nil, err
	}
	if f.Slides, err = l.contest(ctx, "The slides' split", d, leaky, f.HiddenUnits); err != nil {
		return nil, err
	}
	f.ByRecording, err = l.contest(ctx, "Split by "+sound[0].kind.Noun(), d, sound, f.HiddenUnits)
	return f, err
}

// shuffleWithCopies is the slides' protocol: it repeats rows until the classes
// are of one size, and then deals them at random, so that copies and neighbours
// of the test rows are trained on.
func (d *Data) shuffleWithCopies(seed uint64) division {
	byClass := make([][]int, len(d.Classes))
	for row, item := range d.Items {
		byClass[item.Class] = append(byClass[item.Class], row)
	}
	size := slices.Max(each(byClass, func(rows []int) int { return len(rows) }))
	rng, div := rand.New(rand.NewPCG(seed, 0)), division{kind: eval.ByRow}
	for _, rows := range byClass {
		tested := max(1, size*testedParts/allParts)
		dealt := each(rng.Perm(size), func(i int) int { return rows[i%len(rows)] })
		div.Test, div.Train = append(div.Test, dealt[:tested]...), append(div.Train, dealt[tested:]...)
	}
	return div
}

// A projector takes rows to their principal components.
type projector struct {
	*train.PCA
	scale scaling
}

// analyse takes the components of the whole data set, as the slides do. It uses no labels.
func (f *contestFindings) analyse(d *Data, rows []int) (projector, error) {
	transform, err := standardise(d, rows)
	if err != nil {
		return projector{}, err
	}
	all := d.inputs(rows, transform)
	pca, err := train.NewPCA(all.X, all.Width)
	if err != nil {
		return projector{}, err
	}
	f.HiddenUnits, f.projection = pca.Components(train.PCAShare), plots.Projection(pca, all.X, all.Y, d.Classes)
	return projector{pca, fixed(transform)}, nil
}

func (p projector) apply(rows mlp.Data) mlp.Data {
	point := make([]float64, min(3, rows.Width))
	projected := mlp.Data{Width: len(point), Outputs: rows.Outputs, Y: rows.Y}
	for row := range slices.Chunk(rows.X, rows.Width) {
		p.Project(point, row)
		projected.X = append(projected.X, narrow(point)...)
	}
	return projected
}

func (l *lab) projected(ctx context.Context, d *Data, p projector, divisions []division) (estimate, error) {
	var entrants []entrant
	for _, div := range divisions {
		t, err := d.task(div, p.scale)
		if err != nil {
			return estimate{}, err
		}
		entrants = append(entrants, entrant{Model: train.LinearSVM, C: contestC, fit: fit{Task: newTask(p.apply(t.train), p.apply(t.test))}})
	}
	runs, err := runAll(ctx, l, "Three components", entrants)
	return estimateOf(each(runs, outcome.accuracy)), err
}

func (l *lab) contest(ctx context.Context, stage string, d *Data, divisions []division, hidden int) (contest, error) {
	var svms, mlps []entrant
	for repeat, div := range divisions {
		t, err := d.task(div, standardise)
		if err != nil {
			return contest{}, err
		}
		svms = append(svms, entrant{Model: train.RBFSVM, C: contestC, Units: div.testUnits(), fit: fit{Task: t}})
		mlps = append(mlps, entrant{Model: train.MLP, L2: contestL2, Units: div.testUnits(), fit: l.annealed(t, hidden, repeat)})
	}
	runs, err := runAll(ctx, l, stage, slices.Concat(svms, mlps))
	if err != nil {
		return contest{}, err
	}
	c := contest{Split: divisions[0].kind, HiddenUnits: hidden, SVM: newStanding(runs[:len(svms)]), MLP: newStanding(runs[len(svms):])}
	c.SVMAccuracy, c.MLPAccuracy, c.Activity = c.SVM.Test.Mean, c.MLP.Test.Mean, c.MLP.runs[0].Activity
	c.Copied = estimateOf(each(divisions, division.copied)).Mean
	return c, nil
}

// annealed is how the slides' networks are trained: one hidden layer, and a rate that falls to 0.
func (l *lab) annealed(t *task, hidden, repeat int) fit {
	return fit{Task: t, Hidden: []int{hidden}, Optimizer: mlp.Adam, Rate: l.Rate, Anneal: true, Epochs: l.Epochs, Batch: paperBatch, Seed: l.seed(repeat)}
}

func newStanding(runs []outcome) standing {
	s := standing{runs: runs}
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

func (s standing) over(figure func(outcome) float64) estimate {
	return estimateOf(each(s.runs, figure))
}

// lead is the SVM's figure less the MLP's, split by split.
func (c contest) lead(figure func(outcome) float64) estimate {
	var leads []float64
	for i, o := range c.SVM.runs {
		leads = append(leads, figure(o)-figure(c.MLP.runs[i]))
	}
	return estimateOf(leads)
}
