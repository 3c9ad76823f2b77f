package files

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table"
)

// notScored reports whether a label is a scorer's way of giving none.
func notScored(label string) bool { return label == "Sleep stage ?" || label == "?" }

// class returns the class of a label, or "" if it is dropped.
func (l *loader) class(label string) string {
	switch {
	case l.named != nil:
		return l.classOf[label]
	case notScored(label):
		return ""
	}
	return label
}

func (l *loader) classIndex(label string) int {
	if l.Target != "" && label != "" {
		return 0
	}
	return slices.Index(l.classes, l.class(label)) // -1 is dataset.Unlabelled
}

func parseValue(label string) (float32, bool) {
	value, err := strconv.ParseFloat(label, 32)
	return float32(value), err == nil && value-value == 0
}

// value is a label as a number in a regression, and otherwise 0.
func (l *loader) value(label string) float32 {
	if l.Target == "" {
		return 0
	}
	value, _ := parseValue(label) // checkValues has seen it
	return value
}

// spans returns the labelled stretches of a recording, in order of start.
func (l *loader) spans(it *item, labels, bad []dataset.Event) (spans []dataset.Span) {
	if it.label != "" {
		if class := l.classIndex(it.label); class != dataset.Unlabelled {
			spans = []dataset.Span{{End: math.Inf(1), Class: class, Value: l.value(it.label)}}
		}
		return spans
	}
	spans = l.markedSpans(labels, markerEnds(labels, bad, it.takes))
	if l.Background != "" {
		spans = withBackground(spans, l.classIndex(l.Background))
	}
	if spans = slices.DeleteFunc(spans, func(s dataset.Span) bool { return s.Class == dataset.Unlabelled }); len(spans) == 0 {
		return nil
	}
	return slices.Compact(spans)
}

// markerEnds lists in order the times at which a marker's label stops: where another
// label or take begins, even one that Options.Class drops, and at a marker such as
// BAD_MOOD, after which the signal is not known to be of the class before.
func markerEnds(labels, bad []dataset.Event, takes []dataset.Take) []float64 {
	ends := []float64{math.Inf(1)}
	for _, e := range slices.Concat(labels, bad) {
		if e.IsLabel() || isBadMarker(e) {
			ends = append(ends, e.Onset)
		}
	}
	for _, take := range takes {
		ends = append(ends, take.Start)
	}
	slices.Sort(ends)
	return ends
}

// markedSpans gives what was not scored a span without a class.
func (l *loader) markedSpans(labels []dataset.Event, ends []float64) []dataset.Span {
	classOf := func(e dataset.Event) int { return l.classIndex(table.Label(e.Text)) }
	// Where every label has a duration, an epoch can only be meant for their onsets.
	hasMarkers := slices.ContainsFunc(labels, func(e dataset.Event) bool { return e.Duration == 0 && classOf(e) != dataset.Unlabelled })
	spans := make([]dataset.Span, 0, len(labels))
	for _, e := range labels {
		span := dataset.Span{Start: e.Onset, End: e.Onset + e.Duration, Class: classOf(e), Value: l.value(e.Text)}
		switch {
		case l.Epoch != dataset.Epoch{} && (e.Duration == 0 || !hasMarkers):
			span.Start, span.End = e.Onset+l.Epoch.Start, e.Onset+l.Epoch.End
		case e.Duration == 0:
			span.End = ends[sort.Search(len(ends)-1, func(i int) bool { return ends[i] > e.Onset })]
		}
		if span.Start = max(span.Start, 0); span.End > span.Start && (span.Class != dataset.Unlabelled || notScored(e.Text)) {
			spans = append(spans, span)
		}
	}
	sortByStart(spans)
	return spans
}

func sortByStart(spans []dataset.Span) {
	slices.SortStableFunc(spans, func(a, b dataset.Span) int { return cmp.Compare(a.Start, b.Start) })
}

// withBackground fills the time between spans. Those that are of the background's
// class already become one with it, so that no window is lost at their edges.
func withBackground(spans []dataset.Span, class int) []dataset.Span {
	var all []dataset.Span
	between := dataset.Span{Class: class}
	for _, span := range spans {
		if span.Class == class {
			continue
		}
		if between.End = span.Start; between.End > between.Start {
			all = append(all, between)
		}
		all, between.Start = append(all, span), max(between.Start, span.End)
	}
	if between.End = math.Inf(1); between.End > between.Start {
		all = append(all, between)
	}
	return all
}
