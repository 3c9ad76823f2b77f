package device

import (
	"cmp"
	"slices"
	"strings"
)

// Prefixes of annotations that are never labels.
const (
	// OwnPrefix begins what Spindle notes by itself, such as a model's output.
	OwnPrefix = "spindle:"
	// BadPrefix begins a stretch that must not be used, as in MNE.
	BadPrefix = "BAD_"
)

// An Annotation is a marker, a trigger or a labelled stretch of a recording.
type Annotation struct {
	// Onset is in seconds from frame 0.
	Onset float64 `json:"onset"`
	// Duration is in seconds, and 0 for a marker.
	Duration float64 `json:"duration"`
	Text     string  `json:"text"`
}

// IsLabel reports whether the annotation may name a class.
func (a Annotation) IsLabel() bool {
	return a.Text != "" && !strings.HasPrefix(a.Text, OwnPrefix) && !a.IsBad()
}

// IsBad reports whether no window may touch the annotation. As in MNE, BadPrefix
// counts in any case. So do the seams that MNE and EEGLAB mark between joined recordings.
func (a Annotation) IsBad() bool {
	switch a.Text {
	case "BAD boundary", "EDGE boundary", "boundary":
		return true
	}
	return len(a.Text) >= len(BadPrefix) && strings.EqualFold(a.Text[:len(BadPrefix)], BadPrefix)
}

// SortByOnset orders annotations in place. Those with one onset keep their order.
func SortByOnset(annotations []Annotation) {
	slices.SortStableFunc(annotations, func(a, b Annotation) int { return cmp.Compare(a.Onset, b.Onset) })
}
