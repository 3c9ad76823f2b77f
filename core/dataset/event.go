package dataset

import (
	"cmp"
	"slices"
	"strings"
)

// Prefixes of events that are never labels.
const (
	// OwnPrefix begins what Spindle notes by itself, such as a model's output.
	OwnPrefix = "spindle:"
	// BadPrefix begins a stretch that must not be used, as in MNE.
	BadPrefix = "BAD_"
)

// An Event is a marker, a trigger or a labelled stretch of a signal.
type Event struct {
	// Onset is in seconds from frame 0.
	Onset float64 `json:"onset"`
	// Duration is in seconds, and 0 for a marker.
	Duration float64 `json:"duration"`
	Text     string  `json:"text"`
}

// IsLabel reports whether the event may name a class.
func (e Event) IsLabel() bool {
	return e.Text != "" && !strings.HasPrefix(e.Text, OwnPrefix) && !e.IsBad()
}

// IsBad reports whether no window may touch the event. The seams that MNE and
// EEGLAB mark between joined recordings count too.
func (e Event) IsBad() bool {
	switch e.Text {
	case "BAD boundary", "EDGE boundary", "boundary":
		return true
	}
	return strings.HasPrefix(e.Text, BadPrefix)
}

// SortByOnset orders events in place. Those with one onset keep their order.
func SortByOnset(events []Event) {
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Onset, b.Onset) })
}
