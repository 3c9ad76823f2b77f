package files_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/recorder"
)

func TestBadIsAPrefixAndAlsoAWord(t *testing.T) {
	for _, test := range []struct{ name, rows, named, want string }{
		{"a marker among markers", "0 0 calm;2 0 bad_mood;4 0 calm", "", "[bad_mood calm] []"},
		{"a stretch between stretches", "0 2 calm;2 3 bad_mood", "", "[bad_mood calm] []"},
		{"a trial among trials", "0 2 calm;3 2 Bad_mood;6 2 calm", "", "[Bad_mood calm] []"},
		{"a stretch over a trial", "0 2 calm;3 2 calm;1 2 bad_blink", "", "[calm] [{1 2 BAD_blink}]"},
		{"a stretch between trials", "0 2 calm;2.5 0.3 bad_blink;3 2 calm", "", "[calm] [{2.5 0.3 BAD_blink}]"},
		{"a stretch among markers", "0 0 calm;1 2 bad_blink", "", "[calm] [{1 2 BAD_blink}]"},
		{"an instant in a trial", "0 4 calm;1 0 bad_pop", "", "[calm] [{1 0 BAD_pop}]"},
		{"a stretch that is named", "0 0 calm;1 2 bad_mood", "bad_mood", "[bad_mood] []"},
		{"the prefix itself", "0 2 calm;2 2 BAD_mood", "", "[calm] [{2 2 BAD_mood}]"},
	} {
		events := strings.NewReplacer(" ", "\t", ";", "\n").Replace("onset duration trial_type;" + test.rows + ";")
		var opts files.Options
		if test.named != "" {
			opts.Class = []files.Class{{Name: test.named, Labels: []string{test.named}}}
		}
		set, err := files.LoadSet(t.Context(), []string{folder(t, "a.edf", edfOf("", wave{name: "Cz"}), "a_events.tsv", events)}, opts)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(set.Classes, set.Recordings[0].Bad); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestABadMarkerGivesNothingToTheClassBefore(t *testing.T) {
	events := "onset\ttrial_type\n0\tCALM\n2\tBAD_MOOD\n4\tGLAD\n"
	var assumed string
	set, err := files.LoadSet(t.Context(), []string{folder(t, "a.edf", edfOf("", wave{name: "Cz"}), "a_events.tsv", events)},
		files.Options{Assume: func(line string) { assumed += line }})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, []any{set.Classes, set.Recordings[0].Spans[0].End, strings.Contains(assumed, "BAD_MOOD")}, "[[CALM GLAD] 2 true]")
}

func TestNoneTakesATablesMarkersAway(t *testing.T) {
	for _, text := range []string{
		"time,O1,marker\n0,1.5,0\n0.01,2.5,7\n0.02,3.5,0\n",
		"time,O1,annotation_text,annotation_onset\n0,1.5,,\n0.01,2.5,7,0.01\n0.02,3.5,,\n",
	} {
		path := folder(t, "a.csv", text)
		expect(t, describe(t, path, files.Options{}).Signal.Events, "[{0.01 0 7}]")
		file := describe(t, path, files.Options{LabelColumn: "none"})
		expect(t, []any{file.Signal.Events, file.Signal.Info.Names()}, "[[] [O1]]")
	}
	expect(t, describe(t, folder(t, "a.txt", "1.5\n7\n-3\n"), files.Options{Rate: 100}).Assumed, "[]")
}

// recordRun records ten seconds in files of four, with a marker in each, and returns their paths.
func recordRun(t *testing.T) []string {
	source := recorder.Prepare(t.Context(), open(t, folder(t, "a.edf", edfOf("", wave{name: "Cz"})), files.Options{}))
	root := t.TempDir()
	r, err := recorder.New(root, source.Info(), recorder.Options{FileDuration: 4 * time.Second, Wait: true})
	if err != nil {
		t.Fatal(err)
	}
	block := device.NewBlock(1, 32)
	for source.Read(t.Context(), block) == nil {
		if r.Write(block); block.Index%256 == 64 {
			r.Annotate(dataset.Event{Onset: float64(block.Index) / 64, Text: "live"})
		}
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(root, "*.bdf"))
	return files.Runs(paths)[0]
}

func write(t *testing.T, path, content string) {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestEventsBesideARunCorrectItsLabels(t *testing.T) {
	for _, test := range []struct {
		// part is -1 for the folder's events.tsv.
		part       int
		rows, want string
	}{
		{1, "2\t0\tfixed\n", "[{1 0 live} {6 0 fixed} {9 0 live}]"},
		{0, "2\t0\tfixed\n", "[{2 0 fixed} {5 0 live} {9 0 live}]"},
		{0, "2\t0\tfixed\n7\t0\tlater\n", "[{2 0 fixed} {7 0 later}]"},
		{-1, "6\t1\tfixed\n", "[{6 1 fixed}]"},
	} {
		parts := recordRun(t)
		root := filepath.Dir(parts[0])
		sidecar := filepath.Join(root, "events.tsv")
		if test.part >= 0 {
			sidecar = strings.TrimSuffix(parts[test.part], ".bdf") + "_events.tsv"
		}
		write(t, sidecar, "onset\tduration\ttrial_type\n"+test.rows)
		set, err := files.LoadSet(t.Context(), []string{root}, files.Options{})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, set.Recordings[0].Markers, test.want)
	}
}

func TestACopyOfARotatedFileIsReadOnce(t *testing.T) {
	parts := recordRun(t)
	root := filepath.Dir(parts[0])
	content, _ := os.ReadFile(parts[1])
	write(t, filepath.Join(root, "0 copies", "whole.bdf"), string(content))
	write(t, filepath.Join(root, "0 copies", "early.bdf"), string(content[:len(content)-100]))
	var warnings string
	set, err := files.LoadSet(t.Context(), []string{root}, files.Options{Unlabelled: true, Warn: func(note string) { warnings += note }})
	if err != nil {
		t.Fatal(err)
	}
	frames := 0
	err = set.Recordings[0].Play(t.Context(), func(c dataset.Chunk) error { frames += len(c.Samples); return nil })
	if err != nil || len(set.Recordings) != 1 || frames != 640 || !strings.Contains(warnings, "is a copy") {
		t.Errorf("%d recordings, %d frames, %v, %q", len(set.Recordings), frames, err, warnings)
	}
}

func TestBackgroundLeavesOutWhatWasNotScored(t *testing.T) {
	root := folder(t, "a.edf", edfOf("", wave{name: "Cz"}), "a_events.tsv", "onset\tduration\ttrial_type\n1\t1\trest\n3\t1\tsz\n3.5\t1.5\tsz\n6\t1\tSleep stage ?\n")
	set, err := files.LoadSet(t.Context(), []string{root}, files.Options{Background: "rest"})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprint(set.Classes, set.Recordings[0].Spans), "[rest sz] [{0 3 0 0} {3 4 1 0} {3.5 5 1 0} {5 6 0 0} {7 +Inf 0 0}]")
}

