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
	spectrumHz      = 65
	spectrumSeconds = 3
)

// A trace is a run of filtered samples, in tenths of a microvolt.
type trace struct {
	Index    int64     `json:"index"`
	Rate     float64   `json:"rate"`
	Channels [][]int32 `json:"channels"`
}

type spectrum struct {
	// Step is the distance between bins in Hz.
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

	latest        live.Excerpt
	welch         *dsp.Spectrum
	window, power []float32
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
		v.filter.Apply(frame)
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

// spectrum returns the mean power density of the channels, once there is enough signal.
func (v *view) spectrum() *spectrum {
	// A power of two near one second.
	segment := 1 << max(4, int(math.Round(math.Log2(v.rate))))
	v.session.Latest(&v.latest, spectrumSeconds*segment)
	length := len(v.latest.Indices) / segment * segment
	if length == 0 {
		return nil
	}
	if len(v.window) != length {
		v.welch = dsp.NewSpectrum(length, segment)
		v.window, v.power = make([]float32, length), make([]float32, v.welch.Bins())
	}
	step := v.rate / 2 / float64(len(v.power)-1)
	sum := make([]float32, min(len(v.power), int(spectrumHz/step)+1))
	for c := range v.channels {
		v.latest.Channel(v.window, c)
		v.welch.Power(v.power, v.window)
		for i := range sum {
			sum[i] += v.power[i]
		}
	}
	for i, power := range sum {
		density := float64(power) / step / float64(v.channels)
		sum[i] = float32(math.Round(100*math.Log10(min(max(density, 1e-9), 1e30))) / 10)
	}
	return &spectrum{step, sum}
}
