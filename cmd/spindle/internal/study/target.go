package study

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/svm"
)

// targetFindings are those of domains on a regression of the user's. Losses are in the target's units, squared.
type targetFindings struct {
	Summary
	Target      string       `json:"target"`
	Regressions []regression `json:"regression"`
	BestAlpha   float64      `json:"best_alpha"`
	LinearSVR   float64      `json:"linear_svr_mse"`
	RBFSVR      float64      `json:"rbf_svr_mse"`
}

func runTarget(ctx context.Context, r *runner) (findings, error) {
	d := r.data[0]
	t, err := r.holdOutThird(d, r.Rows, standardise)
	if err != nil {
		return nil, err
	}
	mean, deviation := stat.PopMeanStdDev(widen(t.train.Targets), nil)
	if !(deviation > 0) {
		return nil, fmt.Errorf("%s is the same in every training row of %s, so there is nothing to learn", d.target, d.Name)
	}
	standard := func(v float32) float32 { return float32((float64(v) - mean) / deviation) }
	t.train.Targets, t.test.Targets = each(t.train.Targets, standard), each(t.test.Targets, standard)
	t = newTask(t.train, t.test)
	sweeps, err := r.sweeps(ctx, d.Name, []fit{adam(t, r.Rate, r.Epochs)})
	if err != nil {
		return nil, err
	}
	svrs, err := runAll(ctx, r, "Support vector regression", []svrTrial{{t, false}, {t, true}})
	if err != nil {
		return nil, err
	}
	units, targets := deviation*deviation, widen(t.test.Targets)
	// The network is far larger than most tables, so its last epoch would measure only how it overfits.
	loss := sweeps[0].curve(history.lowestLoss).times(units)
	return &targetFindings{
		Target: d.target, BestAlpha: loss.best(r.Alphas, -1), LinearSVR: svrs[0] * units, RBFSVR: svrs[1] * units,
		Regressions: []regression{{Features: d.Width, Batch: paperBatch, Loss: loss, Variance: floats.Dot(targets, targets) / float64(len(targets)) * units}},
	}, nil
}

// mostRBFRows bounds the time of the RBF regression, which grows with their square.
const mostRBFRows = 10_000

// An svrTrial gives the held-out MSE of support vector regression with its default settings.
type svrTrial struct {
	Task *task
	RBF  bool
}

func (s svrTrial) run(ctx context.Context) (float64, error) {
	all, test, stride := s.Task.train, s.Task.test, 1
	if s.RBF {
		stride += (len(all.Targets) - 1) / mostRBFRows
	}
	rows := &dataset.Table{Width: all.Width}
	for i := 0; i < len(all.Targets); i += stride {
		rows.X, rows.Y, rows.Values = append(rows.X, all.X[i*all.Width:][:all.Width]...), append(rows.Y, 0), append(rows.Values, all.Targets[i])
	}
	values := make([]float32, len(test.Targets))
	if s.RBF {
		m, _, err := svm.TrainRBFSVR(ctx, rows, svm.Options{Threads: 1})
		if err != nil {
			return 0, err
		}
		m.NewRunner().Decisions(values, test.X)
	} else {
		m, _, err := svm.TrainLinearSVR(ctx, rows, svm.Options{Threads: 1})
		if err != nil {
			return 0, err
		}
		m.NewRunner().Decisions(values, test.X)
	}
	distance := floats.Distance(widen(values), widen(test.Targets), 2)
	return distance * distance / float64(len(values)), nil
}

func (f *targetFindings) claims() []page.Claim {
	loss := f.Regressions[0].Loss
	evidence := fmt.Sprintf("MSE from α = 0 to %g goes from %s. Guessing the mean has %s.",
		slices.Max(f.Settings.Alphas), loss.ends(threeDigits), console.Figure(f.Regressions[0].Variance, 3))
	return []page.Claim{
		judge(regressionClaim, evidence, loss.rise()),
		f.Settings.needsLeaky(judge("α = 0 has the lowest loss.", fmt.Sprintf("It is lowest at α = %g.", f.BestAlpha), overReLU([]curve{loss})...)),
		needs(false, "data with classes, and no --target", page.Claim{Text: domainsClaim}),
	}
}

func (f *targetFindings) sections() []page.Section {
	alphas, r, mse := f.Settings.Alphas, f.Regressions[0], page.Axis{Label: "Validation MSE", Log: true}
	chart := page.Chart{Title: f.Target, X: alphaAxis(alphas), Y: mse, Series: []page.Series{r.Loss.series("MLP", alphas, page.Blue)}}
	names, levels := []string{"Guessing the mean", "Linear SVR", "RBF SVR"}, []float64{r.Variance, f.LinearSVR, f.RBFSVR}
	for i, colour := range []int{page.Grey, page.Amber, page.Green} {
		line := level(names[i], alphas, levels[i])
		line.Colour = colour
		chart.Series = append(chart.Series, line)
	}
	table := alphaTable(mse.Label, alphas, "Target", names...)
	table.Add(r.Loss.row(threeDigits, f.Target, each(levels, func(v float64) string { return console.Figure(v, 3) })...)...)
	return []page.Section{{
		Title: "Figure 3, left: the regression of " + f.Target, Columns: 2, Charts: []page.Chart{chart}, Tables: []page.Table{table},
		Text: fmt.Sprintf("Table A2's network, with hidden layers of %s, at its best epoch, which flatters it a little. The features and the target are standardised, and Adam trains it. "+
			"Both support vector regressions have C = 1 and ε = 0.1, and the RBF one takes up to %d rows.%s", join(wideHidden), mostRBFRows, missingPoints),
	}}
}
