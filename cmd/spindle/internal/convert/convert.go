// Package convert writes recordings and tables in the format that a file's name asks for.
package convert

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// coarseStep is a rounding, in microvolts, that shows in EEG.
const coarseStep = 0.5

// A Result says what was written.
type Result struct {
	Format      string `json:"format"`
	Channels    int    `json:"channels,omitempty"`
	Annotations int    `json:"annotations,omitempty"`
	// Step is the coarsest step, in microvolts, of a channel that had to be rounded.
	Step     float64 `json:"step,omitempty"`
	Rows     int     `json:"rows,omitempty"`
	Features int     `json:"features,omitempty"`
	// Assumed says what a table's columns were taken for, and so which were not written.
	Assumed []string `json:"assumed,omitempty"`
}

func (r Result) String() string {
	if r.Rows > 0 {
		return fmt.Sprintf("%s, rows %d, features %d", r.Format, r.Rows, r.Features)
	}
	text := fmt.Sprintf("%s, channels %d, annotations %d", r.Format, r.Channels, r.Annotations)
	if r.Step > 0 {
		text += fmt.Sprintf(", in steps of at most %.2g uV", r.Step)
	}
	return text
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckName reports whether a file's name asks for a known format.
func CheckName(path string) error {
	if !slices.Contains([]string{".edf", ".bdf", ".csv", ".npy", ".libsvm", ".svm"}, extension(path)) {
		return fmt.Errorf("%s must end in .edf, .bdf or .csv or, for a table, in .csv, .npy or .libsvm", path)
	}
	return nil
}

// File converts in to out, which is replaced whole or not at all.
func File(ctx context.Context, in, out string, opts files.Options) (Result, error) {
	file, err := files.Describe(ctx, in, opts)
	if err != nil {
		return Result{}, err
	}
	result, err := write(ctx, file, out, opts)
	if file.Signals == nil {
		result.Assumed = file.Assumed
	}
	return result, err
}

func write(ctx context.Context, file *files.File, out string, opts files.Options) (result Result, err error) {
	if file.Matrix != nil {
		return writeMatrix(ctx, out, file.Matrix, opts)
	}
	if err := file.CheckRate(opts); err != nil {
		return Result{}, err
	}
	if file.Signal, err = file.Derived(); err != nil {
		return Result{}, err
	}
	err = atomicfile.Write(out, func(w io.Writer) (err error) {
		switch extension(out) {
		case ".csv":
			result, err = toCSV(ctx, w, file, opts)
		case ".edf":
			result, err = toEDF(ctx, w, file, edf.EDF, opts)
		case ".bdf":
			result, err = toEDF(ctx, w, file, edf.BDF, opts)
		default:
			err = fmt.Errorf("%s is a recording, so %s must end in .edf, .bdf or .csv", file.Paths[0], out)
		}
		return err
	})
	return result, err
}

func toCSV(ctx context.Context, w io.Writer, file *files.File, opts files.Options) (Result, error) {
	if err := file.Playable(); err != nil {
		return Result{}, err
	}
	source, err := file.Signal.Open()
	if err != nil {
		return Result{}, err
	}
	defer source.Close()
	// CSV shows a gap by its times, and needs no filler to mark.
	annotations := slices.DeleteFunc(slices.Clone(file.Signal.Events), func(a dataset.Event) bool {
		return file.Signals != nil && strings.HasPrefix(a.Text, edf.GapPrefix)
	})
	if err := table.WriteSignal(ctx, w, source, annotations); err != nil {
		return Result{}, err
	}
	noteUnused(file, opts)
	return Result{Format: "CSV", Channels: len(source.Info().Channels), Annotations: len(annotations)}, nil
}

func toEDF(ctx context.Context, w io.Writer, file *files.File, format edf.Format, opts files.Options) (Result, error) {
	var header edf.Header
	var err error
	if file.Signals != nil && len(file.Paths) == 1 && file.Channels == nil {
		header, err = file.Export(ctx, w, exported(file, opts), format)
	} else if err = file.Playable(); err == nil {
		header, err = edf.Write(ctx, w, file.Signal.Open, file.Signal.Events, format)
		noteUnused(file, opts)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Format: format.String() + "+", Channels: len(header.Signals), Annotations: len(file.Signal.Events)}
	coarsest := ""
	for _, signal := range header.Signals {
		scale := signal.Scale
		if signal.Clipped {
			opts.Warnf("%q has a few wild values, which would have flattened the rest; they are stored as %g or %g", signal.Name, scale.Min, scale.Max)
		}
		kept := slices.ContainsFunc(file.Signals, func(s edf.Signal) bool { return s.Name == signal.Name && s.Scale == scale })
		step := math.Abs(scale.Max-scale.Min) / (float64(scale.MaxCount) - float64(scale.MinCount))
		if !kept && signal.Voltage() && step > result.Step {
			result.Step, coarsest = step, signal.Name
		}
	}
	if result.Step > coarseStep && format == edf.EDF {
		opts.Warnf("to fit 16 bits without clipping, %q is rounded to steps of %.2g uV; a .bdf file is 256 times finer", coarsest, result.Step)
	}
	return result, nil
}

// exported lists the signals that --channels picks, or all.
func exported(file *files.File, opts files.Options) []int {
	var signals []int
	if len(opts.Channels) == 0 {
		for i := range file.Signals {
			signals = append(signals, i)
		}
		return signals
	}
	for _, channel := range file.Signal.Info.Channels {
		signals = append(signals, slices.IndexFunc(file.Signals, func(s edf.Signal) bool { return s.Name == channel.Name }))
	}
	return signals
}

func noteUnused(file *files.File, opts files.Options) {
	if len(file.Others) > 0 && len(opts.Channels) == 0 {
		opts.Warnf("left out the signals of another rate or kind, such as %q (--channels picks them)", file.Others[0].Info.Channels[0].Name)
	}
}
