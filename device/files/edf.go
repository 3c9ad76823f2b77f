package files

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

// An edfSource owns its files, so that thousands of recordings need not stay open.
type edfSource struct {
	*edf.Source
	set *edfSet
}

func (s edfSource) Close() error { return s.set.Close() }

func loadEDF(p edfPaths, opts Options) (*File, error) {
	set, err := p.open()
	if err != nil {
		return nil, err
	}
	defer set.Close()
	for _, part := range set.files {
		for _, warning := range part.Warnings {
			opts.Warnf("%s: %s", part.Name, warning)
		}
	}
	header := &set.files[0].Header
	file := &File{Paths: p.paths, Run: header.Run, Signals: header.Signals, progress: p.progress}
	file.Format, file.Ending = header.Format.String(), set.files[len(set.files)-1].Ending
	picks, err := pickSignals(header, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.paths[0], err)
	}
	if file.Signal, err = set.signal(picks); err != nil {
		return nil, err
	}
	file.Signal.Annotations = set.annotations()
	for _, group := range header.Groups() {
		group = slices.DeleteFunc(group, func(i int) bool { return slices.Contains(picks, i) })
		if len(group) == 0 {
			continue
		}
		other, err := set.signal(group)
		if err != nil {
			return nil, err
		}
		file.Others = append(file.Others, other)
		file.Signal.Unused = append(file.Signal.Unused, other.Info.Names()...)
	}
	return file, nil
}

func (s *edfSet) signal(picks []int) (*table.Signal, error) {
	if len(picks) == 0 {
		return &table.Signal{Info: device.Info{Name: s.paths[0], Start: s.files[0].Start}}, nil
	}
	source, err := s.source(picks)
	if err != nil {
		return nil, err
	}
	paths := s.edfPaths
	return &table.Signal{Info: source.Info(), Open: func() (device.Source, error) {
		set, err := paths.open()
		if err != nil {
			return nil, err
		}
		source, err := set.source(picks)
		if err != nil {
			set.Close()
			return nil, err
		}
		return edfSource{source, set}, nil
	}}, nil
}

// pickSignals returns the signals that the user asked for, or those that a model
// needs, or else the ones likeliest to be the EEG.
func pickSignals(header *edf.Header, opts Options) ([]int, error) {
	if len(header.Signals) == 0 {
		return nil, nil
	}
	var names []string
	for _, signal := range header.Signals {
		names = append(names, signal.Name)
	}
	if len(opts.Channels) > 0 {
		return table.Pick(opts.Channels, names, len(names))
	}
	if picks, err := dataset.MatchChannels(opts.Prefer, names); err == nil && len(picks) > 0 {
		return picks, nil
	}
	// Emotiv's programs state microvolts for counters and motion too.
	main := header.Main()
	eeg := slices.DeleteFunc(slices.Clone(main), func(i int) bool { return !table.NamesEEG(names[i]) })
	if len(eeg) > 0 && header.Run == "" && slices.ContainsFunc(main, func(i int) bool { return strings.EqualFold(names[i], "counter") }) {
		return eeg, nil
	}
	return main, nil
}

// Export writes an EDF or BDF file again in the given format, with all its rates
// and units and, where they fit, its counts. Signals index f.Signals.
func (f *File) Export(ctx context.Context, w io.Writer, signals []int, format edf.Format) (edf.Header, error) {
	set, err := edfPaths{paths: f.Paths[:1], progress: f.progress}.open()
	if err != nil {
		return edf.Header{}, err
	}
	defer set.Close()
	file := set.files[0]
	if f.Sidecar != "" {
		file.Annotations, file.Triggers = f.Signal.Annotations, nil
	}
	return file.Export(ctx, w, signals, format)
}
