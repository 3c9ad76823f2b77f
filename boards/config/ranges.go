package config

import (
	"errors"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/core/model"
)

const mostFileMB = 1 << 20

// CheckLimits checks the keys that bound a run and its files.
func CheckLimits(duration, fileDuration, syncEvery time.Duration, fileMB int64) error {
	switch {
	case duration < 0:
		return errors.New("Options.Duration cannot be negative")
	case fileDuration < time.Second:
		return errors.New("Options.FileDuration must be 1s or more")
	case syncEvery < time.Second:
		return errors.New("Options.SyncEvery must be 1s or more")
	case fileMB < 1 || fileMB > mostFileMB:
		return fmt.Errorf("Options.FileMB must be from 1 to %d", mostFileMB)
	}
	return nil
}

// Smoothing returns what the keys smooth, confidence and alarm ask for. Nil leaves one to the model.
func Smoothing(smooth *int, confidence *float64, alarms []string) (s model.Smoothing, err error) {
	if smooth != nil {
		if s.Windows = *smooth; s.Windows < 1 {
			return s, errors.New("Options.Smooth must be 1 or more")
		}
	}
	if confidence != nil {
		if s.Confidence = *confidence; !(s.Confidence > 0 && s.Confidence <= 1) {
			return s, errors.New("Options.Confidence must be above 0 and at most 1")
		}
	}
	s.Alarms, err = model.ParseAlarms(alarms)
	return s, err
}
