package pipeline

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
)

func TestDefaults(t *testing.T) {
	for _, c := range []struct {
		given, want Spec
		rate        float64
		precut      int
	}{
		{rate: 250, want: Spec{Band: []float64{0.3, 80}, Mains: []float64{50, 60}, Window: 500, Hop: 250}},
		{rate: 110, want: Spec{Band: []float64{0.3, 0}, Mains: []float64{50}, Window: 220, Hop: 110}},
		{rate: 1, want: Spec{Band: []float64{0, 0}, Mains: []float64{}, Window: 16, Hop: 8}},
		{rate: 173.61, precut: 178, want: Spec{Window: 178, Hop: 178}},
		{rate: 250, given: Spec{Band: []float64{}, Mains: []float64{}, Window: 64}, want: Spec{Band: []float64{}, Mains: []float64{}, Window: 64, Hop: 32}},
	} {
		c.want.Rate, c.want.Channels, c.want.Features = c.rate, 2, features.EEG
		got := c.given.WithDefaults(dataset.Layout{Rate: c.rate, Channels: 2}, c.precut)
		if err := got.Validate(); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %+v (%v), want %+v", got, err, c.want)
		}
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	for want, change := range map[string]func(*Spec, *dataset.Layout){
		"a rate of NaN":                      func(s *Spec, _ *dataset.Layout) { s.Rate = math.NaN() },
		"channels is outside":                func(s *Spec, _ *dataset.Layout) { s.Channels = math.MaxInt },
		"a window of":                        func(s *Spec, _ *dataset.Layout) { s.Window = math.MaxInt },
		"at least 16 samples":                func(s *Spec, _ *dataset.Layout) { s.Window = 4 },
		"a hop of 0":                         func(s *Spec, _ *dataset.Layout) { s.Hop = 0 },
		"two edges":                          func(s *Spec, _ *dataset.Layout) { s.Band = []float64{1} },
		"from low to high":                   func(s *Spec, _ *dataset.Layout) { s.Band = []float64{30, 8} },
		"below 125 Hz":                       func(s *Spec, _ *dataset.Layout) { s.Band = []float64{1, 125} },
		"cannot be notched":                  func(s *Spec, _ *dataset.Layout) { s.Mains = []float64{400} },
		"unknown features":                   func(s *Spec, _ *dataset.Layout) { s.Features = "wavelet" },
		"the reference is not":               func(s *Spec, _ *dataset.Layout) { s.Reference = "A1" },
		"leave nothing":                      func(s *Spec, _ *dataset.Layout) { s.Channels, s.Names, s.Reference = 1, nil, "average" },
		`no channel "O2" among "O1", "Oz"`:   func(_ *Spec, in *dataset.Layout) { in.Names = []string{"O1", "Oz"} },
		"2 channels and the input has 3":     func(_ *Spec, in *dataset.Layout) { in.Channels, in.Names = 3, nil },
		"too far":                            func(_ *Spec, in *dataset.Layout) { in.Rate = math.Inf(1) },
		"again with Options.Band 0.3,50 for": func(_ *Spec, in *dataset.Layout) { in.Rate = 160 },
	} {
		in := dataset.Layout{Rate: 250, Channels: 2, Names: []string{"O1", "O2"}}
		spec := Spec{}.WithDefaults(in, 0)
		change(&spec, &in)
		if _, err := NewStream(spec, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSoundInputsAreAccepted(t *testing.T) {
	for name, c := range map[string]struct {
		spec Spec
		in   dataset.Layout
	}{
		"nothing stated":    {in: dataset.Layout{Channels: 2}},
		"numbered channels": {in: dataset.Layout{Channels: 2, Names: []string{"EXG Channel 0", "EXG Channel 1"}}},
		"nearly the rate":   {in: dataset.Layout{Channels: 2, Rate: 250}},
		"a narrow band":     {Spec{Band: []float64{1, 40}}, dataset.Layout{Channels: 2, Rate: 128}},
		"spatial features":  {Spec{Features: features.Spatial}, dataset.Layout{Channels: 2, Rate: 100}},
	} {
		spec := c.spec.WithDefaults(dataset.Layout{Rate: 256, Channels: 2, Names: []string{"O1", "O2"}}, 0)
		if _, err := NewStream(spec, c.in); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
