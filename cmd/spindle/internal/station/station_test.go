package station_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

// A setUp stands for a command line.
type setUp struct {
	folder, model, wearer, sensor string
	record, replay                bool
	faults                        []string
}

// A bench is a station on the simulated board, in a synctest bubble.
type bench struct {
	*station.Station
	t      *testing.T
	bench  *livetest.Bench
	Folder string
}

type renamed struct {
	device.Source
	name string
}

func (r renamed) Info() device.Info {
	info := r.Source.Info()
	info.Name = r.name
	return info
}

func start(t *testing.T, s setUp) *bench {
	b := &bench{Station: &station.Station{}, t: t}
	b.bench = livetest.NewBenchWith(t, func(ctx context.Context, source device.Source, o live.Options) (*live.Session, error) {
		o.Folder, o.Record, o.Recorder.Patient = cmp.Or(s.folder, o.Folder), s.record, s.wearer
		o.Recorder.FileDuration = 20 * time.Second
		if b.Folder = o.Folder; s.model != "" {
			o.Model = live.LoadModel(s.model)
		}
		wearer := source.(*livetest.Source).Wearer
		if s.sensor != "" {
			source = renamed{source, s.sensor}
		}
		err := b.Open(ctx, source, o, station.Options{
			Resume: true, Replay: s.replay, Cue: func(class string) { wearer.Cue(class) },
			Training: train.Options{Recipe: train.Recipe{Model: train.LinearSVM, Features: features.EEG, C: 1}, Folds: 3},
		})
		return b.Session, err
	}, live.Options{}, s.faults...)
	return b
}

func (b *bench) At(seconds float64) station.Status { b.bench.At(seconds); return b.Status() }
func (b *bench) Stop() error                       { return b.bench.Stop() }

func (b *bench) model(match func(station.Model) bool) station.Model {
	b.t.Helper()
	models := b.Models()
	at := slices.IndexFunc(models, match)
	if at < 0 {
		b.t.Fatalf("the models are %+v", models)
	}
	return models[at]
}

// upload adds a model whose first class has the given name.
func (b *bench) upload(name, class string) station.Model {
	b.t.Helper()
	var file bytes.Buffer
	_, err := livetest.Model(b.t, class, "closed").Model.WriteTo(&file)
	must(b.t, err)
	added, err := b.AddModel(name, &file)
	must(b.t, err)
	return added
}

// has checks the wearer's code and the first class of the model, a few seconds on.
func (b *bench) has(wearer, class string) {
	b.t.Helper()
	time.Sleep(3 * time.Second)
	synctest.Wait()
	s, got := b.Status(), ""
	if s.Model != nil {
		got = s.Model.Classes[0]
	}
	if s.Patient != wearer || got != class {
		b.t.Errorf("the wearer is %q and the model %q; want %q and %q", s.Patient, got, wearer, class)
	}
}

func annotations(t *testing.T, folder string) []dataset.Event {
	t.Helper()
	source, err := files.Open(folder, files.Options{})
	must(t, err)
	defer source.Close()
	return slices.DeleteFunc(slices.Clone(source.Annotations()), func(a dataset.Event) bool { return !a.IsLabel() })
}

func TestSameCommandLineResumesTheModelLastInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, given := t.TempDir(), livetest.Model(t, "given", "closed").Path
		restart := func(s setUp, wearer, class string) {
			t.Helper()
			s.folder = folder
			b := start(t, s)
			b.has(wearer, class)
			must(t, b.Stop())
		}
		b := start(t, setUp{folder: folder, model: given, wearer: "P01"})
		must(t, b.UseModel(b.upload("mine", "chosen").ID))
		must(t, b.Stop())

		restart(setUp{model: given, wearer: "P01"}, "P01", "chosen")
		restart(setUp{model: given, wearer: "P02"}, "P02", "given")
		restart(setUp{model: given, wearer: "P01", sensor: "cyton"}, "P01", "given")
		restart(setUp{wearer: "P01"}, "P01", "")
		restart(setUp{model: given, wearer: "P01"}, "P01", "chosen")
		must(t, os.Rename(livetest.Model(t, "newer", "closed").Path, given))
		restart(setUp{model: given, wearer: "P01"}, "P01", "newer")

		stored, err := filepath.Glob(filepath.Join(folder, ".station-*.json"))
		must(t, err)
		must(t, os.WriteFile(stored[0], []byte("{half"), 0o600))
		restart(setUp{model: given, wearer: "P01"}, "P01", "newer")
	})
}

func TestEachWearerHasTheirOwnModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{})
		must(t, b.UseModel(b.upload("a", "first").ID))
		must(t, b.SetWearer(" P01 "))
		b.has("P01", "first")
		must(t, b.SetWearer("P02"))
		b.has("P02", "")
		must(t, b.UseModel(b.upload("b", "second").ID))
		must(t, b.SetWearer(""))
		b.has("", "")
		must(t, b.SetWearer("P01"))
		b.has("P01", "first")
		must(t, b.Stop())

		b = start(t, setUp{folder: b.Folder, record: true})
		b.has("P01", "first")
		must(t, b.Stop())
		if recordings, err := b.Recordings(); err != nil || recordings[0].Wearer != "P01" {
			t.Errorf("the recordings are %+v, %v", recordings, err)
		}
		// A code that is given wins, and the one from before does not come back after it.
		b = start(t, setUp{folder: b.Folder, wearer: "P02"})
		b.has("P02", "second")
		must(t, b.Stop())
		start(t, setUp{folder: b.Folder}).has("", "")
	})
}

func TestOnlyAModelThatMayBeGuessingIsAtChance(t *testing.T) {
	for name, c := range map[string]struct {
		validation model.Validation
		want       bool
	}{
		"a detector of a rare class": {model.Validation{Accuracy: 0.69, Interval: [2]float64{0.64, 0.73}, BalancedAccuracy: 0.69, Chance: 0.8}, false},
		"one that never fires":       {model.Validation{Accuracy: 0.8, Interval: [2]float64{0.76, 0.84}, BalancedAccuracy: 0.5, Chance: 0.8}, true},
		"one with few trials":        {model.Validation{Accuracy: 0.7, Interval: [2]float64{0.45, 0.9}, BalancedAccuracy: 0.7, Chance: 0.5}, true},
		"a regression":               {model.Validation{Errors: &eval.Errors{MAE: 6, ConstantMAE: 14}}, false},
		"one behind the mean":        {model.Validation{Errors: &eval.Errors{MAE: 15, ConstantMAE: 14}}, true},
	} {
		if got := station.AtChance(&model.Model{Classes: []string{"a", "b"}, Validation: &c.validation}); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestRecordingsAreListedByTheirOwnStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, setUp{})
		for _, span := range [][2]float64{{5, 10}, {30, 60}} {
			b.At(span[0])
			must(t, b.StartRecording())
			b.At(span[1])
			must(t, b.StopRecording())
		}
		b.At(70)
		must(t, b.StartRecording())
		b.At(75)
		recordings, err := b.Recordings()
		if err != nil || len(recordings) != 4 {
			t.Fatalf("%+v, %v", recordings, err)
		}
		for i, want := range [][2]float64{{70, 5}, {50, 10}, {30, 20}, {5, 5}} {
			r, near := recordings[i], func(got, want float64) bool { return got >= want-1 && got <= want+1 }
			file, err := os.Stat(filepath.Join(b.Folder, r.Name))
			must(t, err)
			if !near(r.Start.Sub(b.bench.Began).Seconds(), want[0]) || !near(r.Seconds, want[1]) || r.Bytes != file.Size() || r.Growing != (i == 0) {
				t.Errorf("got %+v, want %v s from %v s", r, want[1], want[0])
			}
		}
		if paths, err := b.RunFiles(recordings[1].Name); err != nil || len(paths) != 2 || filepath.Base(paths[0]) != recordings[2].Name {
			t.Errorf("the second run is %v, %v", paths, err)
		}
	})
}

func TestNamesNeverLeadOutOfTheFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outside := t.TempDir()
		b := start(t, setUp{folder: filepath.Join(outside, "nights")})
		var names []string
		for i, name := range []string{"../up.safetensors", "up", ".station.json", "", "<b>\x00" + strings.Repeat("脳", 200)} {
			names = append(names, b.upload(name, strings.Repeat("x", i+1)).Name)
		}
		want := []string{"up", "up-2", "station.json", "model", "b-" + strings.Repeat("脳", 47)}
		for i, name := range names {
			if _, err := os.Stat(filepath.Join(b.Folder, name)); err != nil || name != want[i]+".safetensors" {
				t.Errorf("stored as %s: %v", name, err)
			}
		}
		if again := b.upload("other", "x"); again.Name != names[0] {
			t.Errorf("a second copy was stored as %s", again.Name)
		}

		for _, name := range []string{"secret.bdf", "nights/.hidden.bdf", "nights/notes.txt"} {
			must(t, os.WriteFile(filepath.Join(outside, name), nil, 0o600))
		}
		must(t, os.Symlink("../secret.bdf", filepath.Join(b.Folder, "link.bdf")))
		for _, name := range []string{"../secret.bdf", filepath.Join(outside, "secret.bdf"), "link.bdf", ".hidden.bdf", "notes.txt", "none.bdf", ""} {
			_, openErr := b.OpenRecording(name)
			if _, err := b.RunFiles(name); !errors.Is(err, station.ErrNotStored) || !errors.Is(openErr, station.ErrNotStored) {
				t.Errorf("%s: %v and %v", name, openErr, err)
			}
		}
	})
}
