package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// A survey lists the windows worth training on, before any features are taken.
type survey struct {
	items  []eval.Item
	values []float32
	// windows counts all windows, labelled or not.
	windows int
	leftOut LeftOut
	// repaired counts the sound windows that have a minority of bad channels.
	repaired int
	// spoiled counts bad windows by electrode. By class, lost counts those and sound the others.
	spoiled     map[string]int
	lost, sound []int
}

// A surveyor adds recordings to a survey of its own, on one goroutine.
type surveyor struct {
	survey
	player
	data *data
	// shares holds the share of each class's sound windows to list, and room how
	// many more all the surveyors may list.
	shares []float64
	room   *atomic.Int64
}

// survey lists the windows to train on. Those with a few bad channels are among
// them, as they are live, unless there is no clean one to learn their repair from.
func (d *data) survey(ctx context.Context, opts Options) (*survey, error) {
	found, err := d.surveyWithin(ctx, opts)
	if err != nil || found.repaired == 0 {
		return found, err
	}
	clean, err := quality.Sample(ctx, *d.spec, d.set)
	if err != nil {
		return nil, err
	}
	if d.covariance = quality.NewCovariance(clean, *d.spec); d.covariance == nil {
		d.irreparable = true
		return d.surveyWithin(ctx, opts)
	}
	d.warnf("%d windows have a bad electrode, most often %s, which is rebuilt from the others", found.repaired, found.leftOut.Channel)
	return found, nil
}

// surveyWithin lists every sound window if they are few enough. Otherwise it has only
// counted them, and goes through again for a sample of the commonest classes.
func (d *data) surveyWithin(ctx context.Context, opts Options) (*survey, error) {
	room := max(opts.MaxWindows, rowLimit(0, 0))
	shares := slices.Repeat([]float64{1}, max(len(d.set.Classes), 1))
	found, err := d.surveyShares(ctx, opts, shares, room)
	if err != nil || sum(found.sound) <= room {
		return found, err
	}
	for class, count := range found.sound {
		shares[class] = float64(quota(found.sound, room)) / float64(max(count, 1))
	}
	return d.surveyShares(ctx, opts, shares, math.MaxInt)
}

func (d *data) surveyShares(ctx context.Context, opts Options, shares []float64, room int) (*survey, error) {
	recordings := d.set.Recordings
	newSurvey := func() survey {
		return survey{spoiled: map[string]int{}, lost: make([]int, len(shares)), sound: make([]int, len(shares))}
	}
	var left atomic.Int64
	left.Store(int64(room))
	surveyors := make([]surveyor, min(opts.Threads, len(recordings)))
	for i := range surveyors {
		surveyors[i] = surveyor{survey: newSurvey(), data: d, shares: shares, room: &left}
	}
	found := make([][]soundWindow, len(recordings))
	step := opts.stage("Checking the signal", len(recordings))
	err := each(ctx, len(surveyors), len(recordings), func(worker, i int) (err error) {
		found[i], err = surveyors[worker].visit(ctx, i)
		step(1)
		return err
	})
	if err != nil {
		return nil, err
	}
	total := newSurvey()
	for i := range surveyors {
		total.add(&surveyors[i].survey)
	}
	total.leftOut.Repeated = withoutRepeats(found, func(w soundWindow) {
		if total.items = append(total.items, w.Item); d.regression() {
			total.values = append(total.values, w.value)
		}
	})
	total.leftOut.Surplus = sum(total.sound) - total.leftOut.Repeated - len(total.items)
	for _, name := range slices.Sorted(maps.Keys(total.spoiled)) {
		if total.spoiled[name] > total.spoiled[total.leftOut.Channel] {
			total.leftOut.Channel = name
		}
	}
	return &total, nil
}

func (s *survey) add(other *survey) {
	s.windows += other.windows
	s.repaired += other.repaired
	s.leftOut.add(other.leftOut)
	for c, n := range other.spoiled {
		s.spoiled[c] += n
	}
	for class := range other.lost {
		s.lost[class] += other.lost[class]
		s.sound[class] += other.sound[class]
	}
}

// visit returns a recording's sound windows.
func (s *surveyor) visit(ctx context.Context, recording int) ([]soundWindow, error) {
	// windows holds those that are listed, and enough of the others to number the trials by.
	var windows []eval.Item
	var listed []soundWindow
	var places []int
	r := withLabelledMarkers(s.data.set.Recordings[recording])
	labels := s.data.set.NewLabeller(&r, s.data.spec.Rate)
	err := s.play(ctx, unfiltered(*s.data.spec), &r, func(w *pipeline.Window) error {
		s.windows++
		found := soundWindow{Item: s.data.takes.Window(recording, w.Start, w.End)}
		found.Class, found.value = labels.Label(w.Start, w.End)
		if s.list(&found, w) {
			listed, places = append(listed, found), append(places, len(windows))
		} else if last := len(windows) - 1; last >= 0 && windows[last].Class == found.Class && windows[last].Recording == found.Recording {
			return nil
		}
		windows = append(windows, found.Item)
		return nil
	})
	if err != nil {
		return nil, err
	}
	dropped := s.stream.Dropped()
	s.leftOut.add(LeftOut{InvalidFrames: s.stream.Invalid(), Edge: dropped.Edge, Gap: dropped.Gap})
	for take := range byRecording(windows) {
		numberTrials(take)
	}
	for i, place := range places {
		if listed[i].Item = windows[place]; r.Epoch != (dataset.Epoch{}) {
			listed[i].Trial = trialAt(&r, listed[i].Start, s.data.spec.Rate)
		}
	}
	return listed, nil
}

