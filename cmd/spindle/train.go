package main

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/atomicfile"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/train"
)

type trainCmd struct {
	labelledData
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	Report string `placeholder:"FILE.html" help:"Also draw the learning curves, entropy, confusion matrix, PCA and hidden activity."`
	trainFlags
}

func (trainCmd) Help() string {
	return "A setting that is given is used as given; the rest are searched for. Validation " +
		"repeats the whole search in each fold, and keeps each recording on one side.\n\n" +
		"Examples:\n\n" +
		"  spindle train open=rest1.bdf closed=rest2.bdf -o eyes.safetensors\n" +
		"  spindle train bonn --rate 173.61 --window 178 --class seizure=S --class rest=Z,O,N,F -o m.safetensors"
}

func (c *trainCmd) Run(ctx context.Context, out *console.Console) error {
	if err := cmp.Or(c.check(), c.checkReport(out)); err != nil {
		return err
	}
	c.Reading.Reference = c.Reference
	set, err := c.loadToFit(ctx, nil, c.Output, out)
	if err != nil {
		return err
	}
	progress := out.Progress()
	opts, err := c.options(set, c.Reading.Rate, progress)
	if err != nil {
		return err
	}
	opts.KeepInputs = c.Report != ""
	m, report, err := train.Fit(ctx, set, opts)
	progress.Close()
	if err != nil {
		return err
	}
	if err := saveModel(ctx, c.Output, m); err != nil {
		return err
	}
	warnAll(out, report.Warnings)
	err = out.Result(report, func(w io.Writer) { scorecard.Training(w, m, report) })
	if err != nil || c.Report == "" {
		return err
	}
	return atomicfile.Write(c.Report, plots.Training(filepath.Base(c.Output), set, m, &report, out.Warnings).Write)
}

func (c *trainCmd) checkReport(out *console.Console) error {
	switch {
	case c.Report == "":
		return nil
	case filepath.Clean(c.Report) == filepath.Clean(c.Output):
		return usagef("--report and -o name the same file")
	}
	return checkPagePath(out, "--report", c.Report)
}
