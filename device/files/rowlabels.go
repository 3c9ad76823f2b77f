package files

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/table"
)

// twins pairs a word in the name of a file of features with the word that stands
// in its place in the name of their labels.
var twins = [][2]string{
	{"images", "labels"}, {"features", "labels"}, {"data", "labels"}, {"X", "y"}, {"x", "y"}, {"X", "Y"},
	{"X", "labels"}, {"x", "labels"}, {"features", "y"}, {"features", "targets"}, {"data", "target"}, {"embeddings", "labels"},
}

var labelSuffixes = []string{".labels", "_labels", "-labels"}

// addRowLabels takes a table's labels from the file that the options name or, if
// it has none, from one beside it.
func (f *File) addRowLabels(ctx context.Context, opts Options) error {
	if f.Sidecar = opts.Labels; f.Sidecar == "" && (f.Matrix.Classes == nil || opts.column() != "") {
		f.Sidecar = findRowLabels(f.Paths[0])
	}
	if f.Sidecar == "" && opts.column() != "" {
		return fmt.Errorf("%s has no column called %s", f.Paths[0], opts.column())
	} else if f.Sidecar == "" {
		return nil
	}
	f.assume("labels: in a file of their own")
	return f.Matrix.ReadLabels(ctx, f.Sidecar, opts.forTables())
}

// GroupsSuffix follows the name of a table, in that of a CSV file which says
// where each of its rows came from.
const GroupsSuffix = ".groups.csv"

// addRowGroups gives a table without identifiers those of the file beside it.
func (f *File) addRowGroups(ctx context.Context) error {
	path := existing("", strings.TrimSuffix(f.Paths[0], ".gz")+GroupsSuffix)
	if path == "" || f.Matrix.IDs != nil {
		return nil
	}
	groups, err := table.Open(ctx, path, table.Options{Rows: table.Features})
	if err != nil {
		return err
	}
	if groups.Matrix.Rows() != f.Matrix.Rows() {
		return fmt.Errorf("%s has %d rows, and %s has %d", path, groups.Matrix.Rows(), f.Paths[0], f.Matrix.Rows())
	}
	f.Matrix.IDs, f.Matrix.Timed = groups.Matrix.IDs, groups.Matrix.Timed
	return nil
}

func findRowLabels(path string) string {
	return existing(filepath.Dir(path), labelNames(filepath.Base(path))...)
}

// labelNames lists what the labels of a file of features may be called, best first.
func labelNames(name string) []string {
	name = strings.TrimSuffix(name, ".gz")
	extension := filepath.Ext(name)
	var stems, names []string
	for _, suffix := range labelSuffixes {
		stems = append(stems, strings.TrimSuffix(name, extension)+suffix)
	}
	for _, twin := range twins {
		if other, found := replaceWord(name, twin[0], twin[1]); found {
			names = append(names, strings.Replace(other, "idx3", "idx1", 1))
			stems = append(stems, strings.TrimSuffix(other, extension))
		}
	}
	for _, stem := range stems {
		names = append(names, stem+extension, stem+".npy", stem+".csv", stem+".txt")
	}
	return names
}

// isLabelFile reports whether path holds the labels of a file beside it.
func isLabelFile(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	extension := filepath.Ext(name)
	var stems []string
	for _, suffix := range labelSuffixes {
		if stem, found := strings.CutSuffix(strings.TrimSuffix(name, extension), suffix); found {
			stems = append(stems, stem)
		}
	}
	for _, twin := range twins {
		// Beside x.txt, y.txt is as likely another recording.
		if other, found := replaceWord(name, twin[1], twin[0]); found && (twin[0] != "x" || extension == ".npy") {
			other = strings.Replace(other, "idx1", "idx3", 1)
			stems = append(stems, other, strings.TrimSuffix(other, extension))
		}
	}
	return slices.ContainsFunc(stems, func(stem string) bool {
		return existing(filepath.Dir(path), stem, stem+extension, stem+".npy", stem+".csv") != ""
	})
}

// replaceWord replaces the first whole word of a file's name that is old.
func replaceWord(name, old, replacement string) (string, bool) {
	spaced := " " + separators.Replace(name) + " "
	if i := strings.Index(spaced, " "+old+" "); i >= 0 {
		return name[:i] + replacement + name[i+len(old):], true
	}
	return "", false
}

var separators = strings.NewReplacer("-", " ", "_", " ", ".", " ")

// existing returns the path of the first of the names that is a file in the
// folder, gzipped or not, or "".
func existing(folder string, names ...string) string {
	for _, name := range names {
		for _, path := range []string{filepath.Join(folder, name), filepath.Join(folder, name+".gz")} {
			if stat, err := os.Stat(path); err == nil && stat.Mode().IsRegular() {
				return path
			}
		}
	}
	return ""
}
