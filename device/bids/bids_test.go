package bids

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
	"github.com/spindle-eeg/spindle/device/recorder"
)

const rate = 100

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record makes a run of several files from a first frame on, with a gap of half a second
// after 2 s, and an electrode that is then off. Frame i has the sample i µV.
func record(t *testing.T, folder, wearer string, first int64, markers ...dataset.Event) {
	t.Helper()
	scale := device.Scale{MinCount: -8000000, MaxCount: 8000000, Min: -8000000, Max: 8000000}
	info := device.Info{Rate: rate, Start: time.Date(2026, 3, 2, 23, 0, 0, 0, time.FixedZone("", 3600)), Channels: []device.Channel{
		{Name: "O1", Scale: scale}, {Name: "Électrode occipitale droite", Scale: scale}, {Name: "Temp", Kind: dataset.Other, Unit: "degC", Scale: scale},
	}}
	r, err := recorder.New(folder, info, recorder.Options{Patient: wearer, FileDuration: 3 * time.Second})
	check(t, err)
	for _, e := range markers {
		r.Annotate(e)
	}
	for i, frames := range []int{200, 480} {
		b := device.NewBlock(3, frames)
		b.Reset(first + int64(250*i))
		b.Lost, b.Cause, b.LeadOff = int64(50*i), "unplugged", uint64(2*i)
		_, counts := b.Grow(frames)
		for j := range counts {
			counts[j] = int32(b.Index) + int32(j/3)
		}
		r.Write(b)
	}
	check(t, r.Close())
}

func add(t *testing.T, root, folder string, force bool) (runs []Run, warnings string) {
	t.Helper()
	runs, err := Add(t.Context(), root, folder, Options{files.Options{Warn: func(w string) { warnings += w + "\n" }}, force})
	check(t, err)
	return runs, warnings
}

func contents(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(text)
}

