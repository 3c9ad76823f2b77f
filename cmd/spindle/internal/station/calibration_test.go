package station_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var eyes = station.Protocol{Classes: []string{"open", " closed"}, Trials: 3, Trial: 5 * time.Second, Seed: 3}

func TestTrialsAreLabelledWithWhatTheWearerWasDoing(t *testing.T) {
	o := live.Options{Lossless: true}
	source := livetest.Sim(t, &o, 0, "unplug@6s+3s")
	s := &station.Station{}
	must(t, s.Open(t.Context(), source, o, station.Options{Cue: func(class string) { source.Wearer.Cue(class) }}))
	set, err := s.RunCalibration(t.Context(), eyes)
	must(t, err)
	spans, recorded := set.Recordings[0].Spans, annotations(t, o.Folder)
	if len(spans) != 6 || len(recorded) != 6 {
		t.Fatalf("%d trials, %d of them in the recording", len(spans), len(recorded))
	}
	for i, span := range spans {
		class := set.Classes[span.Class]
		for _, frame := range []float64{span.Start * livetest.Rate, span.End*livetest.Rate - 1} {
			if doing := source.Wearer.State(int64(frame)); doing != class {
				t.Errorf("trial %d is labelled %s, but at frame %v the wearer was %s", i, class, frame, doing)
			}
		}
		if a := recorded[i]; a.Text != class || math.Abs(a.Onset-span.Start)+math.Abs(a.Duration-3.5) > 1e-3 {
			t.Errorf("trial %d is %v, and was recorded as %v", i, span, a)
		}
		if i%2 == 1 && span.Class == spans[i-1].Class {
			t.Errorf("round %d lacks a class", i/2)
		}
	}
}

func TestCalibrationInARunningSessionEndsInALiveModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{})
		b.At(1)
		must(t, b.Calibrate(eyes))
		if s := b.At(5); s.Calibration.Trial != 1 || s.Calibration.Cue == "" || !s.Recording.On {
			t.Errorf("during the first trial: %+v", s.Calibration)
		}
		if b.Calibrate(eyes) == nil || b.StopRecording() == nil {
			t.Error("a calibration was let be disturbed")
		}
		s := b.At(46)
		saved, _ := filepath.Glob(filepath.Join(b.Folder, "*.safetensors"))
		if len(saved) != 1 || !strings.Contains(s.Calibration.Outcome, saved[0]) || s.Recording.On || s.Lost != 0 {
			t.Errorf("saved %v; %+v", saved, s)
		}
		if first, second := b.State(), b.At(56).Model.State; first != "open" || second != "closed" {
			t.Errorf("the new model says %s, then %s", first, second)
		}
		must(t, b.Stop())
	})
}

func TestCancelledCalibrationKeepsItsTrialsAndTheRecordingGoing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{record: true})
		must(t, b.Calibrate(eyes))
		b.At(15)
		b.StopCalibration()
		if s := b.At(16); s.Calibration.Stage != "" || !strings.Contains(s.Calibration.Outcome, "2 of 6") || !s.Recording.On || s.Model != nil {
			t.Errorf("%+v", s)
		}
		must(t, b.Calibrate(eyes))
		b.At(17)
		must(t, b.Stop())
		if kept := annotations(t, b.Folder); len(kept) != 2 {
			t.Errorf("the recording has the trials %v", kept)
		}
	})
}

func TestRecordingAskedForDuringACalibrationOutlastsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{})
		must(t, b.Calibrate(eyes))
		b.At(5)
		must(t, b.StartRecording())
		b.StopCalibration()
		if s := b.At(6); s.Calibration.Stage != "" || !s.Recording.On {
			t.Errorf("%+v", s)
		}
		must(t, b.Stop())
	})
}

func TestCalibrationThatCannotSucceedIsRefusedAtTheStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refused := func(b *bench, p station.Protocol, want string) {
			t.Helper()
			if err := b.Calibrate(p); err == nil || !strings.Contains(err.Error(), want) || b.Plan(p).Obstacle != err.Error() || b.Status().Recording.On {
				t.Errorf("got %v and %+v, want %s", err, b.Plan(p), want)
			}
		}
		b := start(t, setUp{faults: []string{"lead-off:Fp1@0s+5s", "unplug@6s+20s"}})
		b.At(2)
		others := eyes
		refused(b, others, "Fp1: electrode off")
		others.Channels, others.Reference = []string{"O1", "O2"}, "fp1"
		refused(b, others, "Fp1: electrode off")
		others.Channels, others.Reference = []string{"O1-Fp1"}, ""
		refused(b, others, "Fp1: electrode off")
		others.Channels = []string{"Oz"}
		refused(b, others, "Oz")
		others.Channels = []string{"O1", "O2"}
		const summary = "6 trials in 33 s, then training. Keep to each cue until the next: 1 beep for open, 2 for closed and 3 at the end."
		if plan := b.Plan(others); plan != (station.Plan{Summary: summary, Seconds: 33}) {
			t.Errorf("without the loose electrode: %+v", plan)
		}
		b.At(10)
		refused(b, eyes, "the sensor is down")
		if b.StartRecording() == nil {
			t.Error("a recording of nothing was begun")
		}
		refused(start(t, setUp{replay: true}), eyes, "a file cannot follow cues")
	})
}

