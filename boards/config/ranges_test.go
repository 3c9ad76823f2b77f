package config

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestValuesOutOfRangeAreNamed(t *testing.T) {
	const second = time.Second
	smoothing := func(smooth int, confidence float64) error {
		_, err := Smoothing(&smooth, &confidence, nil)
		return err
	}
	for name, err := range map[string]error{
		"Duration": CheckLimits(-1, second, second, 1), "FileDuration": CheckLimits(0, second-1, second, 1),
		"SyncEvery": CheckLimits(0, second, second-1, 1), "FileMB": CheckLimits(0, second, second, 0),
		"Smooth": smoothing(0, 1), "Confidence": smoothing(1, math.NaN()),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "Options."+name+" ") {
			t.Errorf("%s: %v", name, err)
		}
	}
	s, err := Smoothing(new(3), new(1.0), nil)
	if err != nil || s.Windows != 3 || s.Confidence != 1 || CheckLimits(0, second, second, mostFileMB) != nil {
		t.Errorf("good values gave %+v, %v", s, err)
	}
}
