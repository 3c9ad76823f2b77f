package sensors

import (
	"cmp"
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// Sim runs the real driver on a simulated PiEEG or PiEEG-16, with a simulated wearer.
func Sim() Sensor {
	return Sensor{
		Name: "sim", Keys: ads1299Keys("speed", "sim-channels", "sim-seed", "sim-fault", "sim-task"),
		Virtual: true, ADS1299: true, Open: openSim,
	}
}

func openSim(ctx context.Context, c Config, o Options) (*Source, error) {
	if len(c.SensorNames) == 0 {
		c.SensorNames = sim.Names(max(c.SimChannels, 8))
	}
	c.SensorRate = cmp.Or(c.SensorRate, 250)
	var wearer *sim.Wearer
	source, err := Simulate(ctx, c, o, func() sim.Signal {
		wearer = sim.NewWearer(c.SensorNames, float64(c.SensorRate), c.SimSeed)
		return wearer
	})
	if err != nil {
		return nil, err
	}
	source.Wearer = wearer
	if c.SimTask != "" {
		markers, err := wearer.Perform(c.SimTask)
		if err != nil {
			return nil, Invalid("%s: %w", Key("sim-task"), err)
		}
		source.Source = sim.WithEvents(source.Source, markers)
	}
	return source, nil
}

// Simulate is Sim with another signal at the electrodes. It calls newSignal once
// the rate and the channels have been found sound.
func Simulate(ctx context.Context, c Config, o Options, newSignal func() sim.Signal) (*Source, error) {
	if c.SimChannels != 0 && c.SimChannels != 8 && c.SimChannels != 16 {
		return nil, Invalid("%s must be 8 or 16, not %d", Key("sim-channels"), c.SimChannels)
	}
	if room := cmp.Or(c.SimChannels, 16); len(c.SensorNames) > room {
		return nil, Invalid("%d channels do not fit the simulated board's %d: pick fewer with %s", len(c.SensorNames), room, Key("sensor-names"))
	}
	chips := (cmp.Or(c.SimChannels, len(c.SensorNames)) + 7) / 8
	driver := c.ads1299Options(o, true)
	if c.Speed != 1 {
		driver.Latency = sim.BlockSpan(c.Speed)
	}
	if err := driver.Validate(chips); err != nil {
		return nil, Invalid("%w", err)
	}
	setUp := ads1299sim.Options{Chips: chips, Reference: driver.Reference, Signal: newSignal(), Seed: c.SimSeed}
	setUp.Drift = []float64{0, 0.0004} // as measured between a PiEEG-16's chips
	for _, text := range c.SimFault {
		fault, err := sim.ParseFault(text, driver.Names)
		if err != nil {
			return nil, Invalid("%s: %w", Key("sim-fault"), err)
		}
		setUp.Faults = append(setUp.Faults, fault)
	}
	board := ads1299sim.New(setUp)
	driver.Clock = &board.Clock
	onChange := func(status supervise.Status) {
		// An unpaced outage that never ends would keep a core busy.
		const outageSpeed = 1000
		if c.Speed == 0 && status.Outage != "" && slices.ContainsFunc(setUp.Faults, func(fault sim.Fault) bool {
			return fault.Endless() && fault.Covers(board.Since(board.Clock.Now()))
		}) {
			board.Clock.Pace(outageSpeed)
		}
		if o.OnChange != nil {
			o.OnChange(status)
		}
	}
	source, err := Supervised(ctx, func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, driver, board.Wiring())
	}, supervise.Options{OnChange: onChange, Clock: &board.Clock, SameClock: true})
	if err != nil {
		return nil, err
	}
	source.Source, source.Paced = board.Pace(source.Source, c.Speed), c.Speed > 0
	return source, nil
}
