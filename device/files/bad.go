package files

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

// markBad settles what texts such as "bad_blink" and "bad_mood" are. MNE takes
// its prefix in any case, and yet a class may well begin so. Such a text is a
// label if the options name it, or if it takes turns with the other labels.
// Otherwise it gets dataset.BadPrefix.
func (f *File) markBad(opts Options) {
	events := f.Signal.Events
	doubtful := func(e dataset.Event) bool {
		return e.IsLabel() && len(e.Text) > len(dataset.BadPrefix) && strings.EqualFold(e.Text[:len(dataset.BadPrefix)], dataset.BadPrefix)
	}
	if !slices.ContainsFunc(events, doubtful) {
		return
	}
	others := newTurns(slices.DeleteFunc(slices.Clone(events), func(e dataset.Event) bool { return !e.IsLabel() || doubtful(e) }))
	alike, overlaid := map[string]bool{}, map[string]bool{}
	for _, e := range events {
		if doubtful(e) {
			alike[e.Text] = alike[e.Text] || others.resemble(e)
			overlaid[e.Text] = overlaid[e.Text] || others.overlap(e)
		}
	}
	named, _ := opts.classOfLabels() // Check has seen them
	isClass := func(text string) bool {
		return named[table.Label(text)] != "" || opts.Model != nil && slices.Contains(opts.Model.Classes, text)
	}
	var bad []string
	for i, e := range events {
		if !doubtful(e) || alike[e.Text] && !overlaid[e.Text] || isClass(e.Text) {
			continue
		}
		events[i].Text = dataset.BadPrefix + e.Text[len(dataset.BadPrefix):]
		if f.respelt == nil {
			f.respelt = map[dataset.Event]string{}
		}
		f.respelt[events[i]], bad = e.Text, append(bad, e.Text)
	}
	if slices.Sort(bad); bad != nil {
		f.assume("left out: the stretches marked %s (bad signal, unless Options.Class names them)", someOf(slices.Compact(bad)))
	}
}

// EventsAsWritten returns the signal's events, with those that were taken for bad
// signal in their own spelling.
func (f *File) EventsAsWritten() []dataset.Event {
	events := slices.Clone(f.Signal.Events)
	for i, e := range events {
		events[i].Text = cmp.Or(f.respelt[e], e.Text)
	}
	return events
}

func isBadMarker(e dataset.Event) bool {
	return e.Duration == 0 && strings.HasPrefix(e.Text, dataset.BadPrefix) && !edf.IsMark(e)
}

// noteBadMarkers names the markers that may have been meant as a class.
func (f *File) noteBadMarkers() {
	texts := map[string]bool{}
	for _, e := range f.Signal.Events {
		if isBadMarker(e) {
			texts[e.Text] = true
		}
	}
	if len(texts) > 0 {
		f.assume("left out: the markers %s (bad signal; each also ends the marker before it)", someOf(slices.Sorted(maps.Keys(texts))))
	}
}

// turns describes a recording's labels, for comparing another event with them.
type turns struct {
	stretches []dataset.Event
	// reach has, for each stretch, the latest end of it and those before it.
	reach []float64
	// edges and lengths are in milliseconds. A marker has the length 0.
	edges, lengths map[int64]bool
}

func milliseconds(seconds float64) int64 { return int64(math.Round(1000 * seconds)) }

func newTurns(labels []dataset.Event) *turns {
	t := &turns{edges: map[int64]bool{}, lengths: map[int64]bool{0: len(labels) == 0}}
	reach := math.Inf(-1)
	for _, e := range labels {
		if t.lengths[milliseconds(e.Duration)] = true; e.Duration > 0 {
			reach = max(reach, e.Onset+e.Duration)
			t.stretches, t.reach = append(t.stretches, e), append(t.reach, reach)
			t.edges[milliseconds(e.Onset)], t.edges[milliseconds(e.Onset+e.Duration)] = true, true
		}
	}
	return t
}

// resemble reports whether an event is as long as a label, or adjoins one.
func (t *turns) resemble(e dataset.Event) bool {
	return t.lengths[milliseconds(e.Duration)] || t.edges[milliseconds(e.Onset)] || t.edges[milliseconds(e.Onset+e.Duration)]
}

// overlap reports whether an event lies over a labelled stretch.
func (t *turns) overlap(e dataset.Event) bool {
	const rounding = 1e-3
	before := sort.Search(len(t.stretches), func(i int) bool { return t.stretches[i].Onset >= e.Onset+e.Duration-rounding })
	return before > 0 && t.reach[before-1] > e.Onset+rounding
}
