package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table"
)

// openTable opens a table with the channels asked for, or else with the electrodes
// of the pairs among them, and in either case with the reference if it has that.
func openTable(ctx context.Context, path string, opts Options) (*File, error) {
	own := opts.forTables()
	reference := opts.reference()
	if len(own.Prefer) > 0 {
		own.Prefer = including(own.Prefer, reference)
	}
	choices := [][]string{opts.Channels}
	if len(opts.Channels) > 0 {
		ends := electrodesOf(opts.Channels)
		choices = slices.CompactFunc([][]string{including(opts.Channels, reference), opts.Channels, including(ends, reference), ends}, slices.Equal)
	}
	var failure error
	for _, own.Channels = range choices {
		var notes []string
		own.Warn = func(note string) { notes = append(notes, note) }
		content, err := table.Open(ctx, path, own)
		if err != nil {
			if slices.Equal(own.Channels, opts.Channels) {
				failure = err
			}
			continue
		}
		for _, note := range notes {
			opts.Warnf("%s", note)
		}
		file := &File{Paths: []string{path}, File: *content}
		if file.Signal != nil {
			file.markBad(opts)
		}
		if !slices.Equal(own.Channels, opts.Channels) {
			if file.Matrix != nil {
				continue // features have no electrodes
			}
			file.Channels = opts.Channels
		}
		return file, nil
	}
	return nil, failure
}

// including adds a channel's name to a list, unless it is there or empty.
func including(names []string, name string) []string {
	if name == "" || slices.ContainsFunc(names, func(other string) bool { return dataset.SameChannel(name, other) }) {
		return names
	}
	return append(slices.Clip(names), name)
}

// electrodesOf lists channels, with each pair replaced by its two electrodes.
func electrodesOf(channels []string) (electrodes []string) {
	for _, name := range channels {
		if plus, minus, ok := dataset.Pair(name); ok && !isRange(name) {
			electrodes = including(including(electrodes, plus), minus)
		} else {
			electrodes = including(electrodes, name)
		}
	}
	return electrodes
}

func isRange(name string) bool { return strings.Trim(name, "0123456789- ") == "" }

// Derived returns the file's signal with just the channels that were asked for,
// each pair being the difference of its electrodes.
func (f *File) Derived() (*device.Signal, error) {
	if f.Channels == nil {
		return f.Signal, nil
	}
	whole, derived := f.Signal, *f.Signal
	rows, err := dataset.Derive(f.Channels, whole.Info.Names())
	if err != nil {
		return nil, err
	}
	derived.Info.Channels = nil
	for c, row := range rows {
		channel := whole.Info.Channels[row.Plus]
		if row.Minus >= 0 {
			if channel.Unit != whole.Info.Channels[row.Minus].Unit {
				return nil, errors.New("the two ends of " + f.Channels[c] + " are in different units")
			}
			channel.Name, channel.Scale = f.Channels[c], device.Scale{}
		}
		derived.Info.Channels = append(derived.Info.Channels, channel)
	}
	derived.Open = func() (device.Source, error) {
		source, err := whole.Open()
		if err != nil {
			return nil, err
		}
		return &derivedSource{Source: source, info: derived.Info, rows: rows, inputs: len(whole.Info.Channels)}, nil
	}
	return &derived, nil
}

type derivedSource struct {
	device.Source
	info   device.Info
	rows   []dataset.Derivation
	inputs int
	block  *device.Block
}

func (s *derivedSource) Info() device.Info { return s.info }

func (s *derivedSource) Read(ctx context.Context, b *device.Block) error {
	if s.block == nil || s.block.Room() != b.Room() {
		s.block = device.NewBlock(s.inputs, b.Room())
	}
	in := s.block
	err := s.Source.Read(ctx, in)
	b.Reset(in.Index)
	b.Lost, b.Cause, b.Break = in.Lost, in.Cause, in.Break
	samples, counts := b.Grow(in.Frames)
	for c, row := range s.rows {
		off := in.LeadOff >> row.Plus & 1
		for frame := range in.Frames {
			at, from := frame*len(s.rows)+c, frame*s.inputs
			samples[at], counts[at] = in.Samples[from+row.Plus], in.Counts[from+row.Plus]
			if row.Minus >= 0 {
				samples[at] -= in.Samples[from+row.Minus]
			}
		}
		if row.Minus >= 0 {
			off |= in.LeadOff >> row.Minus & 1
		}
		b.LeadOff |= off << c
	}
	return err
}
