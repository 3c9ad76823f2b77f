package data

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table"
)

// spans returns the labelled stretches of a recording, less those marked bad.
func (l *loader) spans(it *item) []dataset.Span {
	annotations := it.file.Signal.Annotations
	var spans []dataset.Span
	if it.values != nil {
		spans = it.values
	} else if it.label == "" {
		spans = l.withBackground(l.annotatedSpans(annotations, it.takes))
	} else if class := l.classIndex(it.label); class != dataset.Unlabelled {
		spans = []dataset.Span{{End: math.Inf(1), Class: class, Value: l.value(it.label)}}
	}
	return withoutBad(spans, annotations)
}

func (l *loader) classIndex(label string) int {
	if l.target != "" && label != "" {
		return 0
	}
	return slices.Index(l.classes, l.class(label)) // -1 is dataset.Unlabelled
}

// value is a label as a number in a regression, and otherwise 0.
func (l *loader) value(label string) float32 {
	if l.target == "" {
		return 0
	}
	value, _ := targetValue(label) // checkTargets has seen it
	return value
}

// withBackground fills the time between spans, which are in order of start.
func (l *loader) withBackground(spans []dataset.Span) []dataset.Span {
	if l.background == "" {
		return spans
	}
	between := dataset.Span{Class: l.classIndex(l.background)}
	slices.SortStableFunc(spans, func(a, b dataset.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range append(slices.Clone(spans), dataset.Span{Start: math.Inf(1)}) {
		if between.End = span.Start; between.End > between.Start {
			spans = append(spans, between)
		}
		between.Start = max(between.Start, span.End)
	}
	return spans
}

// annotatedSpans takes annotations in order of onset. A marker lasts until the
// next label begins, even one that --class drops, or until its take ends.
func (l *loader) annotatedSpans(annotations []dataset.Event, takes []dataset.Take) []dataset.Span {
	labels := slices.DeleteFunc(slices.Clone(annotations), func(a dataset.Event) bool { return !a.IsLabel() })
	classOf := func(a dataset.Event) int { return l.classIndex(table.Label(a.Text)) }
	// Where every label has a duration, --epoch can only be meant for their onsets.
	hasMarkers := slices.ContainsFunc(labels, func(a dataset.Event) bool { return a.Duration == 0 && classOf(a) != dataset.Unlabelled })
	var spans []dataset.Span
	for _, a := range labels {
		span := dataset.Span{Start: a.Onset, End: a.Onset + a.Duration, Class: classOf(a), Value: l.value(a.Text)}
		switch {
		case l.epoch != nil && (a.Duration == 0 || !hasMarkers):
			span.Start, span.End = a.Onset+l.epoch[0], a.Onset+l.epoch[1]
		case a.Duration == 0:
			span.End = math.Inf(1)
			if next := sort.Search(len(labels), func(i int) bool { return labels[i].Onset > a.Onset }); next < len(labels) {
				span.End = labels[next].Onset
			}
			if next := sort.Search(len(takes), func(i int) bool { return takes[i].Start > a.Onset }); next < len(takes) {
				span.End = min(span.End, takes[next].Start)
			}
		}
		if span.Start = max(span.Start, 0); span.Class != dataset.Unlabelled && span.End > span.Start {
			spans = append(spans, span)
		}
	}
	return spans
}

// withoutBad cuts the bad stretches out of spans, and orders what is left. A bad
// instant divides a span, so that no window holds it.
func withoutBad(spans []dataset.Span, annotations []dataset.Event) []dataset.Span {
	var bad []dataset.Span
	for _, a := range annotations {
		if last := len(bad) - 1; a.IsBad() && last >= 0 && a.Onset <= bad[last].End {
			bad[last].End = max(bad[last].End, a.Onset+a.Duration)
		} else if a.IsBad() {
			bad = append(bad, dataset.Span{Start: a.Onset, End: a.Onset + a.Duration})
		}
	}
	var kept []dataset.Span
	for _, span := range spans {
		i := sort.Search(len(bad), func(i int) bool { return bad[i].End > span.Start })
		for ; i < len(bad) && bad[i].Start < span.End; i++ {
			if bad[i].Start > span.Start {
				kept = append(kept, dataset.Span{Start: span.Start, End: bad[i].Start, Class: span.Class, Value: span.Value})
			}
			span.Start = bad[i].End
		}
		if span.End > span.Start {
			kept = append(kept, span)
		}
	}
	slices.SortStableFunc(kept, func(a, b dataset.Span) int { return cmp.Compare(a.Start, b.Start) })
	return slices.Compact(kept)
}
