package device

import "strings"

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
	return a.Text != "" && !strings.HasPrefix(a.Text, OwnPrefix) && !strings.HasPrefix(a.Text, BadPrefix)
}
