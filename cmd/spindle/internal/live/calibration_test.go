package live_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live/livetest"
)

var eyes = live.Protocol{Classes: []string{"open", " closed"}, Trials: 3, Trial: 5 * time.Second, Seed: 3}

func TestTrialsAreLabelledWithWhatTheWearerWasDoing(t *testing.T) {
	o := live.Options{Lossless: true}
	source := livetest.Sim(t, &o, 0, "unplug@6s+3s")
	s, err := live.New(source, o)
	must(t, err)
	set, err := s.RunCalibration(t.Context(), eyes)
	must(t, err)
	spans, recorded := set.Recordings[0].Spans, annotations(t, o.Folder, "")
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
		b := start(t, live.Options{}, false)
		b.at(1)
		must(t, b.Calibrate(eyes))
		if s := b.at(5); s.Calibration.Trial != 1 || s.Calibration.Cue == "" || !s.Recording.On {
			t.Errorf("during the first trial: %+v", s.Calibration)
		}
		if b.Calibrate(eyes) == nil || b.StopRecording() == nil {
			t.Error("a calibration was let be disturbed")
		}
		s := b.at(46)
		saved, _ := filepath.Glob(filepath.Join(b.folder, "*.safetensors"))
		if len(saved) != 1 || !strings.HasSuffix(s.Calibration.Outcome, saved[0]) || s.Recording.On || s.Lost != 0 {
			t.Errorf("saved %v; %+v", saved, s)
		}
		if first, second := b.State(), b.at(56).Model.State; first != "open" || second != "closed" {
			t.Errorf("the new model says %s, then %s", first, second)
		}
		b.stop(t)
	})
}

func TestCancelledCalibrationKeepsItsTrialsAndTheRecordingGoing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{}, true)
		must(t, b.Calibrate(eyes))
		b.at(15)
		b.StopCalibration()
		if s := b.at(16); s.Calibration.Stage != "" || !strings.Contains(s.Calibration.Outcome, "2 of 6") || !s.Recording.On || s.Model != nil {
			t.Errorf("%+v", s)
		}
		must(t, b.Calibrate(eyes))
		b.at(17)
		b.stop(t)
		if kept := annotations(t, b.folder, ""); len(kept) != 2 {
			t.Errorf("the recording has the trials %v", kept)
		}
	})
}

func TestRecordingAskedForDuringACalibrationOutlastsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{}, false)
		must(t, b.Calibrate(eyes))
		b.at(5)
		must(t, b.StartRecording())
		b.StopCalibration()
		if s := b.at(6); s.Calibration.Stage != "" || !s.Recording.On {
			t.Errorf("%+v", s)
		}
		b.stop(t)
	})
}

func TestSessionThatCannotTrainRefusesToCue(t *testing.T) {
	o := live.Options{}
	source := livetest.Sim(t, &o, 0)
	o.Train = nil
	s, err := live.New(source, o)
	must(t, err)
	if err := s.Calibrate(eyes); err == nil || s.Status().Recording.On {
		t.Errorf("got %v", err)
	}
}

func TestBadProtocolsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*live.Protocol){
		"2 to 16 classes":   func(p *live.Protocol) { p.Classes = []string{"open"} },
		"named twice":       func(p *live.Protocol) { p.Classes = []string{"open", "open "} },
		`"BAD_x" cannot`:    func(p *live.Protocol) { p.Classes = []string{"open", "BAD_x"} },
		`"unknown" cannot`:  func(p *live.Protocol) { p.Classes = []string{"open", "unknown"} },
		"plain UTF-8":       func(p *live.Protocol) { p.Classes = []string{"open", "a\x1b[2J"} },
		"--trials must":     func(p *live.Protocol) { p.Trials = 1 },
		"--trial-length mu": func(p *live.Protocol) { p.Trial = time.Second },
		"over an hour":      func(p *live.Protocol) { p.Trials = math.MaxInt32 },
	} {
		p := eyes
		change(&p)
		if err := p.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
