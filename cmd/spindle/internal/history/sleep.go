package history

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
)

const (
	wake = "W"
	rem  = "REM"
)

// stages are in a hypnogram's order, from the top. Stage 4 of Rechtschaffen and Kales is part of N3.
var stages = []string{wake, rem, "N1", "N2", "Light", "NREM", "Sleep", "N3", "Deep"}

// stageNames holds how stages are spelt, less case, separators and a leading "sleep stage".
var stageNames = map[string]string{
	"w": wake, "wake": wake, "awake": wake, "r": rem, "rem": rem, "sleep": "Sleep", "asleep": "Sleep", "nrem": "NREM", "light": "Light", "deep": "Deep",
	"1": "N1", "2": "N2", "3": "N3", "4": "N3", "n1": "N1", "n2": "N2", "n3": "N3", "n4": "N3", "sws": "N3",
}

var (
	stageSpelling = regexp.MustCompile(`^(?:(?:sleep)?stage|s|nrem)?(.+?)(?:sleep)?$`)
	// ofSleep is a name that only a hypnogram would have, unlike "R", "2" or "deep".
	ofSleep = regexp.MustCompile(`sleep|^(n?rem\d?|n[1-4]|sws)$`)
)

func plainName(text string) string {
	return strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(text))
}

// stageOf returns "" for what is no stage.
func stageOf(name string) string {
	if parts := stageSpelling.FindStringSubmatch(name); stageNames[name] == "" && parts != nil {
		name = parts[1]
	}
	return stageNames[name]
}

// A Night holds the usual figures of a hypnogram, in minutes, as the AASM manual defines them.
type Night struct {
	// From is "states" or "markers".
	From string `json:"from"`
	// InBed is the hypnogram's whole length, and Unscored the part that has no stage.
	InBed    float64 `json:"time_in_bed"`
	Unscored float64 `json:"unscored"`
	Asleep   float64 `json:"total_sleep"`
	// Efficiency is Asleep over InBed, in per cent.
	Efficiency float64 `json:"efficiency"`
	// Period runs from the first sleep to the last, and WakeAfterOnset lies within it.
	Period         float64 `json:"sleep_period"`
	WakeAfterOnset float64 `json:"wake_after_onset"`
	// Latency leads up to the first sleep, and REMLatency from there to the first REM. They are nil if none came.
	Latency    *float64           `json:"latency"`
	REMLatency *float64           `json:"rem_latency"`
	Stages     map[string]float64 `json:"stages"`

	// scored holds the stretches that have a stage, with that for their text.
	scored []Event
}

// nights finds hypnograms in what the model decided, and in what a scorer marked.
func (r *Run) nights() (nights []Night) {
	marked := slices.DeleteFunc(ofKind(r.Events, kindMarker), func(e Event) bool {
		name := plainName(e.Text)
		return stageOf(name) == "" && !strings.HasPrefix(name, "sleepstage")
	})
	if night, ok := newNight("states", ofKind(r.Events, kindState)); ok {
		nights = append(nights, night)
	}
	if night, ok := newNight("markers", r.untilNext(marked)); ok {
		nights = append(nights, night)
	}
	return nights
}

// newNight takes stretches that do not overlap, in order.
func newNight(from string, stretches []Event) (n Night, ok bool) {
	n = Night{From: from, Stages: map[string]float64{}}
	for _, e := range stretches {
		name := plainName(e.Text)
		if e.Text = stageOf(name); e.Text != "" {
			ok = ok || ofSleep.MatchString(name)
			n.scored = append(n.scored, e)
			n.Stages[e.Text] += e.Seconds / 60
		}
	}
	// One name among others, such as an evoked N1, is not enough.
	if !ok || len(n.Stages) < 2 && len(n.scored) < len(stretches) {
		return n, false
	}
	begin := stretches[0].Start
	n.InBed = (stretches[len(stretches)-1].end() - begin) / 60
	sleep := slices.DeleteFunc(slices.Clone(n.scored), func(e Event) bool { return e.Text == wake })
	for _, e := range sleep {
		n.Asleep += e.Seconds / 60
		if e.Text == rem && n.REMLatency == nil {
			n.REMLatency = new((e.Start - sleep[0].Start) / 60)
		}
	}
	n.Efficiency = 100 * n.Asleep / n.InBed
	n.Unscored = max(0, tidy(n.InBed-n.Asleep-n.Stages[wake]))
	if len(sleep) == 0 {
		return n, true
	}
	onset, end := sleep[0].Start, sleep[len(sleep)-1].end()
	n.Latency, n.Period = new((onset-begin)/60), (end-onset)/60
	for _, e := range n.scored {
		if e.Text == wake && e.Start > onset && e.Start < end {
			n.WakeAfterOnset += e.Seconds / 60
		}
	}
	return n, true
}

// shown lists the night's stages. Wake is always one.
func (n Night) shown() []string {
	return slices.DeleteFunc(slices.Clone(stages), func(stage string) bool { return stage != wake && n.Stages[stage] == 0 })
}

func (n Night) chart() page.Chart {
	names := n.shown()
	slices.Reverse(names)
	line := page.Series{Colour: page.Blue}
	for i, e := range n.scored {
		if i > 0 && e.Start > n.scored[i-1].end()+instant {
			line.X, line.Y = append(line.X, math.NaN()), append(line.Y, math.NaN())
		}
		height := float64(slices.Index(names, e.Text))
		line.X, line.Y = append(line.X, e.Start, e.end()), append(line.Y, height, height)
	}
	return page.Chart{Title: "Hypnogram, from the " + n.From, Y: page.Axis{Names: names}, Series: []page.Series{line}}
}

func (n Night) table() page.Table {
	t := page.Table{Caption: "The night, from the " + n.From, Head: []string{"", "Minutes", "Share"}}
	add := func(name string, minutes *float64, share string) {
		if minutes != nil {
			t.Add(name, fmt.Sprintf("%.1f", *minutes), share)
		}
	}
	add("Time in bed", &n.InBed, "")
	add("Total sleep", &n.Asleep, "")
	t.Add("Sleep efficiency", "", fmt.Sprintf("%.1f %%", n.Efficiency))
	add("Sleep latency", n.Latency, "")
	add("REM latency", n.REMLatency, "")
	add("Wake after sleep onset", &n.WakeAfterOnset, "")
	add("Wake in all", new(n.Stages[wake]), "")
	for _, stage := range n.shown()[1:] {
		add(stage, new(n.Stages[stage]), fmt.Sprintf("%.1f %% of sleep", 100*n.Stages[stage]/n.Asleep))
	}
	add("Unscored", &n.Unscored, "")
	return t
}

// Summary describes the night in a sentence.
func (n Night) Summary() string {
	return fmt.Sprintf("Sleep, from the %s: %.1f of %.1f minutes (%.1f %%), with %.1f awake after its onset.", n.From, n.Asleep, n.InBed, n.Efficiency, n.WakeAfterOnset)
}
