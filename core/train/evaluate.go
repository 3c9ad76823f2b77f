package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// EvalOptions say what to score beside the windows.
type EvalOptions struct {
	// EventClass, if set, is the class whose events are scored.
	EventClass string
	// EventRules, if nil, are SzCORE's for a class that is named as seizures are.
	// For any other, a detection must overlap the event or follow it at once.
	EventRules *eval.Rules
	// Smoothing overrides the model's policy.
	Smoothing model.Smoothing
	// Progress, if set, is told of each recording or row as it begins.
	Progress func(stage string, done, total int)
}

// An Evaluation is how a model did on labelled data.
type Evaluation struct {
	// Classes are the model's, and index the scores.
	Classes []string `json:"classes,omitempty"`
	eval.Report
	// Unit is what the intervals count.
	Unit eval.Kind `json:"unit"`
	// Delay is how many seconds the policy's averaging costs.
	Delay float64 `json:"delay"`
	// Faults counts the windows whose signal was at fault. They are scored like the rest.
	Faults int `json:"faults"`
	// Dropped counts the trials that gave no window.
	Dropped pipeline.Dropped `json:"dropped,omitzero"`
	// Seen counts the recordings or files that the model is known to have trained on.
	Seen   int          `json:"seen_in_training"`
	Events *EventReport `json:"events,omitempty"`
}

// MarshalJSON gives null for the scores that mean nothing if the data have only one class.
func (e Evaluation) MarshalJSON() ([]byte, error) {
	type plain Evaluation
	if e.Scores == nil || !e.OneClass() {
		return json.Marshal(plain(e))
	}
	return json.Marshal(struct {
		plain
		BalancedAccuracy any `json:"balanced_accuracy"`
		BalancedChance   any `json:"balanced_chance"`
		Chance           any `json:"chance"`
		F1               any `json:"f1"`
	}{plain: plain(e)})
}

// Evaluate scores the decisions that a model makes on a set, which are those
// that it would make live. Classes are matched by name.
func Evaluate(ctx context.Context, m *model.Model, set *dataset.Set, opts EvalOptions) (*Evaluation, error) {
	s, err := newScorer(m, set)
	if err != nil {
		return nil, err
	}
	s.progress = opts.Progress
	result, visit := &Evaluation{Classes: m.Classes, Delay: m.Delay(opts.Smoothing)}, s.visit
	var events *eventScorer
	if opts.EventClass != "" {
		if events, err = newEventScorer(m, set, opts); err != nil {
			return nil, err
		}
		if grid := withoutTrials(set); grid == nil {
			visit = func(v *model.Visit) error { return cmp.Or(s.visit(v), events.visit(v)) }
		} else if err := m.Walk(ctx, grid, opts.Smoothing, events.visit); err != nil {
			return nil, err
		}
	}
	if result.Dropped, err = m.WalkTrials(ctx, set, opts.Smoothing, visit); err != nil {
		return nil, err
	}
	if len(s.Outputs) == 0 {
		return nil, errNothingToScore(m, set)
	}
	if events != nil {
		result.Events = events.finish()
	}
	result.Unit, result.Faults = s.findUnits(), s.faults
	result.Report = s.Report()
	result.Seen, err = Seen(ctx, m, set)
	return result, err
}

func errNothingToScore(m *model.Model, set *dataset.Set) error {
	if set.Table != nil || m.Pipeline == nil || m.Pipeline.Rate == 0 {
		return errors.New("there is nothing to score: no row of finite values has a label")
	}
	return fmt.Errorf("there is nothing to score: no labelled stretch holds one of the model's windows, which take %.3g s of finite samples; if the labels are shorter, lengthen them with Options.Epoch",
		float64(m.Pipeline.Window)/m.Pipeline.Rate)
}

// withoutTrials returns a set whose windows slide along the whole signal, as an
// alarm's do, or nil if they do so already.
func withoutTrials(set *dataset.Set) *dataset.Set {
	if !slices.ContainsFunc(set.Recordings, func(r dataset.Recording) bool { return r.Epoch != dataset.Epoch{} }) {
		return nil
	}
	grid := *set
	grid.Recordings = slices.Clone(set.Recordings)
	for i := range grid.Recordings {
		grid.Recordings[i].Epoch = dataset.Epoch{}
	}
	return &grid
}

// A scorer gathers a model's decisions. Each costs its outputs and its state, and
// nothing else, since successive windows of one class share an item.
type scorer struct {
	eval.Predictions
	model *model.Model
	set   *dataset.Set
	// classOf gives the model's number for each of the set's classes.
	classOf  []int
	takes    *eval.Takes
	progress func(stage string, done, total int)
	// stretches holds the runs of windows of one class or of none, and lengths counts their windows.
	stretches []eval.Item
	lengths   []int32
	faults    int
}

