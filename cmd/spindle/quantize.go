package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/timing"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/quantize"
)

type quantizeCmd struct {
	Model string `arg:"" help:"The model to start from."`
	labelledData
	Output     string   `short:"o" required:"" placeholder:"MODEL" help:"Where to save the new model."`
	MaxLoss    float64  `placeholder:"POINTS" default:"1" help:"Points of accuracy, or of a regression's R², that may be lost (default 1)."`
	MaxVectors quantity `placeholder:"N" help:"Most vectors that an RBF SVM keeps. By default, as few as its accuracy allows."`
	Float      bool     `help:"Leave those vectors in float32, so that the model can be exported."`
	Seed       uint64   `placeholder:"N" help:"Seed for the split and the first vectors."`
}

func (quantizeCmd) Help() string {
	return `Rounds the weights to int8, and gives an RBF SVM fewer vectors. Two thirds of DATA calibrate it
and the rest score it. Nothing is written if accuracy falls by more than --max-loss.

Examples:

    spindle quantize eyes.safetensors open=open.bdf closed=closed.bdf -o small.safetensors`
}

// A quantizeSide is the model before or after.
type quantizeSide struct {
	quantize.Footprint
	timing.Latency
}

type quantizeResult struct {
	Before  quantizeSide `json:"before"`
	After   quantizeSide `json:"after"`
	Loss    float64      `json:"loss_points"`
	Windows int          `json:"windows"`
	Changed int          `json:"changed"`
	Split   eval.Kind    `json:"split"`
	Units   int          `json:"units"`
	Seen    int          `json:"seen_in_training"`
	Written bool         `json:"written"`
}

func (c *quantizeCmd) Run(ctx context.Context, out *console.Console) error {
	if !(c.MaxLoss >= 0 && c.MaxLoss <= 100) {
		return usagef("--max-loss is in points of accuracy, from 0 to 100")
	}
	// Rounding cannot be undone, and adapt and export need the original.
	if err := out.CheckOutput(c.Output, modelFile, c.Model); err != nil {
		return err
	}
	old, err := loadModelBefore(c.Model, c.Data)
	if err != nil {
		return err
	}
	opts := quantize.Options{MaxLoss: c.MaxLoss / 100, MaxVectors: int(c.MaxVectors), Float: c.Float, Seed: c.Seed}
	if err := opts.Check(old); err != nil {
		return err
	}
	set, err := c.loadToFit(ctx, old, c.Data, c.Output, out)
	if err != nil {
		return err
	}
	progress := out.Progress()
	opts.Progress = progress.Set
	report, err := quantize.Quantize(ctx, old, set, opts)
	progress.Close()
	if err != nil {
		return err
	}
	result := quantizeResult{
		Before: quantizeSide{report.Before, timing.Classify(old, report.Rows)},
		After:  quantizeSide{report.After, timing.Classify(report.Model, report.Rows)},
		Loss:   100 * report.Loss(), Windows: report.Windows, Changed: report.Changed,
		Split: report.Split, Units: report.Units, Seen: report.Seen, Written: report.Passed,
	}
	if report.Passed {
		if err := saveModel(ctx, c.Output, report.Model); err != nil {
			return err
		}
	}
	warnAll(out, append(report.Warnings, result.warnings()...))
	if err := out.Result(result, func(w io.Writer) { result.print(w, c.Output) }); err != nil || report.Passed {
		return err
	}
	return c.refusal(result)
}

func (c *quantizeCmd) refusal(r quantizeResult) error {
	remedy := "give more data, or data that it was not trained on, or raise --max-loss"
	if c.MaxVectors > 0 {
		remedy = "raise --max-vectors or --max-loss"
	}
	return fmt.Errorf("accuracy fell by %.2f points, more than the %g allowed, so nothing was written; %s", r.Loss, c.MaxLoss, remedy)
}

func (r quantizeResult) warnings() (warnings []string) {
	if r.After.Single > same*r.Before.Single {
		warnings = append(warnings, fmt.Sprintf("the quantized model is slower on this machine: %s a window, against %s",
			timing.Format(r.After.Single), timing.Format(r.Before.Single)))
	}
	if r.Seen > 0 {
		warnings = append(warnings, "the model was trained on these data, so on new data its accuracy will be lower, and the loss may be larger")
	}
	return warnings
}

func (r quantizeResult) print(w io.Writer, path string) {
	before, after := r.Before, r.After
	size := func(name string, before, after int) {
		fmt.Fprintf(w, "%s\t%d bytes\t%d bytes\t%s\n", name, before, after, timesBetter(float64(before), float64(after), "smaller", "larger"))
	}
	speed := func(name string, before, after float64) {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", name, timing.Format(before), timing.Format(after), timesBetter(before, after, "faster", "slower"))
	}
	score := func(name string, before, after float64) {
		fmt.Fprintf(w, "%s\t%.2f%%\t%.2f%%\t%+.2f points\n", name, 100*before, 100*after, 100*(after-before))
	}
	fmt.Fprintf(w, "\tBefore\tAfter\tChange\n")
	if before.Vectors > 0 {
		fmt.Fprintf(w, "Vectors\t%d\t%d\t%d fewer\n", before.Vectors, after.Vectors, before.Vectors-after.Vectors)
	}
	size("Size of weights", before.WeightBytes, after.WeightBytes)
	size("Size of file", before.FileBytes, after.FileBytes)
	speed("Time, one window", before.Single, after.Single)
	speed("Time, in a batch", before.Batch, after.Batch)
	changed := ""
	if before.Fit != nil {
		score("R²", before.R2, after.R2)
		fmt.Fprintf(w, "Mean absolute error\t%.4g\t%.4g\t%+.2g\n", before.MAE, after.MAE, after.MAE-before.MAE)
	} else {
		score("Accuracy", before.Accuracy, after.Accuracy)
		score("Balanced accuracy", before.BalancedAccuracy, after.BalancedAccuracy)
		changed = fmt.Sprintf("; %d changed label", r.Changed)
	}
	scored := r.Split.Count(r.Units)
	if r.Split != eval.ByRow {
		scored = fmt.Sprintf("%d windows of %s", r.Windows, scored)
	}
	fmt.Fprintf(w, "\nScored on %s that calibration did not use%s.\n", scored, changed)
	if r.Written {
		fmt.Fprintf(w, "Saved %s (%s)\n", console.Text(path), after.Kind)
	}
}

// same is the ratio up to which two costs count as equal.
const same = 1.05

// timesBetter compares two costs.
func timesBetter(before, after float64, better, worse string) string {
	switch {
	case after > same*before:
		return fmt.Sprintf("%.1f× %s", after/before, worse)
	case before <= same*after:
		return "the same"
	}
	return fmt.Sprintf("%.1f× %s", before/after, better)
}
