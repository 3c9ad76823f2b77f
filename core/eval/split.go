package eval

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Split deals items into folds. Each item is tested once.
type Split struct {
	Kind Kind
	// Units numbers each item's unit, as [Units] does.
	Units []int
	Folds []Fold
}

// A Fold lists items by index, in rising order. Train holds every class, and
// no window of it overlaps one of Test.
type Fold struct{ Train, Test []int }

// A ScarceClassError names a class that cannot be on both sides of a split.
type ScarceClassError struct{ Class int }

func (e ScarceClassError) Error() string {
	return fmt.Sprintf("class %d has too little data to be both trained on and tested", e.Class)
}

// NewSplit deals whole units into the given number of folds, or one unit to
// each if they are fewer, keeping the classes in proportion.
func NewSplit(items []Item, folds int, seed uint64) (*Split, error) {
	if folds < 2 {
		return nil, errors.New("a split needs at least 2 folds")
	}
	if len(items) == 0 {
		return nil, errors.New("there is nothing to split")
	}
	s := &Split{}
	s.Units, s.Kind = Units(items, min(folds, len(items)))
	folds = min(folds, count(s.Units))
	foldOf := deal(items, chain(items, s.Units, folds), folds, seed)
	// Windows that merely touch still share filter state and slow rhythms, so
	// blocks stay a window apart where the data can spare that.
	if s.Kind == WithinRecording && s.gather(items, foldOf, folds, 1) == nil {
		return s, nil
	}
	if err := s.gather(items, foldOf, folds, 0); err != nil {
		return nil, err
	}
	return s, nil
}

// chain joins units that overlap in time, as quick trials do, into a few runs for
// each fold. Dealt singly, nearly all would border a test unit and be lost to training.
func chain(items []Item, units []int, folds int) []int {
	const runsPerFold = 3
	longest, length := count(units)/(runsPerFold*folds), 0
	head := slices.Repeat([]int{-1}, count(units))
	for i, unit := range units {
		switch {
		case head[unit] >= 0:
		case i > 0 && length < longest && near(items[i-1], items[i], 0):
			head[unit] = head[units[i-1]]
			length++
		default:
			head[unit], length = unit, 1
		}
	}
	return number(len(items), func(i int) [2]int { return [2]int{head[units[i]]} })
}

// deal gives each item's fold. The largest units go first, each to the fold
// that holds least of its classes.
func deal(items []Item, units []int, folds int, seed uint64) []int {
	members := make([][]int, count(units))
	for i, unit := range units {
		members[unit] = append(members[unit], i)
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(members), func(a, b int) { members[a], members[b] = members[b], members[a] })
	// Sizes count only to a factor of two, so that a few dropped windows do not
	// take the order away from the seed.
	magnitude := func(unit []int) int { return math.Ilogb(float64(len(unit))) }
	slices.SortStableFunc(members, func(a, b []int) int { return cmp.Compare(magnitude(b), magnitude(a)) })

	totals := classTotals(items)
	held, sizes := make([][]int, folds), make([]int, folds)
	for f := range held {
		held[f] = make([]int, len(totals))
	}
	foldOf, adding := make([]int, len(items)), make([]int, len(totals))
	for _, unit := range members {
		clear(adding)
		for _, i := range unit {
			adding[items[i].Class]++
		}
		best, least := 0, math.Inf(1)
		for f := range folds {
			if c := crowding(held[f], adding, totals); c < least || c == least && sizes[f] < sizes[best] {
				best, least = f, c
			}
		}
		sizes[best] += len(unit)
		for _, i := range unit {
			foldOf[i] = best
			held[best][items[i].Class]++
		}
	}
	return foldOf
}

// crowding is how much of a unit's classes a fold has already. It is infinite
// if the fold would leave none of some class to train on.
func crowding(held, adding, totals []int) float64 {
	sum := 0.0
	for class, n := range adding {
		if n == 0 {
			continue
		}
		if held[class]+n == totals[class] {
			return math.Inf(1)
		}
		total := float64(totals[class])
		sum += float64(n) * float64(held[class]) / (total * total)
	}
	return sum
}

func classTotals(items []Item) []int {
	classes := 0
	for _, item := range items {
		classes = max(classes, item.Class+1)
	}
	totals := make([]int, classes)
	for _, item := range items {
		totals[item.Class]++
	}
	return totals
}

// gather fills in the folds. The margin is in window lengths.
func (s *Split) gather(items []Item, foldOf []int, folds int, margin float64) error {
	totals := classTotals(items)
	s.Folds = make([]Fold, folds)
	for f := range s.Folds {
		fold := &s.Folds[f]
		for i := range items {
			if foldOf[i] == f {
				fold.Test = append(fold.Test, i)
			}
		}
		trained := make([]bool, len(totals))
		next := 0
		for i, item := range items {
			if foldOf[i] == f {
				next++
				continue
			}
			neighbours := fold.Test[max(next-1, 0):min(next+1, len(fold.Test))]
			if !slices.ContainsFunc(neighbours, func(j int) bool { return near(item, items[j], margin) }) {
				fold.Train = append(fold.Train, i)
				trained[item.Class] = true
			}
		}
		for class, total := range totals {
			if total > 0 && !trained[class] {
				return ScarceClassError{class}
			}
		}
	}
	return nil
}

func near(a, b Item, margin float64) bool {
	const rounding = 1e-6
	gap := max(a.Start, b.Start) - min(a.End, b.End)
	return a.Recording == b.Recording && gap < margin*(a.End-a.Start)-rounding
}
