package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/convert"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/interchange"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

type featuresCmd struct {
	Model string `arg:"" help:"The model whose features to take."`
	labelledData
	Output     string `short:"o" required:"" placeholder:"FILE" help:"The file to write: .csv, .npy or .libsvm."`
	Scaled     *bool  `negatable:"" help:"Apply the model's scaler. By default, only for .libsvm."`
	Unlabelled bool   `help:"Write no labels, and leave nothing out for lack of one."`
}

func (featuresCmd) Help() string {
	return `Writes a row for each window, with its recording, group and start, and its label if the data have
labels. CSV and npy are not scaled, as an ONNX export expects.
LIBSVM data are scaled, as a LIBSVM export expects.

Examples:

    spindle features eyes.safetensors night.edf -o night.npy
    spindle features eyes.safetensors open=open.bdf closed=closed.bdf -o eyes.libsvm`
}

func (c *featuresCmd) Run(ctx context.Context, out *console.Console) error {
	format, err := convert.TableFormat(c.Output)
	if err != nil {
		return usageError{err}
	}
	if c.Unlabelled && c.asksForLabels() {
		return usagef("--unlabelled writes no labels, so the flags that choose them do not apply")
	}
	inputs := []string{c.Model, c.Labels.Labels}
	for _, arg := range c.Data {
		_, labelled, _ := strings.Cut(arg, "=")
		inputs = append(inputs, arg, labelled)
	}
	if err := checkDataOutput(out, c.Output, inputs...); err != nil {
		return err
	}
	m, err := loadModelBefore(c.Model, c.Data)
	if err != nil {
		return err
	}
	set, err := c.loadAny(ctx, m, out)
	if err != nil {
		return err
	}
	result, err := interchange.Features(ctx, c.Output, m, set, *cmp.Or(c.Scaled, new(format == table.LIBSVM)))
	if err != nil {
		return err
	}
	if result.Dropped > 0 {
		out.Notef("windows without a label are left out (%d); --unlabelled writes them all", result.Dropped)
	}
	return out.Result(result, func(w io.Writer) {
		scaling := map[bool]string{true: "scaled", false: "not scaled"}[result.Scaled]
		fmt.Fprintf(w, "Wrote %s: %s, %s\n", console.Text(c.Output), result.Result, scaling)
		for _, class := range set.Classes {
			if label := result.Labels[class]; label != "" && label != class {
				fmt.Fprintf(w, "Label %s is %q\n", label, class)
			}
		}
	})
}

// loadAny reads the data with their labels, if they have any.
func (c *featuresCmd) loadAny(ctx context.Context, m *model.Model, out *console.Console) (*dataset.Set, error) {
	if !c.Unlabelled {
		set, err := c.load(ctx, m, c.Data, out)
		lacking := errors.Is(err, files.ErrNoLabels) || errors.Is(err, table.ErrNoColumn) || err == nil && c.onlyFolderName(m, set.Classes)
		if !lacking || c.asksForLabels() {
			return set, err
		}
	}
	return c.Reading.loadUnlabelled(ctx, m, c.Data, out)
}

func (c *featuresCmd) asksForLabels() bool {
	l := c.Labels
	return l.Class != nil || cmp.Or(l.Epoch, l.Labels, l.Target, l.Background, l.GroupBy) != "" || cmp.Or(c.Reading.LabelColumn, "none") != "none"
}

// onlyFolderName reports whether there is one class, known neither to the model nor
// from the command line. Files without labels take their folder's name for one.
func (c *featuresCmd) onlyFolderName(m *model.Model, classes []string) bool {
	return len(classes) == 1 && !slices.Contains(m.Classes, classes[0]) &&
		!slices.ContainsFunc(c.Data, func(arg string) bool { return strings.HasPrefix(arg, classes[0]+"=") })
}
