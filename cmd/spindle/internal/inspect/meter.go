package inspect

import (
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
	judgedSamples = 1 << 22
	thinning      = 13
)

// A Channel summarises one signal or column.
type Channel struct {
	Name    string  `json:"name"`
	Rate    float64 `json:"rate"`
	Unit    string  `json:"unit"`
	Samples int64   `json:"samples"`
	Min     float32 `json:"min"`
	Max     float32 `json:"max"`
	Mean    float64 `json:"mean"`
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
	// window holds length samples of each channel in turn, of which held are filled.
	window       []float32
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
		for c := range channels {
			to := m.window[c*m.length+m.held:][:frames]
			for i := range to {
				to[i] = samples[i*channels+c]
			}
		}
		if samples, m.held = samples[frames*channels:], m.held+frames; m.held == m.length {
			m.finishWindow()
		}
	}
}

func (m *meter) channel(c int) []float32 { return m.window[c*m.length:][:m.held] }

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
		t, x, rails := &m.tallies[c], m.channel(c), m.rails[c]
		low, high, sum := extent(x)
		t.low, t.high, t.sum = min(t.low, low), max(t.high, high), t.sum+sum
		m.followTwin(c)
		switch {
		case m.held < m.length:
		case low == high, rails.High > rails.Low && (low <= rails.Low || high >= rails.High):
			t.note(m.checker.Check(x, rails), 1)
		case weight > 0:
			t.note(m.checker.Check(x, rails), weight)
		}
	}
	m.frames, m.held = m.frames+int64(m.held), 0
}

// extent compares with branches, which are rarely taken, since min and max are slow
// for having to mind NaN.
func extent(x []float32) (low, high float32, sum float64) {
	low, high = x[0], x[0]
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		sum += float64(v)
	}
	return low, high, sum
}

func (m *meter) followTwin(c int) {
	t := &m.tallies[c]
	for other := 0; m.frames == 0 && t.twin < 0 && other < c; other++ {
		if slices.Equal(m.channel(other), m.channel(c)) {
			t.twin = other
		}
	}
	if t.twin >= 0 && !slices.Equal(m.channel(t.twin), m.channel(c)) {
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
		channel := Channel{Name: m.info.Channels[c].Name, Rate: m.info.Rate, Unit: "uV", Samples: m.frames, Used: used}
		if channel.Name == "" {
			channel.Name = fmt.Sprint("ch", c+1)
		}
		if m.frames > 0 {
			channel.Min, channel.Max, channel.Mean = t.low, t.high, t.sum/float64(m.frames)
		}
		if d := t.defects; t.judged > 0 {
			channel.Quality = &Quality{d.Flat / t.judged, d.Railed / t.judged, d.Glitch / t.judged, d.Hum / t.judged, d.HumHz}
		}
		if t.twin >= 0 && t.low < t.high {
			channel.SameAs = channels[t.twin].Name
		}
		channels[c] = channel
	}
	return channels
}
