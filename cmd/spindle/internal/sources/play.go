package sources

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/sim"
)

// openPlayed feeds a recording to the simulated electrodes.
func openPlayed(ctx context.Context, f Flags, o Options) (source *Source, err error) {
	file, err := openFile(f.SimPlay, f, o)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close() // The first error says more.
		}
	}()
	info := file.Info()
	if f.SensorRate == 0 && slices.Contains([]float64{500, 1000, 2000}, info.Rate) {
		f.SensorRate = int(info.Rate)
	}
	f.SensorRate, f.SensorNames = cmp.Or(f.SensorRate, 250), nil
	for c, channel := range info.Channels {
		f.SensorNames = append(f.SensorNames, cmp.Or(channel.Name, "Ch"+strconv.Itoa(c+1)))
	}
	p := &player{file: file, block: device.NewBlock(len(info.Channels), 256), frame: make([]float32, len(info.Channels))}
	source, err = simulate(ctx, f, o, func() sim.Signal {
		if rate := float64(f.SensorRate); rate != info.Rate {
			p.resampler = dsp.NewResampler(info.Rate, rate, len(info.Channels))
		}
		return p
	})
	if err != nil {
		return nil, err
	}
	p.Source, source.Source = source.Source, p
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
			if p.unread = p.block.Samples; p.fileErr != nil && p.resampler != nil {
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
	b.Lost, b.Cause, b.LeadOff, b.Clock = kept.Lost, kept.Cause, kept.LeadOff, kept.Clock
	return nil
}

func (p *player) Close() error { return errors.Join(p.Source.Close(), p.file.Close()) }
