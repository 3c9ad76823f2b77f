// Package stream adds Lab Streaming Layer to a table of sensors.
package stream

import (
	"context"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/lsl"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// LSL reads the stream that has a name or a type, as in "lsl:EEG".
func LSL() sensors.Sensor { return sensors.Sensor{Name: "lsl:NAME", Open: open} }

func open(ctx context.Context, c sensors.Config, o sensors.Options) (*sensors.Source, error) {
	_, name, _ := strings.Cut(c.Source, ":")
	if name == "" {
		return nil, sensors.Invalid("a stream needs its name or type, as in %s lsl:EEG", sensors.Key("source"))
	}
	return sensors.Supervised(ctx, func(ctx context.Context) (device.Source, error) {
		return lsl.Open(ctx, name, lsl.InletOptions{Channels: c.SensorNames})
	}, supervise.Options{OnChange: o.OnChange, Silence: 1500 * time.Millisecond})
}