// withLabelledMarkers keeps the markers that begin a trial, so that only those count as dropped.
func withLabelledMarkers(r dataset.Recording) dataset.Recording {
	if r.Epoch == (dataset.Epoch{}) {
		return r
	}
	r.Markers = slices.DeleteFunc(slices.Clone(r.Markers), func(marker dataset.Event) bool {
		const rounding = 1e-6
		start := max(marker.Onset+r.Epoch.Start, 0)
		i := sort.Search(len(r.Spans), func(i int) bool { return r.Spans[i].Start > start-rounding })
		return i == len(r.Spans) || r.Spans[i].Start > start+rounding
	})
	return r
}

// list counts a window, and reports whether it is to be listed.
func (s *surveyor) list(found *soundWindow, w *pipeline.Window) bool {
	findings := s.screen.Check(w)
	switch {
	case found.Class == dataset.Unlabelled:
		if w.Marker != "" {
			s.leftOut.Disputed++
		}
		return false
	case !s.isSound(findings):
		s.lost[found.Class]++
		return false
	}
	s.sound[found.Class]++
	// Drawing by the samples is even, and treats a copy as its original.
	found.samples = digestOf(w.Raw)
	return found.samples.fraction() < s.shares[found.Class] && s.room.Add(-1) >= 0
}

// isSound reports whether a window is fit to train on, and counts it if not.
func (s *surveyor) isSound(f *quality.Findings) bool {
	worst, glitches := quality.None, false
	if f.LooseReference {
		s.spoiled["the reference"]++
	}
	for row, reading := range f.Readings {
		if reading.Defect != quality.None || f.Faulty(row) {
			s.spoiled[s.screen.Names()[row]]++
		}
		worst, glitches = max(worst, reading.Defect), glitches || reading.Defect == quality.Glitch
	}
	switch {
	case worst == quality.Glitch:
		s.leftOut.Glitch++
	case f.BadCount == 0:
		return true
	case f.Repairable() && !glitches && !s.data.irreparable:
		s.repaired++
		return true
	case f.LeadOff != 0:
		s.leftOut.LeadOff++
	case f.LooseReference:
		s.leftOut.LooseReference++
	case worst == quality.Railed:
		s.leftOut.Railed++
	default:
		s.leftOut.Flat++
	}
	return false
}

// deadChannels lists the channels that spoiled nearly every window, if they are a minority.
func (s *survey) deadChannels(names []string) (dead []string) {
	const nearlyAll = 0.9
	for _, name := range names {
		if float64(s.spoiled[name]) > nearlyAll*float64(sum(s.sound)+sum(s.lost)) {
			dead = append(dead, name)
		}
	}
	if 2*len(dead) >= len(names) {
		return nil
	}
	return dead
}

// explain says why a class, or every class, came out without windows.
func (s *survey) explain(spec pipeline.Spec, set *dataset.Set) error {
	subject := func(class int) string {
		if set.Target != "" {
			return fmt.Sprintf("the target %q", set.Target)
		}
		return fmt.Sprintf("class %q", set.Classes[class])
	}
	for class, lost := range s.lost {
		if lost > 0 && s.sound[class] == 0 {
			return fmt.Errorf("every window of %s is flat, railed, glitching or has an electrode off, most often on %s; mend that or leave it out with Options.Channels",
				subject(class), s.leftOut.Channel)
		}
	}
	window := fmt.Sprintf("%d samples (%.3g s)", spec.Window, float64(spec.Window)/cmp.Or(spec.Rate, 1))
	switch empty := slices.Index(s.sound, 0); {
	case s.leftOut.InvalidFrames > 0 && empty >= 0 && (set.Target != "" || set.Classes != nil):
		return fmt.Errorf("%d samples are NaN or infinite, and %s has no whole window of %s without any", s.leftOut.InvalidFrames, subject(empty), window)
	case len(s.items) > 0:
		return nil
	case s.leftOut.Trials() > 0:
		return fmt.Errorf("no trial can be used: %s", s.leftOut.whyTrials())
	case s.windows == 0:
		return fmt.Errorf("no recording is as long as a window of %s; shorten Options.Window", window)
	}
	return fmt.Errorf("no window of %s lies wholly inside a labelled stretch; shorten Options.Window or Options.Hop, or give Options.Epoch", window)
}
