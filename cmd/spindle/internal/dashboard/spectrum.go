package dashboard

import (
	"math"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	// The spectrum is unfiltered and reaches past both mains frequencies, to show hum.
	spectrumHz        = 65
	spectrumBands     = 130
	spectrumSeconds   = 2
	spectrumPeriod    = 500 * time.Millisecond
	maxSpectrumValues = 1 << 17
	silentDecibels    = -90
)

type spectrum struct {
	// Step is the width of each band in Hz. The first begins at 0.
	Step     float64   `json:"step"`
	Decibels []float32 `json:"decibels"`
}

// An analyser makes one spectrum for all the pages that are open.
type analyser struct {
	station  *station.Station
	rate     float64
	channels int

	mu        sync.Mutex
	made      time.Time
	result    *spectrum
	latest    station.Excerpt
	estimator *dsp.Spectrum
	window    []float32
}

func newAnalyser(s *station.Station) *analyser {
	return &analyser{station: s, rate: s.Info().Rate, channels: len(s.Info().Channels)}
}

// spectrum returns a recent result, which is shared and never changed.
func (a *analyser) spectrum(electrodes []live.Electrode) *spectrum {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.made) >= spectrumPeriod {
		a.made, a.result = time.Now(), a.estimate(electrodes)
	}
	return a.result
}

// estimate returns the mean power density of the voltages that have no fault,
// once there is enough signal.
func (a *analyser) estimate(electrodes []live.Electrode) *spectrum {
	length := min(max(int(spectrumSeconds*a.rate), 16), maxSpectrumValues/a.channels)
	if a.station.Latest(&a.latest, length); len(a.latest.Indices) < length {
		return nil
	}
	if a.estimator == nil {
		edges := make([]float64, spectrumBands+1)
		for i := range edges {
			edges[i] = float64(i) * a.bandwidth()
		}
		a.estimator, a.window = dsp.NewSpectrum(a.rate, length, edges), make([]float32, length)
	}
	var power, sum [spectrumBands]float32
	used := 0
	for c, electrode := range electrodes {
		if electrode.Fault() != "" || electrode.Unit != "" {
			continue
		}
		used++
		a.latest.Channel(a.window, c)
		a.estimator.Power(power[:], a.window)
		for i := range sum {
			sum[i] += power[i]
		}
	}
	for i, total := range sum {
		decibels := 10 * math.Log10(float64(total)/a.bandwidth()/float64(used))
		sum[i] = silentDecibels
		if decibels > silentDecibels && !math.IsInf(decibels, 0) {
			sum[i] = float32(math.Round(10*decibels) / 10)
		}
	}
	return &spectrum{a.bandwidth(), sum[:]}
}

func (a *analyser) bandwidth() float64 { return min(spectrumHz, a.rate/2) / spectrumBands }
