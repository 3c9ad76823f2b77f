package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
)

// EvalOptions say what to score beside the windows.
type EvalOptions struct {
	// EventClass, if set, is the class whose events are scored.
	EventClass string
	// Smoothing turns decisions into the states that events are made of.
	Smoothing model.Smoothing
	// Progress, if set, is told of each recording or row as it begins.
	Progress func(stage string, done, total int)
}

// An Evaluation is how a model did on labelled data.
type Evaluation struct {
	// Classes are the model's, and index the scores.
	Classes []string `json:"classes"`
	eval.Scores
	// Unit is what the intervals count.
	Unit eval.Kind `json:"unit"`
	// Faults counts the windows whose signal was at fault. They are scored like the rest.
	Faults int `json:"faults"`
	// Seen counts the recordings or files that the model is known to have trained on.
	Seen   int               `json:"seen_in_training"`
	Events *eval.EventScores `json:"events,omitempty"`
}

// Evaluate scores the decisions that a model makes on a set, which are those
// that it would make live. Classes are matched by name.
func Evaluate(ctx context.Context, m *model.Model, set *dataset.Set, opts EvalOptions) (*Evaluation, error) {
	t := &tally{EvalOptions: opts, set: set, Evaluation: Evaluation{Classes: m.Classes}}
	if err := t.matchClasses(); err != nil {
		return nil, err
	}
	if t.sources = newSources(set.Recordings); set.Table != nil {
		t.rows = rowItems(set.Table)
	} else if p := m.Pipeline; p != nil {
		t.stride = float64(max(p.Window, p.Hop)) / p.Rate
	}
	if err := m.Walk(ctx, set, opts.Smoothing, t.visit); err != nil {
		return nil, err
	}
	t.endRecording()
	if len(t.items) == 0 {
		return nil, errors.New("there is nothing to score: no whole window of finite samples, or row, has a label")
	}
	truth := make([]int, len(t.items))
	for i, item := range t.items {
		truth[i] = item.Class
	}
	units, kind := eval.Units(t.items, defaultFolds)
	t.Scores, t.Unit = eval.Score(t.probabilities, truth, units), unitKind(set, kind)
	prints, err := fingerprints(ctx, set, m.Pipeline)
	t.Seen = seen(m, prints)
	return &t.Evaluation, err
}

// A tally gathers a model's decisions.
type tally struct {
	Evaluation
	EvalOptions
	set *dataset.Set
	// classOf gives the model's number for each of the set's classes.
	classOf []int
	// sources describes the recordings, and rows the rows of a table.
	sources *sources
	rows    []eval.Item
	visits  int
	// stride is the most seconds that one window stands for.
	stride float64

	items         []eval.Item
	probabilities []float32
	// windows and timeline are those of the current recording.
	windows  []eval.Item
	timeline eval.Timeline
}

func (t *tally) matchClasses() error {
	for _, name := range t.set.Classes {
		class := slices.Index(t.Classes, name)
		if class < 0 {
			return fmt.Errorf("the data have a class %q, and the model has only %q; rename or pick labels with --class", name, t.Classes)
		}
		t.classOf = append(t.classOf, class)
	}
	switch {
	case t.EventClass == "":
		return nil
	case !slices.Contains(t.Classes, t.EventClass):
		return fmt.Errorf("cannot score events of %q: the model's classes are %q", t.EventClass, t.Classes)
	case t.set.Table != nil || slices.ContainsFunc(t.set.Recordings, func(r dataset.Recording) bool { return r.Precut }):
		return errors.New("events need continuous recordings, and these data are rows")
	}
	t.Events = &eval.EventScores{}
	return nil
}

func (t *tally) visit(v *model.Visit) error {
	var item eval.Item
	if t.set.Table != nil {
		item = t.rows[t.visits]
	} else {
		item = t.sources.window(v.Recording, v.Start, v.End)
	}
	t.visits++
	if len(t.windows) > 0 && t.windows[0].Recording != item.Recording {
		t.endRecording()
		if t.Progress != nil {
			t.Progress("Scoring", item.Recording, len(t.rows)+len(t.sources.items))
		}
	}
	item.Class = dataset.Unlabelled
	if v.Truth != dataset.Unlabelled {
		item.Class = t.classOf[v.Truth]
		t.probabilities = append(t.probabilities, v.Probabilities...)
		if v.Health == monitor.Fault {
			t.Faults++
		}
	}
	t.windows = append(t.windows, item)
	if t.Events != nil {
		t.timeline.Add(v.Start, v.End, v.State, 1)
	}
	return nil
}

func (t *tally) endRecording() {
	if len(t.windows) == 0 {
		return
	}
	if t.Events != nil {
		t.scoreEvents()
	}
	numberTrials(t.windows)
	t.items = append(t.items, labelled(t.windows)...)
	t.windows, t.timeline = t.windows[:0], eval.Timeline{}
}

// scoreEvents counts only the time that the current recording's windows cover:
// it may have gaps, or be a late part of a run, whose clock does not start at 0.
func (t *tally) scoreEvents() {
	first, seconds := t.windows[0], 0.0
	end := first.Start
	for _, w := range t.windows {
		seconds, end = seconds+min(w.End-end, t.stride), w.End
	}
	var references []eval.Event
	for _, span := range t.set.Recordings[t.sources.holder[first.Recording]].Spans {
		if t.Classes[t.classOf[span.Class]] == t.EventClass && span.Start < end && span.End > first.Start {
			references = append(references, eval.Event{Start: max(span.Start, first.Start), End: min(span.End, end)})
		}
	}
	detections := slices.DeleteFunc(t.timeline.Events, func(e eval.Event) bool { return e.Type != t.EventClass })
	t.Events.Add(references, detections, seconds)
}
