package train_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

func TestAClassOfOneTrialDoesNotStopTheSearch(t *testing.T) {
	for _, kind := range []train.Kind{"", train.MLP, train.RBFSVM} {
		set, opts := oddball.record(1, 1, 60), oddball.locked()
		set.Classes = []string{"standard", "target", "stray"}
		set.Recordings[0].Spans[7].Class, opts.Recipe.Model = 2, kind
		if m, report := fit(t, set, opts); len(report.Views) < 2 || len(m.Classes) != 3 || !m.Calibrated {
			t.Errorf("%q: views %+v, classes %q", kind, report.Views, m.Classes)
		}
	}
}

func TestAClassWithoutWindowsIsLeftOut(t *testing.T) {
	set := oddball.record(1, 1, 40)
	set.Classes = []string{"absent", "standard", "target"}
	for i := range set.Recordings[0].Spans {
		set.Recordings[0].Spans[i].Class++
	}
	if m, _ := fit(t, set, oddball.locked()); !slices.Equal(m.Classes, oddball.classes) {
		t.Errorf("classes %q", m.Classes)
	}
}

func TestOneTrialOfEachClassIsStillBlended(t *testing.T) {
	rhythm := paradigm{[]string{"slow", "fast"}, dataset.Epoch{End: 2}, 2.2, func(class int, s float64) float64 {
		return 30 * math.Sin(2*math.Pi*(6+float64(class)*17)*s+float64(int(s*3)))
	}}
	m, _ := fit(t, rhythm.record(1, 1, 2), rhythm.locked())
	if result := evaluate(t, m, rhythm.record(2, 1, 40), train.EvalOptions{}); len(m.Pipeline.Features.Split()) < 3 || result.Accuracy < 0.9 {
		t.Errorf("%.2f with %s", result.Accuracy, m.Pipeline.Features)
	}
}

func TestOneTrialOfEachFlickerDoesAsWellAsNone(t *testing.T) {
	var hz []float64
	speller := paradigm{nil, dataset.Epoch{End: 2}, 2.2, func(class int, s float64) float64 { return 2.5 * math.Sin(2*math.Pi*hz[class]*s) }}
	for i := range 20 {
		hz = append(hz, 8+float64(i)/2.5)
		speller.classes = append(speller.classes, fmt.Sprintf("%.1f", hz[i]))
	}
	opts := speller.locked()
	opts.Pipeline.Flicker, opts.Pipeline.Rate, opts.Pipeline.Channels = hz, trialRate, trialChannels
	m, _ := fit(t, speller.record(1, 1, len(hz)), opts)
	untrained, err := train.Untrained(opts.Pipeline)
	if err != nil {
		t.Fatal(err)
	}
	untrained.Classes = speller.classes
	test := speller.record(2, 1, 100)
	if got, want := evaluate(t, m, test, train.EvalOptions{}).Accuracy, evaluate(t, untrained, test, train.EvalOptions{}).Accuracy; got < want-0.1 || m.Pipeline.Features != features.CCA {
		t.Errorf("%.2f with %s, and %.2f untrained", got, m.Pipeline.Features, want)
	}
}

func TestAnOffsetThatSwampsAColumnIsNamed(t *testing.T) {
	opts := train.Options{Recipe: train.Recipe{Model: train.LinearSVM, C: 1}, Folds: train.NoValidation}
	set := rows(100, 3, apart(2, 3))
	for i := range 100 {
		set.Table.Row(i)[1] += 1e9
	}
	if _, report := fit(t, set, opts); !strings.Contains(fmt.Sprint(report.Warnings), "feature 2 varies too little") {
		t.Errorf("warnings %q", report.Warnings)
	}
	set = rows(100, 3, func(int, []float32) int { return 0 })
	set.Classes, set.Target = nil, "time"
	for i := range 100 {
		set.Table.Values = append(set.Table.Values, 1e9+float32(i))
	}
	if _, _, err := train.Fit(t.Context(), set, opts); err == nil || !strings.Contains(err.Error(), "subtract that offset") {
		t.Errorf("got %v", err)
	}
}

func TestAdaptingKeepsTheAlarms(t *testing.T) {
	old, _ := fit(t, rhythms(1, 4, 20, 10, 20), linear)
	old.Smoothing.Alarms = []model.Alarm{{Class: "closed", Threshold: 0.3, Hold: 5}}
	adapted, _, err := train.Adapt(t.Context(), old, rhythms(2, 4, 20, 12, 22), "", train.Options{Folds: train.NoValidation})
	if err != nil || !slices.Equal(adapted.Smoothing.Alarms, old.Smoothing.Alarms) {
		t.Errorf("%+v, %v", adapted, err)
	}
}