func ExampleLoadSet() {
	set, err := files.LoadSet(context.Background(), []string{"testdata/blink.csv"}, files.Options{Epoch: dataset.Epoch{End: 0.5}})
	if err != nil {
		fmt.Println(err)
		return
	}
	// train.Fit takes the set as it is.
	recording := set.Recordings[0]
	fmt.Println(set.Classes, recording.Layout.Names, recording.Spans[0].Start, recording.Spans[0].End)
	// Output: [blink] [Fp1 Fp2] 0.004 0.504
}

func TestAHypnogramThatStartsLaterIsMovedOntoTheRecordingsClock(t *testing.T) {
	recording := edfOf("", wave{name: "Cz"})
	later := strings.Replace(edfOf("", wave{name: "Marker", at: func(i int) int { return i / 320 }}), "10.11.12", "10.11.14", 1)
	expect(t, describe(t, folder(t, "SC4001E0-PSG.edf", recording, "SC4001EC-Hypnogram.edf", later), files.Options{}).Signal.Events, "[{7 0 1}]")
}

func TestTextPlaysFromMemoryAsFromItsFile(t *testing.T) {
	set, err := files.LoadSet(t.Context(), []string{"testdata/blink.csv"}, files.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		var played []any
		err := set.Recordings[0].Play(t.Context(), func(c dataset.Chunk) error { played = append(played, c.Index, fmt.Sprint(c.Samples)); return nil })
		expect(t, append(played, err), "[0 [1.5 2 80 75] 3 [40 38] <nil>]")
	}
}

func TestADamagedPartDoesNotTakeItsRunWithIt(t *testing.T) {
	parts := recordRun(t)
	if err := os.Truncate(parts[2], 300); err != nil {
		t.Fatal(err)
	}
	expect(t, files.Runs(parts), fmt.Sprint([][]string{parts[:2], parts[2:]}))
}

func TestWhatWasAssumedIsSaidInAFewLines(t *testing.T) {
	pairs := []string{"all.edf", edfOf("", named("Cz")...)}
	for i := range 12 {
		pairs = append(pairs, fmt.Sprint(i, ".edf"), edfOf("", named(fmt.Sprint("Cz,ECG ", i))...))
	}
	var lines []string
	if _, err := files.LoadSet(t.Context(), []string{folder(t, pairs...)}, files.Options{Assume: func(line string) { lines = append(lines, line) }}); err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprintf("%q", slices.Delete(lines, 2, 9)), `["channels: Cz (labelled as EEG) (in 12 of 13 files)" "left out: ECG 0 (not known as EEG) (in 1 of 13 files)" `+
		`"labels: the name of the folder" "4 more things, of fewer files"]`)
}
