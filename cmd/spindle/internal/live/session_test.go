package live_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live/livetest"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

var must = livetest.Must

// A bench is a session on the simulated board in real time, which a synctest
// bubble makes both instant and exact.
type bench struct {
	*live.Session
	livetest.Log
	folder string
	ended  chan error
	began  time.Time
}

func start(t *testing.T, o live.Options, record bool, faults ...string) *bench {
	t.Helper()
	b := &bench{ended: make(chan error), began: time.Now()}
	o.Outputs, o.Train = append(o.Outputs, &b.Log), livetest.Train
	source := livetest.Sim(t, &o, 1, faults...)
	var err error
	b.Session, err = live.New(source, o)
	must(t, err)
	if b.folder = o.Folder; record {
		must(t, b.StartRecording())
	}
	go func() { b.ended <- b.Run(t.Context()) }()
	return b
}

// at waits until that many seconds have passed since the start.
func (b *bench) at(seconds float64) live.Status {
	time.Sleep(time.Until(b.began.Add(time.Duration(seconds * float64(time.Second)))))
	synctest.Wait()
	return b.Status()
}

func (b *bench) stop(t *testing.T) {
	t.Helper()
	b.Stop()
	must(t, <-b.ended)
}

func open(t *testing.T, folder string) *files.Source {
	t.Helper()
	source, err := files.Open(folder, files.Options{})
	must(t, err)
	t.Cleanup(func() { source.Close() })
	return source
}

func annotations(t *testing.T, folder, prefix string) []dataset.Event {
	t.Helper()
	return slices.DeleteFunc(slices.Clone(open(t, folder).Annotations()), func(a dataset.Event) bool {
		return prefix == "" && !a.IsLabel() || !strings.HasPrefix(a.Text, prefix)
	})
}

// replay classifies a recording without a session.
func replay(t *testing.T, folder string, m *model.Model, as device.Info) (lines []string) {
	t.Helper()
	source := open(t, folder)
	stream, err := m.NewStream(source.Info().Layout(), model.Smoothing{})
	must(t, err)
	encoder := decisions.NewEncoder(m.Classes, as.Name, as.Start)
	emit := func(d *model.Decision) error { //nolint:unparam // the stream asks for this type
		lines = append(lines, string(encoder.AppendJSON(nil, d)))
		return nil
	}
	must(t, device.Play(t.Context(), source, func(b *device.Block) error { return stream.Write(b.Chunk(), emit) }))
	must(t, stream.Flush(emit))
	return lines
}

func logged(t *testing.T, folder string) (lines []string, logs int) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	return lines, len(paths)
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s: decision %d is\n%swant\n%s", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%s: %d decisions, want %d", what, len(got), len(want))
	}
}

func TestReplayGivesTheLiveDecisionsThroughFaultsAndRotation(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		o := live.Options{Model: file, Duration: 30100 * time.Millisecond}
		o.Recorder.FileDuration = 8 * time.Second
		b := start(t, o, true, "stall@3s+200ms", "lead-off:O2@6s+1s", "unplug@14s+3s")
		must(t, <-b.ended)
		if s := b.Status(); s.Lost < 3*livetest.Rate || s.Frames+s.Lost != 7525 {
			t.Errorf("%d frames and %d lost", s.Frames, s.Lost)
		}
		same(t, "replay", replay(t, b.folder, file.Model, b.Info()), b.Lines())
		lines, logs := logged(t, b.folder)
		same(t, "log", lines, b.Lines())
		if logs < 3 {
			t.Errorf("the log was rotated into %d files", logs)
		}
		var annotated []string
		for _, a := range annotations(t, b.folder, live.StatePrefix) {
			annotated = append(annotated, fmt.Sprintf("%.2f %s", a.Onset, a.Text))
		}
		same(t, "annotations", annotated, changesOfState(t, lines))
	})
}

