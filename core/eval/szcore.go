package eval

import (
	"cmp"
	"slices"
	"sort"
)

// The SzCORE rules, in seconds.
const (
	mergeGap     = 90
	longestEvent = 300
	earlyMargin  = 30
	lateMargin   = 60
)

// EventScores total, over recordings, how well events of one class were
// detected by the SzCORE rules. A rate with nothing to divide by is nil.
type EventScores struct {
	// References counts the true events, and Found those that were detected.
	References  int     `json:"references"`
	Found       int     `json:"found"`
	FalseAlarms int     `json:"false_alarms"`
	Seconds     float64 `json:"seconds"`

	Sensitivity       *float64 `json:"sensitivity"`
	Precision         *float64 `json:"precision"`
	F1                *float64 `json:"f1"`
	FalseAlarmsPerDay *float64 `json:"false_alarms_per_day"`
}

// Add scores one recording of the given length. On both sides, events less
// than 90 s apart are merged and then cut into pieces of at most 300 s. A
// reference reaches 30 s earlier and 60 s later, and any overlap finds it. A
// detection that overlaps no reference is a false alarm. Times must be finite.
func (s *EventScores) Add(references, detections []Event, seconds float64) {
	references, detections = regularize(references), regularize(detections)
	for i := range references {
		references[i].Start -= earlyMargin
		references[i].End += lateMargin
	}
	s.References += len(references)
	s.Found += overlapping(references, detections)
	s.FalseAlarms += len(detections) - overlapping(detections, references)
	s.Seconds += seconds

	found, alarms := float64(s.Found), float64(s.FalseAlarms)
	s.Sensitivity = quotient(found, float64(s.References))
	s.Precision = quotient(found, found+alarms)
	s.F1 = quotient(2*found, found+alarms+float64(s.References))
	s.FalseAlarmsPerDay = quotient(alarms*24*60*60, s.Seconds)
}

func quotient(top, bottom float64) *float64 {
	if bottom == 0 {
		return nil
	}
	return new(top / bottom)
}

func regularize(events []Event) []Event {
	var merged, pieces []Event
	for _, e := range slices.SortedFunc(slices.Values(events), func(a, b Event) int { return cmp.Compare(a.Start, b.Start) }) {
		if last := len(merged) - 1; last >= 0 && e.Start-merged[last].End < mergeGap {
			merged[last].End = max(merged[last].End, e.End)
		} else {
			merged = append(merged, e)
		}
	}
	for _, e := range merged {
		for ; e.End-e.Start > longestEvent; e.Start += longestEvent {
			pieces = append(pieces, Event{Start: e.Start, End: e.Start + longestEvent})
		}
		pieces = append(pieces, e)
	}
	return pieces
}

// overlapping counts the events that overlap any of the others, whose starts
// and ends both rise.
func overlapping(events, others []Event) int {
	n := 0
	for _, e := range events {
		i := sort.Search(len(others), func(i int) bool { return others[i].End > e.Start })
		if i < len(others) && others[i].Start < e.End {
			n++
		}
	}
	return n
}
