package eval_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/eval"
)

func TestSzCORERules(t *testing.T) {
	events := func(times []float64) (all []eval.Event) {
		for ; len(times) > 0; times = times[2:] {
			all = append(all, eval.Event{Start: times[0], End: times[1]})
		}
		return all
	}
	for name, c := range map[string]struct {
		references, detections []float64
		want                   [3]int // references, found, false alarms
	}{
		"29 s early":             {[]float64{1000, 1010}, []float64{960, 971}, [3]int{1, 1, 0}},
		"30 s early":             {[]float64{1000, 1010}, []float64{960, 970}, [3]int{1, 0, 1}},
		"59 s late":              {[]float64{1000, 1010}, []float64{1069, 1200}, [3]int{1, 1, 0}},
		"60 s late":              {[]float64{1000, 1010}, []float64{1070, 1200}, [3]int{1, 0, 1}},
		"89 s apart":             {[]float64{0, 10, 99, 110}, []float64{2099, 2100, 2000, 2010}, [3]int{1, 0, 1}},
		"90 s apart":             {[]float64{0, 10, 100, 110}, []float64{2000, 2010, 2100, 2110}, [3]int{2, 0, 2}},
		"a long reference":       {[]float64{0, 601}, []float64{10, 20}, [3]int{3, 1, 0}},
		"300 s is one event":     {[]float64{0, 300}, nil, [3]int{1, 0, 0}},
		"a detection left on":    {[]float64{100, 110}, []float64{0, 900}, [3]int{1, 1, 2}},
		"one detection for both": {[]float64{0, 10, 200, 210}, []float64{5, 205}, [3]int{2, 2, 0}},
	} {
		var s eval.EventScores
		s.Add(events(c.references), events(c.detections), 3600)
		if got := [3]int{s.References, s.Found, s.FalseAlarms}; got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestEventTypesStayText(t *testing.T) {
	var text strings.Builder
	if err := eval.WriteEvents(&text, []eval.Event{{Type: "=1+1"}, {Type: "-1"}, {Type: "a\tb"}}); err != nil {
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
	s.Add([]eval.Event{{Start: 100, End: 140}}, []eval.Event{{Start: 110, End: 120}, {Start: 900, End: 905}}, 3600)
	s.Add([]eval.Event{{Start: 500, End: 560}, {Start: 2000, End: 2030}}, nil, 3600)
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
	if err := eval.WriteEvents(os.Stdout, timeline.Events); err != nil {
		fmt.Println(err)
	}
	// Output:
	// onset	duration	eventType	confidence
	// 0.000	3.000	rest	0.800
	// 3.000	1.000	seizure	0.600
	// 5.000	1.000	seizure	1.000
	// 60.000	2.000	seizure	0.500
}
