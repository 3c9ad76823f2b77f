package station_test

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var eyes = station.Protocol{Classes: []string{"open", " closed"}, Trials: 3, Trial: 5 * time.Second, Seed: 3}

func TestTrialsAreLabelledWithWhatTheWearerWasDoing(t *testing.T) {
	o := live.Options{Lossless: true}
	source := livetest.Sim(t, &o, 0, "unplug@6s+3s")
	s := &station.Station{Cue: func(class string) { source.Wearer.Cue(class) }}
	must(t, s.Open(t.Context(), source, o))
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
		b := start(t, live.Options{})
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
		if len(saved) != 1 || !strings.HasSuffix(s.Calibration.Outcome, saved[0]) || s.Recording.On || s.Lost != 0 {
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
		b := start(t, live.Options{Record: true})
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
		b := start(t, live.Options{})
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

func TestSessionThatCannotTrainRefusesToCue(t *testing.T) {
	o := live.Options{}
	source := livetest.Sim(t, &o, 0)
	s := &station.Station{Cue: func(class string) { source.Wearer.Cue(class) }}
	must(t, s.Open(t.Context(), source, o))
	if err := s.Calibrate(eyes); err == nil || s.Status().Recording.On {
		t.Errorf("got %v", err)
	}
}

func TestBadProtocolsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*station.Protocol){
		"2 to 16 classes":   func(p *station.Protocol) { p.Classes = []string{"open"} },
		"named twice":       func(p *station.Protocol) { p.Classes = []string{"open", "open "} },
		`"BAD_x" cannot`:    func(p *station.Protocol) { p.Classes = []string{"open", "BAD_x"} },
		`"unknown" cannot`:  func(p *station.Protocol) { p.Classes = []string{"open", "unknown"} },
		"plain UTF-8":       func(p *station.Protocol) { p.Classes = []string{"open", "a\x1b[2J"} },
		"--trials must":     func(p *station.Protocol) { p.Trials = 1 },
		"--trial-length mu": func(p *station.Protocol) { p.Trial = time.Second },
		"over an hour":      func(p *station.Protocol) { p.Trials = math.MaxInt32 },
	} {
		p := eyes
		change(&p)
		if err := p.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

var must = livetest.Must

type bench struct {
	*station.Station
	bench  *livetest.Bench
	Folder string
}

func start(t *testing.T, o live.Options) *bench {
	b := &bench{Station: &station.Station{Train: livetest.Train}}
	b.Cue = func(class string) { b.bench.Source.Wearer.Cue(class) }
	b.bench = livetest.NewBenchWith(t, func(ctx context.Context, source device.Source, o live.Options) (*live.Session, error) {
		err := b.Open(ctx, source, o)
		return b.Session, err
	}, o)
	b.Folder = b.bench.Folder
	return b
}

func (b *bench) At(seconds float64) station.Status { b.bench.At(seconds); return b.Status() }
func (b *bench) Stop() error                       { return b.bench.Stop() }

func annotations(t *testing.T, folder string) []dataset.Event {
	t.Helper()
	source, err := files.Open(folder, files.Options{})
	must(t, err)
	defer source.Close()
	return slices.DeleteFunc(slices.Clone(source.Annotations()), func(a dataset.Event) bool { return !a.IsLabel() })
}
