package dataset

import (
	"math"
	"testing"
)

func TestWindowTakesALabelOnlyWhollyInsideOneClass(t *testing.T) {
	recording := Recording{Spans: []Span{{0, 4.1, 0}, {4.1, 10, 1}, {7, 9.5, 2}, {12, math.Inf(1), 0}}}
	labels := recording.NewLabeller()
	for _, window := range []Span{
		{0, 2, 0}, {2.1, 2.1 + 2, 0}, {3, 5, Unlabelled}, {4.1, 6.1, 1},
		{7, 9, Unlabelled}, {8, 10, 1}, {10, 12, Unlabelled}, {1e6, 1e6 + 2, 0},
	} {
		if got := labels.Class(window.Start, window.End); got != window.Class {
			t.Errorf("%v to %v s: class %d, want %d", window.Start, window.End, got, window.Class)
		}
	}
}
