package train_test

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

func TestEvaluateMatchesClassesByName(t *testing.T) {
	m, set := original(t, linear.Recipe), rhythms(2, 4, 10, 10, 20)
	slices.Reverse(set.Classes)
	if result := evaluate(t, m, set, train.EvalOptions{}); result.Accuracy != 1 || result.Units != 4 || result.Items != 36 || result.Seen != 0 {
		t.Errorf("%+v", result)
	}
	set.Classes[0] = "shut"
	if _, err := train.Evaluate(t.Context(), m, set, train.EvalOptions{}); err == nil || !strings.Contains(err.Error(), `"shut"`) {
		t.Errorf("error %v", err)
	}
}

func TestEvaluateKnowsTrainingDataUnderAnotherName(t *testing.T) {
	set := rhythms(2, 2, 10, 20, 10)
	set.Recordings[1].Play = rhythms(1, 2, 20, 20, 10).Recordings[1].Play
	if seen := evaluate(t, original(t, linear.Recipe), set, train.EvalOptions{}).Seen; seen != 1 {
		t.Errorf("%d recordings recognised", seen)
	}
	table := rows(50, 2, apart(2, 9))
	m, _ := fit(t, table, train.Options{Folds: train.NoValidation, Recipe: train.Recipe{C: 1, Gamma: 1}})
	if result := evaluate(t, m, table, train.EvalOptions{}); result.Seen != 1 || result.Units != 50 {
		t.Errorf("%+v", result)
	}
}

func TestEventsAreScored(t *testing.T) {
	// Of two events the first is in the signal, which also has a third.
	samples := signal(5, 720, 20, 20, 10)
	copy(samples[100*rate:], signal(6, 20, 10, 20, 10))
	copy(samples[600*rate:], signal(7, 20, 10, 20, 10))
	set := &dataset.Set{Classes: []string{"closed"}}
	add(set, samples, dataset.Span{Start: 100, End: 120}, dataset.Span{Start: 350, End: 370})
	s := evaluate(t, original(t, linear.Recipe), set, train.EvalOptions{EventClass: "closed"}).Events
	if s.References != 2 || s.List[0].Result != eval.Found || *s.MeanLatency > 6 || s.Found != 1 || s.FalseAlarms != 1 || math.Abs(*s.FalseAlarmsPerDay-120) > 1e-9 {
		t.Errorf("%+v", s)
	}
}

func TestTheSweepGivesWhatEachAlarmWouldScore(t *testing.T) {
	// Two events, and a false one of a few seconds, close enough for SzCORE to merge.
	samples := signal(5, 120, 20, 20, 10)
	copy(samples[20*rate:], signal(6, 20, 10, 20, 10))
	copy(samples[60*rate:], signal(7, 20, 10, 20, 10))
	copy(samples[100*rate:], signal(8, 3, 10, 20, 10))
	m, set := original(t, linear.Recipe), &dataset.Set{Classes: []string{"closed"}}
	add(set, samples, dataset.Span{Start: 20, End: 40}, dataset.Span{Start: 60, End: 80})
	opts := train.EvalOptions{EventClass: "closed", Smoothing: model.Smoothing{Windows: 1}}
	falseAlarms := map[int]bool{}
	for _, row := range evaluate(t, m, set, opts).Events.Sweep {
		opts.Smoothing.Alarms, _ = model.ParseAlarms([]string{row.String()})
		got := evaluate(t, m, set, opts).Events
		if got.References != 2 || got.Found != row.Found || got.FalseAlarms != row.FalseAlarms || got.AlarmSeconds != row.AlarmSeconds {
			t.Errorf("%v scores %+v, and the sweep said %+v", row.Alarm, got.EventScores, row.EventScores)
		}
		falseAlarms[row.FalseAlarms] = true
	}
	if !falseAlarms[0] || !falseAlarms[1] {
		t.Errorf("the sweep's counts of false alarms are %v", falseAlarms)
	}
}

func TestOneClassHasNoBalancedAccuracy(t *testing.T) {
	set := &dataset.Set{Classes: []string{"closed"}}
	add(set, signal(6, 20, 10, 20, 10), dataset.Span{End: 20})
	text, err := json.Marshal(evaluate(t, original(t, linear.Recipe), set, train.EvalOptions{}))
	for _, want := range []string{`"accuracy":1,`, `"state_accuracy":1,`, `"balanced_accuracy":null`, `"balanced_chance":null`, `"beats_chance":false`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s in %s (%v)", want, text, err)
		}
	}
}

// A late part of a run starts hours into its clock, and has a gap.
func TestEventsCountOnlyRecordedTime(t *testing.T) {
	set := &dataset.Set{Classes: []string{"closed"}}
	add(set, nil, dataset.Span{End: 36020})
	set.Recordings[0].Play = func(_ context.Context, yield func(dataset.Chunk) error) error {
		if err := yield(dataset.Chunk{Index: 36000 * rate, Samples: signal(6, 20, 10, 20, 10)}); err != nil {
			return err
		}
		return yield(dataset.Chunk{Index: 40000 * rate, Samples: signal(7, 20, 20, 20, 10)})
	}
	s := evaluate(t, original(t, linear.Recipe), set, train.EvalOptions{EventClass: "closed"}).Events
	if s.References != 1 || s.Found != 1 || s.Seconds != 40 {
		t.Errorf("%+v", s)
	}
}
