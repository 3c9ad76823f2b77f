package main

import (
	"encoding/json"
	"math"
	"path/filepath"
	"testing"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

// The model learns from the first half of two files, at 160 Hz. It is scored on
// their second halves, which reach it as 24-bit counts at 250 Hz by way of the
// simulated ADS1299's registers and the real driver.
func TestRealEEGThroughTheSimulatedChip(t *testing.T) {
	const half = 30 // seconds
	channels := []string{"Fp1", "Fp2", "C3", "C4", "P7", "P8", "O1", "O2"}
	paths := map[string]string{"open": testenv.Data(t, "eegmmidb", "S001", "S001R01.edf"), "closed": testenv.Data(t, "eegmmidb", "S001", "S001R02.edf")}
	set, err := files.LoadSet(t.Context(), []string{"open=" + paths["open"], "closed=" + paths["closed"]},
		files.Options{Channels: channels})
	livetest.Must(t, err)
	for _, recording := range set.Recordings {
		recording.Spans[0].End = math.Min(recording.Spans[0].End, half)
	}
	m, _, err := train.Fit(t.Context(), set, train.Options{Folds: train.NoValidation})
	livetest.Must(t, err)

	for class, path := range paths {
		source, err := sources.Open(t.Context(), sources.Flags{Source: "sim", SimPlay: path, SensorNames: channels}, sensors.Options{})
		livetest.Must(t, err)
		defer source.Close()
		log := &livetest.Log{}
		s, err := live.New(t.Context(), source, live.Options{Model: &live.ModelFile{Model: m, Path: "eyes"}, Lossless: true, Outputs: []live.Output{log}})
		livetest.Must(t, err)
		livetest.Must(t, s.Run(t.Context()))
		right, windows := 0, 0
		for _, line := range log.Lines() {
			var d struct {
				Start float64
				Label string
			}
			livetest.Must(t, json.Unmarshal([]byte(line), &d))
			if d.Start < half {
				continue
			}
			if windows++; d.Label == class {
				right++
			}
		}
		t.Logf("%s: %d of %d windows are %s", filepath.Base(path), right, windows, class)
		if windows < 25 || 10*right < 9*windows {
			t.Errorf("want 90 %% of 25 or more")
		}
	}
}
