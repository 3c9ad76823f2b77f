package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/dump"
)

// readDump describes a board's raw counts as a recording.
func (f *File) readDump(ctx context.Context, path string, format Format, opts Options) (err error) {
	if asked := opts.column(); asked != "" && asked != "none" {
		return fmt.Errorf("%s holds only samples, so for %s %w", path, asked, ErrNoColumn)
	}
	if opts.Rows != "" && opts.Rows != Samples {
		return fmt.Errorf("%s holds samples, so Options.Rows does not apply", path)
	}
	text := input.File(path, opts.Progress)
	d := dump.PiEEG(path, text)
	if format == CytonSD {
		if d, err = dump.Cyton(ctx, path, text); err != nil {
			return err
		}
	}
	picks, err := pickInputs(d.Inputs, opts)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	f.assume("gain: %d, as the board's own software sets it", d.Gain)
	scale := ads1299.Scale(d.Gain)
	info := device.Info{Name: path, Rate: f.assumeRate(d.Rate, dump.Rate, opts), Channels: slices.Repeat([]device.Channel{{Scale: scale}}, len(picks))}
	f.Signal = &device.Signal{Info: info, Open: func() (device.Source, error) {
		r, err := d.Open(info.Rate)
		if err != nil {
			return nil, err
		}
		inputs, line := make([]int32, d.Inputs), scale.Line()
		read := func(_ context.Context, frame []float32, counts []int32) (before gap, err error) {
			jump, err := r.Next(inputs)
			for i, c := range picks {
				frame[i], counts[i] = line.Microvolts(inputs[c]), inputs[c]
			}
			before.add(jump)
			return before, err
		}
		return &framer{info: info, read: read, Closer: r, frame: make([]float32, len(picks)), counts: make([]int32, len(picks))}, nil
	}}
	return nil
}

// pickInputs knows a board's inputs by the names that they have live.
func pickInputs(count int, opts Options) ([]int, error) {
	names, all := make([]string, count), make([]int, count)
	for c := range names {
		names[c], all[c] = fmt.Sprint("ch", c+1), c
	}
	if len(opts.Channels) > 0 {
		return Pick(opts.Channels, names, count)
	}
	if preferred, err := dataset.MatchChannels(opts.Prefer, names); err == nil && len(preferred) > 0 {
		return preferred, nil
	}
	return all, nil
}
