package train

import (
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
)

// sources numbers the takes of a set's recordings, each of which is a recording
// to package eval.
type sources struct {
	recordings []dataset.Recording
	// items has what the windows of each take have in common.
	items []eval.Item
	// first has each recording's first take, and holder each take's recording.
	first, holder []int
}

func newSources(recordings []dataset.Recording) *sources {
	s := &sources{recordings: recordings}
	groups := map[string]int{}
	for i, r := range recordings {
		s.first = append(s.first, len(s.items))
		takes := r.Takes
		if takes == nil {
			takes = []dataset.Take{{Group: r.Group}}
		}
		for _, take := range takes {
			number := len(s.items)
			if _, seen := groups[take.Group]; !seen || take.Group == "" {
				groups[take.Group] = number
			}
			s.items, s.holder = append(s.items, eval.Item{Group: groups[take.Group], Recording: number}), append(s.holder, i)
		}
	}
	return s
}

// window describes a recording's window, which has no class yet.
func (s *sources) window(recording int, start, end float64) eval.Item {
	item := s.items[s.first[recording]+s.recordings[recording].TakeAt((start+end)/2)]
	item.Class, item.Start, item.End = dataset.Unlabelled, start, end
	return item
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
