package live_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

// badModels returns a way to spoil a model file for each thing that can be wrong with one.
func badModels(t *testing.T) map[string]func(path string) error {
	good := livetest.Model(t).Model
	unfit, spec := *good, *good.Pipeline
	unfit.Pipeline, spec.Names = &spec, append([]string{"Cz"}, spec.Names[1:]...)
	return map[string]func(string) error{
		"missing":    os.Remove,
		"truncated":  func(path string) error { return os.Truncate(path, 1000) },
		"mismatched": unfit.Save,
	}
}

func TestRecordingGoesOnWithABadModelAndTakesUpAGoodOne(t *testing.T) {
	for name, spoil := range badModels(t) {
		for _, mended := range []bool{false, true} {
			good := livetest.Model(t)
			must(t, spoil(good.Path))
			synctest.Test(t, func(t *testing.T) {
				b := livetest.NewBench(t, live.Options{Model: live.LoadModel(good.Path), Record: true, Duration: 9 * time.Second})
				if s := b.At(3.5); !strings.HasPrefix(s.Verdict(), "fault: model: ") || !strings.Contains(s.Cause, good.Path) || s.Recording.Seconds != 3 {
					t.Errorf("%s: %s, with %v s recorded", name, s.Verdict(), s.Recording.Seconds)
				}
				if mended {
					must(t, good.Model.Save(good.Path))
					if s := b.At(8); s.Health == monitor.Fault || s.NoModel != "" || b.State() != "open" {
						t.Errorf("%s, then mended: %s, state %s", name, s.Verdict(), b.State())
					}
				}
				if err := b.Wait(); mended != (err == nil) || b.Status().Recording.Seconds != 9 {
					t.Errorf("%s, mended %v: it ended with %v and %+v", name, mended, err, b.Status().Recording)
				}
			})
		}
	}
}

func TestBadModelIsRefusedIfNothingIsRecorded(t *testing.T) {
	for name, spoil := range badModels(t) {
		path := livetest.Model(t).Path
		must(t, spoil(path))
		o := live.Options{Model: live.LoadModel(path)}
		if _, err := live.New(t.Context(), livetest.Sim(t, &o, 0), o); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

type closable struct {
	livetest.Log
	closed bool
}

func (c *closable) Close() error { c.closed = true; return nil }

func TestOutputThatFailsToOpenIsAFaultUntilItDoes(t *testing.T) {
	file := livetest.Model(t)
	for _, freed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var free atomic.Bool
			output := &closable{}
			port := live.Opener{Name: "port", Open: func() (live.Output, error) {
				if !free.Load() {
					return nil, errors.New("in use")
				}
				return output, nil
			}}
			if err := new(live.Options).Add(port); err == nil || err.Error() != "port: in use" {
				t.Errorf("with no recording at stake: %v", err)
			}
			o := live.Options{Model: file, Record: true, Duration: 9 * time.Second}
			must(t, o.Add(port))
			b := livetest.NewBench(t, o)
			if s := b.At(3.5); s.Verdict() != "fault: port: in use" || s.Recording.Seconds != 3 || b.State() != "open" {
				t.Errorf("%s, state %s, %v s recorded", s.Verdict(), b.State(), s.Recording.Seconds)
			}
			free.Store(freed)
			if s := b.At(7); freed == (s.Health == monitor.Fault) {
				t.Errorf("freed %v: %s", freed, s.Verdict())
			}
			err := b.Wait()
			if o.Close(); freed != (err == nil) || freed != output.closed || freed != (len(output.Lines()) > 20) {
				t.Errorf("freed %v: it ended with %v after %d decisions, closed %v", freed, err, len(output.Lines()), output.closed)
			}
		})
	}
}

func TestStatusTellsTheTruthDuringAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Record: true}, "unplug@2500ms+1h")
		s := b.At(12.5)
		if s.Lost < 9.9*livetest.Rate || s.Lost > 10*livetest.Rate || s.OutageSeconds < 9 || s.Recording.Seconds != 2 || s.Recording.FreeBytes <= 0 {
			t.Errorf("10 s into it: %d lost in %v s, and on the disk %+v", s.Lost, s.OutageSeconds, s.Recording)
		}
		if e := s.Electrodes[0]; e.Contact != "unknown" || e.Bands != nil {
			t.Errorf("an electrode is still described: %+v", e)
		}
		must(t, b.Stop())
		if later := b.At(60); later.Lost != s.Lost {
			t.Errorf("after the end the count went on to %d", later.Lost)
		}
	})
}

