package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table"
)

// LoadSet reads files, folders and globs, each perhaps given as label=PATH.
// Without that, labels come from a file beside the data, a label column,
// annotations, or the name of the folder. What is given twice is read once.
//
// Every recording of the result has a rate. Unless opts.Unlabelled is set, there
// is a class or a target, and what has no label is left out.
func LoadSet(ctx context.Context, paths []string, opts Options) (*dataset.Set, error) {
	l, err := newLoader(opts)
	if err != nil {
		return nil, err
	}
	defer l.notes.warn(opts.Warn)
	items, err := l.expand(paths)
	if err != nil {
		return nil, err
	}
	if l.Labels != "" && (len(items) > 1 || items[0].label != "") {
		return nil, errors.New("Options.Labels is for one file that has no label=; put the labels of several beside each, as NAME_events.tsv")
	}
	if items, err = l.open(ctx, items); err != nil {
		return nil, err
	}
	if !l.Unlabelled {
		// Folds are dealt in this order, so it must not depend on how wearers' files are named.
		slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(a.file.Wearer, b.file.Wearer) })
		if err := l.label(ctx, items); err != nil {
			return nil, err
		}
	}
	set, err := l.assemble(items)
	if err == nil {
		l.assumed.summarise(opts.Assume, len(items))
	}
	return set, err
}

// An item is one file, or the rotated files of one run.
type item struct {
	paths []string
	// absolute is the first of them, from the root.
	absolute string
	// label is the one given as label=PATH, or "".
	label string
	// found is set if the file came from a folder or a glob, and so may be anything.
	found bool

	file  *File
	notes []string
	// group is the item's unit of validation, unless its rows have their own.
	group string
	// bySubject is set if that is the subject that its path or its header names.
	bySubject bool
	// takes is nil unless a column divides its samples.
	takes []dataset.Take
	// rows names the unit of each row of a table, or is nil.
	rows func(row int) string
	// copyOf is an earlier item of the same content or run, or nil.
	copyOf *item
}

type loader struct {
	Options
	// named lists the classes of Options.Class in order, and classOf maps labels to them.
	named   []string
	classOf map[string]string
	// classes is empty if labels are not wanted.
	classes        []string
	notes, assumed notes
	cache          cache
}

func newLoader(opts Options) (*loader, error) {
	if opts.Model != nil && opts.LabelColumn == "" && !opts.Unlabelled {
		opts.Target = cmp.Or(opts.Target, opts.Model.Target)
	} else if opts.Model != nil && opts.Model.Target != "" && !opts.Unlabelled {
		opts.Target, opts.LabelColumn = opts.LabelColumn, ""
	}
	if spec := opts.spec(); spec.Epoch != nil && !opts.Unlabelled {
		if opts.Epoch = cmp.Or(opts.Epoch, *spec.Epoch); opts.Epoch != *spec.Epoch {
			return nil, fmt.Errorf("the model is locked to the epoch %g,%g, so it takes no other Options.Epoch", spec.Epoch.Start, spec.Epoch.End)
		}
	}
	if err := opts.Check(); err != nil {
		return nil, err
	}
	l := &loader{Options: opts}
	l.classOf, _ = opts.classOfLabels() // Check has seen them
	for _, class := range opts.Class {
		if !slices.Contains(l.named, class.Name) {
			l.named = append(l.named, class.Name)
		}
	}
	l.Background = table.Label(l.Background)
	if l.named != nil && l.Background != "" && l.classOf[l.Background] == "" {
		if l.classOf[l.Background] = l.Background; !slices.Contains(l.named, l.Background) {
			l.named = append(l.named, l.Background)
		}
	}
	return l, nil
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
			for _, line := range it.file.Assumed {
				l.assumed.add(it.paths[0], line)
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
	// In training, the rate is also that of the model to be.
	if l.Model != nil && !slices.ContainsFunc(usable, func(it *item) bool { return it.file.CheckRate(l.Options) == nil }) {
		return nil, usable[0].file.CheckRate(l.Options)
	}
	return usable, nil
}

func (l *loader) openItem(ctx context.Context, it *item) (err error) {
	it.absolute = absolute(it.paths[0])
	opts := l.Options
	opts.Warn = func(note string) { it.notes = append(it.notes, note) }
	if it.label != "" {
		opts.Target = "" // the label is the value
	}
	if it.file, err = Load(ctx, it.paths, opts); err != nil {
		return err
	}
	if m := it.file.Matrix; m == nil {
		return it.file.Playable()
	} else if m.Windows && m.Rate == 0 {
		return fmt.Errorf("%s states no sample rate: give Options.Rate HZ", it.paths[0])
	}
	return nil
}
