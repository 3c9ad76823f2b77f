package pipeline

import (
	"math"
	"reflect"
	"slices"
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

// Stored models depend on these designs, whose gains are those of their formulas.
func TestFiltersHaveTheirStatedGains(t *testing.T) {
	butterworth := func(ratio float64, order float64) float64 { return 1 / math.Sqrt(1+math.Pow(ratio, 2*order)) }
	for _, c := range []struct {
		band, mains []float64
		hz, want    float64
	}{
		{band: []float64{1, 0}, hz: 0.5, want: butterworth(2, 2)},
		{band: []float64{8, 0}, hz: 4, want: butterworth(2, 4)},
		{band: []float64{0, 10}, hz: 20, want: butterworth(2, 4)},
		{mains: []float64{50}, hz: 51, want: math.Sqrt(0.5)},
	} {
		const rate = 1000
		spec := Spec{Rate: rate, Channels: 1, Band: c.band, Mains: c.mains, Window: 4 * rate, Hop: 4 * rate, Features: features.Raw}
		tone := make([]float32, 8*rate)
		for i := range tone {
			tone[i] = float32(math.Sin(2 * math.Pi * c.hz * float64(i) / rate))
		}
		settled := play(must(NewStream(spec, dataset.Layout{Channels: 1})), dataset.Chunk{Samples: tone})[1].Filtered
		if got := float64(slices.Max(settled)); math.Abs(got/c.want-1) > 0.02 {
			t.Errorf("band %v and mains %v pass %g Hz at %.4f, want %.4f", c.band, c.mains, c.hz, got, c.want)
		}
	}
}

func TestOnlyRatesWithinAThousandthAreOne(t *testing.T) {
	for rate, want := range map[float64]float32{250.2: 500, 251: 502} {
		spec := Spec{Rate: 250, Channels: 1, Window: 500, Hop: 500, Features: features.Raw}
		second := play(must(NewStream(spec, dataset.Layout{Rate: rate, Channels: 1})), dataset.Chunk{Samples: counting(1200)})[1]
		if math.Abs(float64(second.Raw[0]-want)) > 0.05 {
			t.Errorf("at %g Hz the second window starts at frame %g, want %g", rate, second.Raw[0], want)
		}
	}
}

func TestTheDefaultFiltersPassEveryFlicker(t *testing.T) {
	spec := Spec{Flicker: []float64{12, 60, 88}}.WithDefaults(dataset.Layout{Rate: 500, Channels: 1}, 0)
	if err := spec.Validate(); err != nil || len(spec.Mains) != 1 || spec.Mains[0] != 50 || spec.Band[1] != 110 {
		t.Errorf("band %v, mains %v: %v", spec.Band, spec.Mains, err)
	}
}
