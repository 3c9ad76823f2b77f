package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/boards/config"
	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/boards/wiring"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/recorder"
)

const needsFullProgram = `what spindle-run lacks needs the full program, "spindle run"`

// settings are the keys of the config file that the firmware has.
type settings struct {
	sensor sensors.Config
	wiring wiring.Config

	Model      string        `toml:"model"`
	Smooth     *int          `toml:"smooth"`
	Confidence *float64      `toml:"confidence"`
	Alarm      config.List   `toml:"alarm"`
	Duration   time.Duration `toml:"duration"`
	Bands      bool          `toml:"bands"`
	// JSON is always so.
	JSON bool `toml:"json"`

	Record       string        `toml:"record"`
	FileDuration time.Duration `toml:"file-duration"`
	FileMB       int64         `toml:"file-mb"`
	SyncEvery    time.Duration `toml:"sync-every"`
	Patient      string        `toml:"patient"`
}

func readSettings(path string) (*settings, error) {
	s := &settings{sensor: sensors.Config{Speed: 1}, FileDuration: time.Hour, FileMB: 1024, SyncEvery: time.Second}
	switch err := config.Load(path, s, &s.sensor, &s.wiring); {
	case errors.Is(err, config.ErrUnknownKey):
		return nil, fmt.Errorf("%w; %s", err, needsFullProgram)
	case err != nil:
		return nil, err
	case s.sensor.SimPlay != "":
		return nil, fmt.Errorf("%s: sim-play reads a file; %s", path, needsFullProgram)
	}
	return s, nil
}

// resetPins takes the full program's config file too.
func resetPins(path string) error {
	var lines wiring.Config
	if err := config.Load(path, &lines); err != nil && !errors.Is(err, config.ErrUnknownKey) {
		return usageError{err}
	}
	return lines.Reset()
}

func (s *settings) options() (live.Options, error) {
	o := live.Options{
		Duration: s.Duration, Folder: s.Record, Record: s.Record != "",
		Recorder: recorder.Options{FileDuration: s.FileDuration, FileSize: s.FileMB << 20, SyncEvery: s.SyncEvery, Patient: s.Patient},
	}
	var err error
	o.Smoothing, err = config.Smoothing(s.Smooth, s.Confidence, s.Alarm)
	return o, cmp.Or(config.CheckLimits(s.Duration, s.FileDuration, s.SyncEvery, s.FileMB), err)
}
