package main

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

func TestRealRecordingsHaveNoFloatingElectrodeOrLooseReference(t *testing.T) {
	for pattern, rate := range map[string]float64{
		"tasks/*/*.edf": 0, "eegmmidb/*/*R01.edf": 0, "openbci/*": 0, "muse/subject*": 0, "emotiv/*": 0, "edf-format/test.bdf": 0,
		"pieeg/*": 250, "eye-state/*": 128,
	} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Data(t), pattern))
		if len(paths) == 0 {
			t.Errorf("no files match %s", pattern)
		}
		for _, path := range paths {
			if windows, faulty, err := countFloating(t, path, rate); err != nil || windows == 0 || faulty > 0 {
				t.Errorf("%s: %d of %d windows, %v", path, faulty, windows, err)
			}
		}
	}
}

func countFloating(t *testing.T, path string, rate float64) (windows, faulty int, err error) {
	source, err := files.Open(path, files.Options{Rate: rate})
	if err != nil {
		return 0, 0, err
	}
	defer source.Close()
	layout := source.Info().Layout()
	spec := pipeline.Spec{Features: "raw", Window: int(layout.Rate), Hop: int(layout.Rate)}.WithDefaults(layout, 0)
	stream, err := pipeline.NewStream(spec, layout)
	if err != nil {
		return 0, 0, err
	}
	screen := quality.NewScreen(spec, stream)
	check := func(w *pipeline.Window) error {
		f := screen.Check(w)
		if windows++; f.LooseReference || slices.ContainsFunc(f.Readings, func(r quality.Reading) bool { return r.Floating }) {
			faulty++
		}
		return t.Context().Err()
	}
	err = device.Play(t.Context(), source, func(b *device.Block) error { return stream.Write(b.Chunk(), check) })
	return windows, faulty, err
}
