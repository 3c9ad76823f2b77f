package main

import (
	"context"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
)

// labelledData is the arguments and flags of a command that needs labelled data.
type labelledData struct {
	Data []string `arg:"" sep:"none" help:"Files, folders or globs, each perhaps as label=PATH."`
	dataFlags
}

// load reads labelled data for a model, which is nil in training.
func (d *dataFlags) load(ctx context.Context, m *model.Model, args []string, out *console.Console) (*dataset.Set, error) {
	opts, err := d.fileOptions()
	if err != nil {
		return nil, err
	}
	spareMemory()
	opts.KeepUnlabelled = d.keepUnlabelled
	return loadSet(ctx, m, args, opts, out)
}

// loadToFit is load for work that ends in saving a model. It fails at once if
// that could not be done, or would destroy some of the data.
func (d *dataFlags) loadToFit(ctx context.Context, m *model.Model, args []string, output string, out *console.Console) (*dataset.Set, error) {
	if err := out.CheckOutput(output, modelFile, args...); err != nil {
		return nil, err
	}
	return d.load(ctx, m, args, out)
}

func (f readFlags) loadUnlabelled(ctx context.Context, m *model.Model, args []string, out *console.Console) (*dataset.Set, error) {
	opts := f.options()
	opts.Unlabelled = true
	return loadSet(ctx, m, args, opts, out)
}

// loadSet reads data for a model, or for none, and prints the warnings.
func loadSet(ctx context.Context, m *model.Model, args []string, opts files.Options, out *console.Console) (*dataset.Set, error) {
	opts.Warn = func(warning string) { warnAll(out, []string{warning}) }
	// A model knows its channels and labels, so only a new one depends on guesses.
	if opts.Model = m; m == nil {
		opts.Assume = func(line string) { out.Notef("assumed %s", line) }
	}
	return files.LoadSet(ctx, args, opts)
}

// ballast spaces out collections while the heap is still small. Memory that is never touched costs none.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 24<<20) })

// spareMemory keeps garbage from filling a small board. Training's heap is a few
// large arrays, so collecting often costs little, even past the limit.
func spareMemory() {
	debug.SetGCPercent(10)
	debug.SetMemoryLimit(256<<20 + int64(len(ballast())))
}

// loadModelBefore loads the argument MODEL, and notices if it has changed places with DATA.
func loadModelBefore(path string, data []string) (*model.Model, error) {
	m, err := model.Load(path)
	isModel := func(arg string) bool { return filepath.Ext(arg) == ".safetensors" }
	if i := slices.IndexFunc(data, isModel); err != nil && i >= 0 && !isModel(path) {
		return nil, usagef("the model comes before the data: give %s first", data[i])
	}
	return m, err
}

// saveModel is Model.Save, unless the user has interrupted.
func saveModel(ctx context.Context, path string, m *model.Model) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.Save(path)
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
