package history

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
)

// The kinds of event. An annotation "spindle:WORD TEXT" is of the kind WORD.
const (
	kindMarker   = "marker"
	kindGap      = "gap"
	kindOutage   = "outage" // a gap that lasted to the end of the run
	kindCut      = "cut"
	kindLeadOff  = "lead-off"
	kindFlat     = "flat"
	kindClipped  = "clipped"
	kindFault    = "fault"
	kindDrift    = "drift"
	kindState    = "state"
	kindDecision = "decision" // of a locked model
	kindHealth   = "health"
	kindModel    = "model"
	kindNoModel  = "no-model"
)

// An Event is anything that happened in a run. Its times are the decisions' own.
type Event struct {
	Kind    string  `json:"kind"`
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	Text    string  `json:"text"`
	// Marker is the one that a decision answers.
	Marker string `json:"marker,omitempty"`
	// Time is Start on the clock.
	Time time.Time `json:"time,omitzero"`

	// value is set if a decision's text is a number, not a class.
	value bool
}

func isValue(e Event) bool { return e.value }

func (e Event) end() float64 { return e.Start + e.Seconds }

func byStart(a, b Event) int { return cmp.Compare(a.Start, b.Start) }

// instant is the rounding that times may have, in seconds.
const instant = 1e-4

// An eventList joins the stretches that follow one another.
type eventList struct {
	list []Event
	// latest indexes list by kind and text.
	latest map[[2]string]int
}

func (l *eventList) add(e Event) { l.list = append(l.list, e) }

// extend lengthens the like event that ends at from, or else adds one.
func (l *eventList) extend(kind, text string, from, to float64) {
	key := [2]string{kind, text}
	if i, known := l.latest[key]; known && math.Abs(from-l.list[i].end()) < instant {
		l.list[i].Seconds = to - l.list[i].Start
		return
	}
	if l.latest == nil {
		l.latest = map[[2]string]int{}
	}
	l.latest[key] = len(l.list)
	l.add(Event{Kind: kind, Start: from, Seconds: to - from, Text: text})
}

func ofKind(events []Event, kinds ...string) (some []Event) {
	for _, e := range events {
		if slices.Contains(kinds, e.Kind) {
			some = append(some, e)
		}
	}
	return some
}

// A Tally sums up the events that have one text.
type Tally struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	// Times counts them, and the first began at First.
	Times int     `json:"times"`
	First float64 `json:"first"`

	spans []page.Span
}

// tally lists texts in the order of their first appearance.
func tally(events []Event, kinds ...string) []Tally {
	tallies, places := []Tally{}, map[string]int{}
	for _, e := range ofKind(events, kinds...) {
		if _, known := places[e.Text]; !known {
			places[e.Text] = len(tallies)
			tallies = append(tallies, Tally{Name: e.Text, First: e.Start})
		}
		t := &tallies[places[e.Text]]
		t.Times++
		t.Seconds = tidy(t.Seconds + e.Seconds)
		t.spans = append(t.spans, page.Span{Start: e.Start, End: e.end()})
	}
	return tallies
}

// readAnnotations follows the log, whose states it stands in for if there were none.
func (r *Run) readAnnotations(annotations []dataset.Event) {
	var states, models []Event
	for _, a := range annotations {
		e := Event{Kind: kindMarker, Start: a.Onset, Seconds: a.Duration, Text: a.Text}
		if note, own := strings.CutPrefix(a.Text, dataset.OwnPrefix); own {
			e.Kind, e.Text, _ = strings.Cut(note, " ")
			e.Kind = strings.TrimSuffix(e.Kind, ":")
		}
		if a.Text == "" || edf.IsMark(a) {
			r.padded = r.padded || e.end() > r.grid.end+instant
			continue // the signal itself showed the gaps and the electrodes
		}
		switch e.Kind {
		case kindState:
			states = append(states, e)
			continue
		case kindModel:
			models = append(models, e)
		case kindNoModel:
			models = append(models, e)
			continue
		case "rate", "source":
			continue
		case "clock":
			e.Text = "set to " + e.Text
		case kindCut: // a converted file has no seal to say so
			if r.Ended == finished {
				r.Ended = cut
			}
			continue
		case "note", "still":
			e.Kind = kindMarker
		case "ended":
			e.Kind, e.Text = kindOutage, strings.TrimPrefix(e.Text, "in an outage: ")
			r.Ended, r.end = outage, max(r.end, e.end())
		}
		r.events.add(e)
	}
	if r.Decisions == 0 {
		r.events.list = append(r.events.list, outside(ofKind(r.events.list, kindGap), r.untilNext(states))...)
	}
	for _, e := range outside(ofKind(r.events.list, kindGap), ofKind(r.untilNext(models), kindNoModel)) {
		r.health.extend(kindHealth, kindFault, e.Start, e.end())
		r.events.extend(kindFault, "model: "+e.Text, e.Start, e.end())
	}
	slices.SortStableFunc(r.health.list, byStart)
	if r.Ended == cut {
		r.events.add(Event{Kind: kindCut, Start: r.grid.end, Text: "the recording stops here, but the run was not stopped"})
	}
}

// untilNext makes each event that has no length last until the next, and keeps all within the signal.
func (r *Run) untilNext(events []Event) (within []Event) {
	for i, e := range events {
		end := e.end()
		if i+1 < len(events) && (e.Seconds == 0 || events[i+1].Start < end) {
			end = events[i+1].Start
		} else if e.Seconds == 0 {
			end = r.grid.end
		}
		e.Start = max(e.Start, r.grid.origin)
		if e.Seconds = min(end, r.grid.end) - e.Start; e.Seconds > 0 {
			within = append(within, e)
		}
	}
	return within
}

// outside cuts gaps out of stretches. Both are in order, and neither overlaps its own kind.
func outside(gaps, stretches []Event) (pieces []Event) {
	for _, e := range stretches {
		for end := e.end(); e.Start < end; {
			for len(gaps) > 0 && gaps[0].end() <= e.Start {
				gaps = gaps[1:]
			}
			stop, resume := end, end
			if len(gaps) > 0 && gaps[0].Start < end {
				stop, resume = gaps[0].Start, gaps[0].end()
			}
			if e.Seconds = stop - e.Start; e.Seconds > 0 {
				pieces = append(pieces, e)
			}
			e.Start = resume
		}
	}
	return pieces
}
