package train

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// A sweep tries each of these thresholds, at once and after sweepHops more windows.
var sweepThresholds = []float64{0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99}

const sweepHops = 3

// An EventReport is how well a model's state found the events of one class.
type EventReport struct {
	Class string     `json:"class"`
	Rules eval.Rules `json:"rules"`
	eval.EventScores
	// List holds each true event and each false alarm.
	List []eval.Outcome `json:"list"`
	// Sweep holds what other alarms for the class would have scored.
	Sweep []AlarmScores `json:"sweep"`
}

// AlarmScores are the scores of one alarm.
type AlarmScores struct {
	model.Alarm
	eval.EventScores
}

// IsSeizure reports whether a class is named as seizures are in the usual annotations.
func IsSeizure(class string) bool {
	return regexp.MustCompile(`(?i)^(seizures?|seiz|ictal|sz([_-].*)?)$`).MatchString(class)
}

// OverlapRules keep events apart, and let a detection be as late as a model's
// averaging makes it, after the last window that holds the event, or the next.
func OverlapRules(m *model.Model, s model.Smoothing) eval.Rules {
	if m.Pipeline == nil || m.Pipeline.Rate == 0 {
		return eval.Rules{}
	}
	return eval.Rules{Late: m.Delay(s) + float64(max(m.Pipeline.Hop, m.Pipeline.Window-m.Pipeline.Hop))/m.Pipeline.Rate}
}

// An eventScorer follows the model's own states, and those of each alarm of a sweep.
type eventScorer struct {
	report EventReport
	set    *dataset.Set
	takes  *eval.Takes
	// stride is the most seconds that one window stands for.
	stride   float64
	policies []model.Policy
	trial    model.Decision

	// The rest describes the take in hand. The model's own timeline comes last.
	timelines []eval.Timeline
	take      eval.Item
	seconds   float64
}

func newEventScorer(m *model.Model, set *dataset.Set, opts EvalOptions) (*eventScorer, error) {
	settings, err := m.Resolve(opts.Smoothing)
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains(m.Classes, opts.EventClass):
		return nil, fmt.Errorf("cannot score events of %q: the model's classes are %q", opts.EventClass, m.Classes)
	case m.Pipeline == nil || set.Table != nil || slices.ContainsFunc(set.Recordings, func(r dataset.Recording) bool { return r.Precut }):
		return nil, errors.New("events need continuous recordings, and these data are rows")
	case m.Pipeline.Locked() || m.Pipeline.Rate == 0:
		return nil, errors.New("events need a model whose windows slide along the signal at a known rate")
	}
	window, hop := float64(m.Pipeline.Window)/m.Pipeline.Rate, float64(m.Pipeline.Hop)/m.Pipeline.Rate
	s := &eventScorer{set: set, takes: eval.NewTakes(set.Recordings), stride: max(window, hop)}
	s.report = EventReport{Class: opts.EventClass, Rules: OverlapRules(m, settings), List: []eval.Outcome{}}
	if opts.EventRules != nil {
		s.report.Rules = *opts.EventRules
	} else if IsSeizure(opts.EventClass) {
		s.report.Rules = eval.SzCORE()
	}
	base := model.Alarm{Class: opts.EventClass}
	if i := slices.IndexFunc(settings.Alarms, func(a model.Alarm) bool { return a.Class == base.Class }); i >= 0 {
		base = settings.Alarms[i]
	}
	// The duration is rounded down, so that as it is printed it takes no more windows.
	longer := math.Floor(100*(max(base.MinDuration, window)+sweepHops*hop)+1e-6) / 100
	for _, duration := range []float64{base.MinDuration, longer} {
		for _, threshold := range sweepThresholds {
			alarm := model.Alarm{Class: base.Class, Threshold: threshold, MinDuration: duration, Hold: base.Hold}
			settings.Alarms = []model.Alarm{alarm}
			s.policies, s.report.Sweep = append(s.policies, m.NewPolicy(settings)), append(s.report.Sweep, AlarmScores{Alarm: alarm})
		}
	}
	return s, nil
}

func (s *eventScorer) visit(v *model.Visit) error {
	window := s.takes.Window(v.Recording, v.Start, v.End)
	if s.timelines == nil || window.Recording != s.take.Recording {
		sameStream := s.timelines != nil && s.takes.Recording(s.take.Recording) == v.Recording
		s.endTake()
		s.timelines, s.take, s.seconds = make([]eval.Timeline, len(s.policies)+1), window, 0
		s.take.End = window.Start
		for i := 0; i < len(s.policies) && !sameStream; i++ {
			s.policies[i].Reset()
		}
	}
	// Only the time that windows cover counts: a recording may have gaps, or be a
	// late part of a run, whose clock does not start at 0.
	s.seconds += min(v.End-s.take.End, s.stride)
	s.take.End = v.End
	s.trial = *v.Decision
	for i, policy := range s.policies {
		policy.Apply(&s.trial)
		s.note(i, &s.trial)
	}
	s.note(len(s.policies), v.Decision)
	return nil
}

func (s *eventScorer) note(timeline int, d *model.Decision) {
	class := ""
	if d.State == s.report.Class {
		class = d.State
	}
	s.timelines[timeline].Add(d.Start, d.End, class, 1)
}

func (s *eventScorer) endTake() {
	if s.timelines == nil {
		return
	}
	recording := &s.set.Recordings[s.takes.Recording(s.take.Recording)]
	var references []dataset.Event
	for _, span := range recording.Spans {
		if s.set.Classes[span.Class] == s.report.Class && span.Start < s.take.End && span.End > s.take.Start {
			onset := max(span.Start, s.take.Start)
			references = append(references, dataset.Event{Onset: onset, Duration: min(span.End, s.take.End) - onset})
		}
	}
	for i := range s.policies {
		s.report.Sweep[i].Add(s.report.Rules, references, s.timelines[i].Detections, s.seconds)
	}
	for _, outcome := range s.report.Add(s.report.Rules, references, s.timelines[len(s.policies)].Detections, s.seconds) {
		outcome.Source = recording.Name
		s.report.List = append(s.report.List, outcome)
	}
}

func (s *eventScorer) finish() *EventReport {
	s.endTake()
	return &s.report
}
