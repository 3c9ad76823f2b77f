package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device/files"
)

// A clip is a stretch of real signal, held in memory.
type clip struct {
	dataset.Recording
	samples []float32
}

func clipOf(r dataset.Recording, samples []float32) clip {
	r.Spans = []dataset.Span{{End: math.Inf(1), Class: r.Spans[0].Class}}
	r.Play = func(_ context.Context, yield func(dataset.Chunk) error) error {
		return yield(dataset.Chunk{Samples: samples})
	}
	return clip{r, samples}
}

func (c clip) seconds(from, to float64) clip {
	at := func(t float64) int { return int(t*c.Layout.Rate) * c.Layout.Channels }
	return clipOf(c.Recording, c.samples[at(from):at(to)])
}

func loadClips(t *testing.T, flags readFlags, classes []string, args ...string) (names []string, clips []clip) {
	opts, err := (&dataFlags{Reading: flags, Labels: labelFlags{Class: classes}}).fileOptions()
	if err != nil {
		t.Fatal(err)
	}
	set, err := files.LoadSet(t.Context(), args, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range set.Recordings {
		var samples []float32
		if err := r.Play(t.Context(), func(c dataset.Chunk) error { samples = append(samples, c.Samples...); return nil }); err != nil {
			t.Fatal(err)
		}
		clips = append(clips, clipOf(r, samples))
	}
	return set.Classes, clips
}

func setOf(classes []string, clips ...clip) *dataset.Set {
	set := &dataset.Set{Classes: classes}
	for _, c := range clips {
		set.Recordings = append(set.Recordings, c.Recording)
	}
	return set
}

// A sample is one value about its channel's mean, with what a fault may depend on.
type sample struct {
	value, deviation, seconds float64
	frame                     []float32
	channel                   int
	random                    *rand.Rand
}

type injection struct {
	name  string
	spoil func(sample) float64
}

// Hum and noise are as strong as the signal itself, and clipping is at half its deviation.
var injections = []injection{
	{"gain ×4", func(s sample) float64 { return 4 * s.value }},
	{"gain ÷4", func(s sample) float64 { return s.value / 4 }},
	{"hum", func(s sample) float64 { return s.value + s.deviation*math.Sqrt2*math.Sin(2*math.Pi*50*s.seconds) }},
	{"noise", func(s sample) float64 { return s.value + s.deviation*s.random.NormFloat64() }},
	{"clipping", func(s sample) float64 { return min(max(s.value, -s.deviation/2), s.deviation/2) }},
	{"flat channel", func(s sample) float64 { return s.value * float64(min(1, len(s.frame)-1-s.channel)) }},
	{"swapped channels", func(s sample) float64 {
		// The first channel, on the forehead, changes places with the last, at the back.
		if last := len(s.frame) - 1; s.channel == 0 || s.channel == last {
			return float64(s.frame[last-s.channel])
		}
		return s.value
	}},
}

// spoiled returns the clip with a fault from its middle on, and the time of that.
func (c clip) spoiled(fault injection) (clip, float64) {
	channels := c.Layout.Channels
	frames, samples := len(c.samples)/channels, slices.Clone(c.samples)
	random, values := rand.New(rand.NewPCG(1, 1)), make([]float64, frames)
	for channel := range channels {
		for i := range values {
			values[i] = float64(c.samples[i*channels+channel])
		}
		mean, deviation := stat.MeanStdDev(values, nil)
		for i := frames / 2; i < frames; i++ {
			s := sample{values[i] - mean, deviation, float64(i) / c.Layout.Rate, c.samples[i*channels:][:channels], channel, random}
			samples[i*channels+channel] = float32(mean + fault.spoil(s))
		}
	}
	return clipOf(c.Recording, samples), float64(frames/2) / c.Layout.Rate
}

// A watch is what the monitor made of some clips.
type watch struct {
	windows, flagged, clips, caught int
	causes                          map[string]int
}

// follow plays a clip, and scores its first ten windows that end after onset, or all if onset is 0.
func (w *watch) follow(t *testing.T, m *model.Model, c clip, onset float64) {
	seen, caught := 0, false
	err := m.Walk(t.Context(), setOf(nil, c), model.Smoothing{}, func(v *model.Visit) error {
		if v.End <= onset || (onset > 0 && seen == 10) {
			return nil
		}
		seen++
		if w.windows++; v.Health != monitor.OK {
			w.flagged, caught = w.flagged+1, true
			w.causes[strings.Split(v.Cause[strings.Index(v.Cause, ":")+1:], ";")[0]]++
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if w.clips++; caught {
		w.caught++
	}
}

func (w *watch) flaggedShare() float64 { return 100 * float64(w.flagged) / float64(w.windows) }

func watchAll(t *testing.T, m *model.Model, clips []clip, fault *injection) *watch {
	w := &watch{causes: map[string]int{}}
	for _, c := range clips {
		onset := 0.0
		if fault != nil {
			c, onset = c.spoiled(*fault)
		}
		w.follow(t, m, c, onset)
	}
	return w
}

// A trial is a model's training clips and the held-out clips that it is watched on.
type trial struct {
	classes           []string
	spec              pipeline.Spec
	training, heldOut []clip
	// outside names the faults that are reported but not counted.
	outside []string
	// Clips with no fault injected: the harmless must pass as clean, and the others are only reported.
	harmless, others map[string][]clip
}

func (tr trial) run(t *testing.T, kind train.Kind) {
	opts := train.Options{Pipeline: tr.spec, Recipe: train.Recipe{Model: kind}, Folds: train.NoValidation}
	m, _, err := train.Fit(t.Context(), setOf(tr.classes, tr.training...), opts)
	if err != nil {
		t.Fatal(err)
	}
	clean := watchAll(t, m, tr.heldOut, nil)
	report := fmt.Sprintf("clean: %.2f %% of %d windows flagged %v\n", clean.flaggedShare(), clean.windows, clean.causes)
	caught, injected := 0, 0
	for _, fault := range injections {
		if fault.name == "swapped channels" && m.Pipeline.Channels == 1 {
			continue
		}
		w := watchAll(t, m, tr.heldOut, &fault)
		report += fmt.Sprintf("%s: %d of %d\n", fault.name, w.caught, w.clips)
		if !slices.Contains(tr.outside, fault.name) {
			caught, injected = caught+w.caught, injected+w.clips
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(tr.harmless)), slices.Sorted(maps.Keys(tr.others))) {
		w := watchAll(t, m, slices.Concat(tr.harmless[name], tr.others[name]), nil)
		if tr.harmless[name] != nil && w.flaggedShare() > 2 {
			t.Errorf("%s: %.1f %% of windows flagged", name, w.flaggedShare())
		}
		report += fmt.Sprintf("%s: %.1f %% of %d windows flagged, in %d of %d clips %v\n", name, w.flaggedShare(), w.windows, w.caught, w.clips, w.causes)
	}
	share := 100 * float64(caught) / float64(injected)
	t.Logf("%s: %.1f %% of faults flagged within 10 windows\n%s", kind, share, report)
	if share < 95 || clean.flaggedShare() > 2 {
		t.Error("want 95 % of faults flagged, and at most 2 % of clean windows")
	}
}

func (tr trial) runAll(t *testing.T) {
	for _, kind := range []train.Kind{train.MLP, train.RBFSVM, train.LinearSVM} {
		t.Run(string(kind), func(t *testing.T) { tr.run(t, kind) })
	}
}

func joined(a, b clip) clip { return clipOf(a.Recording, slices.Concat(a.samples, b.samples)) }

func TestMonitorOnBonn(t *testing.T) {
	classes, clips := loadClips(t, readFlags{Rate: 173.61}, []string{"interictal=N,F", "healthy=Z,O", "seizure=S"}, testenv.Data(t, "bonn"))
	tr := trial{classes: classes, spec: pipeline.Spec{Window: 178, Hop: 178}, outside: []string{"gain ×4"}, harmless: map[string][]clip{}}
	byClass := map[string][]clip{}
	for i, c := range clips {
		if i%5 != 4 {
			tr.training = append(tr.training, c)
			continue
		}
		tr.heldOut = append(tr.heldOut, c)
		byClass[classes[c.Spans[0].Class]] = append(byClass[classes[c.Spans[0].Class]], c)
	}
	for i, seizure := range byClass["seizure"] {
		between := byClass["interictal"]
		tr.harmless["a seizure begins and ends"] = append(tr.harmless["a seizure begins and ends"], joined(joined(between[i], seizure), between[i]))
	}
	all := tr.heldOut[0]
	for _, c := range tr.heldOut[1:] {
		all = joined(all, c)
	}
	// Each seam is a real change of person or electrode, so this is not clean signal.
	tr.others = map[string][]clip{"every held-out segment, end to end": {all}}
	tr.runAll(t)
}

func TestMonitorOnEyes(t *testing.T) {
	root := testenv.Data(t, "eegmmidb")
	flags := readFlags{Channels: []string{"Fp1", "Fp2", "C3", "C4", "P7", "P8", "O1", "O2"}}
	classes, clips := loadClips(t, flags, nil, "open="+root+"/*/*R01.edf", "closed="+root+"/*/*R02.edf")
	_, tasks := loadClips(t, flags, nil, "open="+root+"/S00[12]/*R04.edf", "open="+root+"/S003/*R0[367].edf")
	tr := trial{classes: classes, spec: pipeline.Spec{Window: 320}}
	tr.harmless = map[string][]clip{}
	for _, c := range tasks {
		tr.harmless["other runs of known wearers"] = append(tr.harmless["other runs of known wearers"], c.seconds(0, 120))
	}
	for i, c := range clips {
		if i%8 >= 6 {
			tr.harmless["new wearers"] = append(tr.harmless["new wearers"], c.seconds(0, 60))
			continue
		}
		tr.training, tr.heldOut = append(tr.training, c.seconds(0, 30)), append(tr.heldOut, c.seconds(30, 60))
		if i < 8 {
			tr.harmless["the eyes close"] = append(tr.harmless["the eyes close"], joined(c.seconds(30, 60), clips[i+8].seconds(30, 60)))
		}
	}
	tr.runAll(t)
}
