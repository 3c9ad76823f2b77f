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

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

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
	encoder := model.Encoder{Classes: m.Classes, Source: as.Name, Start: as.Start}
	emit := func(d *model.Decision) error { //nolint:unparam // the stream asks for this type
		lines = append(lines, string(encoder.AppendJSON(nil, d)))
		return nil
	}
	must(t, stream.Write(dataset.Chunk{Events: source.Annotations()}, emit))
	must(t, device.Play(t.Context(), source, func(b *device.Block) error { b.Events = b.Events[:0]; return stream.Write(b.Chunk(), emit) }))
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
		o := live.Options{Record: true, Model: file, Duration: 30100 * time.Millisecond}
		o.Recorder.FileDuration = 8 * time.Second
		b := livetest.NewBench(t, o, "stall@3s+200ms", "lead-off:O2@6s+1s", "unplug@14s+3s")
		must(t, b.Wait())
		if s := b.Status(); s.Lost < 3*livetest.Rate || s.Frames+s.Lost != 7525 {
			t.Errorf("%d frames and %d lost", s.Frames, s.Lost)
		}
		same(t, "replay", replay(t, b.Folder, file.Model, b.Info()), b.Log.Lines())
		lines, logs := logged(t, b.Folder)
		same(t, "log", lines, b.Log.Lines())
		if logs < 3 {
			t.Errorf("the log was rotated into %d files", logs)
		}
		var annotated []string
		for _, a := range annotations(t, b.Folder, live.StatePrefix) {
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
		b := livetest.NewBench(t, live.Options{Model: file})
		b.At(3.33)
		must(t, b.StartRecording())
		b.At(12)
		must(t, b.StopRecording())
		if s := b.At(14); s.Recording.On || s.Model.Loads != 1 {
			t.Errorf("status %+v", s)
		}
		must(t, b.Stop())
		lines, _ := logged(t, b.Folder)
		same(t, "log", lines, replay(t, b.Folder, file.Model, b.Info()))
		checkNoHole(t, b.Log.Lines())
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
		b := livetest.NewBench(t, live.Options{Model: file, Duration: 25 * time.Second, Outputs: []live.Output{slow}, Record: true})
		if s := b.At(19); s.Seconds < 18.9 || s.Health != monitor.Fault || s.Model.State != model.Unknown {
			t.Errorf("while jammed: at %v s, %s, state %s", s.Seconds, s.Verdict(), s.Model.State)
		}
		must(t, b.Wait())
		s := b.Status()
		marks := annotations(t, b.Folder, "spindle:unclassified")
		if len(marks) != 1 || int64(marks[0].Duration*livetest.Rate+0.5) != s.Model.Skipped || s.Model.Skipped == 0 {
			t.Errorf("%d frames were skipped, and the marks are %v", s.Model.Skipped, marks)
		}
		if got := len(replay(t, b.Folder, file.Model, b.Info())); got != (25*livetest.Rate-livetest.Window)/livetest.Hop+1 {
			t.Errorf("the recording gives %d decisions, so it is not whole", got)
		}
	})
}

func TestLosslessSessionWaitsForASlowModel(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		slow := &jam{until: time.Now().Add(40 * time.Second)}
		b := livetest.NewBench(t, live.Options{Model: file, Lossless: true, Duration: 25 * time.Second, Outputs: []live.Output{slow}, Record: true})
		must(t, b.Wait())
		same(t, "replay", b.Log.Lines(), replay(t, b.Folder, file.Model, b.Info()))
	})
}

func TestOutageIsAFaultWhileItLasts(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Model: file}, "unplug@4s+3s")
		if s := b.At(3.9); s.Health == monitor.Fault || b.State() != "open" {
			t.Errorf("before: %s, state %s", s.Verdict(), b.State())
		}
		if s := b.At(6); !strings.HasPrefix(s.Verdict(), "fault: sensor: ") || b.State() != model.Unknown {
			t.Errorf("during: %s, state %s", s.Verdict(), b.State())
		}
		if s := b.At(16); s.Health == monitor.Fault || b.State() != "closed" || s.Lost < 3*livetest.Rate {
			t.Errorf("after: %s, state %s, %d lost", s.Verdict(), b.State(), s.Lost)
		}
		must(t, b.Stop())
	})
}

func TestDurationEndsEvenIfTheSensorNeverReturns(t *testing.T) {
	// A lossless source's time is known only at each attempt to reconnect.
	for lossless, latest := range map[bool]time.Duration{false: 11 * time.Second, true: 17 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			b := livetest.NewBench(t, live.Options{Duration: 10 * time.Second, Record: true, Lossless: lossless}, "unplug@2s")
			must(t, b.Wait())
			if took, s := time.Since(b.Began), b.Status(); took < 10*time.Second || took > latest || s.Frames+s.Lost != 10*livetest.Rate {
				t.Errorf("ended after %v, with %d frames and %d lost", took, s.Frames, s.Lost)
			}
			if marks := annotations(t, b.Folder, "spindle:ended in an outage: no ADS1299 answers"); len(marks) != 1 || marks[0].Onset != 2 {
				t.Errorf("the outage is marked as %v", marks)
			}
		})
	}
}

