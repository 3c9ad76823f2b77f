package train

import (
	"iter"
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

// byRecording yields each recording's windows.
func byRecording(windows []eval.Item) iter.Seq[[]eval.Item] {
	return func(yield func([]eval.Item) bool) {
		for len(windows) > 0 {
			end := slices.IndexFunc(windows, func(w eval.Item) bool { return w.Recording != windows[0].Recording })
			if end < 0 {
				end = len(windows)
			}
			if !yield(windows[:end]) {
				return
			}
			windows = windows[end:]
		}
	}
}

func labelled(items []eval.Item) []eval.Item {
	return slices.DeleteFunc(items, func(item eval.Item) bool { return item.Class == dataset.Unlabelled })
}

func classCounts(items []eval.Item, classes int) []int {
	counts := make([]int, classes)
	for _, item := range items {
		counts[item.Class]++
	}
	return counts
}

// thin returns the indices of at most limit items, evenly spread within each
// class. Only the commonest classes lose any.
func thin(items []eval.Item, classes, limit int) []int {
	counts := classCounts(items, classes)
	quota := len(items)
	for i, count := range slices.Sorted(slices.Values(counts)) {
		if share := limit / (classes - i); count > share {
			quota = max(share, 2)
			break
		}
		limit -= count
	}
	var kept []int
	credit := make([]int, classes)
	for i, item := range items {
		if credit[item.Class] += min(quota, counts[item.Class]); credit[item.Class] >= counts[item.Class] {
			credit[item.Class] -= counts[item.Class]
			kept = append(kept, i)
		}
	}
	return kept
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}
