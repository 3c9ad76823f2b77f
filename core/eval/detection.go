package eval

import (
	"cmp"
	"slices"
	"sort"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// Rules say when a detection finds a true event. Times are in seconds.
type Rules struct {
	// On both sides, events less than MergeGap apart are merged, and then cut into
	// pieces no longer than Longest, unless that is 0. Events that touch always merge.
	MergeGap float64 `json:"merge_gap"`
	Longest  float64 `json:"longest"`
	// A true event reaches this much earlier and later, and any overlap finds it.
	Early float64 `json:"early"`
	Late  float64 `json:"late"`
}

// SzCORE returns the rules of that benchmark, which are meant for seizures.
func SzCORE() Rules { return Rules{MergeGap: 90, Longest: 300, Early: 30, Late: 60} }

// Times in files are rounded, so events this close touch.
const touching = 1e-6

// EventScores total, over recordings, how well events of one class were
// detected. A figure with nothing to divide by is nil.
type EventScores struct {
	// References counts the true events, and Found those that were detected.
	References  int     `json:"references"`
	Found       int     `json:"found"`
	FalseAlarms int     `json:"false_alarms"`
	Seconds     float64 `json:"seconds"`
	// AlarmSeconds is how long the detections lasted. One that never ends finds everything.
	AlarmSeconds float64 `json:"alarm_seconds"`

	Sensitivity        *float64 `json:"sensitivity"`
	Precision          *float64 `json:"precision"`
	F1                 *float64 `json:"f1"`
	FalseAlarmsPerHour *float64 `json:"false_alarms_per_hour"`
	FalseAlarmsPerDay  *float64 `json:"false_alarms_per_day"`
	MeanLatency        *float64 `json:"mean_latency"`

	timed int
}

// An Outcome is what became of one true event, or is a false alarm.
type Outcome struct {
	// Source names the recording, if the caller has set it.
	Source   string  `json:"source"`
	Onset    float64 `json:"onset"`
	Duration float64 `json:"duration"`
	Result   Result  `json:"result"`
	// Latency is the time from the onset until the first detection was decided.
	// It is nil unless a detection, as it was before any merging, found the event.
	Latency *float64 `json:"latency,omitempty"`
}

// A Result is the kind of an Outcome.
type Result string

// The results.
const (
	Found      Result = "found"
	Missed     Result = "missed"
	FalseAlarm Result = "false alarm"
)

// Add scores one recording of the given length, and returns its outcomes in order
// of time. Times must be finite, and the detections a Timeline's.
func (s *EventScores) Add(rules Rules, references []dataset.Event, detections []Detection, seconds float64) []Outcome {
	raw := make([]dataset.Event, len(detections))
	for i, d := range detections {
		raw[i] = d.Event
		s.AlarmSeconds += d.Duration
	}
	references, alarms := rules.regularize(references), rules.regularize(raw)
	var outcomes []Outcome
	for i, e := range references {
		o := Outcome{Onset: e.Onset, Duration: e.Duration, Result: Missed}
		references[i] = dataset.Event{Onset: e.Onset - rules.Early, Duration: rules.Early + e.Duration + rules.Late}
		if firstOverlap(references[i], alarms) >= 0 {
			o.Result = Found
			s.Found++
		}
		if first := firstOverlap(references[i], raw); first >= 0 {
			o.Latency = new(max(detections[first].Decided, references[i].Onset) - e.Onset)
			s.addLatency(*o.Latency)
		}
		outcomes = append(outcomes, o)
	}
	for _, e := range alarms {
		if firstOverlap(e, references) < 0 {
			outcomes = append(outcomes, Outcome{Onset: e.Onset, Duration: e.Duration, Result: FalseAlarm})
			s.FalseAlarms++
		}
	}
	s.References += len(references)
	s.Seconds += seconds
	s.divide()
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(a.Onset, b.Onset) })
	return outcomes
}

func (s *EventScores) addLatency(seconds float64) {
	if s.timed++; s.timed > 1 {
		seconds = *s.MeanLatency + (seconds-*s.MeanLatency)/float64(s.timed)
	}
	s.MeanLatency = &seconds
}

func (s *EventScores) divide() {
	found, alarms := float64(s.Found), float64(s.FalseAlarms)
	s.Sensitivity = quotient(found, float64(s.References))
	s.Precision = quotient(found, found+alarms)
	s.F1 = quotient(2*found, found+alarms+float64(s.References))
	s.FalseAlarmsPerHour = quotient(alarms*60*60, s.Seconds)
	s.FalseAlarmsPerDay = quotient(alarms*24*60*60, s.Seconds)
}

func quotient(top, bottom float64) *float64 {
	if bottom == 0 {
		return nil
	}
	return new(top / bottom)
}

func end(e dataset.Event) float64 { return e.Onset + e.Duration }

func (r Rules) regularize(events []dataset.Event) []dataset.Event {
	events = slices.Clone(events)
	dataset.SortByOnset(events)
	var merged, pieces []dataset.Event
	for _, e := range events {
		if last := len(merged) - 1; last >= 0 && e.Onset-end(merged[last]) < max(r.MergeGap, touching) {
			merged[last].Duration = max(merged[last].Duration, end(e)-merged[last].Onset)
		} else {
			merged = append(merged, e)
		}
	}
	for _, e := range merged {
		for r.Longest > 0 && e.Duration > r.Longest {
			pieces = append(pieces, dataset.Event{Onset: e.Onset, Duration: r.Longest})
			e = dataset.Event{Onset: e.Onset + r.Longest, Duration: e.Duration - r.Longest}
		}
		pieces = append(pieces, e)
	}
	return pieces
}

// firstOverlap returns the first of the others that overlaps an event, or -1.
// Their onsets and ends both rise.
func firstOverlap(e dataset.Event, others []dataset.Event) int {
	i := sort.Search(len(others), func(i int) bool { return end(others[i]) > e.Onset })
	if i < len(others) && others[i].Onset < end(e) {
		return i
	}
	return -1
}
