package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

// Options supply what a file does not say.
type Options = table.Options

// A File holds a Signal or a Matrix, never both.
type File struct {
	table.File
	// Paths lists the files that it was read from: one, or the parts of a run.
	Paths []string
	// Run is shared by the rotated files of one recording, and is otherwise empty.
	Run string
	// Ending is that of the last of those files.
	Ending edf.Ending
	// Sidecar is the file beside it that gave its labels, or "".
	Sidecar string
	// Signals lists all the signals of an EDF or BDF file, and is nil for others.
	Signals []edf.Signal
	// Others holds those that are not among Signal's channels, one entry for each rate.
	Others []*table.Signal

	progress table.Progress
}

// Load describes one file, or the rotated files of one run as one recording,
// whose frames have the indexes that they had live. An EDF file of annotations
// alone gives a Signal without channels.
func Load(ctx context.Context, paths []string, opts Options) (*File, error) {
	return load(ctx, paths, opts, true)
}

// Describe is Load for a folder that holds one recording, or for a file as it
// stands: the time of one part of a run counts from that part's start.
func Describe(ctx context.Context, path string, opts Options) (*File, error) {
	if isFolder(path) {
		return loadFolder(ctx, path, opts)
	}
	return load(ctx, []string{path}, opts, false)
}

func isFolder(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.IsDir()
}

func load(ctx context.Context, paths []string, opts Options, join bool) (*File, error) {
	format, err := table.Sniff(paths[0])
	if err != nil {
		return nil, err
	}
	var file *File
	if format == table.EDF {
		file, err = loadEDF(edfPaths{paths, join, opts.Progress}, opts)
	} else {
		var content *table.File
		own := opts
		if findSidecar(paths[0]) != "" {
			own.LabelColumn = "" // it names a column of the events
		}
		if content, err = table.Open(ctx, paths[0], own); err == nil {
			file = &File{File: *content, Paths: paths}
		}
	}
	if err != nil {
		return nil, err
	}
	if file.Matrix != nil {
		return file, addRowLabels(file.Matrix, paths[0])
	}
	if len(file.Signal.Info.Channels) == 0 || file.Run != "" {
		return file, nil
	}
	if file.Sidecar = findSidecar(paths[0]); file.Sidecar != "" {
		err = Relabel(file.Signal, file.Sidecar, opts)
	}
	return file, err
}

// Playable reports why the file cannot be played as a waveform, if it cannot.
func (f *File) Playable() error {
	hint, err := f.obstacle()
	if hint != "" {
		return fmt.Errorf("%w (%s)", err, hint)
	}
	return err
}

// obstacle gives apart the hint that suits only a caller who can also take rows as examples.
func (f *File) obstacle() (hint string, err error) {
	switch path := f.Paths[0]; {
	case f.Signal == nil:
		return "--rows samples if its rows are consecutive samples", fmt.Errorf("%s is a table of examples, not a recording", path)
	case len(f.Signal.Info.Channels) == 0:
		return "", fmt.Errorf("%s %w, only annotations; give the recording that it lies beside", path, table.ErrNoData)
	case f.Signal.Unsure != nil:
		return "", f.Signal.Unsure
	case f.Signal.Info.Rate == 0:
		return "or --rows features, if each row is an example", fmt.Errorf("%s states no sample rate: give --rate HZ", path)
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
	var file *File
	var err error
	if isFolder(path) {
		file, err = loadFolder(context.Background(), path, opts)
	} else {
		file, err = Load(context.Background(), []string{path}, opts)
	}
	if err != nil {
		return nil, err
	}
	if _, err := file.obstacle(); err != nil {
		return nil, err
	}
	source, err := file.Signal.Open()
	if err != nil {
		return nil, err
	}
	return &Source{source, file.Signal.Annotations}, nil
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

// NoteRate warns if opts gives a rate other than the one that the file states.
func (f *File) NoteRate(opts Options) {
	if f.Signal != nil && opts.Rate > 0 && f.Signal.Info.Rate > 0 && f.Signal.Info.Rate != opts.Rate {
		opts.Warnf("%s is at %g Hz, and --rate is only for files that state none", f.Paths[0], f.Signal.Info.Rate)
	}
}
