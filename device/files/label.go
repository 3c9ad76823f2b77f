package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/device/table"
)

// ErrNoLabels is wrapped in the error for data that need labels and have none.
var ErrNoLabels = errors.New("no labels")

// ownLabels returns the labels that an item's file holds.
func (it *item) ownLabels() map[string]bool {
	labels := map[string]bool{}
	if m := it.file.Matrix; m != nil {
		for _, label := range m.Classes {
			labels[label] = true
		}
	} else {
		for _, a := range it.file.Signal.Events {
			if a.IsLabel() {
				labels[table.Label(a.Text)] = true
			}
		}
	}
	delete(labels, "")
	return labels
}

// label settles where each item's labels come from, and lists the classes.
func (l *loader) label(ctx context.Context, items []*item) error {
	if l.Epoch != (dataset.Epoch{}) && !slices.ContainsFunc(items, (*item).hasMarkers) {
		return fmt.Errorf("Options.Epoch is laid around markers, and %s has none", items[0].paths[0])
	}
	if l.Target != "" {
		return cmp.Or(l.checkValues(items), l.group(ctx, items))
	}
	seen := map[string]bool{}
	if l.Background == "" {
		l.labelByFolder(items)
	} else if seen[l.Background] = true; !slices.ContainsFunc(items, func(it *item) bool { return it.label == "" }) {
		return errors.New("Options.Background is for what has no label, and every file is given one")
	}
	for _, it := range items {
		if it.label != "" {
			seen[it.label] = true
		} else {
			maps.Copy(seen, it.ownLabels())
		}
	}
	labels := slices.SortedFunc(maps.Keys(seen), compareLabels)
	if err := l.checkNamed(labels); err != nil {
		return err
	}
	if l.classes = l.named; l.named == nil {
		l.classes = slices.DeleteFunc(labels, func(label string) bool { return l.class(label) == "" })
	}
	switch {
	case len(l.classes) == 0:
		return fmt.Errorf("%s has %w: give label=PATH, or Options.LabelColumn, or Options.Labels FILE", items[0].paths[0], ErrNoLabels)
	case len(l.classes) > svm.MaxClasses:
		return fmt.Errorf("%d different labels, and the limit is %d; choose the column with Options.LabelColumn or the labels with Options.Class, or learn a value with Options.Target", len(l.classes), svm.MaxClasses)
	}
	for i, class := range l.classes {
		if j := slices.IndexFunc(l.classes[:i], func(other string) bool { return strings.EqualFold(other, class) }); j >= 0 && len(class) > 1 {
			l.notes.add(class, fmt.Sprintf("%q and %q are two classes; Options.Class merges them", l.classes[j], class))
		}
	}
	return l.group(ctx, items)
}

func (it *item) hasMarkers() bool {
	return it.file.Signal != nil && slices.ContainsFunc(it.file.Signal.Events, dataset.Event.IsLabel)
}

// checkValues takes the place of listing the classes, in a regression.
func (l *loader) checkValues(items []*item) error {
	for _, it := range items {
		labels := []string{it.label}
		if it.label == "" && it.file.Signal != nil {
			for _, e := range it.file.Signal.Events {
				if e.IsLabel() {
					labels = append(labels, e.Text)
				}
			}
		}
		for _, label := range labels {
			if _, ok := parseValue(label); !ok && label != "" {
				return fmt.Errorf("%s: its %s is %q, which is not a number", it.paths[0], l.Target, label)
			}
		}
	}
	return nil
}

// labelByFolder gives items the name of their folder where that is what the user
// means. It never is for a file that merely lacks the labels that its fellows have.
func (l *loader) labelByFolder(items []*item) {
	known := func(label string) bool {
		return l.classOf[label] != "" || l.named == nil && l.Model != nil && slices.Contains(l.Model.Classes, label)
	}
	const byFolder = "labels: the name of the folder"
	own, folders := map[string]bool{}, map[string]bool{}
	var open []*item
	for _, it := range items {
		if it.label != "" {
			continue
		}
		labels, above := it.ownLabels(), foldersAbove(it.paths[0])
		if i := slices.IndexFunc(above, known); i >= 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(labels)), known) {
			it.label = above[i]
			l.assumed.add(it.paths[0], byFolder)
			continue
		}
		maps.Copy(own, labels)
		open, folders[above[0]] = append(open, it), true
	}
	for _, it := range open {
		folder := foldersAbove(it.paths[0])[0]
		// One and the same annotation everywhere, such as "start", tells no classes apart.
		uninformative := len(own) == 0 || len(own) == 1 && len(folders) > 1
		lone := len(items) == 1 && !it.found && l.Model == nil
		if uninformative && !lone || own[folder] && len(it.ownLabels()) == 0 {
			it.label = folder
			l.assumed.add(it.paths[0], byFolder)
		}
	}
}

// foldersAbove lists the names of the folders that hold a file, nearest first.
func foldersAbove(path string) []string {
	names := strings.Split(filepath.Dir(absolute(path)), string(filepath.Separator))
	slices.Reverse(names)
	for i, name := range names {
		names[i] = table.Label(name)
	}
	return names
}

// checkNamed catches a slip in Options.Class, which would otherwise drop data unseen.
func (l *loader) checkNamed(labels []string) error {
	var absent []string
	present := map[string]bool{}
	for label, class := range l.classOf {
		if slices.Contains(labels, label) {
			present[class] = true
		} else {
			absent = append(absent, label)
		}
	}
	if slices.Sort(absent); absent == nil {
		return nil
	}
	problem := fmt.Sprintf("Options.Class names %s, but the data's labels are %s", quote(absent), quote(labels))
	// Data for a trained model need not hold every class.
	if len(present) == 0 || len(present) < len(l.named) && l.Model == nil {
		return errors.New(problem)
	}
	l.notes.add(problem, problem)
	return nil
}

func quote(labels []string) string {
	const shown = 12
	if len(labels) == 0 {
		return "none"
	}
	text := strings.Trim(fmt.Sprintf("%q", labels[:min(len(labels), shown)]), "[]")
	if len(labels) > shown {
		text += fmt.Sprintf(" and %d more", len(labels)-shown)
	}
	return text
}

// compareLabels puts numbers first, in their own order.
func compareLabels(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	switch {
	case errA == nil && errB == nil:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}
	return cmp.Compare(a, b)
}
