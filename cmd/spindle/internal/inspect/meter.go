package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/device"
)

const (
	// Quality is judged a second at a time, within these bounds on a window.
	shortestWindow = 32
	windowSamples  = 1 << 20
	// After this many samples, only one window in thinning is judged in full, and
	// stands for the others. One that is constant or touches a rail always is.
	judgedSamples = 1 << 20
	thinning      = 13
)

// A Channel summarises one signal or column.
type Channel struct {
	Name    string       `json:"name"`
	Kind    dataset.Kind `json:"kind,omitempty"`
	Rate    float64      `json:"rate"`
	Unit    string       `json:"unit"`
	Samples int64        `json:"samples"`
	Min     float32      `json:"min"`
	Max     float32      `json:"max"`
	Mean    float64      `json:"mean"`
	// Used is set for the channels that training takes unless told otherwise.
	Used bool `json:"used"`
	// Quality is nil if the channel is no waveform, or too short to judge.
	Quality *Quality `json:"quality,omitempty"`
	// SameAs names an earlier channel with the very same samples.
	SameAs string `json:"same_as,omitempty"`
}

// Quality gives the share of a channel's windows that have each defect.
type Quality struct {
	Flat   float64 `json:"flat"`
	Railed float64 `json:"railed"`
	Glitch float64 `json:"glitch"`
	Hum    float64 `json:"hum"`
	HumHz  float32 `json:"hum_hz,omitempty"`
}

func (c Channel) remarks() string {
	var remarks []string
	if q := c.Quality; q != nil {
		names := []string{"flat", "railed", "glitch", fmt.Sprintf("%g Hz hum", q.HumHz)}
		for i, share := range []float64{q.Flat, q.Railed, q.Glitch, q.Hum} {
			if share > 0 {
				remarks = append(remarks, fmt.Sprintf("%s %.3g%%", names[i], 100*share))
			}
		}
		if remarks == nil {
			remarks = []string{"ok"}
		}
	}
	if c.SameAs != "" {
		remarks = append(remarks, "same as "+c.SameAs)
	}
	if !c.Used {
		remarks = append(remarks, "not used")
	}
	return strings.Join(remarks, ", ")
}

// A tally is what a meter has seen of one channel.
type tally struct {
	low, high float32
	sum       float64
	defects   Quality
	judged    float64
	// twin is an earlier channel that has been equal so far, or -1.
	twin int
}

// A meter gathers statistics window by window.
type meter struct {
	info    device.Info
	rails   []dataset.Rails
	checker *quality.Checker
	tallies []tally
	// window has room for length frames, of which held are filled.
	window       []float32
	one          []float32 // one channel of the window
	length, held int
	frames       int64
	windows      int64
}

func newMeter(info device.Info) *meter {
	channels := len(info.Channels)
	m := &meter{info: info, rails: info.Layout().Rails, length: 256}
	if info.Rate > 0 {
		m.length = int(min(max(math.Round(info.Rate), shortestWindow), float64(windowSamples/channels)))
	}
	if m.rails == nil {
		m.rails = make([]dataset.Rails, channels)
	}
	m.checker, m.window = quality.NewChecker(info.Rate, m.length), make([]float32, channels*m.length)
	m.one = make([]float32, m.length)
	m.tallies = slices.Repeat([]tally{{low: math.MaxFloat32, high: -math.MaxFloat32, twin: -1}}, channels)
	return m
}

func (m *meter) add(b *device.Block) {
	if b.Lost > 0 {
		m.finishWindow()
	}
	channels := len(m.tallies)
	for samples := b.Samples; len(samples) > 0; {
		frames := min(len(samples)/channels, m.length-m.held)
		copy(m.window[m.held*channels:], samples[:frames*channels])
		if samples, m.held = samples[frames*channels:], m.held+frames; m.held == m.length {
			m.finishWindow()
		}
	}
}

// channel gathers one channel of the window, valid until the next call.
func (m *meter) channel(c int) []float32 {
	for i := range m.held {
		m.one[i] = m.window[i*len(m.tallies)+c]
	}
	return m.one[:m.held]
}

func (m *meter) equal(a, b int) bool {
	for frame := range slices.Chunk(m.window[:m.held*len(m.tallies)], len(m.tallies)) {
		if frame[a] != frame[b] {
			return false
		}
	}
	return true
}

func (m *meter) finishWindow() {
	if m.held == 0 {
		return
	}
	weight := 1.0
	if m.windows++; m.frames*int64(len(m.tallies)) > judgedSamples {
		if weight = 0; m.windows%thinning == 0 {
			weight = thinning
		}
	}
	for c := range m.tallies {
		t, rails := &m.tallies[c], m.rails[c]
		low, high, sum := extent(m.window[c:m.held*len(m.tallies)], len(m.tallies))
		t.low, t.high, t.sum = min(t.low, low), max(t.high, high), t.sum+sum
		m.followTwin(c)
		switch {
		case m.held < m.length:
		case low == high, rails.High > rails.Low && (low <= rails.Low || high >= rails.High):
			t.note(m.checker.Check(m.channel(c), rails), 1)
		case weight > 0:
			t.note(m.checker.Check(m.channel(c), rails), weight)
		}
	}
	m.frames, m.held = m.frames+int64(m.held), 0
}

// extent summarises every stride-th value.
func extent(x []float32, stride int) (low, high float32, sum float64) {
	low, high = x[0], x[0]
	for i := 0; i < len(x); i += stride {
		if sum += float64(x[i]); x[i] < low {
			low = x[i]
		} else if x[i] > high {
			high = x[i]
		}
	}
	return low, high, sum
}

func (m *meter) followTwin(c int) {
	t := &m.tallies[c]
	for other := 0; m.frames == 0 && t.twin < 0 && other < c; other++ {
		if m.equal(other, c) {
			t.twin = other
		}
	}
	if t.twin >= 0 && !m.equal(t.twin, c) {
		t.twin = -1
	}
}

func (t *tally) note(reading quality.Reading, weight float64) {
	t.judged += weight
	switch {
	case reading.Defect == quality.Flat:
		t.defects.Flat += weight
	case reading.Defect == quality.Railed:
		t.defects.Railed += weight
	case reading.Defect == quality.Glitch:
		t.defects.Glitch += weight
	case reading.Humming():
		t.defects.Hum, t.defects.HumHz = t.defects.Hum+weight, reading.HumHz
	}
}

func (m *meter) channels(used bool) []Channel {
	m.finishWindow()
	channels := make([]Channel, len(m.tallies))
	for c, t := range m.tallies {
		stated := m.info.Channels[c]
		channel := Channel{Name: stated.Name, Kind: stated.Kind, Rate: m.info.Rate, Unit: cmp.Or(stated.Unit, "uV"), Samples: m.frames, Used: used}
		waveform := (stated.Unit == "" || stated.Kind == dataset.EEG) && stated.Kind != dataset.Trigger
		if stated.Unit == device.NoUnit {
			channel.Unit = ""
		}
		if channel.Name == "" {
			channel.Name = fmt.Sprint("ch", c+1)
		}
		if m.frames > 0 {
			channel.Min, channel.Max, channel.Mean = t.low, t.high, t.sum/float64(m.frames)
		}
		if d := t.defects; t.judged > 0 && waveform {
			channel.Quality = &Quality{d.Flat / t.judged, d.Railed / t.judged, d.Glitch / t.judged, d.Hum / t.judged, d.HumHz}
		}
		if t.twin >= 0 && t.low < t.high && waveform {
			channel.SameAs = channels[t.twin].Name
		}
		channels[c] = channel
	}
	return channels
}
