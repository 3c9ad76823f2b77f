package train_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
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
	if s.References != 2 || s.Found != 1 || s.FalseAlarms != 1 || math.Abs(*s.FalseAlarmsPerDay-120) > 1e-9 {
		t.Errorf("%+v", s)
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
