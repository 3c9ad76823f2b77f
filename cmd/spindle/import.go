package main

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/data"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/interchange"
	"github.com/spindle-eeg/spindle/core/libsvm"
	"github.com/spindle-eeg/spindle/core/model"
)

type importCmd struct {
	File string   `arg:"" help:"The file to read: .onnx, or for LIBSVM .model, .libsvm or .svm."`
	Data []string `arg:"" optional:"" sep:"none" help:"Data like those it was trained on, for the monitor's baseline."`

	Output  string     `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	Like    string     `placeholder:"MODEL" help:"The model whose features it was trained on, for its pipeline and class names."`
	Scaled  *bool      `negatable:"" help:"With --like: those features were scaled. By default, for LIBSVM without --range."`
	Classes []string   `placeholder:"A,B" help:"Names for ONNX's outputs in order, or for LIBSVM's labels from the lowest."`
	Range   string     `placeholder:"FILE" help:"For LIBSVM: the scaling that svm-scale -s saved."`
	Inputs  quantity   `placeholder:"N" help:"For LIBSVM: the number of features, if the last are 0 in every vector."`
	Reading data.Flags `embed:"" group:"Data"`
}

func (importCmd) Help() string {
	return `Takes dense networks from PyTorch and scikit-learn, linear and RBF SVMs from LIBSVM, and
whatever spindle export wrote. With --like, the model runs on signals.

Examples:

    spindle import net.onnx --like eyes.safetensors -o net.safetensors
    spindle import heart.model --range heart.range -o heart.safetensors`
}

func (c *importCmd) check(format interchange.Format, out *console.Console) error {
	switch {
	case format != interchange.LIBSVM && (c.Range != "" || c.Inputs != 0):
		return usagef("--range and --inputs are for LIBSVM models")
	case c.Inputs > libsvm.MaxInputs:
		return usagef("--inputs is at most %d", libsvm.MaxInputs)
	case c.Like == "" && c.Scaled != nil:
		return usagef("--scaled says whether to take the scaler of the model given with --like, and there is none")
	}
	return out.CheckOutput(c.Output, modelFile, c.File, c.Range, c.Like)
}

func (c *importCmd) Run(ctx context.Context, out *console.Console) error {
	format, err := interchange.FormatOf(c.File)
	if err != nil {
		return usageError{err}
	}
	if err := c.check(format, out); err != nil {
		return err
	}
	opts := interchange.Options{Scaled: c.Scaled, Range: c.Range, Inputs: int(c.Inputs), Classes: c.Classes, Note: out.Notef}
	if c.Like != "" {
		if opts.Like, err = model.Load(c.Like); err != nil {
			return err
		}
	}
	m, err := interchange.Import(format, c.File, opts)
	if err != nil {
		return err
	}
	if err := c.fitBaseline(ctx, m, out); err != nil {
		return err
	}
	if err := saveModel(ctx, c.Output, m); err != nil {
		return err
	}
	return c.report(m, out)
}

func (c *importCmd) fitBaseline(ctx context.Context, m *model.Model, out *console.Console) error {
	if len(c.Data) == 0 {
		return nil
	}
	set, err := loadData(ctx, m, c.Data, data.Options{Flags: c.Reading}, out)
	if err != nil {
		return err
	}
	return m.FitBaseline(ctx, set, runtime.GOMAXPROCS(0))
}

func (c *importCmd) report(m *model.Model, out *console.Console) error {
	result := struct {
		Kind      string   `json:"kind"`
		Features  int      `json:"features"`
		Classes   []string `json:"classes"`
		Signals   bool     `json:"takes_signals"`
		Monitored bool     `json:"monitored"`
	}{m.Kind(), m.Width(), m.Classes, m.Pipeline != nil, m.Baseline != nil}
	return out.Result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Saved\t%s: %s, %d features\n", console.Text(c.Output), result.Kind, result.Features)
		fmt.Fprintf(w, "Classes\t%q\n", result.Classes)
		if result.Signals {
			fmt.Fprintf(w, "Input\tsignals: %q at %g Hz\n", m.Channels(), m.Pipeline.Rate)
		} else {
			fmt.Fprintf(w, "Input\trows of a table; --like gives it a pipeline for signals\n")
		}
		if !result.Monitored {
			fmt.Fprintf(w, "Monitor\tno baseline, so drift goes unnoticed; give enough DATA to fit one\n")
		}
	})
}