func newScorer(m *model.Model, set *dataset.Set) (*scorer, error) {
	s := &scorer{model: m, set: set, takes: eval.NewTakes(set.Recordings)}
	switch {
	case m.Target != "" && set.Target == "":
		return nil, fmt.Errorf("the model estimates %q, and the data have classes instead of values", m.Target)
	case m.Target == "" && set.Target != "":
		return nil, fmt.Errorf("the data have values of %q, and the model gives classes", set.Target)
	case m.Target != "":
		s.classOf = []int{0}
	}
	for _, name := range set.Classes {
		class := slices.Index(m.Classes, name)
		if class < 0 {
			return nil, fmt.Errorf("the data have a class %q, and the model has only %q; rename or pick labels with Options.Class", name, m.Classes)
		}
		s.classOf = append(s.classOf, class)
	}
	return s, nil
}

func (s *scorer) visit(v *model.Visit) error {
	if s.set.Table == nil {
		s.extend(v)
	}
	if v.Truth == dataset.Unlabelled {
		return nil
	}
	if v.Health == monitor.Fault {
		s.faults++
	}
	if s.model.Target != "" {
		s.Outputs, s.Targets = append(s.Outputs, v.Value), append(s.Targets, v.TrueValue)
		return nil
	}
	state := -1
	if v.State != model.Unknown {
		state = slices.Index(s.model.Classes, v.State)
	}
	s.Outputs, s.States = append(s.Outputs, v.Probabilities...), append(s.States, int16(state))
	return nil
}

// extend adds a window to the last stretch, or begins another.
func (s *scorer) extend(v *model.Visit) {
	item := s.takes.Window(v.Recording, v.Start, v.End)
	item.Class = v.Truth
	if r := &s.set.Recordings[v.Recording]; r.Epoch != (dataset.Epoch{}) {
		item.Trial = trialAt(r, v.Start, s.model.Pipeline.Rate)
	}
	last := len(s.stretches) - 1
	if last < 0 || s.stretches[last].Recording != item.Recording {
		if s.progress != nil {
			s.progress("Scoring", item.Recording, s.takes.Len())
		}
	} else if s.stretches[last].Class == item.Class && s.stretches[last].Trial == item.Trial {
		s.stretches[last].End = item.End
		s.lengths[last]++
		return
	}
	s.stretches, s.lengths = append(s.stretches, item), append(s.lengths, 1)
}

// findUnits completes the predictions.
func (s *scorer) findUnits() eval.Kind {
	if table := s.set.Table; table != nil && table.Groups == nil {
		s.Classes = make([]int, 0, table.Rows())
		for _, class := range table.Y {
			if class != dataset.Unlabelled {
				s.Classes = append(s.Classes, s.classOf[class])
			}
		}
		return eval.ByRow
	}
	if s.set.Table != nil {
		s.Items = labelled(rowItems(s.set.Table))
	} else {
		s.cutStretches()
	}
	for i := range s.Items {
		s.Items[i].Class = s.classOf[s.Items[i].Class]
	}
	units, kind := eval.Units(s.Items, defaultFolds)
	kind = unitKind(s.set, kind)
	s.Units, s.Names = units, unitNames(s.set, s.Items, units, kind)
	return kind
}

// cutStretches makes items of the labelled stretches, short enough to be dealt into blocks of time.
func (s *scorer) cutStretches() {
	const piecesPerStretch = 100
	for stretches := range byRecording(s.stretches) {
		if s.set.Recordings[s.takes.Recording(stretches[0].Recording)].Epoch == (dataset.Epoch{}) {
			numberTrials(stretches)
		}
	}
	for i, stretch := range s.stretches {
		windows := s.lengths[i]
		step, size := (stretch.End-stretch.Start)/float64(windows), 1+windows/piecesPerStretch
		for first := int32(0); first < windows && stretch.Class != dataset.Unlabelled; first += size {
			piece := stretch
			piece.Start += float64(first) * step
			s.Items, s.Counts = append(s.Items, piece), append(s.Counts, min(size, windows-first))
		}
	}
}

// unitNames names each unit by its group, by its recording if the group has other
// units, and by its time too if the recording has. Independent rows get no names.
func unitNames(set *dataset.Set, items []eval.Item, units []int, kind eval.Kind) []string {
	if kind == eval.ByRow {
		return nil
	}
	var firsts []eval.Item
	inGroup, inRecording := map[int]int{}, map[int]int{}
	for i, item := range items {
		if units[i] == len(firsts) {
			firsts = append(firsts, item)
			inGroup[item.Group]++
			inRecording[item.Recording]++
		}
	}
	names, takes := make([]string, len(firsts)), eval.NewTakes(set.Recordings)
	for unit, item := range firsts {
		if set.Table != nil {
			names[unit] = fmt.Sprintf("from row %d", item.Recording+1)
			continue
		}
		r := &set.Recordings[takes.Recording(item.Recording)]
		switch group := r.GroupAt((item.Start + item.End) / 2); {
		case group != "" && inGroup[item.Group] == 1:
			names[unit] = group
		case inRecording[item.Recording] == 1 && r.Takes == nil:
			names[unit] = r.Name
		default:
			names[unit] = fmt.Sprintf("%s at %.0f s", r.Name, item.Start)
		}
	}
	return names
}
