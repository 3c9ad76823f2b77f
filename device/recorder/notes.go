package recorder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
)

const maxText = 255

// notes holds annotations, by onset, until a commit has taken them. So a marker
// outlives a failing disk, and is stored when it recovers.
type notes struct {
	pending []dataset.Event
	staged  int    // the leading ones, which staged records hold
	marker  string // the last that was committed
}

// add returns how many annotations it had to drop.
func (n *notes) add(annotations ...dataset.Event) (dropped int64) {
	if len(annotations) == 0 {
		return 0
	}
	for _, a := range annotations {
		if len(n.pending) >= 2*maxAnnotations {
			dropped++
			continue
		}
		if len(a.Text) > maxText {
			a.Text = strings.ToValidUTF8(a.Text[:maxText], "")
		}
		if edf.IsMark(a) || strings.HasPrefix(a.Text, edf.CarriedPrefix) {
			a.Text = dataset.OwnPrefix + "note " + a.Text // a typed marker must not hide samples from replay
		}
		n.pending = append(n.pending, a)
	}
	slices.SortStableFunc(n.pending[n.staged:], func(a, b dataset.Event) int { return cmp.Compare(a.Onset, b.Onset) })
	return dropped
}

// due returns the annotations that are not staged and begin before end.
func (n *notes) due(end float64) []dataset.Event {
	rest := n.pending[n.staged:]
	if i := slices.IndexFunc(rest, func(a dataset.Event) bool { return a.Onset >= end }); i >= 0 {
		return rest[:i]
	}
	return rest
}

// restateMarker restates the marker that is in force where a new file begins.
func (n *notes) restateMarker(onset float64) {
	n.pending = slices.DeleteFunc(n.pending, func(a dataset.Event) bool { return strings.HasPrefix(a.Text, edf.CarriedPrefix) })
	if marker := lastMarker(n.due(onset), n.marker); marker != "" {
		n.pending = slices.Insert(n.pending, len(n.due(onset)), dataset.Event{Onset: onset, Text: edf.CarriedPrefix + marker})
	}
}

func (n *notes) committed() {
	n.marker = lastMarker(n.pending[:n.staged], n.marker)
	n.pending, n.staged = slices.Delete(n.pending, 0, n.staged), 0
}

// lastMarker follows the marker in force through annotations. A labelled stretch ends it.
func lastMarker(annotations []dataset.Event, marker string) string {
	for _, a := range annotations {
		if a.IsLabel() && a.Duration > 0 {
			marker = ""
		} else if a.IsLabel() {
			marker = a.Text
		}
	}
	return marker
}
