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
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/data"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/interchange"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
)

type featuresCmd struct {
	Model string `arg:"" help:"The model whose features to take."`
	labelledData
	Output     string `short:"o" required:"" placeholder:"FILE" help:"The file to write: .csv, .npy or .libsvm."`
	Scaled     *bool  `negatable:"" help:"Apply the model's scaler. By default, only for .libsvm."`
	Unlabelled bool   `help:"Write no labels, and leave nothing out for lack of one."`
}

func (featuresCmd) Help() string {
	return `Writes a row for each window, with its label if the data have labels. CSV and npy are not scaled,
as an ONNX export expects. LIBSVM data are scaled, as a LIBSVM export expects.

Examples:

    spindle features eyes.safetensors night.edf -o night.npy
    spindle features eyes.safetensors open=open.bdf closed=closed.bdf -o eyes.libsvm`
}

func (c *featuresCmd) Run(ctx context.Context, out *console.Console) error {
	sparse, err := interchange.IsLIBSVMData(c.Output)
	if err != nil {
		return usageError{err}
	}
	if err := out.CheckOutput(c.Output, dataFile, append(c.Data, c.Model, c.Labels.Labels)...); err != nil {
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
	result := struct {
		convert.Result
		Scaled bool              `json:"scaled"`
		Labels map[string]string `json:"labels,omitempty"`
	}{Scaled: *cmp.Or(c.Scaled, &sparse)}
	matrix, err := interchange.Features(ctx, m, set, result.Scaled)
	if err != nil {
		return err
	}
	if dropped := interchange.DropUnlabelled(matrix); len(matrix.X) == 0 {
		return errors.New("no whole window has a label; --unlabelled writes them all")
	} else if dropped > 0 {
		out.Notef("windows without a label are left out (%d); --unlabelled writes them all", dropped)
	}
	if sparse && matrix.Classes != nil {
		result.Labels = interchange.NumberLabels(matrix, m, set)
	}
	if result.Result, err = convert.Table(c.Output, matrix, nil); err != nil {
		return err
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
		set, err := c.load(ctx, m, out)
		if err == nil && !c.onlyFolderName(m, set.Classes) || err != nil && !errors.Is(err, files.ErrNoLabels) {
			return set, err
		}
	}
	return loadData(ctx, m, c.Data, data.Options{Flags: c.Reading}, out)
}

// onlyFolderName reports whether there is one class, known neither to the model nor
// from the command line. Files without labels take their folder's name for one.
func (c *featuresCmd) onlyFolderName(m *model.Model, classes []string) bool {
	return len(classes) == 1 && !slices.Contains(m.Classes, classes[0]) && c.Labels.Class == nil &&
		!slices.ContainsFunc(c.Data, func(arg string) bool { return strings.HasPrefix(arg, classes[0]+"=") })
}
