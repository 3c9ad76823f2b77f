package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table"
)

// bidsSubject finds the last sub-LABEL in a path.
var bidsSubject = regexp.MustCompile(`^.*[/_]sub-([[:alnum:]]+)[/_.]`)

// UnknownSubject is the BIDS label of the runs that have no wearer's code, and so names nobody.
const UnknownSubject = "unknown"

// group gives each item, and each take in it, its unit of validation.
func (l *loader) group(ctx context.Context, items []*item) (err error) {
	subjectOf, source := l.subjects(items)
	for _, it := range items {
		it.group = it.paths[0]
		if subject := subjectOf(it); subject != "" {
			it.group, it.bySubject = subject, true
			l.assumed.add(it.paths[0], "groups: "+source)
		} else if l.GroupBy != nil && !it.hasIDs() {
			if it.group, err = l.capture(it); err != nil {
				return err
			}
		}
	}
	if err := l.joinCopies(ctx, items); err != nil {
		return err
	}
	if l.GroupBy == nil {
		l.groupRows(items)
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
	if match := bidsSubject.FindStringSubmatch(filepath.ToSlash(it.absolute)); match != nil && match[1] != UnknownSubject {
		return "sub-" + match[1]
	}
	return ""
}

// subjects returns what names an item's subject: its path or else its header,
// wherever those name more than one, and so anyone to hold out.
func (l *loader) subjects(items []*item) (subjectOf func(*item) string, source string) {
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
		return func(it *item) string {
			if code := it.file.Wearer; code != "" && it.pathSubject() == "" {
				return "sub-" + code
			}
			return it.pathSubject()
		}, "the sub- names in the paths"
	case several(wearer):
		return wearer, "the wearers' codes in the headers"
	}
	return func(*item) string { return "" }, ""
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

// timeBlockRows is the length of the blocks that keep neighbouring rows of a timed
// table, which resemble each other, on one side of a split.
const timeBlockRows = 32

// groupRows groups each table's rows by its widest identifier. Where there is none, or
// all the rows of all the tables have the same, it turns to the next one, or else to blocks of
// time, or else to the files.
func (l *loader) groupRows(items []*item) {
	sole := !slices.ContainsFunc(items, func(it *item) bool {
		m := it.file.Matrix
		return m == nil || m.IDs == nil || len(m.IDs[0].Texts) > 1 || m.IDs[0].Texts[0] != items[0].file.Matrix.IDs[0].Texts[0]
	})
	for _, it := range items {
		m := it.file.Matrix
		if m == nil || it.bySubject {
			continue
		}
		// The windows of recordings are divided later, as the recordings would be.
		sole := sole && !it.isWindowed()
		switch i := slices.IndexFunc(m.IDs, func(id table.ID) bool { return !sole || len(id.Texts) > 1 }); {
		case i >= 0:
			id := m.IDs[i]
			if l.assumed.add(it.paths[0], "groups: "+id.Name); sole { // a session's number means nothing in another file
				id.Texts = slices.Clone(id.Texts)
				for i, text := range id.Texts {
					id.Texts[i] = it.group + text
				}
			}
			it.rows = id.At
		case m.Timed && m.Rows() >= 10*timeBlockRows:
			blocks := make([]string, m.Rows()/timeBlockRows+1)
			for i := range blocks {
				blocks[i] = fmt.Sprint(it.group, "#", i)
			}
			if it.rows = func(row int) string { return blocks[row/timeBlockRows] }; l.Model == nil {
				l.notes.add(it.paths[0], it.paths[0]+": its groups are blocks of time, so the figures are for this recording alone")
			}
		case sole && len(items) > 1:
			it.rows = func(int) string { return it.group }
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
			if group, err = l.capture(it, take.Subject, take.Recording); err != nil {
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

// capture returns what Options.GroupBy finds in the first of some ids that it fits, or else in the path.
func (l *loader) capture(it *item, ids ...string) (string, error) {
	path := it.paths[0]
	for _, text := range append(slices.Clip(ids), path, it.absolute) {
		// Of alternatives, the one that matched counts.
		if match := l.GroupBy.FindStringSubmatch(text); len(match) == 1 && text != "" {
			return match[0], nil
		} else if len(match) > 1 && cmp.Or(match[1:]...) != "" {
			return cmp.Or(match[1:]...), nil
		}
	}
	if len(ids) > 0 {
		path += fmt.Sprintf(" or in its row id %q", cmp.Or(ids...))
	}
	return "", fmt.Errorf("Options.GroupBy %s captures nothing in %s", l.GroupBy, path)
}

// rowGroups returns what names the unit of each row of a table. It is nil if the rows are independent.
func (l *loader) rowGroups(it *item) (func(row int) string, error) {
	m := it.file.Matrix
	switch {
	case l.GroupBy == nil && !it.bySubject:
		return it.rows, nil
	case it.bySubject || m.IDs == nil:
		return func(int) string { return it.group }, nil
	}
	ids := slices.DeleteFunc(slices.Clone(m.IDs), func(id table.ID) bool { return id.Derived })
	groups, texts := make([]string, m.Rows()), make([]string, len(ids))
	for row := range groups {
		same := row > 0
		for i := range ids {
			same, texts[i] = same && texts[i] == ids[i].At(row), ids[i].At(row)
		}
		var err error
		if same {
			groups[row] = groups[row-1]
		} else if groups[row], err = l.capture(it, texts...); err != nil {
			return nil, err
		}
	}
	return func(row int) string { return groups[row] }, nil
}

// rowGroup is the unit of one row. A row without any is a unit of its own, along
// with the same row of a copy of its file.
func (it *item) rowGroup(groups func(int) string, row int) string {
	if groups == nil || groups(row) == "" {
		return fmt.Sprint(it.group, "#", row+1)
	}
	return groups(row)
}

// joinCopies gives one group to the copies of a file, and to the parts of a run,
// whatever they are called.
func (l *loader) joinCopies(ctx context.Context, items []*item) error {
	if len(items) == 1 {
		return nil
	}
	originals := map[string]*item{}
	for _, it := range items {
		identity, err := it.file.Fingerprint(ctx)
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
			l.notes.add(it.paths[0], it.paths[0]+" is a copy of another file")
		}
	}
	return nil
}

// Fingerprint is the same for the parts of a run, and for files of the same content,
// gzipped or not. It reads only their start, in which no two recordings agree.
func (f *File) Fingerprint(ctx context.Context) (string, error) {
	const enough = 1 << 20
	if f.Run != "" {
		return f.Run, nil
	}
	head, err := input.Head(f.Paths[0], enough)
	return fmt.Sprintf("%.8x", sha256.Sum256(head)), cmp.Or(err, ctx.Err())
}