func TestElectrodeThatIsOffFromTheFirstFrameEndsTheCalibrationBeforeAnyCue(t *testing.T) {
	o := live.Options{Lossless: true}
	source, s := livetest.Sim(t, &o, 0, "lead-off:O2@0s+60s"), &station.Station{}
	must(t, s.Open(t.Context(), source, o, station.Options{}))
	if _, err := s.RunCalibration(t.Context(), eyes); err == nil || !strings.Contains(err.Error(), "O2: electrode off") || s.Calibration().Trial != 0 {
		t.Errorf("got %v in %+v", err, s.Calibration())
	}
}

func TestCalibrationNoBetterThanChanceDoesNotReplaceAWorkingModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{model: livetest.Model(t).Path})
		alike := eyes
		alike.Classes = []string{"open", "open too"}
		must(t, b.Calibrate(alike))
		s := b.At(40)
		if c := s.Calibration; c.Result != station.Doubtful || !strings.Contains(c.Outcome, "no better than chance") || s.Model.Name != "eyes.safetensors" {
			t.Fatalf("%+v, with the model %s", c, s.Model.Name)
		}
		guesser := b.model(func(m station.Model) bool { return m.AtChance && !m.InUse })
		must(t, b.UseModel(guesser.ID))
		if s := b.At(43); s.Model.ID != guesser.ID {
			t.Errorf("asked for it, the model is still %s", s.Model.Name)
		}
	})
}

func TestModelThatCannotBeSavedIsUsedAndSavedLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := filepath.Join(t.TempDir(), "nights")
		b := start(t, setUp{folder: folder})
		must(t, b.Calibrate(eyes))
		b.At(32)
		must(t, os.RemoveAll(folder))
		must(t, os.WriteFile(folder, nil, 0o600))
		s := b.At(46)
		if c := s.Calibration; c.Result != station.Doubtful || !strings.Contains(c.Outcome, "only in memory") || s.Model == nil || s.Model.State != "open" {
			t.Fatalf("%+v, with the model %+v", c, s.Model)
		}
		if m, _, err := b.LoadModel(s.Model.ID); err != nil || m.ID() != s.Model.ID {
			t.Errorf("it cannot be handed over: %v", err)
		}
		must(t, os.Remove(folder))
		b.At(52)
		b.model(func(m station.Model) bool { return m.InUse && m.Unsaved == "" })
		_ = b.Stop() // which tells of the lost recording
		if resumed := start(t, setUp{folder: folder}).At(3).Model; resumed == nil || resumed.ID != s.Model.ID {
			t.Errorf("after a restart the model is %+v", resumed)
		}
	})
}

func TestShortTrialsMakeAModelThatFindsActionsWithoutCues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{})
		must(t, b.Calibrate(station.Protocol{Classes: []string{"rest", "clench"}, Trials: 12, Trial: 1500 * time.Millisecond, Seed: 1}))
		s := b.At(45)
		if s.Calibration.Result != station.Good || s.Model.Locked {
			t.Fatalf("%+v", s.Calibration)
		}
		if trial := annotations(t, b.Folder)[0]; math.Abs(trial.Onset-3) > 0.2 || math.Abs(trial.Duration-1.5) > 1e-3 {
			t.Errorf("the first trial is not labelled from its cue: %v", trial)
		}
		for at := 50.0; at < 70; at += 4.1 {
			b.bench.Source.Wearer.Cue("rest")
			before := b.At(at).Model.Label
			b.bench.Source.Wearer.Cue("clench")
			if during := b.At(at + 1.4).Model.Label; before != "rest" || during != "clench" {
				t.Errorf("at %v s the model says %s, then %s", at, before, during)
			}
		}
	})
}

func TestBadProtocolsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*station.Protocol){
		"2 to 16 classes":  func(p *station.Protocol) { p.Classes = []string{"open"} },
		"named twice":      func(p *station.Protocol) { p.Classes = []string{"open", "open "} },
		`"BAD_x" cannot`:   func(p *station.Protocol) { p.Classes = []string{"open", "BAD_x"} },
		`"unknown" cannot`: func(p *station.Protocol) { p.Classes = []string{"open", "unknown"} },
		"plain UTF-8":      func(p *station.Protocol) { p.Classes = []string{"open", "a\x1b[2J"} },
		"2 or more trials": func(p *station.Protocol) { p.Trials = 1 },
		"must last 1s":     func(p *station.Protocol) { p.Trial = time.Second - 1 },
		"over an hour":     func(p *station.Protocol) { p.Trials = math.MaxInt32 },
	} {
		p := eyes
		change(&p)
		if err := p.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
