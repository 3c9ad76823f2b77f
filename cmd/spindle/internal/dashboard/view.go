package dashboard

import (
	"math"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/core/dsp"
)

const (
	// Traces show the band that EEG is usually read in, at a rate that a phone can draw.
	traceLowHz, traceHighHz = 1, 40
	traceRate               = 200
	// The spectrum is unfiltered and reaches past both mains frequencies, to show hum.
	spectrumHz        = 65
	spectrumBands     = 130
	spectrumSeconds   = 2
	maxSpectrumValues = 1 << 17
	silentDecibels    = -90
)

// A trace is a run of filtered samples, in tenths of a microvolt.
type trace struct {
	Index    int64     `json:"index"`
	Rate     float64   `json:"rate"`
	Channels [][]int32 `json:"channels"`
}

type spectrum struct {
	// Step is the width of each band in Hz. The first begins at 0.
	Step     float64   `json:"step"`
	Decibels []float32 `json:"decibels"`
}

// A view turns a session's frames into what one page draws.
type view struct {
	session  *live.Session
	rate     float64
	channels int

	fresh  live.Excerpt
	filter *dsp.Filter
	stride int64
	next   int64

	latest    live.Excerpt
	estimator *dsp.Spectrum
	window    []float32
}

func newView(session *live.Session) *view {
	info := session.Info()
	sections := dsp.HighPass(2, min(traceLowHz, info.Rate/100), info.Rate)
	if traceHighHz < info.Rate/2 {
		sections = append(sections, dsp.LowPass(4, traceHighHz, info.Rate)...)
	}
	for _, mains := range []float64{50, 60} {
		if mains < info.Rate/2 {
			sections = append(sections, dsp.Notch(mains, 4, info.Rate))
		}
	}
	return &view{
		session: session, rate: info.Rate, channels: len(info.Channels),
		filter: dsp.NewFilter(sections, len(info.Channels)),
		stride: max(1, int64(info.Rate/traceRate)),
	}
}

// traces returns what has come since the last call: one trace, and another for each gap.
func (v *view) traces() []trace {
	v.session.Advance(&v.fresh)
	var runs []trace
	open := false
	for f, index := range v.fresh.Indices {
		if index != v.next {
			v.filter.Reset()
			open = false
		}
		v.next = index + 1
		frame := v.fresh.Samples[f*v.channels:][:v.channels]
		v.filter.Apply(frame, frame)
		if index%v.stride != 0 {
			continue
		}
		if !open {
			open = true
			runs = append(runs, trace{index / v.stride, v.rate / float64(v.stride), make([][]int32, v.channels)})
		}
		rows := runs[len(runs)-1].Channels
		for c, microvolts := range frame {
			rows[c] = append(rows[c], int32(max(-1e9, min(1e9, 10*microvolts))))
		}
	}
	return runs
}

// spectrum returns the mean power density of the channels that have no fault,
// once there is enough signal.
func (v *view) spectrum(electrodes []live.Electrode) *spectrum {
	length := min(max(int(spectrumSeconds*v.rate), 16), maxSpectrumValues/v.channels)
	if v.session.Latest(&v.latest, length); len(v.latest.Indices) < length {
		return nil
	}
	if v.estimator == nil {
		edges := make([]float64, spectrumBands+1)
		for i := range edges {
			edges[i] = float64(i) * v.bandwidth()
		}
		v.estimator, v.window = dsp.NewSpectrum(v.rate, length, edges), make([]float32, length)
	}
	var power, sum [spectrumBands]float32
	used := 0
	for c, electrode := range electrodes {
		if electrode.Fault() != "" {
			continue
		}
		used++
		v.latest.Channel(v.window, c)
		v.estimator.Power(power[:], v.window)
		for i := range sum {
			sum[i] += power[i]
		}
	}
	for i, total := range sum {
		decibels := 10 * math.Log10(float64(total)/v.bandwidth()/float64(used))
		sum[i] = silentDecibels
		if decibels > silentDecibels && !math.IsInf(decibels, 0) {
			sum[i] = float32(math.Round(10*decibels) / 10)
		}
	}
	return &spectrum{v.bandwidth(), sum[:]}
}

func (v *view) bandwidth() float64 { return min(spectrumHz, v.rate/2) / spectrumBands }
