package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/timing"
	"github.com/spindle-eeg/spindle/core/train"
)

type compareCmd struct {
	labelledData
	trainFlags
}

func (compareCmd) Help() string {
	return "A setting applies to the kinds that have it; the rest are searched for. Nothing is saved.\n\n" +
		"Example:\n\n  spindle compare open=rest1.bdf closed=rest2.bdf --channels O1,O2"
}

type comparedModel struct {
	Model train.Kind `json:"model"`
	// Bytes counts the classifier's weights.
	Bytes int `json:"bytes"`
	timing.Latency
	train.Report
}

func (c *compareCmd) Run(ctx context.Context, out *console.Console) error {
	if c.Model != "auto" || c.Folds == 0 {
		return usagef("compare validates every kind of model, so it takes neither --model nor --folds 0")
	}
	if err := c.check(); err != nil {
		return err
	}
	c.Reading.Reference = c.Reference
	set, err := c.load(ctx, nil, c.Data, out)
	if err != nil {
		return err
	}
	progress := out.Progress()
	opts, err := c.options(set, c.Reading.Rate, progress)
	if err != nil {
		return err
	}
	results, err := train.Compare(ctx, set, opts)
	progress.Close()
	if err != nil {
		return err
	}
	var models []comparedModel
	var warnings []string
	for _, r := range results {
		models = append(models, comparedModel{r.Report.Recipe.Model, r.Model.WeightBytes(), timing.Classify(r.Model, nil), r.Report})
		warnings = append(warnings, r.Report.Warnings...)
	}
	warnAll(out, warnings)
	return out.Result(map[string]any{"models": models}, func(w io.Writer) {
		first := results[0].Report
		scorecard.Data(w, results[0].Model, first)
		scorecard.Split(w, first.Validation)
		printComparison(w, models)
		fmt.Fprint(w, "\n", scorecard.Caveat(first.Validation.Split))
	})
}

func printComparison(w io.Writer, models []comparedModel) {
	v := models[0].Validation
	if v.Errors != nil {
		printErrors(w, models)
		return
	}
	fmt.Fprintf(w, "\nModel\tAccuracy\tOver %s\tBalanced\tSize\tLatency\tFit\n", v.Split.Count(v.Units))
	for _, m := range models {
		v := m.Validation
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%.1f kB\t%s\t%.2f s\n", m.Model, scorecard.Percent(v.Accuracy), scorecard.Range(v.Intervals["accuracy"]),
			scorecard.Percent(v.BalancedAccuracy), float64(m.Bytes)/1000, timing.Format(m.Single), m.FitSeconds)
	}
	fmt.Fprintf(w, "chance\t%s\t\t%s\n\n", scorecard.Percent(v.Chance), scorecard.Percent(v.BalancedChance))
	for _, m := range models {
		verdict := ""
		if !m.Validation.BeatsChance {
			verdict = ": no better than chance"
		}
		fmt.Fprintf(w, "%v%s\n", m.Recipe, verdict)
	}
}

func printErrors(w io.Writer, models []comparedModel) {
	fmt.Fprintln(w, "\nModel\tMean absolute error\tRMS error\tCorrelation\tSize\tLatency\tFit")
	for _, m := range models {
		v := m.Validation
		fmt.Fprintf(w, "%s\t%.4g\t%.4g\t%.3f\t%.1f kB\t%s\t%.2f s\n", m.Model, v.MAE, v.RMSE, v.R, float64(m.Bytes)/1000, timing.Format(m.Single), m.FitSeconds)
	}
	fmt.Fprintf(w, "the mean\t%.4g\n\n", models[0].Validation.ConstantMAE)
	for _, m := range models {
		fmt.Fprintln(w, m.Recipe)
	}
}
