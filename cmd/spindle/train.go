package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/train"
)

type trainCmd struct {
	Data []string `arg:"" optional:"" sep:"none" help:"Files, folders or globs, each perhaps as label=PATH."`
	dataFlags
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

// Validate is called by the parser.
func (c *trainCmd) Validate() error {
	if len(c.Data) == 0 && len(c.Flicker) == 0 {
		return errors.New(`expected "<data> ...", or --flicker for an SSVEP model that needs none`)
	}
	return c.dataFlags.Validate()
}

func (c *trainCmd) Run(ctx context.Context, out *console.Console) error {
	if err := cmp.Or(c.check(), c.checkReport(out)); err != nil {
		return err
	}
	c.Reading.Reference = c.Reference
	if len(c.Data) == 0 {
		return c.saveUntrained(ctx, out)
	}
	set, err := c.loadToFit(ctx, nil, c.Data, c.Output, out)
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

// untrainedRate suits the shields and the Cyton. Other rates are resampled to it.
const untrainedRate = 250

// saveUntrained saves the SSVEP model that needs no data.
func (c *trainCmd) saveUntrained(ctx context.Context, out *console.Console) error {
	switch {
	case len(c.Reading.Channels) == 0:
		return usagef("a model without data needs --channels, such as O1,Oz,O2")
	case c.Report != "" || !reflect.DeepEqual(c.recipe(), train.Recipe{Features: c.featureKind()}):
		return usagef("a model without data is not fitted, so it takes no --report and no setting of a classifier")
	}
	if err := out.CheckOutput(c.Output, modelFile); err != nil {
		return err
	}
	opts, err := c.fileOptions()
	if err != nil {
		return err
	}
	spec, err := c.spec(&dataset.Set{Recordings: []dataset.Recording{{Epoch: opts.Epoch}}}, cmp.Or(c.Reading.Rate, untrainedRate))
	if err != nil {
		return err
	}
	spec.Names = c.Reading.Channels
	m, err := train.Untrained(spec)
	if err == nil {
		err = saveModel(ctx, c.Output, m)
	}
	if err != nil {
		return err
	}
	report := train.Report{Classes: m.Classes, Recipe: train.Recipe{Model: train.LinearSVM, Features: m.Pipeline.Features}}
	return out.Result(report, func(w io.Writer) {
		fmt.Fprintf(w, "Model\tuntrained: the likeliest of %s Hz by canonical correlation\n", strings.Join(m.Classes, ", "))
	})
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