func put(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

var awkward = []dataset.Event{
	{Onset: 0.5, Text: `闭眼, "eyes"; shut`}, {Onset: 1, Duration: 0.25, Text: "BAD_blink"}, {Onset: 3.01, Duration: 2, Text: "=1+1"}, {Onset: 6, Text: "a\tb"},
}

func TestTrainingSetComesBackTheSame(t *testing.T) {
	describe := func(folder string) (all []any) {
		set, err := files.LoadSet(t.Context(), []string{folder}, files.Options{Channels: []string{"1-2"}})
		check(t, err)
		var groups []string
		for _, r := range set.Recordings {
			var frames []string
			groups = append(groups, r.Group)
			check(t, r.Play(t.Context(), func(c dataset.Chunk) error {
				for i, v := range c.Samples {
					frames = append(frames, fmt.Sprint(c.Index+int64(i/2), v, c.LeadOff))
				}
				return nil
			}))
			all = append(all, fmt.Sprint(set.Classes, r.Layout.Names, r.Spans, slices.Compact(r.Bad), slices.Index(groups, r.Group)), frames)
		}
		return all
	}
	marked, sorted := t.TempDir(), t.TempDir()
	record(t, marked, "P1", 0, append(slices.Clone(awkward), dataset.Event{Onset: 7, Text: `"so" quiet`})...)
	record(t, filepath.Join(sorted, "closed"), "P1", 0)
	record(t, filepath.Join(sorted, "open"), "P1", 0)
	// Neither their files nor their subjects' labels sort as these wearers' codes do.
	several := t.TempDir()
	for i, wearer := range []string{"李四", "", "b-2", "张三", "b10", "", "李四"} {
		record(t, filepath.Join(several, fmt.Sprint(i)), wearer, 0, dataset.Event{Text: fmt.Sprint("class ", i)})
	}
	for _, folder := range []string{marked, sorted, several} {
		root := t.TempDir()
		add(t, root, folder, false)
		if got, want := describe(root), describe(folder); !reflect.DeepEqual(got, want) {
			t.Errorf("%s comes back otherwise: first %v, want %v", folder, got[0], want[0])
		}
	}
}

func TestWhatWasNotTakenForEEGIsNotCalledSo(t *testing.T) {
	folder, root := t.TempDir(), t.TempDir()
	put(t, filepath.Join(folder, "a.csv"), "Cz,X1\n1.5,2.5\n7,-3\n")
	var content strings.Builder
	open := func() (device.Source, error) { return files.Open(folder, files.Options{Rate: 2}) }
	_, err := edf.Write(t.Context(), &content, open, nil, edf.EDF)
	check(t, err)
	clinical := filepath.Join(t.TempDir(), "a.edf")
	put(t, clinical, strings.Replace(content.String(), "Spindle", "Another", 1))
	runs, _ := add(t, root, clinical, false)
	source, err := files.Open(runs[0].Path, files.Options{})
	check(t, err)
	defer source.Close()
	channels := contents(t, strings.Replace(runs[0].Path, "_eeg.bdf", "_channels.tsv", 1))
	if names := source.Info().Names(); !slices.Equal(names, []string{"Cz"}) || !strings.Contains(channels, "X1\tMISC") {
		t.Errorf("the default channels are %q, of\n%s", names, channels)
	}
}

func TestOthersReadIt(t *testing.T) {
	if testing.Short() {
		t.Skip("needs other programs")
	}
	folder, root := t.TempDir(), filepath.Join(t.TempDir(), "study")
	record(t, folder, "P-1", 0, awkward...)
	record(t, folder, "", 3600*rate, dataset.Event{Onset: 3601, Text: recorder.ClockPrefix + "2027-05-06T08:00:01.000+02:00"})
	add(t, root, folder, false)
	record(t, folder, "P-1", 0)
	add(t, root, folder, false)
	t.Run("bids-validator", func(t *testing.T) {
		t.Parallel()
		if out := testenv.Run(t, testenv.Program(t, "bids-validator"), "--ignoreWarnings", root); !strings.Contains(string(out), "BIDS compatible") {
			t.Errorf("%s", out)
		}
	})
	t.Run("mne-bids", func(t *testing.T) {
		t.Parallel()
		var found map[string]struct {
			Start      time.Time
			Types, Bad []string
			Microvolts []float64
			Events     []dataset.Event
		}
		check(t, json.Unmarshal(testenv.Run(t, testenv.Program(t, "python3-bids"), "testdata/read.py", root), &found))
		first, late := found["sub-P1_task-recording_run-001_eeg.bdf"], found["sub-unknown_task-recording_run-001_eeg.bdf"]
		if len(found) != 3 || len(first.Microvolts) != 800 || len(late.Microvolts) != 800 {
			t.Fatalf("%d recordings, of %d and %d samples", len(found), len(first.Microvolts), len(late.Microvolts))
		}
		edftest.SameAnnotations(t, "mne-bids", first.Events, []dataset.Event{
			awkward[0], awkward[1], {Onset: 2, Duration: 0.5, Text: edf.GapPrefix + " gap: unplugged"},
			{Onset: 3.01, Duration: 2, Text: "'=1+1"}, {Onset: 6, Text: "a b"}, {Onset: 7.3, Duration: 0.7, Text: edf.GapPrefix + " padding"},
		})
		got := fmt.Sprint(first.Types, len(first.Bad), math.Round(first.Microvolts[700]), math.Round(late.Microvolts[1]), first.Start.UTC(), late.Start.UTC())
		if want := "[eeg eeg misc] 1 700 360001 2026-03-02 22:00:00 +0000 UTC 2027-05-06 06:00:00 +0000 UTC"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestAddingKeepsWhatIsThere(t *testing.T) {
	folder, root := t.TempDir(), t.TempDir()
	const participants = "\ufeffage\tparticipant_id\r\n31\tsub-P1"
	put(t, filepath.Join(root, description), `{"Name": "Mine"}`)
	put(t, filepath.Join(root, "participants.tsv"), participants)
	put(t, filepath.Join(root, "sub-P1", "eeg", "sub-P1_task-recording_run-7_eeg.edf"), "theirs")
	record(t, folder, "P1", 0, awkward...)
	last := filepath.Join(folder, glob(folder, "*-0003.bdf")[0])
	check(t, os.Rename(last, last+"~"))
	runs, _ := add(t, root, folder, false)
	if name := filepath.Base(runs[0].Path); name != "sub-P1_task-recording_run-008_eeg.bdf" {
		t.Fatal(name)
	}
	if !strings.Contains(contents(t, runs[0].Path), "spindle:cut") {
		t.Error("a run without its last file does not say so")
	}

	renamed := strings.Replace(runs[0].Path, "task-recording", "task-sleep", 1)
	corrected := strings.Replace(renamed, "_eeg.bdf", "_events.tsv", 1)
	check(t, os.Rename(runs[0].Path, renamed))
	put(t, corrected, "corrected")
	check(t, os.Rename(last+"~", last))
	record(t, folder, "p-1", 0)
	runs, warnings := add(t, root, folder, false)
	slices.SortFunc(runs, func(a, b Run) int { return strings.Compare(a.Path, b.Path) })
	if runs[0].Path != renamed || runs[0].Written || !runs[1].Written || !strings.Contains(warnings, "has grown") {
		t.Errorf("%+v, with the warnings %s", runs, warnings)
	}
	other := filepath.Base(filepath.Dir(filepath.Dir(runs[1].Path)))
	if got := contents(t, root, "participants.tsv"); got != participants+"\r\nn/a\t"+other+"\r\n" || strings.EqualFold(other, "sub-P1") {
		t.Errorf("the participants are %q", got)
	}
	if !strings.Contains(warnings, `the wearer "p-1" is `+other) {
		t.Errorf("nothing says who %s is: %s", other, warnings)
	}
	if contents(t, corrected) != "corrected" || contents(t, root, description) != `{"Name": "Mine"}` {
		t.Error("a file of the user's was written over")
	}
	if scans := contents(t, root, "sub-P1", "sub-P1_scans.tsv"); !strings.Contains(scans, "run-7_eeg.edf\tn/a\n") {
		t.Errorf("the scans are %q", scans)
	}
	if add(t, root, folder, true); !strings.Contains(contents(t, corrected), "a b") {
		t.Error("Force did not write the rest of the run")
	}
}

func TestADataSetWithSessionsGetsOne(t *testing.T) {
	folder, root := t.TempDir(), t.TempDir()
	put(t, filepath.Join(root, description), "{}")
	put(t, filepath.Join(root, "sub-A", "ses-1", "eeg", "sub-A_ses-1_task-rest_eeg.edf"), "theirs")
	record(t, folder, "sub-B", 0)
	add(t, root, folder, false)
	if scans := contents(t, root, "sub-B", "ses-20260302", "sub-B_ses-20260302_scans.tsv"); !strings.Contains(scans, "eeg/sub-B_ses-20260302_task-recording_run-001_eeg.bdf") {
		t.Errorf("the scans are %q", scans)
	}
}

func TestBadInput(t *testing.T) {
	folder, occupied := t.TempDir(), t.TempDir()
	root := filepath.Join(folder, "study")
	put(t, filepath.Join(occupied, "thesis.md"), "Chapter 1")
	if _, err := Add(t.Context(), root, folder, Options{}); err == nil || exists(root) {
		t.Errorf("an empty folder gave %v", err)
	}
	record(t, folder, "P1", 0)
	if _, err := Add(t.Context(), occupied, folder, Options{}); err == nil || len(glob(occupied, "*")) != 1 {
		t.Errorf("a folder of other things gave %v", err)
	}
	put(t, filepath.Join(folder, "broken.bdf"), "0       not a header")
	for range 2 { // the second time, the data set lies in the folder
		if runs, err := Add(t.Context(), root, folder, Options{}); len(runs) != 1 || err == nil || !strings.Contains(err.Error(), "broken.bdf") {
			t.Errorf("a broken file gave %v and %v", runs, err)
		}
	}
}

func TestARecordingThatBeganLateStartsWithinASecond(t *testing.T) {
	folder, root := t.TempDir(), t.TempDir()
	record(t, folder, "P1", 3600*rate+30, dataset.Event{Onset: 3601, Text: "go"})
	runs, _ := add(t, root, folder, false)
	events := contents(t, strings.Replace(runs[0].Path, "_eeg.bdf", "_events.tsv", 1))
	if !strings.Contains(events, "\n0\t0.3\t"+edf.GapPrefix) || !strings.Contains(events, "\n1\t0\tgo\n") {
		t.Errorf("the events are\n%s", events)
	}
}

func TestAnInterruptedRunKeepsItsNumber(t *testing.T) {
	folder, root := t.TempDir(), t.TempDir()
	record(t, folder, "P1", 0)
	before, _ := add(t, root, folder, false)
	check(t, os.Remove(before[0].Path))
	if after, _ := add(t, root, folder, false); !reflect.DeepEqual(after, before) {
		t.Errorf("got %v, want %v", after, before)
	}
}
