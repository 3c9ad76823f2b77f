package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/sim"
)

// openPlayed feeds a recording to the simulated electrodes.
func openPlayed(ctx context.Context, c sensors.Config, o sensors.Options) (source *sensors.Source, err error) {
	file, err := openFile(ctx, c.SimPlay, c, o)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close() // The first error says more.
		}
	}()
	info := file.Info()
	if c.SensorRate == 0 && slices.Contains([]float64{500, 1000, 2000}, info.Rate) {
		c.SensorRate = int(info.Rate)
	}
	c.SensorRate, c.SensorNames = cmp.Or(c.SensorRate, 250), nil
	for i, channel := range info.Channels {
		c.SensorNames = append(c.SensorNames, cmp.Or(channel.Name, "Ch"+strconv.Itoa(i+1)))
	}
	p := &player{file: sim.WithEvents(file, markers(file)), block: device.NewBlock(len(info.Channels), 256), frame: make([]float32, len(info.Channels))}
	source, err = sensors.Simulate(ctx, c, o, func() sim.Signal {
		if rate := float64(c.SensorRate); rate != info.Rate {
			p.resampler = dsp.NewResampler(info.Rate, rate, len(info.Channels))
		}
		return p
	})
	if err != nil {
		return nil, err
	}
	p.Source = source.Source
	source.Source = sim.WithEvents(p, &p.markers)
	return source, nil
}

// A player stands on both sides of the simulated board: it is the signal at the
// electrodes, and the source that ends when the file does. Gaps in the file are closed up.
type player struct {
	device.Source
	file      device.Source
	resampler *dsp.Resampler // nil if the rates agree
	block     *device.Block
	unread    []float32
	fileErr   error
	taken     int64 // frames from the file
	markers   sim.Schedule

	frame  []float32
	frames int64 // made so far
	ended  bool
}

// Frame holds the last frame once the file has ended.
func (p *player) Frame(index int64) []float32 {
	for p.frames <= index && !p.ended {
		if p.ended = !p.next(); !p.ended {
			p.frames++
		}
	}
	return p.frame
}

func (p *player) next() bool {
	for {
		switch {
		case p.resampler != nil && p.resampler.Read(p.frame) > 0:
			return true
		case p.fileErr != nil:
			return false
		case len(p.unread) == 0:
			p.fileErr = p.file.Read(context.Background(), p.block)
			rate := p.file.Info().Rate
			for _, marker := range p.block.Events {
				marker.Onset = float64(p.taken)/rate + max(marker.Onset-float64(p.block.Index)/rate, 0)
				p.markers = append(p.markers, marker)
			}
			p.taken += int64(p.block.Frames)
			p.unread = p.block.Samples
			if p.fileErr != nil && p.resampler != nil {
				p.resampler.End()
			}
		case p.resampler != nil:
			p.unread = p.unread[p.resampler.Write(p.unread):]
		default:
			p.unread = p.unread[copy(p.frame, p.unread):]
			return true
		}
	}
}

func (p *player) Read(ctx context.Context, b *device.Block) error {
	if err := p.Source.Read(ctx, b); err != nil || !p.ended || b.End() <= p.frames {
		return err
	}
	kept := *b
	b.Reset(kept.Index)
	if kept.Index >= p.frames {
		return p.fileErr
	}
	b.Grow(int(p.frames - kept.Index))
	b.Lost, b.Cause, b.LeadOff, b.Clock, b.Time = kept.Lost, kept.Cause, kept.LeadOff, kept.Clock, kept.Time
	return nil
}

func (p *player) Close() error { return errors.Join(p.Source.Close(), p.file.Close()) }
