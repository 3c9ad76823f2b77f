package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"runtime"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/interchange"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/libsvm"
	"github.com/spindle-eeg/spindle/core/model"
)

type importCmd struct {
	File string   `arg:"" help:"The file to read: .onnx, or for LIBSVM .model, .libsvm or .svm."`
	Data []string `arg:"" optional:"" sep:"none" help:"Data like those it was trained on, to check it on, and for the monitor's baseline."`

	Output  string   `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	Like    string   `placeholder:"MODEL" help:"The model whose features it was trained on, for its pipeline and class names."`
	Scaled  *bool    `negatable:"" help:"With --like: those features were scaled. By default, for LIBSVM without --range."`
	Classes []string `placeholder:"A,B" help:"Names for ONNX's outputs in order, or for LIBSVM's labels from the lowest."`
	Range   string   `placeholder:"FILE" help:"For LIBSVM: the scaling that svm-scale -s saved."`
	Inputs  quantity `placeholder:"N" help:"For LIBSVM: the number of features, if the last are 0 in every vector."`
	dataFlags
}

func (importCmd) Help() string {
	return `Takes dense networks and linear or RBF SVMs from PyTorch, scikit-learn and LIBSVM, and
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
	case len(c.Data) == 0 && !reflect.DeepEqual(c.Labels, labelFlags{Target: c.Labels.Target}):
		return usagef("the flags that pick labels need DATA")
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
	opts := interchange.Options{Scaled: c.Scaled, Range: c.Range, Inputs: int(c.Inputs), Classes: c.Classes, Target: c.Labels.Target, Note: out.Notef}
	if c.Like != "" {
		if opts.Like, err = model.Load(c.Like); err != nil {
			return err
		}
	}
	m, err := interchange.Import(format, c.File, opts)
	if err != nil {
		return err
	}
	set, err := c.loadAny(ctx, m, out)
	if err != nil {
		return err
	}
	if m.Undecided && set != nil && len(set.Classes) == 2 {
		opts.TwoClasses = true
		if m, err = interchange.Import(format, c.File, opts); err != nil {
			return err
		}
	} else if m.Undecided {
		out.Notef("the network gives one plain number, which is taken for a regression's value; if it is a logit, give --classes A,B")
	}
	var score interchange.Score
	if set != nil {
		if score, err = m.Check(ctx, set, out.Notef); err != nil {
			return fmt.Errorf("cannot import %s: %w", c.File, err)
		}
	}
	// DATA may be what it was trained on, so they cannot choose a policy. An export keeps its own.
	policy, calibrated := m.Smoothing, m.Calibrated
	if err := m.Tune(ctx, cmp.Or(set, &dataset.Set{}), nil, runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	if exported := policy.Windows != 0 || m.Pipeline != nil && c.Like == ""; exported {
		m.Smoothing, m.Calibrated = policy, calibrated
	}
	if err := saveModel(ctx, c.Output, m.Model); err != nil {
		return err
	}
	return c.report(m.Model, score, out)
}

// loadAny reads DATA, with their labels if they have any. It returns nil if there are none.
func (c *importCmd) loadAny(ctx context.Context, m interchange.Imported, out *console.Console) (*dataset.Set, error) {
	if len(c.Data) == 0 {
		return nil, nil
	}
	task := *m.Model
	if m.Undecided {
		task.Target = ""
	}
	set, err := c.load(ctx, &task, c.Data, out)
	if err == nil || !reflect.ValueOf(c.Labels).IsZero() {
		return set, err
	}
	set, unlabelled := c.Reading.loadUnlabelled(ctx, m.Model, c.Data, out)
	if unlabelled == nil {
		out.Notef("the model is not scored on DATA: %v", err)
	}
	return set, unlabelled
}

func (c *importCmd) report(m *model.Model, score interchange.Score, out *console.Console) error {
	result := struct {
		Kind      string   `json:"kind"`
		Features  int      `json:"features"`
		Classes   []string `json:"classes,omitempty"`
		Target    string   `json:"target,omitempty"`
		Signals   bool     `json:"takes_signals"`
		Monitored bool     `json:"monitored"`
		interchange.Score
	}{m.Kind(), m.Width(), m.Classes, m.Target, m.Pipeline != nil, m.Baseline != nil, score}
	return out.Result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Saved\t%s: %s, %d features\n", console.Text(c.Output), result.Kind, result.Features)
		if m.Target != "" {
			fmt.Fprintf(w, "Target\t%q\n", m.Target)
		} else {
			fmt.Fprintf(w, "Classes\t%q\n", m.Classes)
		}
		if score.Accuracy != nil {
			fmt.Fprintf(w, "On DATA\t%.1f%% accurate\n", 100**score.Accuracy)
		} else if score.MAE != nil {
			fmt.Fprintf(w, "On DATA\tmean absolute error %.4g\n", *score.MAE)
		}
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
