package eval_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
)

// events takes the start and the end of each.
func events(times ...float64) (all []dataset.Event) {
	for ; len(times) > 0; times = times[2:] {
		all = append(all, dataset.Event{Onset: times[0], Duration: times[1] - times[0]})
	}
	return all
}

// detections are decided a second after they start.
func detections(times ...float64) (all []eval.Detection) {
	for _, e := range events(times...) {
		all = append(all, eval.Detection{Event: e, Decided: e.Onset + 1})
	}
	return all
}

func TestEventsCloseTogetherStayApartWithoutSzCORE(t *testing.T) {
	var s eval.EventScores
	var got []string
	for _, o := range s.Add(eval.Rules{Late: 1}, events(0, 1, 5, 6, 10, 11, 11, 12), detections(0.5, 2, 7, 8, 12.5, 13), 3600) {
		if got = append(got, string(o.Result)); o.Latency != nil {
			got = append(got, fmt.Sprint(*o.Latency))
		}
	}
	if text := strings.Join(got, " "); text != "found 1.5 missed false alarm found 3.5" || *s.MeanLatency != 2.5 || *s.FalseAlarmsPerHour != 1 || s.AlarmSeconds != 3 {
		t.Errorf("%s: %+v", text, s)
	}
}

func TestSzCORERules(t *testing.T) {
	for name, c := range map[string]struct {
		references, detections []float64
		want                   [3]int // references, found, false alarms
	}{
		"29 s early":             {[]float64{1000, 1010}, []float64{960, 971}, [3]int{1, 1, 0}},
		"30 s early":             {[]float64{1000, 1010}, []float64{960, 970}, [3]int{1, 0, 1}},
		"59 s late":              {[]float64{1000, 1010}, []float64{1069, 1200}, [3]int{1, 1, 0}},
		"60 s late":              {[]float64{1000, 1010}, []float64{1070, 1200}, [3]int{1, 0, 1}},
		"89 s apart":             {[]float64{0, 10, 99, 110}, []float64{2000, 2010, 2099, 2100}, [3]int{1, 0, 1}},
		"90 s apart":             {[]float64{0, 10, 100, 110}, []float64{2000, 2010, 2100, 2110}, [3]int{2, 0, 2}},
		"a long reference":       {[]float64{0, 601}, []float64{10, 20}, [3]int{3, 1, 0}},
		"300 s is one event":     {[]float64{0, 300}, nil, [3]int{1, 0, 0}},
		"a detection left on":    {[]float64{100, 110}, []float64{0, 900}, [3]int{1, 1, 2}},
		"one detection for both": {[]float64{0, 10, 200, 210}, []float64{5, 205}, [3]int{2, 2, 0}},
	} {
		var s eval.EventScores
		s.Add(eval.SzCORE(), events(c.references...), detections(c.detections...), 3600)
		if got := [3]int{s.References, s.Found, s.FalseAlarms}; got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestEventTypesStayText(t *testing.T) {
	var text strings.Builder
	named := make([]eval.Detection, 3)
	named[0].Text, named[1].Text, named[2].Text = "=1+1", "-1", "a\tb"
	if err := eval.WriteEvents(&text, named); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\t'=1+1\t", "\t-1\t", "\t\"a\tb\"\t"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}

func ExampleEventScores() {
	var s eval.EventScores
	s.Add(eval.SzCORE(), events(100, 140), detections(110, 120, 900, 905), 3600)
	s.Add(eval.SzCORE(), events(500, 560, 2000, 2030), nil, 3600)
	fmt.Printf("%.2f %.2f %.2f %.0f\n", *s.Sensitivity, *s.Precision, *s.F1, *s.FalseAlarmsPerDay)
	// Output: 0.33 0.50 0.40 12
}

func ExampleTimeline() {
	var timeline eval.Timeline
	timeline.Add(0, 2, "rest", 0.9)
	timeline.Add(1, 3, "rest", 0.7)
	timeline.Add(2, 4, "seizure", 0.6)
	timeline.Add(3, 5, "", 0)
	timeline.Add(4, 6, "seizure", 1)
	timeline.Add(60, 62, "seizure", 0.5)
	if err := eval.WriteEvents(os.Stdout, timeline.Detections); err != nil {
		fmt.Println(err)
	}
	// Output:
	// onset	duration	eventType	confidence
	// 0.000	3.000	rest	0.800
	// 3.000	1.000	seizure	0.600
	// 5.000	1.000	seizure	1.000
	// 60.000	2.000	seizure	0.500
}
