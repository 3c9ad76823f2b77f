package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/train"
)

type adaptCmd struct {
	Model string `arg:"" help:"The model to start from."`
	labelledData
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Where to save the better model. It may be the same file."`
	Head   string `placeholder:"KIND" default:"none" enum:"none,mlp,svm" help:"Freeze the hidden layers and train only a new head: mlp or svm."`
	fitFlags
}

func (adaptCmd) Help() string {
	return "The filters, features and scaler stay. All of an MLP is trained further, or only a new " +
		"head; an SVM is fitted anew. The old model is kept unless the new one is better on held-out data.\n\n" +
		"Example:\n\n  spindle adapt eyes.safetensors open=new1.bdf closed=new2.bdf -o mine.safetensors"
}

func (c *adaptCmd) Run(ctx context.Context, out *console.Console) error {
	if err := c.check(); err != nil {
		return err
	}
	old, err := loadModelBefore(c.Model, c.Data)
	if err != nil {
		return err
	}
	set, err := c.loadToFit(ctx, old, c.Data, c.Output, out)
	if err != nil {
		return err
	}
	head := map[string]train.Kind{"mlp": train.MLP, "svm": train.LinearSVM}[c.Head]
	progress := out.Progress()
	m, report, err := train.Adapt(ctx, old, set, head, c.options(progress))
	progress.Close()
	if err != nil {
		return err
	}
	if err := saveModel(ctx, c.Output, m); err != nil {
		return err
	}
	warnAll(out, report.Warnings)
	return out.Result(report, func(w io.Writer) {
		scorecard.Training(w, m, report.Report)
		if report.Before == nil {
			return
		}
		verdict := "The new model is no better, so the old one is kept."
		if report.Adapted {
			verdict = "The new model is better, and is saved."
		}
		if m.Target != "" {
			fmt.Fprintf(w, "\nMean absolute error on held-out data: %.4g before, %.4g after.\n%s\n", report.Before.MAE, report.Validation.MAE, verdict)
			return
		}
		fmt.Fprintf(w, "\nBalanced accuracy on held-out data: %s before, %s after.\n%s\n",
			scorecard.Percent(report.Before.BalancedAccuracy), scorecard.Percent(report.Validation.BalancedAccuracy), verdict)
	})
}
