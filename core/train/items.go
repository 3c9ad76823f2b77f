package train

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
)

// With so many trials in a recording, its classes take turns.
const fewestTurns = 4

// numberTrials numbers the trials of one recording, given all of its windows.
// A change of class starts a trial. So does an unlabelled pause, but only where
// the classes take turns: elsewhere it leaves two halves of one session.
func numberTrials(windows []eval.Item) {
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
	if number(false) >= fewestTurns {
		number(true)
	}
}

// trialAt numbers the trial of a window that was laid from a marker. Each marker
// begins one, even of the same class as the last.
func trialAt(r *dataset.Recording, start, rate float64) int {
	start += 1 / cmp.Or(rate, 1) // it was rounded to a sample
	return sort.Search(len(r.Spans), func(i int) bool { return r.Spans[i].Start > start })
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

// rowItems describes every row of a table.
func rowItems(table *dataset.Table) []eval.Item {
	items := make([]eval.Item, table.Rows())
	for i := range table.Y {
		items[i] = eval.RowItem(table, i)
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

func labelled(items []eval.Item) []eval.Item {
	return slices.DeleteFunc(items, func(item eval.Item) bool { return item.Class == dataset.Unlabelled })
}

func classesOf(items []eval.Item) []int {
	classes := make([]int, len(items))
	for i, item := range items {
		classes[i] = item.Class
	}
	return classes
}

// classCounts counts the rows of each class, up to the last that has any.
func classCounts(classes []int) (counts []int) {
	for _, class := range classes {
		for class >= len(counts) {
			counts = append(counts, 0)
		}
		if class != dataset.Unlabelled {
			counts[class]++
		}
	}
	return counts
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// quota is the most rows that a class may keep, if all are to be within a limit.
func quota(counts []int, limit int) int {
	for i, count := range slices.Sorted(slices.Values(counts)) {
		if share := limit / (len(counts) - i); count > share {
			return max(share, 2)
		}
		limit -= count
	}
	return math.MaxInt
}

// thin returns the indices of at most limit labelled rows, evenly spread within
// each class. Only the commonest classes lose any.
func thin(classes []int, limit int) (kept []int) {
	counts := classCounts(classes)
	most, credit := quota(counts, limit), make([]int, len(counts))
	for i, class := range classes {
		if class == dataset.Unlabelled {
			continue
		}
		if credit[class] += min(most, counts[class]); credit[class] >= counts[class] {
			credit[class] -= counts[class]
			kept = append(kept, i)
		}
	}
	return kept
}

// pick returns nil if all is.
func pick[T any](all []T, indices []int) []T {
	if all == nil {
		return nil
	}
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}

func pickRows(x []float32, width int, rows []int) []float32 {
	picked := make([]float32, 0, len(rows)*width)
	for _, row := range rows {
		picked = append(picked, x[row*width:][:width]...)
	}
	return picked
}

// scatter is the inverse of pickRows.
func scatter(x, picked []float32, rows []int) {
	for i, row := range rows {
		width := len(picked) / len(rows)
		copy(x[row*width:], picked[i*width:][:width])
	}
}