func TestLostSampleIsCountedAndMarkedButIsNoFault(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Model: file, Record: true, Duration: 9 * time.Second}, "stall@5s+10ms")
		for at := 4.0; at < 9; at += 0.02 {
			if s := b.At(at); s.Health == monitor.Fault || b.State() != "open" {
				t.Fatalf("at %.2f s: %s, state %s", at, s.Verdict(), b.State())
			}
		}
		must(t, b.Wait())
		gaps, lost := annotations(t, b.Folder, "BAD_ACQ_SKIP gap"), b.Status().Lost
		if lost < 1 || lost > 2 || len(gaps) != 1 || int64(gaps[0].Duration*livetest.Rate+0.5) != lost {
			t.Errorf("%d lost, marked as %v", lost, gaps)
		}
		checkNoHole(t, b.Log.Lines())
		same(t, "replay", replay(t, b.Folder, file.Model, b.Info()), b.Log.Lines())
	})
}

func TestDiskThatFailedToTheEndIsNotSaidToWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Record: true})
		b.At(1.5)
		must(t, os.Rename(b.Folder, b.Folder+".away"))
		must(t, os.WriteFile(b.Folder, nil, 0o600))
		b.At(5.5)
		if err, s := b.Stop(), b.Status().Recording; err == nil || s.On || s.Problem == "" || s.Seconds != 1 {
			t.Errorf("it ended with %v and %+v", err, s)
		}
	})
}

func TestEachRecordingHasItsOwnStartWearerAndModel(t *testing.T) {
	first, second := livetest.Model(t), livetest.Model(t, "awake", "dozing")
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Model: first})
		for i, code := range []string{"P 1", "P2"} {
			b.At(float64(100*i) + 10.5)
			began := time.Now()
			must(t, errors.Join(b.SetPatient(code), b.StartRecording()))
			if b.At(float64(100*i + 13)); b.SetPatient("other") == nil {
				t.Error("the wearer changed in mid-recording")
			}
			must(t, b.SetModel(second.Model, "second"))
			s := b.At(float64(100*i + 16))
			must(t, b.StopRecording())
			log, err := os.ReadFile(strings.TrimSuffix(s.Recording.File, "bdf") + "jsonl")
			must(t, err)
			code = strings.ReplaceAll(code, " ", "_")
			if !strings.HasPrefix(filepath.Base(s.Recording.File), began.Format("20060102-150405-")) || s.Patient != code ||
				strings.Count(string(log), `,"patient":"`+code+"\"}\n") != strings.Count(string(log), "\n") {
				t.Errorf("%s, begun at %v, is of %q and has the log\n%.900s", s.Recording.File, began, s.Patient, log)
			}
			if i > 0 {
				continue
			}
			models := annotations(t, s.Recording.File, live.ModelPrefix)
			if len(models) != 2 || models[0].Text != live.ModelPrefix+first.Model.ID()+" eyes.safetensors" ||
				models[1].Text != live.ModelPrefix+second.Model.ID()+" second" || models[1].Onset < 2.4 {
				t.Errorf("the models are noted as %v", models)
			}
		}
		must(t, b.SetModel(nil, ""))
		if s := b.At(120); s.Model != nil || s.Health != monitor.OK {
			t.Errorf("with the model taken away: %+v", s)
		}
	})
}

func TestBandPowersNeedNoModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{})
		alpha := func(from float64) (sum float32) {
			for at := from; at < from+5; at++ {
				b.At(at)
				b.Brief() // must not leave a reading without bands behind
				sum += b.Status().Electrodes[6].Bands["alpha"]
			}
			return sum
		}
		if open, closed := alpha(4), alpha(14); open <= 0 || closed < 5*open {
			t.Errorf("alpha at O1 is %v with open eyes and %v with closed", open, closed)
		}
	})
}

func TestRecordingSaysWhyItHasNoModel(t *testing.T) {
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Model: live.LoadModel(filepath.Join(folder, "absent")), Record: true, Duration: 2 * time.Second})
		err := b.Wait()
		notes := annotations(t, b.Folder, "spindle:no-model ")
		if err == nil || len(notes) != 1 || notes[0].Onset != 0 || !strings.Contains(notes[0].Text, "absent") || strings.Contains(notes[0].Text, folder) {
			t.Errorf("it ended with %v, and noted %v", err, notes)
		}
	})
}
