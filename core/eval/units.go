package eval

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// An Item says where one window or table row came from. Windows are listed
// recording by recording, in order of time. A row, with any copies of it, is a
// recording of its own with no times.
type Item struct {
	Class int
	// Group numbers the subject, or else the recording.
	Group     int
	Recording int
	// Trial numbers the labelled stretch within the recording.
	Trial int
	// Start and End are in seconds.
	Start, End float64
}

// A Kind names the finest unit that a split keeps on one side.
type Kind string

// The kinds of split, from the most trustworthy to the least.
const (
	ByGroup     Kind = "group"
	ByRecording Kind = "recording"
	ByRow       Kind = "row"
	ByTrial     Kind = "trial"
	// WithinRecording cuts a class's only trial into blocks of time, and so
	// cannot tell the class from whatever else marked that recording.
	WithinRecording Kind = "within-recording"
)

// Noun names one unit, for people.
func (k Kind) Noun() string {
	if k == WithinRecording {
		return "time block"
	}
	return string(k)
}

// Count spells out a number of units.
func (k Kind) Count(n int) string {
	if n == 1 {
		return "1 " + k.Noun()
	}
	return fmt.Sprintf("%d %ss", n, k.Noun())
}

// Units numbers, from 0, the unit that each item belongs to. Units are the
// largest that give every class at least two: groups, then recordings, then
// trials, then the given number of contiguous blocks. Only a unit that holds
// all of some class is cut finer.
func Units(items []Item, blocks int) (units []int, kind Kind) {
	units = number(len(items), func(i int) [2]int { return [2]int{items[i].Group} })
	whole := ByRecording
	if len(items) > 0 && items[0].End == items[0].Start {
		whole = ByRow
	}
	kind = whole
	if spansRecordings(items, units) {
		kind = ByGroup
	}
	for _, finer := range []Kind{whole, ByTrial, WithinRecording} {
		cut := soleHolders(items, units)
		if len(cut) == 0 {
			break
		}
		before := count(units)
		units = refine(items, units, cut, finer, blocks)
		if count(units) > before {
			kind = finer
		}
	}
	return units, kind
}

func spansRecordings(items []Item, units []int) bool {
	recordings := number(len(items), func(i int) [2]int { return [2]int{items[i].Recording} })
	return count(recordings) > count(units)
}

// soleHolders gives the size of each unit that holds all of some class.
func soleHolders(items []Item, units []int) map[int]int {
	const several = -1
	holder := map[int]int{}
	sizes := make([]int, count(units))
	for i, item := range items {
		sizes[units[i]]++
		if unit, seen := holder[item.Class]; !seen {
			holder[item.Class] = units[i]
		} else if unit != units[i] {
			holder[item.Class] = several
		}
	}
	sole := map[int]int{}
	for _, unit := range holder {
		if unit != several {
			sole[unit] = sizes[unit]
		}
	}
	return sole
}

func refine(items []Item, units []int, cut map[int]int, finer Kind, blocks int) []int {
	passed := map[int]int{}
	return number(len(items), func(i int) [2]int {
		unit := units[i]
		size, isCut := cut[unit]
		switch {
		case !isCut:
			return [2]int{unit}
		case finer == ByTrial:
			return [2]int{unit, items[i].Trial}
		case finer == WithinRecording:
			passed[unit]++
			return [2]int{unit, (passed[unit] - 1) * blocks / size}
		}
		return [2]int{unit, items[i].Recording}
	})
}

// number gives equal keys equal numbers, in order of first appearance.
func number(n int, key func(i int) [2]int) []int {
	numbers := make([]int, n)
	known := map[[2]int]int{}
	for i := range numbers {
		k := key(i)
		id, seen := known[k]
		if !seen {
			id = len(known)
			known[k] = id
		}
		numbers[i] = id
	}
	return numbers
}

// count is the number of values that indices from 0 take.
func count(indices []int) int {
	n := 0
	for _, index := range indices {
		n = max(n, index+1)
	}
	return n
}

// MeanByUnit returns the mean of some items' values, and its standard error given
// that only their units are independent. With one unit that is 0.
func MeanByUnit(values []float64, units []int) (mean, standardError float64) {
	n, excess := float64(len(values)), make([]float64, count(units))
	mean = floats.Sum(values) / n
	for i, value := range values {
		excess[units[i]] += (value - mean) / n
	}
	k := float64(len(excess))
	return mean, floats.Norm(excess, 2) * math.Sqrt(k/max(k-1, 1))
}
