package files

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table"
)

// bidsSubject finds the last sub-LABEL in a path.
var bidsSubject = regexp.MustCompile(`^.*[/_]sub-([[:alnum:]]+)[/_.]`)

// group gives each item, and each take in it, its unit of validation.
func (l *loader) group(items []*item) error {
	subjectOf := l.subjects(items)
	for _, it := range items {
		it.group = it.paths[0]
		if subject := subjectOf(it); subject != "" {
			it.group, it.bySubject = subject, true
		} else if l.GroupBy != nil && !it.hasIDs() {
			var found bool
			if it.group, found = l.captureInPath(it.paths[0]); !found {
				return fmt.Errorf("Options.GroupBy %s captures nothing in %s", l.GroupBy, it.paths[0])
			}
		}
	}
	if err := l.joinCopies(items); err != nil {
		return err
	}
	if l.GroupBy == nil {
		divideSoleGroup(items)
	}
	inTakes := severalInTakes(items)
	for _, it := range items {
		if err := l.groupTakes(it, inTakes, len(items) == 1); err != nil {
			return err
		}
	}
	return nil
}

func (it *item) hasIDs() bool {
	if it.file.Matrix != nil {
		return it.file.Matrix.IDs != nil
	}
	return it.file.Takes != nil
}

// pathSubject is the subject of a file that is named as BIDS has it, or "".
func (it *item) pathSubject() string {
	if match := bidsSubject.FindStringSubmatch(filepath.ToSlash(absolute(it.paths[0]))); match != nil {
		return "sub-" + match[1]
	}
	return ""
}

// subjects returns what names an item's subject: its path or else its header,
// wherever those name more than one, and so anyone to hold out.
func (l *loader) subjects(items []*item) func(*item) string {
	wearer := func(it *item) string { return it.file.Wearer }
	several := func(subject func(*item) string) bool {
		seen := map[string]bool{"": true}
		for _, it := range items {
			seen[subject(it)] = true
		}
		return len(seen) > 2
	}
	switch {
	case l.GroupBy != nil:
	case several((*item).pathSubject):
		l.assumed.add("", "groups: the sub- names in the paths")
		return func(it *item) string {
			if code := it.file.Wearer; code != "" && it.pathSubject() == "" {
				return "sub-" + code
			}
			return it.pathSubject()
		}
	case several(wearer):
		l.assumed.add("", "groups: the wearers' codes in the headers")
		return wearer
	}
	return func(*item) string { return "" }
}

// severalInTakes reports whether a column names more than one subject.
func severalInTakes(items []*item) bool {
	seen := map[string]bool{"": true}
	for _, it := range items {
		for _, take := range it.file.Takes {
			seen[take.Subject] = true
		}
	}
	return len(seen) > 2
}

// divideSoleGroup turns to the tables' subgroups, or else to their files, if all their rows are of one group.
func divideSoleGroup(items []*item) {
	for _, it := range items {
		m := it.file.Matrix
		if m == nil || m.IDs == nil || slices.ContainsFunc(m.Groups, func(group string) bool { return group != items[0].file.Matrix.Groups[0] }) {
			return
		}
	}
	for _, it := range items {
		m := it.file.Matrix
		if m.IDs, m.Groups = nil, m.Subgroups; m.Groups == nil && len(items) > 1 {
			m.Groups = slices.Repeat([]string{it.group}, m.Rows())
		}
	}
}

// groupTakes holds out the most that it can: subjects, or else files, which may
// be one to a person, or else the recordings within a lone file.
func (l *loader) groupTakes(it *item, severalSubjects, lone bool) (err error) {
	if it.file.Signal == nil {
		return nil
	}
	for _, take := range it.file.Takes {
		group := it.group
		switch {
		case l.GroupBy != nil:
			if group, err = l.captureInID(it, take.Subject, take.Recording); err != nil {
				return err
			}
		case severalSubjects && take.Subject != "" && !it.bySubject:
			group = take.Subject
		case lone && take.Recording != "":
			group = take.Recording
		}
		it.takes = append(it.takes, dataset.Take{Start: take.Onset, Group: group})
	}
	return nil
}

// captureInID applies Options.GroupBy to the first of some ids that it fits, or else to the path.
func (l *loader) captureInID(it *item, ids ...string) (string, error) {
	for _, id := range ids {
		if group, found := l.capture(id); found && id != "" {
			return group, nil
		}
	}
	if group, found := l.captureInPath(it.paths[0]); found {
		return group, nil
	}
	return "", fmt.Errorf("Options.GroupBy %s captures nothing in %s or in its row id %q", l.GroupBy, it.paths[0], cmp.Or(ids...))
}

// capture returns what Options.GroupBy finds in a path or id.
func (l *loader) capture(text string) (string, bool) {
	match := l.GroupBy.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	// Of alternatives, the one that matched counts.
	for _, group := range match[1:] {
		if group != "" {
			return group, true
		}
	}
	return match[0], len(match) == 1
}

func (l *loader) captureInPath(path string) (string, bool) {
	if group, found := l.capture(path); found {
		return group, true
	}
	return l.capture(absolute(path))
}

// rowGroups names the unit of each row of a table. It is nil if the rows are independent.
func (l *loader) rowGroups(it *item) ([]string, error) {
	m := it.file.Matrix
	switch {
	case l.GroupBy == nil && !it.bySubject:
		if m.Groups != nil && strings.HasPrefix(m.Groups[0], table.TimeBlockPrefix) && !l.Unlabelled && l.Model == nil {
			l.notes.add(it.paths[0], it.paths[0]+": its groups are blocks of time, so the figures are for this recording alone")
		}
		return m.Groups, nil
	case it.bySubject || m.IDs == nil:
		return slices.Repeat([]string{it.group}, m.Rows()), nil
	}
	groups := make([]string, m.Rows())
	for row, id := range m.IDs {
		var err error
		if groups[row], err = l.captureInID(it, id); err != nil {
			return nil, err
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
