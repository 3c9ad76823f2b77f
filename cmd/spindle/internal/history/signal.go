package history

import (
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

func (r *Run) readSignal(ctx context.Context, file *files.File, drawn []dataset.Derivation) error {
	source, err := file.Signal.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	info, g, begun := file.Signal.Info, &r.grid, false
	r.spectrogram = newSpectrogram(g, info, drawn)
	seconds := newCutter(info, plainChannels(info, func(device.Channel) bool { return true }), 1)
	checker := quality.NewChecker(info.Rate, seconds.length())
	err = device.Play(ctx, source, func(b *device.Block) error {
		from, before := float64(b.Index)/r.Rate, g.end
		if !begun {
			g.origin, before, begun = from, from, true
		}
		g.reach(float64(b.End()) / r.Rate)
		if from > before {
			r.events.extend(kindGap, b.Cause, before, from)
			r.spectrogram.filled, seconds.filled = 0, 0 // no window spans a gap
		}
		for c, name := range r.Channels {
			if b.LeadOff>>c&1 == 1 {
				r.events.extend(kindLeadOff, name, from, g.end)
			}
		}
		r.spectrogram.write(b, r.spectrogram.measure)
		seconds.write(b, func(end int64) int {
			r.checkVoltages(checker, info.Channels, seconds, end)
			return seconds.length()
		})
		return nil
	})
	r.end = g.end
	if r.Seconds = g.end - g.origin; err == nil && r.Seconds == 0 {
		return fmt.Errorf("%s holds no samples", r.Files[0])
	}
	return err
}

// checkVoltages finds those that are flat or clipped in a window, unless their electrode was off.
func (r *Run) checkVoltages(checker *quality.Checker, channels []device.Channel, in *cutter, end int64) {
	from, to := float64(end-int64(in.length()))/r.Rate, float64(end)/r.Rate
	for c, channel := range channels {
		if channel.Unit != "" || in.leadOff>>c&1 == 1 {
			continue
		}
		switch checker.Check(in.windows[c], channel.Scale.Rails()).Defect {
		case quality.Flat:
			r.events.extend(kindFlat, r.Channels[c], from, to)
		case quality.Railed:
			r.events.extend(kindClipped, r.Channels[c], from, to)
		}
	}
}

// leastWindow is in frames, for signals that are sampled slowly.
const leastWindow = 16

// A cutter cuts blocks into windows.
type cutter struct {
	// A frame has a stride of samples, from which the channels are derived.
	channels []dataset.Derivation
	stride   int
	// windows holds each channel's latest samples, of which filled are in.
	windows [][]float32
	filled  int
	// leadOff marks the electrodes that were off since the windows were last empty.
	leadOff uint64
}

func newCutter(info device.Info, channels []dataset.Derivation, seconds float64) *cutter {
	c := &cutter{channels: channels, stride: len(info.Channels)}
	for range channels {
		c.windows = append(c.windows, make([]float32, max(int(seconds*info.Rate), leastWindow)))
	}
	return c
}

func plainChannels(info device.Info, wanted func(device.Channel) bool) (channels []dataset.Derivation) {
	for c, channel := range info.Channels {
		if wanted(channel) {
			channels = append(channels, dataset.Derivation{Plus: c, Minus: -1})
		}
	}
	return channels
}

func (c *cutter) length() int { return len(c.windows[0]) }

// write calls full with the frame at which each window ends, and moves on by the hop that it returns.
func (c *cutter) write(b *device.Block, full func(end int64) (hop int)) {
	for frame := range b.Frames {
		if c.filled == 0 {
			c.leadOff = 0
		}
		c.leadOff |= b.LeadOff
		samples := b.Samples[frame*c.stride:]
		for i, channel := range c.channels {
			c.windows[i][c.filled] = samples[channel.Plus]
			if channel.Minus >= 0 {
				c.windows[i][c.filled] -= samples[channel.Minus]
			}
		}
		if c.filled++; c.filled == c.length() {
			hop := full(b.Index + int64(frame) + 1)
			for _, window := range c.windows {
				c.filled = copy(window, window[hop:])
			}
		}
	}
}
