package train

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
)

// numberTrials numbers the trials of one recording, given all of its windows.
// A change of class starts a trial. So does an unlabelled pause, but only where
// the classes take turns: elsewhere it leaves two halves of one session.
func numberTrials(windows []eval.Item) {
	const turns = 4
	number := func(atPauses bool) (trials int) {
		last := dataset.Unlabelled
		for i, w := range windows {
			if w.Class != dataset.Unlabelled && w.Class != last {
				trials++
			}
			if w.Class != dataset.Unlabelled || atPauses {
				last = w.Class
			}
			windows[i].Trial = trials
		}
		return trials
	}
	if number(false) >= turns {
		number(true)
	}
}

func labelled(items []eval.Item) []eval.Item {
	return slices.DeleteFunc(items, func(item eval.Item) bool { return item.Class == dataset.Unlabelled })
}

// sources gives what the windows of each recording have in common.
func sources(recordings []dataset.Recording) []eval.Item {
	items := make([]eval.Item, len(recordings))
	groups := map[string]int{}
	for i, r := range recordings {
		group, seen := groups[r.Group]
		if !seen || r.Group == "" {
			group, groups[r.Group] = i, i
		}
		items[i] = eval.Item{Group: group, Recording: i}
	}
	return items
}

// rowItems describes every row of a table.
func rowItems(table *dataset.Table) []eval.Item {
	items := make([]eval.Item, table.Rows())
	for i, class := range table.Y {
		items[i] = eval.Item{Class: class, Group: i, Recording: i}
		if table.Groups != nil {
			items[i].Group = table.Groups[i]
		}
	}
	return items
}

// unitKind is what to call a split's units: a window that someone else cut is
// a row of their file, however it is played.
func unitKind(set *dataset.Set, kind eval.Kind) eval.Kind {
	if kind == eval.ByRecording && len(set.Recordings) > 0 && set.Recordings[0].Precut {
		return eval.ByRow
	}
	return kind
}
