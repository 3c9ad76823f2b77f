// Package replay adds recordings to a table of sensors.
package replay

import (
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/sim"
)

// File replays any recording that package files reads, with its markers in Block.Events.
func File() sensors.Sensor {
	return sensors.Sensor{Keys: []sensors.Key{"speed"}, Virtual: true, Open: openReplay}
}

// Sim is sensors.Sim that can also feed the file in Config.SimPlay to its electrodes.
func Sim() sensors.Sensor {
	sensor := sensors.Sim()
	openWearer := sensor.Open
	sensor.Keys = append(sensor.Keys, "sim-play")
	sensor.Open = func(ctx context.Context, c sensors.Config, o sensors.Options) (*sensors.Source, error) {
		switch {
		case c.SimPlay == "":
			return openWearer(ctx, c, o)
		case c.SimTask != "":
			return nil, sensors.Invalid("%s leaves no wearer to do %s", sensors.Key("sim-play"), sensors.Key("sim-task"))
		}
		return openPlayed(ctx, c, o)
	}
	return sensor
}

func openFile(ctx context.Context, path string, c sensors.Config, o sensors.Options) (*files.Source, error) {
	return files.OpenContext(ctx, path, files.Options{
		Rate: o.Rate, Channels: c.SensorNames, Warn: o.Warn,
		Prefer: o.Prefer, PreferRate: o.PreferRate, PreferTarget: o.PreferTarget,
	})
}

// markers leaves out what a run notes by itself, which the replay will note again.
func markers(file *files.Source) *sim.Schedule {
	return new(sim.Schedule(slices.DeleteFunc(slices.Clone(file.Annotations()), func(e dataset.Event) bool { return !e.IsLabel() })))
}

func openReplay(ctx context.Context, c sensors.Config, o sensors.Options) (*sensors.Source, error) {
	file, err := openFile(ctx, c.Source, c, o)
	if err != nil {
		return nil, err
	}
	source := sim.WithEvents(sim.Replay(file, c.Speed), markers(file))
	return &sensors.Source{Source: source, File: true, Paced: c.Speed > 0}, nil
}
