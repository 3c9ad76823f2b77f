package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

// A File holds a Signal or a Matrix, never both.
type File struct {
	// Paths lists the files that it was read from: one, or the parts of a run.
	Paths []string
	// File is the content, be it a table's or an EDF file's.
	table.File
	// Channels names the channels that were asked for, if Signal holds the
	// electrodes that they are made of. It is otherwise nil.
	Channels []string
	// Sidecar is the file that gave its labels, or the first of them, or "".
	Sidecar string

	// The rest are for EDF and BDF alone.

	// Run is shared by the rotated files of one recording, and is otherwise empty.
	Run string
	// Ending is that of the last of those files.
	Ending edf.Ending
	// Wearer is the header's code for the person recorded, or "".
	Wearer string
	// Signals lists all the signals of the file.
	Signals []edf.Signal
	// Others holds those that are not among Signal's channels, one entry for each rate.
	Others []*device.Signal

	edf *edfSet
	// relabelled is set if the labels are not those of the file's annotations.
	relabelled bool
	// respelt holds the own text of each event that was given dataset.BadPrefix.
	respelt map[dataset.Event]string
}

func (f *File) assume(format string, args ...any) {
	f.Assumed = append(f.Assumed, fmt.Sprintf(format, args...))
}

// Load describes one file or folder, or the rotated files of one run as one recording,
// whose frames have the indexes that they had live. An EDF file of annotations
// alone gives a Signal without channels.
func Load(ctx context.Context, paths []string, opts Options) (*File, error) {
	return load(ctx, paths, opts, true)
}

// Describe is Load, but the time of one part of a run counts from that part's start.
func Describe(ctx context.Context, path string, opts Options) (*File, error) {
	return load(ctx, []string{path}, opts, false)
}

func isFolder(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.IsDir()
}

func load(ctx context.Context, paths []string, opts Options, join bool) (*File, error) {
	if isFolder(paths[0]) {
		return loadFolder(ctx, paths[0], opts)
	}
	if err := cmp.Or(opts.Check(), checkForeign(paths[0])); err != nil {
		return nil, err
	}
	format, err := table.Sniff(paths[0])
	if err != nil {
		return nil, err
	}
	var file *File
	if format == table.EDF {
		file, err = loadEDF(ctx, paths, opts, join)
		if err == nil && len(file.Signals) > 0 {
			file.markBad(opts)
			err = file.labelEDF(ctx, opts)
		}
	} else if file, err = loadTable(ctx, paths[0], opts); err == nil && file.Matrix != nil {
		err = file.addRowGroups(ctx)
	}
	if err != nil {
		return nil, err
	}
	if file.Signal != nil {
		file.noteBadMarkers()
	}
	return file, nil
}

// loadTable takes labels from the table's own column that the options name, or
// else from a file beside it, or else from the column that seems to hold them.
func loadTable(ctx context.Context, path string, opts Options) (*File, error) {
	apart := opts
	apart.LabelColumn, apart.Target = "", ""
	if opts.Labels == "" && opts.column() != "" {
		file, err := openTable(ctx, path, opts)
		if !errors.Is(err, table.ErrNoColumn) || findSidecar([]string{path}) == "" && findRowLabels(path) == "" {
			return file, err
		}
	}
	file, err := openTable(ctx, path, apart)
	if err != nil {
		return nil, err
	}
	if file.Matrix != nil {
		return file, file.addRowLabels(ctx, opts)
	}
	return file, file.relabel(ctx, opts)
}

// Playable reports why the file cannot be played as a waveform, if it cannot.
func (f *File) Playable() error {
	hint, err := f.whyUnplayable()
	if hint != "" {
		return fmt.Errorf("%w (%s)", err, hint)
	}
	return err
}

// whyUnplayable gives apart the hint that suits only a caller who can also take rows as examples.
func (f *File) whyUnplayable() (hint string, err error) {
	switch path := f.Paths[0]; {
	case f.Signal == nil:
		return "Options.Rows samples if its rows are consecutive samples", fmt.Errorf("%s is a table of examples, not a recording", path)
	case len(f.Signal.Info.Channels) == 0:
		return "", fmt.Errorf("%s %w, only annotations; give the recording that it lies beside", path, table.ErrNoData)
	case f.Unsure != nil:
		return "", f.Unsure
	case f.Signal.Info.Rate == 0:
		return "or Options.Rows features, if each row is an example", fmt.Errorf("%s states no sample rate: give Options.Rate HZ", path)
	}
	return "", nil
}

// A Source is a recording that is being read.
type Source struct {
	device.Source
	annotations []dataset.Event
}

// Annotations lists the recording's markers and labelled stretches, by onset.
func (s *Source) Annotations() []dataset.Event { return s.annotations }

// Open starts reading a recording: a file, or a folder that holds one recording,
// which may be the rotated files of a run.
func Open(path string, opts Options) (*Source, error) {
	return OpenContext(context.Background(), path, opts)
}

// OpenContext is Open, but gives up on a long file once the context ends.
func OpenContext(ctx context.Context, path string, opts Options) (*Source, error) {
	file, err := Load(ctx, []string{path}, opts)
	if err != nil {
		return nil, err
	}
	if _, err := file.whyUnplayable(); err != nil {
		return nil, err
	}
	signal := file.Signal
	if opts.reference() == "" {
		if signal, err = file.Derived(); err != nil {
			return nil, err
		}
	}
	source, err := signal.Open()
	if err != nil {
		return nil, err
	}
	return &Source{source, signal.Events}, nil
}

func loadFolder(ctx context.Context, path string, opts Options) (*File, error) {
	paths, err := List(path)
	if err != nil {
		return nil, err
	}
	var found []*File
	for _, parts := range Runs(slices.DeleteFunc(paths, IsCompanion)) {
		file, err := Load(ctx, parts, opts)
		if errors.Is(err, table.ErrNoData) {
			continue
		} else if err != nil {
			return nil, err
		}
		if found = append(found, file); len(found) > 1 {
			return nil, fmt.Errorf("%s holds several recordings, such as %s and %s: name one", path, found[0].Paths[0], parts[0])
		}
	}
	if found == nil {
		return nil, fmt.Errorf("the folder %s holds no recording", path)
	}
	return found[0], nil
}

// CheckRate refuses a rate in opts other than the one that the file states.
func (f *File) CheckRate(opts Options) error {
	if f.Signal != nil && opts.Rate > 0 && f.Signal.Info.Rate > 0 && math.Abs(f.Signal.Info.Rate/opts.Rate-1) > 1e-4 {
		return fmt.Errorf("%s is at %g Hz, and Options.Rate is only for files that state none", f.Paths[0], f.Signal.Info.Rate)
	}
	return nil
}
