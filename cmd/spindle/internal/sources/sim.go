package sources

import (
	"cmp"
	"context"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/clock"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// blockSpan is how much of a simulation or a replay one Read returns: 20 ms of
// real time, or as much as the block holds.
func blockSpan(speed float64) time.Duration {
	if speed == 0 || speed > 1000 {
		return 20 * time.Second
	}
	return max(1, time.Duration(speed*float64(20*time.Millisecond)))
}

// openSim runs the real driver on a simulated PiEEG or PiEEG-16.
func openSim(ctx context.Context, f Flags, o Options) (*Source, error) {
	channels := cmp.Or(f.SimChannels, 8)
	if f.SimChannels == 0 && len(f.SensorNames) > 8 {
		channels = 16
	}
	if channels != 8 && channels != 16 {
		return nil, usagef("--sim-channels must be 8 or 16, not %d", channels)
	}
	driver := f.ads1299Options(o)
	driver.Rate, driver.Gain = cmp.Or(driver.Rate, 250), cmp.Or(driver.Gain, 24)
	driver.LeadOff, driver.Latency = f.SensorLeadOff == nil || *f.SensorLeadOff, blockSpan(f.Speed)
	if len(driver.Names) == 0 {
		driver.Names = sim.Names(channels)
	}
	if err := driver.Validate(channels / 8); err != nil {
		return nil, usageError{err}
	}
	wearer := sim.NewWearer(channels, float64(driver.Rate), f.SimSeed)
	setUp := ads1299sim.Options{Chips: channels / 8, Reference: driver.Reference, Signal: wearer, Seed: f.SimSeed}
	for _, text := range f.SimFault {
		fault, err := sim.ParseFault(text, driver.Names)
		if err != nil {
			return nil, usagef("--sim-fault: %w", err)
		}
		setUp.Faults = append(setUp.Faults, fault)
	}

	board := ads1299sim.New(setUp)
	driver.Clock = &board.Clock
	source, err := supervised(ctx, func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, driver, board.Wiring()...)
	}, supervise.Options{OnChange: o.OnChange, Clock: &board.Clock, SameClock: true})
	if err != nil {
		return nil, err
	}
	source.Source = &paced{Source: source.Source, clock: &board.Clock, speed: f.Speed}
	source.Paced, source.Wearer = f.Speed > 0, wearer
	return source, nil
}

// paced holds a source that runs on a virtual clock back to real time, from its first Read.
type paced struct {
	device.Source
	clock   *clock.Virtual
	speed   float64
	started bool
}

func (p *paced) Read(ctx context.Context, b *device.Block) error {
	if !p.started {
		p.started = true
		p.clock.Pace(p.speed)
	}
	if err := p.Source.Read(ctx, b); err != nil {
		return err
	}
	// If the wait is cut short the frames are still good, and the next Read fails.
	_ = p.clock.Sleep(ctx, 0)
	return nil
}
