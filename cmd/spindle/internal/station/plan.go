package station

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/recorder"
)

const (
	// A calibration's samples are kept in memory, so training does not depend on the disk.
	maxCalibrationValues = 1 << 25

	// A second of BDF takes three bytes a sample, and room for annotations and the log.
	bytesPerSample = 3
	bytesPerSecond = 2 << 10
	modelBytes     = 1 << 20
)

// A Plan says what a calibration will be like, and why it cannot begin now if it cannot.
type Plan struct {
	Summary  string  `json:"summary,omitempty"`
	Seconds  float64 `json:"seconds,omitempty"`
	Obstacle string  `json:"obstacle,omitempty"`
}

// Plan describes a calibration without beginning it.
func (s *Station) Plan(p Protocol) Plan {
	plan := Plan{Obstacle: describe(s.obstacle(p))}
	if p.Check() == nil {
		plan.Summary, plan.Seconds = p.summary(), p.duration().Seconds()
	}
	return plan
}

func (s *Station) obstacle(p Protocol) error {
	if err := p.Check(); err != nil {
		return err
	}
	switch status := s.Session.Brief(); {
	case s.options.Replay:
		return errors.New("a file cannot follow cues: calibrate a sensor")
	case s.Calibration().Stage != "":
		return errors.New("a calibration is under way")
	case s.calibrationValues(p) > maxCalibrationValues:
		return errors.New("the calibration would take over 128 MB at this rate: ask for fewer or shorter trials")
	default:
		return cmp.Or(s.checkSession(p, status), s.checkRoom(p))
	}
}

func (s *Station) calibrationValues(p Protocol) float64 {
	// Each cue can come up to a block late.
	frames := s.framesIn(p.duration()) + int64((len(p.Classes)*p.Trials+2)*s.BlockFrames())
	return float64(frames) * float64(len(s.Info().Channels))
}

func (s *Station) checkRoom(p Protocol) error {
	needed := s.calibrationValues(p)*bytesPerSample + p.duration().Seconds()*bytesPerSecond + modelBytes
	if free, err := recorder.FreeSpace(s.folder); err == nil && float64(free) < needed {
		return fmt.Errorf("the disk is full: the trials and the model need %.1f MB in %s, and %.1f MB are left", needed/1e6, s.folder, float64(free)/1e6)
	}
	return nil
}

func (s *Station) checkSession(p Protocol, status live.Status) error {
	if status.Outage != "" {
		return errSensorDown(status)
	}
	if status.Recording.On && status.Recording.Problem != "" {
		return errors.New(status.Recording.Problem)
	}
	needed, err := p.electrodes(status.Electrodes)
	var faults []string
	for _, electrode := range needed {
		if fault := electrode.Fault(); fault != "" && !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	if faults != nil {
		return fmt.Errorf("%s; mend the contact, or calibrate on the other channels", strings.Join(faults, ", "))
	}
	return err
}

func errSensorDown(status live.Status) error {
	return errors.New("the sensor is down: " + status.Outage)
}

// electrodes returns those that the model will depend on.
func (p Protocol) electrodes(all []live.Electrode) (needed []live.Electrode, _ error) {
	if p.Channels == nil {
		return all, nil
	}
	wanted := slices.Clone(p.Channels)
	if !slices.Contains([]string{"", pipeline.NoReference, pipeline.AverageReference}, strings.ToLower(p.Reference)) {
		wanted = append(wanted, p.Reference)
	}
	names := make([]string, len(all))
	for c, electrode := range all {
		names[c] = electrode.Name
	}
	for _, name := range wanted {
		derived, err := dataset.Derive([]string{name}, names)
		if err != nil {
			return nil, err
		}
		if needed = append(needed, all[derived[0].Plus]); derived[0].Minus >= 0 {
			needed = append(needed, all[derived[0].Minus])
		}
	}
	return needed, nil
}
