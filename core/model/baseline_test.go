package model

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// unevenSet has recordings that are long, too short for a window, and unlabelled.
func unevenSet() *dataset.Set {
	set := &dataset.Set{Classes: []string{"open", "closed"}}
	for i, seconds := range []int{20, 0, 150, 7, 0, 12, 30, 9} {
		set.Recordings = append(set.Recordings, recordingOf(fmt.Sprint(i), testLayout, eyes(uint64(i), i%2, seconds), i%2))
	}
	set.Recordings[3].Spans = nil
	return set
}

func TestTheBaselineIsTheSameOnAnyThreads(t *testing.T) {
	one := *eyesModel(t, "mlp")
	must(0, one.FitBaseline(t.Context(), unevenSet(), 1))
	for _, threads := range []int{2, 3, 20} {
		many := one
		must(0, many.FitBaseline(t.Context(), unevenSet(), threads))
		if one.Baseline == nil || !reflect.DeepEqual(one.Baseline, many.Baseline) {
			t.Errorf("%d threads gave another baseline", threads)
		}
	}
}

func TestAnUnreadableRecordingFailsTheBaseline(t *testing.T) {
	m, unreadable := *eyesModel(t, "mlp"), errors.New("unreadable")
	for _, at := range []int{0, 1, 7} {
		set := unevenSet()
		set.Recordings[at].Play = func(context.Context, func(dataset.Chunk) error) error { return unreadable }
		if err := m.FitBaseline(t.Context(), set, 3); !errors.Is(err, unreadable) {
			t.Errorf("recording %d: got %v", at, err)
		}
	}
}
