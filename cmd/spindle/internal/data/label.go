package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/device/table"
)

// maxClasses is far above any real task. More distinct labels are a measurement.
const maxClasses = 1000

// ErrNoLabels is wrapped in the error for data that need labels and have none.
var ErrNoLabels = errors.New("no labels")

// ownLabels returns the labels that an item's file holds.
func (it *item) ownLabels() map[string]bool {
	labels := map[string]bool{}
	if m := it.file.Matrix; m != nil {
		for _, label := range m.Labels {
			labels[label] = true
		}
	} else {
		for _, a := range it.file.Signal.Annotations {
			if a.IsLabel() {
				labels[table.Label(a.Text)] = true
			}
		}
	}
	delete(labels, "")
	return labels
}

// label settles where each item's labels come from, and lists the classes.
func (l *loader) label(items []*item) error {
	if l.labelFile != "" && len(items) > 1 {
		return fmt.Errorf("--labels names the labels of one file, and %d were given; put each beside its recording as NAME_events.tsv", len(items))
	}
	if l.target != "" {
		return l.checkTargets(items)
	}
	seen := map[string]bool{}
	if l.background == "" {
		l.labelByFolder(items)
	} else {
		seen[l.background] = true
		if l.named != nil && l.classOf[l.background] == "" {
			_ = l.addClass(l.background) // it has a name, and is in no other class
		}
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
		return fmt.Errorf("%s has %w: give label=PATH, or --label-column, or --labels FILE", items[0].paths[0], ErrNoLabels)
	case len(l.classes) > maxClasses:
		return fmt.Errorf("%d different labels, and the limit is %d; choose the column with --label-column, or the labels with --class", len(l.classes), maxClasses)
	}
	for i, class := range l.classes {
		if j := slices.IndexFunc(l.classes[:i], func(other string) bool { return strings.EqualFold(other, class) }); j >= 0 && len(class) > 1 {
			l.notes.add(class, fmt.Sprintf("%q and %q are two classes; --class merges them", l.classes[j], class))
		}
	}
	return l.group(items)
}

// labelByFolder gives items the name of their folder where that is what the user
// means. It never is for a file that merely lacks the labels that its fellows have.
func (l *loader) labelByFolder(items []*item) {
	known := func(label string) bool {
		return l.classOf[label] != "" || l.named == nil && l.Model != nil && slices.Contains(l.Model.Classes, label)
	}
	own, folders := map[string]bool{}, map[string]bool{}
	var open []*item
	for _, it := range items {
		if it.label != "" {
			continue
		}
		labels, above := it.ownLabels(), foldersAbove(it.paths[0])
		if i := slices.IndexFunc(above, known); i >= 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(labels)), known) {
			it.label = above[i]
			continue
		}
		maps.Copy(own, labels)
		open, folders[above[0]] = append(open, it), true
	}
	for _, it := range open {
		folder := foldersAbove(it.paths[0])[0]
		// One and the same annotation everywhere, such as "start", tells no classes apart.
		uninformative := len(own) == 0 || len(own) == 1 && len(folders) > 1
		lone := len(folders) == 1 && len(open) == len(items) && len(items) == 1 && !it.found && l.Model == nil
		if uninformative && !lone || own[folder] && len(it.ownLabels()) == 0 {
			it.label = folder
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

// checkNamed catches a slip in --class, which would otherwise drop data unseen.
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
	problem := fmt.Sprintf("--class names %s, but the data's labels are %s", quote(absent), quote(labels))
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
