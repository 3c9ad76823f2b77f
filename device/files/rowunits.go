package files

import (
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
)

func (it *item) hasRowGroups() bool { return it.rows != nil || it.bySubject || it.copyOf != nil }

// isWindowed reports whether a table's rows are the windows of recordings, in
// order of time, each with its group and its recording.
func (it *item) isWindowed() bool {
	return it.isFeatures() && it.file.Matrix.Timed && len(it.file.Matrix.IDs) > 1
}

// rowUnits numbers the units of validation of a table's rows.
type rowUnits struct {
	// groups has a number for each row, and so has recordings if all are windows.
	groups, recordings []int
	numbers            map[string]int
	// firsts has, for each file, the number of its first row. Rows without a group
	// are numbered from there, which spares a name for each.
	firsts map[string]int
	next   int
}

func newRowUnits(items []*item, rows int) *rowUnits {
	u := &rowUnits{groups: make([]int, 0, rows), numbers: map[string]int{}, firsts: map[string]int{}}
	if !slices.ContainsFunc(items, func(it *item) bool { return !it.isWindowed() }) {
		u.recordings = make([]int, 0, rows)
	}
	return u
}

// number gives a name the next count numbers, unless it has some.
func (u *rowUnits) number(numbers map[string]int, name string, count int) int {
	if _, known := numbers[name]; !known {
		numbers[name], u.next = u.next, u.next+count
	}
	return numbers[name]
}

// add takes an item's row, which shares a unit with the same row of a copy of its file.
func (u *rowUnits) add(it *item, groups func(int) string, row int) {
	m := it.file.Matrix
	if groups != nil && groups(row) != "" {
		u.groups = append(u.groups, u.number(u.numbers, groups(row), 1))
	} else {
		u.groups = append(u.groups, u.number(u.firsts, it.group, m.Rows())+row)
	}
	if u.recordings != nil {
		u.recordings = append(u.recordings, u.number(u.numbers, m.IDs[1].At(row), 1))
	}
}

// timeBlocks is the number of parts that a class's only trial is cut into.
const timeBlocks = 5

// divide returns each row's unit. Where windows are so grouped that a class has only
// one, validation would fall back on single rows, whose neighbours overlap them.
// Such a group is divided as it would be if the rows were still recordings.
func (l *loader) divide(u *rowUnits, classes []int) []int {
	if u.recordings == nil || !hasLoneClass(u.groups, classes) {
		return u.groups
	}
	items := make([]eval.Item, len(classes))
	trial := 0
	for row, class := range classes {
		if row > 0 && (class != classes[row-1] || u.recordings[row] != u.recordings[row-1]) {
			trial++
		}
		items[row] = eval.Item{Class: class, Group: u.groups[row], Recording: u.recordings[row], Trial: trial, Start: float64(row), End: float64(row + 1)}
	}
	units, kind := eval.Units(items, timeBlocks)
	if l.Model == nil {
		l.notes.add("", fmt.Sprintf("a class lies in one group alone, so each %s is taken as a group, and the figures are not those of a new wearer", kind.Noun()))
	}
	return units
}

// hasLoneClass reports whether all the rows of some class are in one group.
func hasLoneClass(groups, classes []int) bool {
	first, spread := map[int]int{}, map[int]bool{}
	for row, class := range classes {
		if group, seen := first[class]; !seen {
			first[class] = groups[row]
		} else if group != groups[row] {
			spread[class] = true
		}
	}
	return len(spread) < len(first)
}
