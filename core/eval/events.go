package eval

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// An Event is a stretch of a recording with one class. Times are in seconds.
type Event struct {
	Start, End float64
	Type       string
	// Confidence is the mean probability of the class over the event's windows.
	Confidence float64
}

// A Timeline joins one recording's decisions into events. Its zero value is empty.
type Timeline struct {
	Events []Event
	// end is where the last window ended, and windows counts those of the last
	// event, or is 0 once that is closed.
	end     float64
	windows int
}

// Add takes the next window, with its class and that class's probability. An
// empty class, or a gap, ends an event. Where windows overlap,
// the time that they share belongs to the earlier one.
func (t *Timeline) Add(start, end float64, class string, probability float32) {
	// A hole too short to hold a window is no gap.
	joins := t.windows > 0 && t.Events[len(t.Events)-1].Type == class && start-t.end < end-start
	if !joins {
		t.windows = 0
		if class != "" {
			t.Events = append(t.Events, Event{Start: max(start, t.end), Type: class})
		}
	}
	t.end = end
	if class != "" {
		t.windows++
		event := &t.Events[len(t.Events)-1]
		event.End = end
		event.Confidence += (float64(probability) - event.Confidence) / float64(t.windows)
	}
}

// WriteEvents writes a BIDS events file, with the columns that SzCORE reads:
// onset, duration, eventType and confidence.
func WriteEvents(w io.Writer, events []Event) error {
	decimal := func(v float64) string { return strconv.FormatFloat(v, 'f', 3, 64) }
	rows := [][]string{{"onset", "duration", "eventType", "confidence"}}
	for _, e := range events {
		rows = append(rows, []string{decimal(e.Start), decimal(e.End - e.Start), inert(e.Type), decimal(e.Confidence)})
	}
	table := csv.NewWriter(w)
	table.Comma = '\t'
	return table.WriteAll(rows)
}

// inert keeps a spreadsheet from taking a class's name for a formula.
func inert(name string) string {
	if _, err := strconv.ParseFloat(name, 64); err != nil && strings.IndexAny(name, "=+-@\t\r") == 0 {
		return "'" + name
	}
	return name
}
