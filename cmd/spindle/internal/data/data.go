// Package data turns the DATA arguments of a command line into a dataset.Set.
//
// An argument is a file, a folder or a glob, or label=PATH. Without label=, labels
// come from a label column, annotations, a file beside the data, or the name of
// the folder. A recording that is given twice is loaded once.
package data

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// Flags say how to read files. Commands embed them.
type Flags struct {
	Rate        float64  `placeholder:"HZ" help:"Sample rate of files that state none and, in training, of the model."`
	Channels    []string `placeholder:"A,B" help:"Channels to use: names, or column numbers such as 2-9."`
	Rows        string   `placeholder:"KIND" enum:",samples,windows,features" default:"" help:"What a table's rows are, where its content misleads: samples, windows or features."`
	LabelColumn string   `placeholder:"NAME" help:"Column that holds the labels: a name, a number, last or none."`
}

// Validate is called by the parser, so that a fault here is one of usage.
func (f Flags) Validate() error {
	if !(f.Rate >= 0) || math.IsInf(f.Rate, 0) {
		return errors.New("--rate must be a positive number of hertz")
	}
	return nil
}

// Options returns the flags as package files takes them.
func (f Flags) Options(warn func(string)) files.Options {
	return files.Options{Rate: f.Rate, Channels: f.Channels, Rows: table.Rows(f.Rows), LabelColumn: f.LabelColumn, Warn: warn}
}

// A Model is what a trained model expects, which files that do not say are taken to hold.
type Model struct {
	Rate  float64
	Names []string
	// Width is the number of inputs of a model fitted to a table, and otherwise 0.
	Width int
	// Columns names those inputs, or is nil.
	Columns []string
	Classes []string
	// Target is empty unless the model is a regression.
	Target string
}

// Options control Load.
type Options struct {
	Flags Flags
	// Labels is nil if labels are not wanted. Every row and recording is then
	// kept, and nothing is held in memory that can be streamed.
	Labels *LabelFlags
	// KeepUnlabelled keeps the recordings that have no labelled stretch, in
	// which every event detected is a false alarm.
	KeepUnlabelled bool
	// Model is nil in training.
	Model *Model
	// Warn is told of anything that was assumed or passed over. It may be nil.
	Warn func(string)
}

// An item is one file, or the rotated files of one run.
type item struct {
	paths []string
	// label is the one given as label=PATH, or "".
	label string
	// found is set if the file came from a folder or a glob, and so may be anything.
	found bool

	file  *files.File
	notes []string
	// group is the item's unit of validation, unless its rows have their own.
	group string
	// bySubject is set if that is the subject that its path names.
	bySubject bool
	// takes is nil unless a column divides its samples.
	takes []dataset.Take
	// values is nil unless one of its signals is the target.
	values []dataset.Span
	// copyOf is an earlier item of the same content or run, or nil.
	copyOf *item
}

// Load reads the data that args name. Every recording of the result has a rate,
// and only the channels that Flags.Channels picks. With labels, there is at least
// one class, and what has no label is left out.
func Load(ctx context.Context, args []string, opts Options) (*dataset.Set, error) {
	l := &loader{Options: opts, notes: notes{warn: opts.Warn}}
	defer l.notes.flush()
	if opts.Labels != nil {
		var err error
		if l.rules, err = opts.Labels.parse(); err != nil {
			return nil, err
		}
		if l.target == "" && opts.Model != nil {
			l.target = opts.Model.Target
		}
		if l.target != "" && opts.Flags.LabelColumn != "" {
			return nil, errors.New("--target names the column to learn, so --label-column does not apply")
		}
	}
	items, err := l.expand(args)
	if err != nil {
		return nil, err
	}
	if items, err = l.open(ctx, items); err != nil {
		return nil, err
	}
	if opts.Labels != nil {
		if err := l.label(items); err != nil {
			return nil, err
		}
	}
	return l.assemble(items)
}

type loader struct {
	Options
	rules
	notes notes
	// classes is empty if labels are not wanted.
	classes []string
	cache   cache
}

// open describes the items, and returns those that hold data.
func (l *loader) open(ctx context.Context, items []*item) ([]*item, error) {
	failures := make([]error, len(items))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, it := range items {
		workers.Go(func() error {
			if failures[i] = ctx.Err(); failures[i] == nil {
				failures[i] = l.openItem(ctx, it)
			}
			return nil
		})
	}
	_ = workers.Wait() // failures are kept apart, so that the first in order is reported
	var usable []*item
	for i, it := range items {
		switch err := failures[i]; {
		case err == nil:
			usable = append(usable, it)
			for _, note := range it.notes {
				l.notes.add(it.paths[0], note)
			}
		case it.found && errors.Is(err, table.ErrNoData):
			l.notes.add(it.paths[0], "passing over "+err.Error())
		default:
			return nil, err
		}
	}
	if usable == nil {
		l.notes = notes{}
		return nil, fmt.Errorf("no recordings or tables were found: %w", failures[0])
	}
	return usable, nil
}

func (l *loader) openItem(ctx context.Context, it *item) (err error) {
	opts := l.Flags.Options(func(note string) { it.notes = append(it.notes, note) })
	if l.Model != nil {
		opts.Prefer, opts.Width = l.Model.Names, l.Model.Width
		if opts.Rate == 0 {
			opts.Rate = l.Model.Rate
		}
	}
	if l.target != "" && it.label == "" {
		opts.LabelColumn = l.target
	}
	if it.file, err = files.Load(ctx, it.paths, opts); err != nil {
		return err
	}
	if l.target != "" && it.file.Signals != nil {
		if err := l.openWithTarget(ctx, it, opts); err != nil {
			return err
		}
	}
	m := it.file.Matrix
	switch {
	case m != nil && m.Windows && m.Rate == 0:
		return fmt.Errorf("%s states no sample rate: give --rate HZ", it.paths[0])
	case m != nil && l.labelFile != "":
		m.Labels, err = table.ReadLabels(l.labelFile, m.Rows())
		return err
	case m != nil:
		return nil
	}
	if err := it.file.Playable(); err != nil || l.labelFile == "" {
		return err
	}
	return files.Relabel(it.file.Signal, l.labelFile, opts)
}
