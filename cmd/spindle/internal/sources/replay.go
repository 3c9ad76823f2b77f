package sources

import (
	"context"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/clock"
	"github.com/spindle-eeg/spindle/device/files"
)

func openFile(path string, f Flags, o Options) (*files.Source, error) {
	return files.Open(path, files.Options{Rate: o.Rate, Channels: f.SensorNames, Prefer: o.Prefer, Warn: o.Warn})
}

func openReplay(f Flags, o Options) (*Source, error) {
	file, err := openFile(f.Source, f, o)
	if err != nil {
		return nil, err
	}
	source := &Source{Source: file, File: true, Paced: f.Speed > 0}
	if !source.Paced {
		return source, nil
	}
	rate := file.Info().Rate
	r := &replay{Source: file, rate: rate, most: max(1, int(blockSpan(f.Speed).Seconds()*rate))}
	source.Source = &paced{Source: r, clock: &r.clock, speed: f.Speed}
	return source, nil
}

// A replay reads a file in short blocks, and moves a clock on by their length.
// Gaps take no time, since one may be hours long.
type replay struct {
	device.Source
	rate   float64
	most   int
	short  *device.Block
	played int64
	clock  clock.Virtual
}

func (r *replay) Read(ctx context.Context, b *device.Block) error {
	if room := min(r.most, b.Room()); r.short == nil || r.short.Room() != room {
		r.short = device.NewBlock(len(r.Info().Channels), room)
	}
	err := r.Source.Read(ctx, r.short)
	samples, counts := append(b.Samples[:0], r.short.Samples...), append(b.Counts[:0], r.short.Counts...)
	*b = *r.short
	b.Samples, b.Counts = samples, counts
	r.played += int64(b.Frames)
	r.clock.Advance(clock.Span(r.played, r.rate) - r.clock.Now())
	return err
}
