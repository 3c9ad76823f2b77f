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

// labels returns the one that an item was given, or else those that its file holds.
func (it *item) labels() map[string]bool {
	labels := map[string]bool{it.label: true}
	if it.label != "" {
		return labels
	}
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
		maps.Copy(seen, it.labels())
	}
	labels := slices.SortedFunc(maps.Keys(seen), CompareLabels)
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
		for _, label := range slices.Sorted(maps.Keys(it.labels())) {
			if _, ok := parseValue(label); !ok {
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
	open := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.label != "" })
	// A folder called "seizure" is a data set, and no class, if files in it say when their seizures are.
	dataSets := map[string]bool{}
	for _, it := range open {
		labels := slices.Collect(maps.Keys(it.labels()))
		if beatsModel := labels != nil && it.file.Sidecar != "" && l.named == nil; beatsModel || slices.ContainsFunc(labels, known) {
			for _, folder := range it.foldersAbove() {
				dataSets[folder] = true
			}
		}
	}
	give := func(it *item, folder string) {
		it.label = folder
		l.assumed.add(it.paths[0], "labels: the name of the folder")
	}
	own, labelled := map[string]bool{}, map[string]bool{}
	for _, it := range open {
		above := it.foldersAbove()
		if i := slices.IndexFunc(above, known); i >= 0 && !dataSets[above[i]] {
			give(it, above[i])
		} else {
			maps.Copy(own, it.labels())
			labelled[above[0]] = labelled[above[0]] || len(it.labels()) > 0
		}
	}
	// One and the same annotation everywhere, such as "start", tells no classes apart.
	uninformative := len(own) == 0 || len(own) == 1 && len(labelled) > 1 && !slices.ContainsFunc(slices.Collect(maps.Keys(own)), known)
	for _, it := range open {
		folder, lone := it.foldersAbove()[0], len(items) == 1 && !it.found && l.Model == nil
		if it.label == "" && (uninformative && !lone || own[folder] && !labelled[folder]) {
			give(it, folder)
		}
	}
}

// foldersAbove lists the names of the folders that hold the item, nearest first.
func (it *item) foldersAbove() []string {
	names := strings.Split(filepath.Dir(it.absolute), string(filepath.Separator))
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

// CompareLabels gives the order of classes: numbers first, by their value.
func CompareLabels(a, b string) int {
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
