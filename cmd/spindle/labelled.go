package main

import (
	"context"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/data"
	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
)

// labelledData is the arguments and flags of a command that reads labelled data.
type labelledData struct {
	Data    []string        `arg:"" sep:"none" help:"Files, folders or globs, each perhaps as label=PATH."`
	Reading data.Flags      `embed:"" group:"Data"`
	Labels  data.LabelFlags `embed:"" group:"Data"`

	keepUnlabelled bool
}

// Validate is called by the parser, which does not look so deep by itself.
func (d *labelledData) Validate() error {
	_, err := d.Labels.Options(d.Reading)
	return err
}

// load reads the data for a model, which is nil in training.
func (d *labelledData) load(ctx context.Context, m *model.Model, out *console.Console) (*dataset.Set, error) {
	spareMemory()
	return loadData(ctx, m, d.Data, data.Options{Flags: d.Reading, Labels: &d.Labels, KeepUnlabelled: d.keepUnlabelled}, out)
}

// spareMemory keeps garbage from filling a small board. Training's heap is a few
// large arrays, so collecting often costs little, even past the limit.
func spareMemory() {
	debug.SetGCPercent(30)
	debug.SetMemoryLimit(256 << 20)
}

// loadData reads data for a model, or for none, and prints the warnings.
func loadData(ctx context.Context, m *model.Model, args []string, opts data.Options, out *console.Console) (*dataset.Set, error) {
	opts.Warn = func(warning string) { warnAll(out, []string{warning}) }
	// A model knows its channels and labels, so only a new one depends on guesses.
	if opts.Model = m; m == nil {
		opts.Assume = func(line string) { out.Notef("assumed %s", line) }
	}
	return data.Load(ctx, args, opts)
}

// loadToFit is load for work that ends in saving a model. It fails at once if
// that could not be done, or would destroy some of the data.
func (d *labelledData) loadToFit(ctx context.Context, m *model.Model, output string, out *console.Console) (*dataset.Set, error) {
	if err := out.CheckOutput(output, modelFile, d.Data...); err != nil {
		return nil, err
	}
	return d.load(ctx, m, out)
}

// saveModel replaces a file with a model, unless the user has interrupted.
func saveModel(ctx context.Context, path string, m *model.Model) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		if _, err := m.WriteTo(w); err != nil {
			return err
		}
		return ctx.Err()
	})
}

// warnAll prints each warning once.
func warnAll(out *console.Console, warnings []string) {
	for i, warning := range warnings {
		if slices.Index(warnings, warning) == i {
			out.Notef("warning: %s", warning)
			out.Warnings = append(out.Warnings, console.Flags(warning))
		}
	}
}
