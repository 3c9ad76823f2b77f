package data

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/spindle-eeg/spindle/device/table"
)

// group gives each item its unit of validation. Copies of a file, and parts of a
// run, share one whatever they are called.
func (l *loader) group(items []*item) error {
	originals := map[string]*item{}
	for _, it := range items {
		it.group = it.paths[0]
		if l.groupBy != nil && (it.file.Matrix == nil || it.file.Matrix.IDs == nil) {
			var found bool
			if it.group, found = l.captureInPath(it.paths[0]); !found {
				return fmt.Errorf("--group-by %s captures nothing in %s", l.groupBy, it.paths[0])
			}
		}
		if len(items) == 1 {
			break
		}
		identity, err := fingerprint(it)
		if err != nil {
			return err
		}
		original := originals[identity]
		if original == nil {
			originals[identity] = it
			continue
		}
		it.group, it.copyOf = original.group, original
		if it.file.Run == "" {
			l.notes.add(it.paths[0], it.paths[0]+" is a copy of another file, so validation keeps the two together")
		}
	}
	return nil
}

func (l *loader) captureInPath(path string) (string, bool) {
	if group, found := l.capture(path); found {
		return group, true
	}
	return l.capture(absolute(path))
}

// fingerprint is the same for files of the same content, gzipped or not. It reads
// only their start, in which no two recordings agree.
func fingerprint(it *item) (string, error) {
	const enough = 1 << 20
	if it.file.Run != "" {
		return it.file.Run, nil
	}
	in, err := table.OpenInput(it.paths[0])
	if err != nil {
		return "", err
	}
	defer in.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(in, enough))
	return string(hash.Sum(nil)), err
}

// rowGroups names the unit of each row of a table. It is nil if the rows are independent.
func (l *loader) rowGroups(it *item) ([]string, error) {
	m := it.file.Matrix
	switch {
	case l.groupBy == nil:
		return m.Groups, nil
	case m.IDs == nil:
		return slices.Repeat([]string{it.group}, m.Rows()), nil
	}
	groups := make([]string, m.Rows())
	for row, id := range m.IDs {
		var found bool
		if groups[row], found = l.capture(id); found {
			continue
		}
		if groups[row], found = l.captureInPath(it.paths[0]); !found {
			return nil, fmt.Errorf("--group-by %s captures nothing in %s or in its row id %q", l.groupBy, it.paths[0], id)
		}
	}
	return groups, nil
}

// rowGroup is the unit of one row. A row without any is a unit of its own, along
// with the same row of a copy of its file.
func (it *item) rowGroup(groups []string, row int) string {
	switch {
	case groups == nil || groups[row] == "":
		return fmt.Sprint(it.group, "#", row+1)
	case it.file.Matrix.IDs == nil && groups[row] != it.group:
		return it.group + groups[row] // a block of time in this file
	}
	return groups[row]
}
