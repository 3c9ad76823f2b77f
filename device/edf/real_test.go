package edf_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
)

func realFiles(t *testing.T, folders ...string) (paths []string) {
	if testing.Short() {
		t.Skip("it reads every real file")
	}
	for _, folder := range folders {
		found, _ := filepath.Glob(testenv.Data(t, folder, "*.[eEb][dD][fF]"))
		if len(found) == 0 {
			t.Fatalf("no files in %s", folder)
		}
		paths = append(paths, found...)
	}
	return paths
}

func openPath(t testing.TB, path string) *edf.File {
	t.Helper()
	f, err := edf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func TestRealFilesReadAsInEdfio(t *testing.T) {
	paths := realFiles(t, "edf-format", "sleep-edf", "eegmmidb/S*", "chbmit")
	for i, want := range edftest.Read(t, "edfio", paths...) {
		f := openPath(t, paths[i])
		if filepath.Base(f.Name) == "MB0400FU.EDF" {
			// edfio and MNE miss the unterminated list, and take the next onset for a text.
			want.Annotations = []dataset.Event{{Text: "Segment: REC START ALLE EEG"}, {Onset: 1.14, Text: "A1+A2 OFF"}}
		}
		edftest.SameSamples(t, f, want)
		edftest.SameAnnotations(t, f.Name, f.Annotations, want.Annotations)
	}
}

// The first two are as mne.find_events gives them. It misses the third's pulse,
// which dips from a resting 255, and reports the return at frame 226.
func TestRealTriggers(t *testing.T) {
	for name, want := range map[string]string{
		"test.bdf":                  "589:128",
		"test_bdf_stim_channel.bdf": "242:4 310:2 952:1 1606:1 2249:1 2900:1 3537:1 4162:1 4790:1",
		"MK2_speedmode0_CMS_not_in_range_battery_charged.bdf": "224:254",
		"test_edf_stim_channel.edf":                           "121:100 170:100 193:100 255:100 307:100 340:100 388:100 528:100 558:100 591:100 644:100 668:100",
	} {
		f := openPath(t, testenv.Data(t, "edf-format", name))
		var got []string
		for _, a := range f.Triggers {
			got = append(got, fmt.Sprintf("%.0f:%s", a.Onset*f.Signals[0].Rate, a.Text))
		}
		if strings.Join(got, " ") != want || slices.Contains(f.Main(), f.TriggerSignal) {
			t.Errorf("%s: the triggers are %q and the main signals %v", name, got, f.Main())
		}
	}
}

func TestRealFilesSurviveExport(t *testing.T) {
	var continuous, discontinuous []string
	for _, path := range realFiles(t, "edf-format", "sleep-edf", "chbmit") {
		for _, format := range []edf.Format{edf.EDF, edf.BDF} {
			from := openPath(t, path)
			var out bytes.Buffer
			if _, err := from.Export(t.Context(), &out, allSignals(from), format); err != nil {
				t.Fatal(err)
			}
			to := read(t, out.Bytes())
			sameContent(t, to, from)
			saved := filepath.Join(t.TempDir(), filepath.Base(path)+"."+strings.ToLower(format.String()))
			if err := os.WriteFile(saved, out.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
			if to.Discontinuous {
				discontinuous = append(discontinuous, saved)
			} else {
				continuous = append(continuous, saved)
			}
		}
	}
	edftest.Agree(t, []string{"pyedflib"}, continuous...)
	edftest.Agree(t, []string{"edfio"}, discontinuous...)
}

func sameContent(t *testing.T, to, from *edf.File) {
	t.Helper()
	edftest.SameAnnotations(t, from.Name, to.Annotations, from.Annotations)
	if !slices.Equal(to.Triggers, from.Triggers) || !to.Start.Equal(from.Start) || to.Warnings != nil {
		t.Errorf("%s: the copy has the triggers %v, the start %v and the warnings %q", from.Name, to.Triggers, to.Start, to.Warnings)
	}
	for i, s := range from.Signals {
		c := to.Signals[i]
		tolerance := 0.0
		if c.Scale != s.Scale {
			tolerance = 0.51 * math.Abs(c.Scale.Max-c.Scale.Min) / float64(c.Scale.MaxCount-c.Scale.MinCount)
		}
		if c.Name != s.Name || c.Unit != s.Unit || c.Rate != s.Rate || !s.Trigger && !slices.EqualFunc(frames(t, to, i), frames(t, from, i), func(a, b edftest.Frame) bool {
			return a.Index == b.Index && math.Abs(float64(a.Samples[0]-b.Samples[0])) <= tolerance+2e-7*math.Abs(float64(b.Samples[0]))
		}) {
			t.Errorf("%s: %+v became %+v", from.Name, s, c)
		}
	}
}

// testdata/reference.py made the files and the answers.
func TestStoredFilesReadAsInEdfio(t *testing.T) {
	var readings map[string]edftest.Reading
	text, err := os.ReadFile("testdata/reference.json")
	if err := cmp.Or(err, json.Unmarshal(text, &readings)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"reference.edf", "reference.bdf"} {
		f := openPath(t, filepath.Join("testdata", name))
		edftest.SameSamples(t, f, readings[name])
		edftest.SameAnnotations(t, name, f.Annotations, readings[name].Annotations)
	}
}
