package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/train"
)

// The papers' data sets.
const (
	digits   = "MNIST"
	fashion  = "Fashion-MNIST"
	letters  = "EMNIST-letters"
	seizures = "UCI seizure"
)

// DebianData is where Debian's packages keep data sets.
const DebianData = "/usr/share/datasets"

// paperData names the paper's data set whose figures stand beside those of name.
func paperData(name string) string {
	if strings.Contains(strings.ToLower(name), "fashion") {
		return fashion
	}
	return digits
}

// A Source is the arguments that make one data set.
type Source struct {
	Name string
	Args []string
}

// Sources sorts DATA arguments into data sets. They make one, as they do for
// training, unless each stands alone. With none, the study's own data are looked
// for in the roots.
func (s *Study) Sources(args []string, roots ...string) ([]Source, error) {
	if len(args) == 0 {
		return s.find(roots)
	}
	if !slices.ContainsFunc(args, func(arg string) bool { return !s.standsAlone(arg) }) {
		return each(args, func(arg string) Source { return Source{filepath.Base(arg), []string{arg}} }), nil
	}
	return []Source{{dataset.Abridge(each(args, filepath.Base), 1), args}}, nil
}

// standsAlone reports whether an argument is a folder of IDX images or, for
// transfer, one network's features with their own labels.
func (s *Study) standsAlone(arg string) bool {
	if _, err := os.Stat(arg); err == nil && s.Name == transferName && filepath.Ext(arg) == ".npy" {
		return true
	}
	return s.SweepsAlpha() && glob(arg, "*idx3-ubyte*") != ""
}

func (s *Study) find(roots []string) ([]Source, error) {
	places := [][3]string{{seizures, "uci-seizure", "*.csv"}}
	advice := "the UCI Epileptic Seizure Recognition table in $SPINDLE_DATA/uci-seizure"
	if s.SweepsAlpha() {
		const images = "train-images*idx3-ubyte*"
		places = [][3]string{{digits, "mnist", images}, {fashion, "fashion-mnist", images}, {letters, "emnist", "emnist-letters-" + images}}
		advice = "MNIST's IDX files in $SPINDLE_DATA/mnist, or install Debian's dataset-fashion-mnist"
	}
	var found []Source
	for _, place := range places {
		for _, root := range roots {
			if path := glob(filepath.Join(root, place[1]), place[2]); root != "" && path != "" {
				found = append(found, Source{place[0], []string{path}})
				break
			}
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s has no data: give labelled DATA as for spindle train, or put %s", s.Name, advice)
	}
	return found, nil
}

// glob returns the first file in a folder that matches a pattern, or "".
func glob(folder, pattern string) string {
	if names, _ := fs.Glob(os.DirFS(folder), pattern); names != nil { // the patterns are well formed
		return filepath.Join(folder, names[0])
	}
	return ""
}

// slidesClasses are made of the UCI table's five labels, as slidesClassOf says.
var (
	slidesClasses = []string{"tumour", "eyes", "seizure"}
	slidesClassOf = map[string]int{"1": seizure, "2": tumour, "3": tumour, "4": eyes, "5": eyes}
)

// MergeClasses puts a table that is labelled like the slides' in their three classes, if the study is theirs.
func (s *Study) MergeClasses(set *dataset.Set) {
	if s.SweepsAlpha() || !isPrecut(set) || !slices.Equal(slices.Sorted(slices.Values(set.Classes)), slices.Sorted(maps.Keys(slidesClassOf))) {
		return
	}
	for _, window := range set.Recordings {
		for i, span := range window.Spans {
			window.Spans[i].Class = slidesClassOf[set.Classes[span.Class]]
		}
	}
	set.Classes = slidesClasses
}

func isPrecut(set *dataset.Set) bool { return len(set.Recordings) > 0 && set.Recordings[0].Precut }

// Prepare takes the features of a set. The slides use rows of samples just as
// they are, so their studies do too, unless opts asks for features or filters.
func (s *Study) Prepare(ctx context.Context, name string, set *dataset.Set, opts train.Options) (*Data, error) {
	spec := opts.Pipeline
	plain := cmp.Or(opts.Recipe.Features, features.Raw) == features.Raw && spec.Band == nil && spec.Mains == nil && spec.Window == 0
	asGiven := !s.SweepsAlpha() && isPrecut(set) && plain
	if asGiven {
		table, err := samplesAsRows(ctx, set.Recordings)
		if err != nil {
			return nil, err
		}
		set = &dataset.Set{Classes: set.Classes, Table: table}
	} else if set.Table == nil {
		opts.Recipe.Features = cmp.Or(opts.Recipe.Features, features.EEG)
	}
	examples, err := train.NewExamples(ctx, set, opts)
	if err != nil {
		return nil, err
	}
	if slices.Equal(examples.X[examples.Width:], examples.X[:len(examples.X)-examples.Width]) {
		return nil, fmt.Errorf("every row of %s has the same features, so there is nothing to learn", name)
	}
	if bad := examples.LeftOut.Bad(); bad > 0 {
		examples.Warnings = append(examples.Warnings, fmt.Sprintf("Left out of %s for a bad signal: %s.", name, console.Count(bad, "window")))
	}
	if set.Target != "" {
		examples.Classes = []string{set.Target}
	}
	slides := asGiven && slices.Equal(examples.Classes, slidesClasses)
	return &Data{name, examples, slides, slides && len(set.Table.Y) < slidesRows, set.Target}, nil
}

// samplesAsRows makes a table of recordings that are one labelled window each.
func samplesAsRows(ctx context.Context, windows []dataset.Recording) (*dataset.Table, error) {
	table, groups := &dataset.Table{}, map[string]int{}
	for _, w := range windows {
		err := w.Play(ctx, func(c dataset.Chunk) error {
			table.X = append(table.X, c.Samples...)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if _, known := groups[w.Group]; !known {
			groups[w.Group] = len(groups)
		}
		table.Width = cmp.Or(table.Width, len(table.X))
		if !w.Precut || len(table.X) != (len(table.Y)+1)*table.Width {
			return nil, errors.New("the data hold windows of different lengths; give --window")
		}
		table.Y, table.Groups = append(table.Y, w.Spans[0].Class), append(table.Groups, groups[w.Group])
	}
	return table, nil
}
