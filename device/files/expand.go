package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spindle-eeg/spindle/device/table"
)

// expand lists the recordings and tables that the arguments name, each once.
func (l *loader) expand(args []string) ([]*item, error) {
	if len(args) == 0 {
		return nil, errors.New("no data were given")
	}
	var order []string
	byPath, byFile := map[string]*item{}, map[string]*item{}
	for _, arg := range args {
		label, pattern := cutLabel(arg)
		paths, found, err := matches(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			// A shell has expanded its globs already, so a name among others may be a stray too.
			if len(args) > 1 && !found && IsCompanion(path) && isStray(path) {
				if !isLabelFile(path) {
					l.notes.add(path, "passing over "+path+", which is named like notes, a log or labels")
				}
				continue
			}
			identity := resolve(path)
			earlier := byFile[identity]
			if earlier == nil {
				it := &item{label: table.Label(label), found: found}
				order, byPath[path], byFile[identity] = append(order, path), it, it
			} else if err := l.repeat(earlier, path, table.Label(label)); err != nil {
				return nil, err
			}
		}
	}
	if order == nil {
		return nil, fmt.Errorf("%s and the other files given hold labels or notes, not samples", args[0])
	}
	return l.joinRuns(order, byPath)
}

// isStray reports whether a file that is named like a companion cannot be data.
func isStray(path string) bool {
	format, err := table.Sniff(path)
	return err == nil && (format != table.EDF || strings.Contains(strings.ToLower(filepath.Base(path)), "hypnogram"))
}

// repeat deals with a file that has been given already.
func (l *loader) repeat(earlier *item, path, label string) error {
	if !l.Unlabelled && label != "" && earlier.label != "" && label != earlier.label {
		return fmt.Errorf("%s is given both as %q and as %q", path, earlier.label, label)
	}
	if label != "" {
		earlier.label = label
	}
	l.notes.add(path, path+" is given twice, and is read once")
	return nil
}

// joinRuns puts together the rotated files of a run that have one label.
func (l *loader) joinRuns(order []string, byPath map[string]*item) ([]*item, error) {
	var items []*item
	for _, parts := range Runs(order) {
		begin := len(items)
		for _, path := range parts {
			it := byPath[path]
			delete(byPath, path)
			if i := slices.IndexFunc(items[begin:], func(other *item) bool { return other.label == it.label }); i >= 0 {
				it = items[begin+i]
			} else {
				items = append(items, it)
			}
			it.paths = append(it.paths, path)
		}
	}
	for _, path := range order {
		copied := byPath[path]
		if copied == nil {
			continue
		}
		if !l.Unlabelled && copied.label != "" && !slices.ContainsFunc(items, func(it *item) bool { return it.label == copied.label }) {
			return nil, fmt.Errorf("%s is given as %q, but is a copy of a file that has another label", path, copied.label)
		}
		l.notes.add(path, path+" is a copy of another file of its run, and is left out")
	}
	return items, nil
}

// cutLabel separates label=PATH, unless the whole is a path that has an = in it.
func cutLabel(arg string) (label, pattern string) {
	label, pattern, found := strings.Cut(arg, "=")
	if _, err := os.Lstat(arg); !found || err == nil {
		return "", arg
	}
	if whole, _ := glob(arg); whole != nil {
		return "", arg
	}
	// A shell leaves the ~ in label=~/path alone.
	if rest, found := strings.CutPrefix(pattern, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			pattern = filepath.Join(home, rest)
		}
	}
	return label, pattern
}

// matches lists the files that a path or glob names. found is false for the plain
// name of a file.
func matches(pattern string) (paths []string, found bool, err error) {
	roots := []string{pattern}
	stat, err := os.Stat(pattern)
	switch {
	case err == nil && !stat.IsDir():
		return roots, false, nil
	case err != nil && !strings.ContainsAny(pattern, "*?[{"):
		return nil, false, fmt.Errorf("cannot read %s: %w", pattern, errors.Unwrap(err))
	case err != nil:
		if roots, err = glob(pattern); err != nil {
			return nil, false, fmt.Errorf("%s: %w", pattern, err)
		} else if roots == nil {
			return nil, false, fmt.Errorf("no file matches %s", pattern)
		}
	}
	for _, root := range roots {
		below := []string{root}
		if isFolder(root) {
			if below, err = List(root); err != nil {
				return nil, false, err
			}
		}
		paths = append(paths, below...)
	}
	if paths == nil {
		return nil, false, fmt.Errorf("the folder %s is empty: it holds no recordings or tables", pattern)
	}
	if paths = slices.DeleteFunc(paths, IsCompanion); len(paths) == 0 {
		return nil, false, fmt.Errorf("%s holds no recordings or tables, only notes, logs or labels", pattern)
	}
	return paths, true, nil
}

// glob expands a pattern as a shell would: ** stands for any depth of folders,
// and wildcards pass over hidden files.
func glob(pattern string) ([]string, error) {
	paths, err := doublestar.FilepathGlob(pattern, doublestar.WithNoHidden())
	slices.Sort(paths)
	return paths, err
}

// resolve returns the one name of a file that may have several.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return absolute(path)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
