package eval

import "github.com/spindle-eeg/spindle/core/dataset"

// Takes numbers the takes of a set's recordings, each of which is a recording to an Item.
type Takes struct {
	recordings []dataset.Recording
	// items has what the windows of each take have in common.
	items []Item
	// first has each recording's first take, and holder each take's recording.
	first, holder []int
}

// NewTakes numbers them in order. A take with no group is one of its own.
func NewTakes(recordings []dataset.Recording) *Takes {
	t := &Takes{recordings: recordings}
	groups := map[string]int{}
	for i, r := range recordings {
		t.first = append(t.first, len(t.items))
		takes := r.Takes
		if takes == nil {
			takes = []dataset.Take{{Group: r.Group}}
		}
		for _, take := range takes {
			number := len(t.items)
			if _, seen := groups[take.Group]; !seen || take.Group == "" {
				groups[take.Group] = number
			}
			t.items, t.holder = append(t.items, Item{Group: groups[take.Group], Recording: number}), append(t.holder, i)
		}
	}
	return t
}

// Len is the number of takes.
func (t *Takes) Len() int { return len(t.items) }

// Recording returns the place in the set of the recording that holds a take.
func (t *Takes) Recording(take int) int { return t.holder[take] }

// Window describes a recording's window, which has no class yet.
func (t *Takes) Window(recording int, start, end float64) Item {
	item := t.items[t.first[recording]+t.recordings[recording].TakeAt((start+end)/2)]
	item.Class, item.Start, item.End = dataset.Unlabelled, start, end
	return item
}

// RowItem describes a table's row.
func RowItem(table *dataset.Table, row int) Item {
	item := Item{Class: table.Y[row], Group: row, Recording: row}
	if table.Groups != nil {
		item.Group = table.Groups[row]
	}
	return item
}
