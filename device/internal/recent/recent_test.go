package recent

import (
	"math"
	"slices"
	"testing"
)

func TestToneHasItsPowerInItsBandWhateverTheOffsetAndDrift(t *testing.T) {
	for _, rate := range []float64{100, 173.61, 250, 1000} {
		window := make([]float32, NewSecond(rate, 1).Len())
		meter := NewMeter(rate, len(window))
		for band, hertz := range []float64{2, 5.6, 10.3, 21, 38.5} {
			for i := range window {
				at := float64(i) / rate
				window[i] = float32(30_000 + 500*at + 20*math.Cos(2*math.Pi*hertz*at))
			}
			for b, got := range meter.Powers(window) {
				if want := map[int]float64{band: 20 * 20 / 2}[b]; math.Abs(float64(got)-want) > 2 {
					t.Errorf("%v Hz at a rate of %v has %v in %s, want %v", hertz, rate, got, Bands[b].Name, want)
				}
			}
		}
	}
}

func TestBandsPastTheRateAreEmpty(t *testing.T) {
	for _, window := range [][]float32{{7}, {7, 9}, {1, float32(math.NaN()), 3, 4}} {
		if got := NewMeter(float64(len(window)), len(window)).Powers(window); slices.Max(got[:]) > 1e-9 {
			t.Errorf("%v gives %v", window, got)
		}
	}
}

func TestSecondKeepsTheLatestFramesInOrder(t *testing.T) {
	s, got := NewSecond(3, 2), make([]float32, 3)
	s.Write([]float32{0, 10, 1, 11}, 0)
	s.Write([]float32{2, 12, 3, 13, 4, 14, 5, 15, 6, 16}, 0)
	if s.Channel(got, 1); !slices.Equal(got, []float32{14, 15, 16}) {
		t.Errorf("got %v", got)
	}
}
