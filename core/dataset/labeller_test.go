package dataset

import (
	"math"
	"testing"
)

func TestWindowTakesALabelOnlyWhollyInsideOneClass(t *testing.T) {
	recording := Recording{Spans: []Span{{Start: 0, End: 4.1, Class: 0}, {Start: 4.1, End: 10, Class: 1}, {Start: 7, End: 9.5, Class: 2}, {Start: 12, End: math.Inf(1), Class: 0}}}
	labels := new(Set).NewLabeller(&recording, 10)
	for _, window := range []Span{
		{Start: 0, End: 2, Class: 0}, {Start: 2.1, End: 2.1 + 2, Class: 0}, {Start: 3, End: 5, Class: Unlabelled}, {Start: 4.1, End: 6.1, Class: 1},
		{Start: 7, End: 9, Class: Unlabelled}, {Start: 8, End: 10, Class: 1}, {Start: 10, End: 12, Class: Unlabelled}, {Start: 1e6, End: 1e6 + 2, Class: 0},
	} {
		if got, _ := labels.Label(window.Start, window.End); got != window.Class {
			t.Errorf("%v to %v s: class %d, want %d", window.Start, window.End, got, window.Class)
		}
	}
}

func TestAValueIsTheOneInForceAtTheLastSample(t *testing.T) {
	recording := Recording{Spans: []Span{{Start: 0, End: 5, Value: 1}, {Start: 5, End: 10, Value: 2}, {Start: 15, End: 40, Value: 3}}, Bad: []Event{{Onset: 25}}}
	labels := (&Set{Target: "depth"}).NewLabeller(&recording, 10)
	for _, window := range []Span{
		{End: 5, Value: 1}, {End: 5.1, Value: 2}, {End: 10, Value: 2}, {End: 10.1, Class: Unlabelled}, {End: 16, Value: 3}, {End: 27, Class: Unlabelled}, {End: 29, Value: 3},
	} {
		if class, value := labels.Label(window.End-4, window.End); class != window.Class || value != window.Value {
			t.Errorf("up to %v s: class %d and value %v, want %+v", window.End, class, value, window)
		}
	}
}

func TestTrialsThatOverlapKeepTheirClassesThoughRounded(t *testing.T) {
	recording := Recording{Epoch: Epoch{End: 0.84}, Spans: []Span{{Start: 1.06, End: 1.9, Class: 1}, {Start: 1.36, End: 2.2}}}
	labels := new(Set).NewLabeller(&recording, 10)
	first, _ := labels.Label(1.1, 2)
	second, _ := labels.Label(1.4, 2.3)
	if first != 1 || second != 0 {
		t.Errorf("classes %d and %d", first, second)
	}
}