// changesOfState words each as an annotation at the end of its window.
func changesOfState(t *testing.T, lines []string) (changes []string) {
	t.Helper()
	var last, d struct {
		Start float64
		State string
	}
	for _, line := range lines {
		if must(t, json.Unmarshal([]byte(line), &d)); d.State != last.State {
			changes = append(changes, fmt.Sprintf("%.2f %s%s", d.Start+livetest.Window/livetest.Rate, live.StatePrefix, d.State))
		}
		last = d
	}
	return changes
}

func TestRecordingBegunMidwayReplaysAsLogged(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{Model: file}, false)
		b.at(3.33)
		must(t, b.StartRecording())
		b.at(12)
		must(t, b.StopRecording())
		if s := b.at(14); s.Recording.On || s.Model.Loads != 1 {
			t.Errorf("status %+v", s)
		}
		b.stop(t)
		lines, _ := logged(t, b.folder)
		same(t, "log", lines, replay(t, b.folder, file.Model, b.Info()))
		checkNoHole(t, b.Lines())
	})
}

func checkNoHole(t *testing.T, lines []string) {
	t.Helper()
	var last, d struct{ Sample int64 }
	for _, line := range lines[1:] {
		must(t, json.Unmarshal([]byte(line), &d))
		if step := d.Sample - last.Sample; step < 0 || step > livetest.Hop+livetest.Rate/50 {
			t.Errorf("a decision at %d follows one at %d", d.Sample, last.Sample)
		}
		last = d
	}
}

// A jam holds up the classifying goroutine, as a model that is too slow would.
type jam struct {
	livetest.Log
	until time.Time
}

func (j *jam) Decide(*live.Decision) { time.Sleep(time.Until(j.until)) }

func TestSlowModelCostsDecisionsButNoSample(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		slow := &jam{until: time.Now().Add(20 * time.Second)}
		b := start(t, live.Options{Model: file, Duration: 25 * time.Second, Outputs: []live.Output{slow}}, true)
		if s := b.at(19); s.Seconds < 18.9 || s.Health != monitor.Fault || s.Model.State != model.Unknown {
			t.Errorf("while jammed: at %v s, %s, state %s", s.Seconds, s.Verdict(), s.Model.State)
		}
		must(t, <-b.ended)
		s := b.Status()
		marks := annotations(t, b.folder, "spindle:unclassified")
		if len(marks) != 1 || int64(marks[0].Duration*livetest.Rate+0.5) != s.Model.Skipped || s.Model.Skipped == 0 {
			t.Errorf("%d frames were skipped, and the marks are %v", s.Model.Skipped, marks)
		}
		if got := len(replay(t, b.folder, file.Model, b.Info())); got != (25*livetest.Rate-livetest.Window)/livetest.Hop+1 {
			t.Errorf("the recording gives %d decisions, so it is not whole", got)
		}
	})
}

func TestLosslessSessionWaitsForASlowModel(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		slow := &jam{until: time.Now().Add(40 * time.Second)}
		b := start(t, live.Options{Model: file, Lossless: true, Duration: 25 * time.Second, Outputs: []live.Output{slow}}, true)
		must(t, <-b.ended)
		same(t, "replay", b.Lines(), replay(t, b.folder, file.Model, b.Info()))
	})
}

func TestOutageIsAFaultWhileItLasts(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{Model: file}, false, "unplug@4s+3s")
		if s := b.at(3.9); s.Health == monitor.Fault || b.State() != "open" {
			t.Errorf("before: %s, state %s", s.Verdict(), b.State())
		}
		if s := b.at(6); !strings.HasPrefix(s.Verdict(), "fault: sensor: ") || b.State() != model.Unknown {
			t.Errorf("during: %s, state %s", s.Verdict(), b.State())
		}
		if s := b.at(16); s.Health == monitor.Fault || b.State() != "closed" || s.Lost < 3*livetest.Rate {
			t.Errorf("after: %s, state %s, %d lost", s.Verdict(), b.State(), s.Lost)
		}
		b.stop(t)
	})
}

