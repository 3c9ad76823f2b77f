package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spindle-eeg/spindle/device"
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
	// Others are the signals of an EDF or BDF file that are not among Signal's
	// channels, one entry for each rate. They are only read for a single file.
	Others []*table.Signal
	// Units gives the unit of each channel that is not in microvolts, by name.
	Units map[string]string
}

// Load describes one file, or the rotated files of one run as one recording. An
// EDF file of annotations alone gives a Signal without channels.
func Load(ctx context.Context, paths []string, opts Options) (*File, error) {
	format, err := table.Sniff(paths[0])
	if err != nil {
		return nil, err
	}
	var file *File
	if format == table.EDF {
		file, err = loadEDF(paths, opts)
	} else {
		var content *table.File
		if content, err = table.Open(ctx, paths[0], opts); err == nil {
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
	return file, addSidecars(file.Signal, paths[0], opts)
}

// Playable reports why the file cannot be played as a waveform, if it cannot.
func (f *File) Playable() error {
	switch path := f.Paths[0]; {
	case f.Signal == nil:
		return fmt.Errorf("%s is a table of examples, not a recording (--rows samples if its rows are consecutive samples)", path)
	case len(f.Signal.Info.Channels) == 0:
		return fmt.Errorf("%s %w, only annotations; give the recording that it lies beside", path, table.ErrNoData)
	case f.Signal.Unsure != nil:
		return f.Signal.Unsure
	case f.Signal.Info.Rate == 0:
		return fmt.Errorf("%s states no sample rate: give --rate HZ (or --rows features, if each row is an example)", path)
	}
	return nil
}

// A Source is a recording that is being read.
type Source struct {
	device.Source
	annotations []device.Annotation
}

// Annotations lists the recording's markers and labelled stretches, by onset.
func (s *Source) Annotations() []device.Annotation { return s.annotations }

// Open starts reading a recording: a file, or a folder that holds one recording,
// which may be the rotated files of a run.
func Open(path string, opts Options) (*Source, error) {
	file, err := LoadOne(context.Background(), path, opts)
	if err != nil {
		return nil, err
	}
	if err := file.Playable(); err != nil {
		return nil, err
	}
	source, err := file.Signal.Open()
	if err != nil {
		return nil, err
	}
	return &Source{source, file.Signal.Annotations}, nil
}

// LoadOne is Load for a file, or for a folder that holds one recording.
func LoadOne(ctx context.Context, path string, opts Options) (*File, error) {
	if stat, err := os.Stat(path); err != nil || !stat.IsDir() {
		return Load(ctx, []string{path}, opts)
	}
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
