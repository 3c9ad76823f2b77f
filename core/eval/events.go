package eval

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// A Detection is a stretch of a recording in which a model's state was one class, its Text.
type Detection struct {
	dataset.Event
	// Decided is when its first window ended, in seconds from frame 0.
	Decided float64
	// Confidence is the mean probability of the class over its windows.
	Confidence float64
}

// A Timeline joins one recording's decisions into detections. Its zero value is empty.
type Timeline struct {
	Detections []Detection
	// end is where the last window ended, and windows counts those of the last
	// detection, or is 0 once that is closed.
	end     float64
	windows int
}

// Add takes the next window, with its class and that class's probability. An
// empty class, or a gap, ends a detection. Where windows overlap, the time that
// they share belongs to the earlier one.
func (t *Timeline) Add(start, end float64, class string, probability float32) {
	// A hole too short to hold a window is no gap.
	joins := t.windows > 0 && t.Detections[len(t.Detections)-1].Text == class && start-t.end < end-start
	if !joins {
		t.windows = 0
		if class != "" {
			t.Detections = append(t.Detections, Detection{Event: dataset.Event{Onset: max(start, t.end), Text: class}, Decided: end})
		}
	}
	t.end = end
	if class != "" {
		t.windows++
		d := &t.Detections[len(t.Detections)-1]
		d.Duration = end - d.Onset
		d.Confidence += (float64(probability) - d.Confidence) / float64(t.windows)
	}
}

// WriteEvents writes a BIDS events file, with the columns that SzCORE reads:
// onset, duration, eventType and confidence.
func WriteEvents(w io.Writer, events []Detection) error {
	decimal := func(v float64) string { return strconv.FormatFloat(v, 'f', 3, 64) }
	rows := [][]string{{"onset", "duration", "eventType", "confidence"}}
	for _, e := range events {
		rows = append(rows, []string{decimal(e.Onset), decimal(e.Duration), dataset.GuardFormula(e.Text), decimal(e.Confidence)})
	}
	table := csv.NewWriter(w)
	table.Comma = '\t'
	return table.WriteAll(rows)
}
