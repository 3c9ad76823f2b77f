package dashboard

import (
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/dsp"
)

const (
	// Traces show the band that EEG is usually read in, at a rate that a phone can draw.
	traceLowHz, traceHighHz = 1, 40
	traceRate               = 200
	// Frames are copied a few at a time, so that a viewer costs little memory.
	pieceFrames = 256
)

// A trace is a run of filtered samples, in tenths of a microvolt.
type trace struct {
	Index    int64     `json:"index"`
	Rate     float64   `json:"rate"`
	Channels [][]int32 `json:"channels"`
}

// A view turns a session's frames into the traces that one page draws.
type view struct {
	station  *station.Station
	rate     float64
	channels int

	fresh  station.Excerpt
	filter *dsp.Filter
	frame  []float32 // filtered
	stride int64
	next   int64
	// broken is set between a gap and the next sample that is shown.
	broken bool
}

func newView(s *station.Station) *view {
	info := s.Info()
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
		station: s, rate: info.Rate, channels: len(info.Channels),
		filter: dsp.NewFilter(sections, len(info.Channels)), frame: make([]float32, len(info.Channels)),
		stride: max(1, int64(info.Rate/traceRate)),
	}
}

// traces returns what has come since the last call: one trace, and another for each gap.
func (v *view) traces() (runs []trace) {
	// The bound is for a source that runs faster than this can follow.
	for range int(station.ScopeSeconds*v.rate)/pieceFrames + 1 {
		v.station.Advance(&v.fresh, pieceFrames)
		if runs = v.extend(runs); len(v.fresh.Indices) < pieceFrames {
			break
		}
	}
	return runs
}

func (v *view) extend(runs []trace) []trace {
	for f, index := range v.fresh.Indices {
		if index != v.next {
			v.filter.Reset()
			v.broken = true
		}
		v.next = index + 1
		v.filter.Apply(v.frame, v.fresh.Samples[f*v.channels:][:v.channels])
		if index%v.stride != 0 {
			continue
		}
		if v.broken || runs == nil {
			v.broken = false
			runs = append(runs, trace{index / v.stride, v.rate / float64(v.stride), make([][]int32, v.channels)})
		}
		rows := runs[len(runs)-1].Channels
		for c, microvolts := range v.frame {
			rows[c] = append(rows[c], int32(max(-1e9, min(1e9, 10*microvolts))))
		}
	}
	return runs
}
