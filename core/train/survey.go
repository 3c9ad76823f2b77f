package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// LeftOut counts the labelled windows that were neither trained on nor scored.
type LeftOut struct {
	Flat    int `json:"flat"`
	Railed  int `json:"railed"`
	Glitch  int `json:"glitch"`
	LeadOff int `json:"lead_off"`
	// Channel names the channel that spoiled the most windows.
	Channel string `json:"worst_channel,omitempty"`
	// Repeated counts copies of other windows, which were used once.
	Repeated int `json:"repeated"`
	// Surplus counts sound windows of the commonest classes that did not fit in memory.
	Surplus int `json:"surplus"`
	// InvalidFrames counts frames that held NaN or infinity, and so were gaps.
	InvalidFrames int64 `json:"invalid_frames"`
}

// Bad is the number of windows left out for their signal.
func (l LeftOut) Bad() int { return l.Flat + l.Railed + l.Glitch + l.LeadOff }

// A survey lists the windows worth training on, before any features are taken.
type survey struct {
	items []eval.Item
	// windows counts all windows, labelled or not.
	windows int
	leftOut LeftOut
	// spoiled counts bad windows by channel, and lost by class.
	spoiled, lost []int
}

type surveyor struct {
	survey
	player
	spec    pipeline.Spec
	checker *quality.Checker
}

func (j *job) survey(ctx context.Context, spec pipeline.Spec) (*survey, error) {
	recordings := j.set.Recordings
	newSurvey := func() survey {
		return survey{spoiled: make([]int, spec.Channels), lost: make([]int, len(j.set.Classes))}
	}
	surveyors := make([]surveyor, min(j.pool.threads, len(recordings)))
	for i := range surveyors {
		surveyors[i] = surveyor{survey: newSurvey(), spec: unfiltered(spec), checker: quality.NewChecker(spec.Rate, spec.Window)}
	}
	found := make([][]soundWindow, len(recordings))
	step := j.stage("Checking the signal", len(recordings))
	err := each(ctx, len(surveyors), len(recordings), func(worker, i int) (err error) {
		found[i], err = surveyors[worker].visit(ctx, j.sources, i)
		step(1)
		return err
	})
	if err != nil {
		return nil, err
	}
	total := newSurvey()
	total.items, total.leftOut.Repeated = withoutRepeats(found)
	for i := range surveyors {
		total.add(&surveyors[i].survey)
	}
	if worst := slices.Index(total.spoiled, slices.Max(total.spoiled)); total.spoiled[worst] > 0 {
		total.leftOut.Channel = fmt.Sprint("channel ", worst+1)
		if spec.Names != nil {
			total.leftOut.Channel = spec.Names[worst]
		}
	}
	return &total, nil
}

func (s *survey) add(other *survey) {
	s.windows += other.windows
	s.leftOut.Flat += other.leftOut.Flat
	s.leftOut.Railed += other.leftOut.Railed
	s.leftOut.Glitch += other.leftOut.Glitch
	s.leftOut.LeadOff += other.leftOut.LeadOff
	s.leftOut.InvalidFrames += other.leftOut.InvalidFrames
	for c, n := range other.spoiled {
		s.spoiled[c] += n
	}
	for class, n := range other.lost {
		s.lost[class] += n
	}
}

// visit returns a recording's sound windows.
func (s *surveyor) visit(ctx context.Context, from *sources, recording int) ([]soundWindow, error) {
	var windows []eval.Item
	var sound []soundWindow
	var places []int
	r := &from.recordings[recording]
	labels := new(dataset.Set).NewLabeller(r, s.spec.Rate)
	err := s.play(ctx, s.spec, r, func(w *pipeline.Window) error {
		item := from.window(recording, w.Start, w.End)
		switch item.Class, _ = labels.Label(w.Start, w.End); {
		case item.Class == dataset.Unlabelled:
		case s.sound(w):
			sound, places = append(sound, soundWindow{samples: digestOf(w.Raw)}), append(places, len(windows))
		default:
			s.lost[item.Class]++
		}
		windows = append(windows, item)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.windows += len(windows)
	s.leftOut.InvalidFrames += s.stream.Invalid()
	for take := range byRecording(windows) {
		numberTrials(take)
	}
	for i, place := range places {
		sound[i].Item = windows[place]
	}
	return sound, nil
}

// sound reports whether a window is fit to train on, and counts it if not.
func (s *surveyor) sound(w *pipeline.Window) bool {
	worst := quality.None
	for c := range s.spec.Channels {
		defect := s.checker.Check(w.Raw[c*s.spec.Window:][:s.spec.Window], s.stream.Rails(c)).Defect
		if defect != quality.None || w.LeadOff>>c&1 != 0 {
			s.spoiled[c]++
		}
		worst = max(worst, defect)
	}
	switch {
	case w.LeadOff != 0:
		s.leftOut.LeadOff++
	case worst == quality.Railed:
		s.leftOut.Railed++
	case worst == quality.Flat:
		s.leftOut.Flat++
	case worst == quality.Glitch:
		s.leftOut.Glitch++
	default:
		return true
	}
	return false
}

// explain says why a class, or every class, came out without windows.
func (s *survey) explain(spec pipeline.Spec, classes []string) error {
	counts := classCounts(s.items, len(classes))
	for class, lost := range s.lost {
		if lost > 0 && counts[class] == 0 {
			return fmt.Errorf("every window of class %q is flat, railed, glitching or has an electrode off, most often on %s; mend that or leave it out with --channels",
				classes[class], s.leftOut.Channel)
		}
	}
	window := fmt.Sprintf("%d samples (%.3g s)", spec.Window, float64(spec.Window)/cmp.Or(spec.Rate, 1))
	switch {
	case s.leftOut.InvalidFrames > 0 && slices.Contains(counts, 0):
		return fmt.Errorf("%d samples are NaN or infinite, and class %q has no whole window of %s without any",
			s.leftOut.InvalidFrames, classes[slices.Index(counts, 0)], window)
	case len(s.items) > 0:
		return nil
	case s.windows == 0:
		return fmt.Errorf("no recording is as long as a window of %s; shorten --window", window)
	}
	return fmt.Errorf("no window of %s lies wholly inside a labelled stretch; shorten --window or --hop, or give --epoch", window)
}