func TestDurationEndsEvenIfTheSensorNeverReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{Duration: 10 * time.Second}, true, "unplug@2s+1h")
		must(t, <-b.ended)
		if took := time.Since(b.began); took < 10*time.Second || took > 11*time.Second {
			t.Errorf("ended after %v", took)
		}
		if lost := b.Status().Lost; lost < 8*livetest.Rate || lost > 9*livetest.Rate {
			t.Errorf("%d frames are counted as lost", lost)
		}
		if marks := annotations(t, b.folder, "spindle:ended in an outage: no ADS1299 answers"); len(marks) != 1 || marks[0].Onset != 2 {
			t.Errorf("the outage is marked as %v", marks)
		}
	})
}

func TestElectrodesAreJudgedWithoutAModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{}, false, "lead-off:O2@2s+2s")
		for _, want := range []struct {
			at      float64
			verdict string
		}{{1.5, "ok"}, {3, "fault: O2: electrode off"}, {6, "ok"}} {
			if got := b.at(want.at).Verdict(); got != want.verdict {
				t.Errorf("at %v s: %s, want %s", want.at, got, want.verdict)
			}
		}
		b.stop(t)
	})
}

func TestFailingDiskIsAFaultAndClassificationGoesOn(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		o := live.Options{Model: file}
		o.Recorder.FileDuration = 2 * time.Second
		b := start(t, o, true)
		b.at(1.5)
		must(t, os.Rename(b.folder, b.folder+".away"))
		must(t, os.WriteFile(b.folder, nil, 0o600))
		if s := b.at(8); !strings.HasPrefix(s.Verdict(), "fault: recording: ") || b.State() != "open" {
			t.Errorf("%s, state %s", s.Verdict(), b.State())
		}
		b.Stop()
		if err := <-b.ended; err == nil || !strings.Contains(err.Error(), "not recorded") {
			t.Errorf("the run ended with %v", err)
		}
	})
}

func TestNewModelFileIsTakenUpAndABadOneIsNot(t *testing.T) {
	file, renamed := livetest.Model(t), livetest.Model(t, "awake", "dozing")
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{Model: file}, false)
		b.at(2)
		must(t, os.WriteFile(file.Path, []byte("half a file"), 0o600))
		if m := b.at(4).Model; m.Problem == "" || m.State != "open" {
			t.Errorf("after a damaged file: %+v", m)
		}
		unfit, spec := *file.Model, *file.Model.Pipeline
		unfit.Pipeline, spec.Names = &spec, append([]string{"Cz"}, spec.Names[1:]...)
		must(t, livetest.Save(file.Path, &unfit))
		if m := b.at(6).Model; !strings.Contains(m.Problem, "Cz") || m.State != "open" {
			t.Errorf("after a model for other electrodes: %+v", m)
		}
		must(t, os.Rename(renamed.Path, file.Path))
		if s := b.at(9); s.Model.Problem != "" || s.Model.State != "awake" || s.Model.Loads != 2 || s.Lost+s.Model.Skipped != 0 {
			t.Errorf("after a good file: %+v", s.Model)
		}
		b.stop(t)
		checkNoHole(t, b.Lines())
	})
}

func TestStuckOutputCannotOutlastAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := &stuckOutput{released: make(chan struct{})}
		defer close(stuck.released)
		o := live.Options{Outputs: []live.Output{stuck}}
		source := livetest.Sim(t, &o, 1)
		s, err := live.New(source, o)
		must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		must(t, s.Run(ctx))
		if took := time.Since(began); took > 5*time.Second {
			t.Errorf("ended after %v", took)
		}
	})
}

type stuckOutput struct {
	livetest.Log
	released chan struct{}
}

func (s *stuckOutput) Serve(context.Context, *live.Session) { <-s.released }
