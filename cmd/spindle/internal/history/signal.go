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
	g, begun, checks := &r.grid, false, newSignalChecks(r, file.Signal.Info)
	r.spectrogram = newSpectrogram(g, file.Signal.Info, drawn)
	err = device.Play(ctx, source, func(b *device.Block) error {
		from, before := float64(b.Index)/r.Rate, g.end
		if !begun {
			g.origin, before, begun = from, from, true
		}
		g.reach(float64(b.End()) / r.Rate)
		if from > before {
			r.events.extend(kindGap, b.Cause, before, from)
			// No window spans a gap.
			r.spectrogram.filled, checks.filled = 0, 0
		}
		for c, name := range r.Channels {
			if b.LeadOff>>c&1 == 1 {
				r.events.extend(kindLeadOff, name, from, g.end)
			}
		}
		r.spectrogram.write(b)
		checks.write(b)
		return nil
	})
	r.end = g.end
	if r.Seconds = g.end - g.origin; err == nil && r.Seconds == 0 {
		return fmt.Errorf("%s holds no samples", r.Files[0])
	}
	return err
}

// signalChecks find the seconds in which a voltage is flat or clipped, with or without a model.
type signalChecks struct {
	run      *Run
	channels []device.Channel
	checker  *quality.Checker
	// windows holds each channel's latest samples, of which filled are in.
	windows [][]float32
	filled  int
	// leadOff marks the channels that have a better explanation in this window.
	leadOff uint64
}

func newSignalChecks(r *Run, info device.Info) *signalChecks {
	length := max(int(info.Rate), leastWindow)
	s := &signalChecks{run: r, channels: info.Channels, checker: quality.NewChecker(info.Rate, length)}
	for range info.Channels {
		s.windows = append(s.windows, make([]float32, length))
	}
	return s
}

func (s *signalChecks) write(b *device.Block) {
	for frame := range b.Frames {
		if s.filled == 0 {
			s.leadOff = 0
		}
		s.leadOff |= b.LeadOff
		for c, window := range s.windows {
			window[s.filled] = b.Samples[frame*len(s.windows)+c]
		}
		if s.filled++; s.filled == len(s.windows[0]) {
			s.check(b.Index + int64(frame) + 1)
		}
	}
}

func (s *signalChecks) check(end int64) {
	r := s.run
	from, to := float64(end-int64(s.filled))/r.Rate, float64(end)/r.Rate
	s.filled = 0
	for c, channel := range s.channels {
		if channel.Unit != "" || s.leadOff>>c&1 == 1 {
			continue
		}
		switch s.checker.Check(s.windows[c], channel.Scale.Rails()).Defect {
		case quality.Flat:
			r.events.extend(kindFlat, r.Channels[c], from, to)
		case quality.Railed:
			r.events.extend(kindClipped, r.Channels[c], from, to)
		}
	}
}
