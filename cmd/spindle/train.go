package main

import (
	"context"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/train"
)

type trainCmd struct {
	labelledData
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	trainFlags
}

var _ = register("train", "Fit a model to labelled data, and validate it.", &trainCmd{})

func (trainCmd) Help() string {
	return "A setting that is given is used as given; the rest are searched for. Validation " +
		"repeats the whole search in each fold, and keeps each recording on one side.\n\n" +
		"Examples:\n\n" +
		"  spindle train open=rest1.bdf closed=rest2.bdf -o eyes.safetensors\n" +
		"  spindle train bonn --rate 173.61 --window 178 --class seizure=S --class rest=Z,O,N,F -o m.safetensors"
}

func (c *trainCmd) Run(ctx context.Context, out *console.Console) error {
	if err := c.check(); err != nil {
		return err
	}
	set, err := c.loadToFit(ctx, nil, c.Output, out)
	if err != nil {
		return err
	}
	progress := out.Progress()
	opts, err := c.options(set, c.Reading.Rate, progress)
	if err != nil {
		return err
	}
	m, report, err := train.Fit(ctx, set, opts)
	progress.Close()
	if err != nil {
		return err
	}
	if err := saveModel(ctx, c.Output, m); err != nil {
		return err
	}
	warnAll(out, report.Warnings)
	return out.Result(report, func(w io.Writer) { scorecard.Training(w, m, report) })
}
