package files_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/recorder"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

const signal = "Fp1,O2,marker\n1,2,9\n3,4,0\n5,6,0\n"

// folder writes files, given as name and content in turn.
func folder(t testing.TB, pairs ...string) string {
	root := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		if err := os.WriteFile(filepath.Join(root, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func open(t testing.TB, path string, opts files.Options) *files.Source {
	t.Helper()
	source, err := files.Open(path, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { source.Close() })
	return source
}

func asEDF(t testing.TB, annotations ...dataset.Event) string {
	path := folder(t, "a.csv", signal)
	var content bytes.Buffer
	reopen := func() (device.Source, error) { return files.Open(path, files.Options{Rate: 100}) }
	if _, err := edf.Write(t.Context(), &content, reopen, annotations, edf.BDF); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestLabelsBesideARecording(t *testing.T) {
	const events = "onset\tduration\ttrial_type\tvalue\n0.5\tn/a\tgo\t1\n0\t0.25\tn/a\t2.0\nn/a\t1\tlost\t3\n"
	const summary = "File Name: chb01_02.csv\nSeizure Start Time: 1 seconds\nSeizure End Time: 2 seconds\n\n" +
		"File Name: chb01_03.csv\nFile Start Time: 24:21:32\nSeizure 1 Start Time: 417 seconds\nSeizure 1 End Time:  532 seconds\n"
	for _, test := range []struct{ name, sidecar, content, want string }{
		{"sub-1_task-x_eeg.csv", "sub-1_task-x_events.tsv", events, "[{0 0.25 2} {0.5 0 go}]"},
		{"a.csv", "events.tsv", events, "[{0 0.25 2} {0.5 0 go}]"},
		{"sub-1_task-x_eeg.csv", "sub-1_task-y_events.tsv", events, "[{0 0 9}]"},
		{"chb01_03.csv", "chb01-summary.txt", summary, "[{0 417 background} {417 115 seizure} {532 0 background}]"},
		{"SC4001E0-PSG.csv", "SC4001EC-Hypnogram.edf", asEDF(t, dataset.Event{Duration: 30, Text: "W"}), "[{0 30 W}]"},
		{"SC4002E0-PSG.csv", "SC4001EC-Hypnogram.edf", asEDF(t, dataset.Event{Duration: 30, Text: "W"}), "[{0 0 9}]"},
	} {
		root := folder(t, test.name, signal, test.sidecar, test.content, "README.txt", "1 2 3\n")
		if got := fmt.Sprint(open(t, root, files.Options{Rate: 100}).Annotations()); got != test.want {
			t.Errorf("%s beside %s gives %s, want %s", test.sidecar, test.name, got, test.want)
		}
	}
}

func TestLabelsAreHeldAgainstTheRecordingsTimes(t *testing.T) {
	for onset, want := range map[string]string{"900.25": "[{0.25 0 go}]", "0.25": "[{0.25 0 go}]", "64": "100% of its events begin after"} {
		root := folder(t, "a.csv", "time (s),Cz\n900,1\n900.25,5\n900.5,2\n", "a_events.tsv", "time\tlabel\n"+onset+"\tgo\n")
		var warned string
		events := open(t, root, files.Options{Warn: func(note string) { warned += note }}).Annotations()
		if got := fmt.Sprint(warned, events); !strings.Contains(got, want) || (warned == "") != (want[0] == '[') {
			t.Errorf("a label at %s gives %s", onset, got)
		}
	}
}

func TestLabelsBesideATable(t *testing.T) {
	const images, labels = "\x00\x00\x08\x02\x00\x00\x00\x02\x00\x00\x00\x01ab", "\x00\x00\x08\x01\x00\x00\x00\x02\x1a\x01"
	for _, names := range [][3]string{
		{"train-images-idx3-ubyte", "train-labels-idx1-ubyte", labels},
		{"X_test.npy", "y_test.npy", labels},
		{"a.npy", "a.labels.txt", "26\n1\n"},
	} {
		root := folder(t, names[0], images, names[1], names[2])
		file, err := files.Describe(t.Context(), root, files.Options{})
		if err != nil || !slices.Equal(file.Matrix.Classes, []string{"26", "1"}) {
			t.Errorf("%q gives %v", names[:2], err)
		}
	}
}

func TestGzippedEDF(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, asEDF(t))
	w.Close()
	source := open(t, folder(t, "a.dat", packed.String()), files.Options{Channels: []string{"eeg o2-ref"}})
	if got := fmt.Sprintf("%.2f", sourcetest.Collect(t, source, 0, 8).Samples); got != "[2.00 4.00 6.00]" {
		t.Errorf("got %s", got)
	}
}

func TestRotatedFilesAreOneRecording(t *testing.T) {
	var text strings.Builder
	for i := range 350 {
		fmt.Fprintln(&text, i%50)
	}
	source := recorder.Prepare(t.Context(), open(t, folder(t, "a.txt", text.String()), files.Options{Rate: 100}))
	root := t.TempDir()
	r, err := recorder.New(root, source.Info(), recorder.Options{FileDuration: 1e9, Wait: true})
	if err != nil {
		t.Fatal(err)
	}
	err = device.Play(t.Context(), source, func(b *device.Block) error { r.Write(b); return nil })
	if err != nil || r.Close() != nil {
		t.Fatal(err, r.Status().Err)
	}
	paths, _ := files.List(root)
	slices.Reverse(paths)
	if runs := files.Runs(paths); len(runs) != 1 || len(runs[0]) != 4 {
		t.Fatalf("got the runs %q", runs)
	}
	if got := sourcetest.Collect(t, open(t, root, files.Options{}), 0, 64); len(got.Indexes) != 350 || got.Gaps != nil {
		t.Errorf("got %d frames, with the gaps %v", len(got.Indexes), got.Gaps)
	}
}

func ExampleOpen() {
	source, err := files.Open("testdata/blink.csv", files.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer source.Close()
	fmt.Println(source.Info().Rate, source.Info().Names(), source.Annotations())
	_ = device.Play(context.Background(), source, func(b *device.Block) error {
		fmt.Println("frame", b.Index, b.Samples)
		return nil
	})
	// Output:
	// 250 [Fp1 Fp2] [{0.004 0 blink}]
	// frame 0 [1.5 2 80 75]
	// frame 3 [40 38]
}

func TestBadStretchesAndSeamsOutliveNewLabels(t *testing.T) {
	own := asEDF(t, dataset.Event{Text: "old"}, dataset.Event{Onset: 1, Duration: 1, Text: "bad_blink"},
		dataset.Event{Onset: 2, Text: "BAD boundary"}, dataset.Event{Onset: 2, Text: "EDGE boundary"})
	root := folder(t, "a.bdf", own, "a_events.tsv", "onset\tduration\ttrial_type\n0\t3\tnew\n")
	got := slices.DeleteFunc(open(t, root, files.Options{}).Annotations(), edf.IsMark)
	if want := "[{0 3 new} {1 1 BAD_blink} {2 0 BAD boundary} {2 0 EDGE boundary}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestCountersAndMotionInEDFAreNotEEG(t *testing.T) {
	root := folder(t, "a.csv", "COUNTER (uV),AF3,O1,RAW_CQ (uV),GYROX (uV)\n0,1,2,3,4\n1,5,6,7,8\n")
	var content bytes.Buffer
	reopen := func() (device.Source, error) { return files.Open(root, files.Options{Rate: 128}) }
	if _, err := edf.Write(t.Context(), &content, reopen, nil, edf.EDF); err != nil {
		t.Fatal(err)
	}
	if got := open(t, folder(t, "a.edf", content.String()), files.Options{}).Info().Names(); !slices.Equal(got, []string{"AF3", "O1"}) {
		t.Errorf("got the channels %q", got)
	}
}

func TestProgressFollowsTheFile(t *testing.T) {
	for _, content := range []string{signal, asEDF(t)} {
		var furthest, size int64
		opts := files.Options{Rate: 100, Progress: func(done, total int64) { furthest, size = max(furthest, done), total }}
		sourcetest.Collect(t, open(t, folder(t, "a", content), opts), 0, 8)
		if size != int64(len(content)) || furthest == 0 || furthest > size {
			t.Errorf("reached %d of %d bytes, in a file of %d", furthest, size, len(content))
		}
	}
}
