package dataset

import (
	"math"
	"testing"
)

func TestWindowTakesALabelOnlyWhollyInsideOneClass(t *testing.T) {
	recording := Recording{Spans: []Span{{Start: 0, End: 4.1, Class: 0}, {Start: 4.1, End: 10, Class: 1}, {Start: 7, End: 9.5, Class: 2}, {Start: 12, End: math.Inf(1), Class: 0}}}
	labels := recording.NewLabeller()
	for _, window := range []Span{
		{Start: 0, End: 2, Class: 0}, {Start: 2.1, End: 2.1 + 2, Class: 0}, {Start: 3, End: 5, Class: Unlabelled}, {Start: 4.1, End: 6.1, Class: 1},
		{Start: 7, End: 9, Class: Unlabelled}, {Start: 8, End: 10, Class: 1}, {Start: 10, End: 12, Class: Unlabelled}, {Start: 1e6, End: 1e6 + 2, Class: 0},
	} {
		if got := labels.Class(window.Start, window.End); got != window.Class {
			t.Errorf("%v to %v s: class %d, want %d", window.Start, window.End, got, window.Class)
		}
	}
}