func TestElectrodesAreJudgedWithoutAModel(t *testing.T) {
	const loose = "fault: reference: electrode loose"
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{}, "lead-off:O2@2s+2s", "reference@7s+30s")
		for _, want := range []struct {
			at      float64
			verdict string
		}{{1.5, "ok"}, {3, "fault: O2: electrode off"}, {6, "ok"}, {9, loose}, {17, loose}, {25, loose}, {33, loose}, {39, "ok"}} {
			if got := b.At(want.at).Verdict(); got != want.verdict {
				t.Errorf("at %v s: %s, want %s", want.at, got, want.verdict)
			}
		}
		must(t, b.Stop())
	})
}

func TestFailingDiskIsAFaultAndClassificationGoesOn(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		o := live.Options{Record: true, Model: file}
		o.Recorder.FileDuration = 2 * time.Second
		b := livetest.NewBench(t, o)
		b.At(1.5)
		must(t, os.Rename(b.Folder, b.Folder+".away"))
		must(t, os.WriteFile(b.Folder, nil, 0o600))
		if s := b.At(8); !strings.HasPrefix(s.Verdict(), "fault: recording: ") || b.State() != "open" {
			t.Errorf("%s, state %s", s.Verdict(), b.State())
		}
		b.Session.Stop()
		if err := b.Wait(); err == nil || !strings.Contains(err.Error(), "not recorded") {
			t.Errorf("the run ended with %v", err)
		}
	})
}

func TestNewModelFileIsTakenUpAndABadOneIsNot(t *testing.T) {
	file, renamed := livetest.Model(t), livetest.Model(t, "awake", "dozing")
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Model: file})
		b.At(2)
		must(t, os.WriteFile(file.Path, []byte("half a file"), 0o600))
		if m := b.At(4).Model; m.Problem == "" || m.State != "open" {
			t.Errorf("after a damaged file: %+v", m)
		}
		unfit, spec := *file.Model, *file.Model.Pipeline
		unfit.Pipeline, spec.Names = &spec, append([]string{"Cz"}, spec.Names[1:]...)
		must(t, unfit.Save(file.Path))
		if m := b.At(6).Model; !strings.Contains(m.Problem, "Cz") || m.State != "open" {
			t.Errorf("after a model for other electrodes: %+v", m)
		}
		must(t, os.Rename(renamed.Path, file.Path))
		if s := b.At(9); s.Model.Problem != "" || s.Model.State != "awake" || s.Model.Loads != 2 || s.Lost+s.Model.Skipped != 0 {
			t.Errorf("after a good file: %+v", s.Model)
		}
		must(t, b.Stop())
		checkNoHole(t, b.Log.Lines())
	})
}

func TestStuckOutputCannotOutlastAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := &stuckOutput{released: make(chan struct{})}
		defer close(stuck.released)
		o := live.Options{Outputs: []live.Output{stuck}}
		source := livetest.Sim(t, &o, 1)
		s, err := live.New(t.Context(), source, o)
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

// A punctual output notes the latest that any decision came after its window's last frame.
type punctual struct {
	livetest.Log
	session *live.Session
	worst   float64
}

func (p *punctual) Decide(d *live.Decision) { p.worst = max(p.worst, p.session.Brief().Seconds-d.End) }

func TestDecisionComesWithTheBlockThatEndsItsWindow(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		p := &punctual{}
		b := livetest.NewBenchWith(t, func(ctx context.Context, source device.Source, o live.Options) (_ *live.Session, err error) {
			p.session, err = live.New(ctx, source, o)
			return p.session, err
		}, live.Options{Model: file, Outputs: []live.Output{p}}, "stall@7s+130ms")
		b.At(3.33)
		must(t, b.StartRecording())
		b.At(12)
		if must(t, b.Stop()); p.worst >= 0.02 || len(b.Log.Lines()) < 40 {
			t.Errorf("one of %d decisions was %v s late", len(b.Log.Lines()), p.worst)
		}
	})
}

func TestLatencyIsATenthOfTheHop(t *testing.T) {
	for want, spec := range map[time.Duration]pipeline.Spec{
		20 * time.Millisecond:  {Rate: 250, Hop: 250, Epoch: &dataset.Epoch{End: 1}},
		50 * time.Millisecond:  {Rate: 100, Hop: 50},
		100 * time.Millisecond: {Rate: 100, Hop: 3000},
	} {
		if got := (&live.Options{Model: &live.ModelFile{Model: &model.Model{Pipeline: &spec}}}).Latency(); got != want {
			t.Errorf("%+v gives %v, want %v", spec, got, want)
		}
	}
}
