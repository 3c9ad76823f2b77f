package sources

import (
	"cmp"
	"context"
	"slices"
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
	if f.SimChannels != 0 && f.SimChannels != 8 && f.SimChannels != 16 {
		return nil, usagef("--sim-channels must be 8 or 16, not %d", f.SimChannels)
	}
	if f.SimPlay != "" {
		return openPlayed(ctx, f, o)
	}
	if len(f.SensorNames) == 0 {
		f.SensorNames = sim.Names(cmp.Or(f.SimChannels, 8))
	}
	f.SensorRate = cmp.Or(f.SensorRate, 250)
	var wearer *sim.Wearer
	source, err := simulate(ctx, f, o, func() sim.Signal {
		wearer = sim.NewWearer(f.SensorNames, float64(f.SensorRate), f.SimSeed)
		return wearer
	})
	if err == nil {
		source.Wearer = wearer
	}
	return source, err
}

// simulate calls newSignal once the rate and the channels have been found sound.
func simulate(ctx context.Context, f Flags, o Options, newSignal func() sim.Signal) (*Source, error) {
	if room := cmp.Or(f.SimChannels, 16); len(f.SensorNames) > room {
		return nil, usagef("%d channels do not fit the simulated board's %d: pick fewer with --sensor-names", len(f.SensorNames), room)
	}
	chips := (cmp.Or(f.SimChannels, len(f.SensorNames)) + 7) / 8
	driver := f.ads1299Options(o)
	driver.Gain, driver.Latency = cmp.Or(driver.Gain, 24), blockSpan(f.Speed)
	driver.LeadOff = f.SensorLeadOff == nil || *f.SensorLeadOff
	if err := driver.Validate(chips); err != nil {
		return nil, usageError{err}
	}
	setUp := ads1299sim.Options{Chips: chips, Reference: driver.Reference, Signal: newSignal(), Seed: f.SimSeed}
	for _, text := range f.SimFault {
		fault, err := sim.ParseFault(text, driver.Names)
		if err != nil {
			return nil, usagef("--sim-fault: %w", err)
		}
		setUp.Faults = append(setUp.Faults, fault)
	}
	board := ads1299sim.New(setUp)
	driver.Clock = &board.Clock
	onChange := func(status supervise.Status) {
		// An unpaced outage that never ends would spin for ever.
		if f.Speed == 0 && status.Outage != "" && slices.ContainsFunc(setUp.Faults, func(fault sim.Fault) bool {
			return fault.Endless() && fault.Covers(board.Since(board.Clock.Now()))
		}) {
			board.Clock.Pace(1)
		}
		if o.OnChange != nil {
			o.OnChange(status)
		}
	}
	source, err := supervised(ctx, func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, driver, board.Wiring()...)
	}, supervise.Options{OnChange: onChange, Clock: &board.Clock, SameClock: true})
	if err != nil {
		return nil, err
	}
	source.Source, source.Paced = &paced{Source: source.Source, clock: &board.Clock, speed: f.Speed}, f.Speed > 0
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
