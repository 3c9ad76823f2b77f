// Package sources has the flags that choose a source, and the table of all that spindle can open.
package sources

import (
	"context"
	"errors"
	"fmt"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/boards/sensors/replay"
	"github.com/spindle-eeg/spindle/boards/sensors/stream"
)

// Flags are a sensors.Config, field for field, to embed in a kong command.
type Flags struct {
	Source string  `placeholder:"S" help:"Where samples come from: sim, pieeg, pieeg-16, ads1299, ads1115, cyton:PORT, lsl:NAME, or a file to replay."`
	Speed  float64 `default:"1" placeholder:"X" help:"Play the simulator or a file this many times faster than life; 0 does not pace."`

	SensorRate      int      `group:"Sensor" placeholder:"HZ" help:"Samples a second (default 250)."`
	SensorGain      int      `group:"Sensor" placeholder:"N" help:"Gain of an ADS1299 (1 to 24; default 24 on cyton, otherwise 1), or of the amplifier before an ADS1115."`
	SensorNames     []string `group:"Sensor" placeholder:"NAME" help:"Names of the first inputs, such as O1,O2. The rest are turned off. Of a stream or a file, the channels to take."`
	SensorReference string   `group:"Sensor" placeholder:"PIN" help:"Where an ADS1299's reference electrode is wired: srb1 (default), srb2 or differential."`
	SensorBias      string   `group:"Sensor" placeholder:"KIND" help:"An ADS1299's bias electrode: fixed (default), driven or off."`
	SensorLeadOff   *bool    `group:"Sensor" negatable:"" help:"Sense loose electrodes with an ADS1299's 6 nA current (default on the shields and sim)."`
	SensorInput     string   `group:"Sensor" placeholder:"PIN" help:"An ADS1115's input: A0 (default) to A3, or a pair such as A0-A1."`
	SensorRange     float64  `group:"Sensor" placeholder:"VOLTS" help:"An ADS1115's full scale (default 4.096)."`

	SPI        []string `group:"Wiring" name:"spi" placeholder:"DEVICE" help:"SPI device of each ADS1299, such as /dev/spidev0.0."`
	DRDY       []string `group:"Wiring" name:"drdy" placeholder:"LINE" help:"Data-ready line of each chip: GPIO26, a kernel line name, or CHIP:OFFSET."`
	CS         []string `group:"Wiring" name:"cs" placeholder:"LINE" help:"Software chip select of each ADS1299, or 'none' for the device's own."`
	SPIHz      int      `group:"Wiring" name:"spi-hz" placeholder:"HZ" help:"SPI clock of frames (default 2000000)."`
	SPIChain   int      `group:"Wiring" name:"spi-chain" placeholder:"N" help:"Number of ADS1299 chips in a daisy chain on one SPI device."`
	I2C        string   `group:"Wiring" name:"i2c" placeholder:"DEVICE" help:"I²C bus of an ADS1115, such as /dev/i2c-1."`
	I2CAddress uint16   `group:"Wiring" name:"i2c-address" placeholder:"N" help:"Its address (default 0x48)."`

	SimChannels int      `group:"Simulator" placeholder:"N" help:"8 (default) or 16."`
	SimSeed     uint64   `group:"Simulator" placeholder:"N" help:"Seed of the simulated wearer."`
	SimPlay     string   `group:"Simulator" placeholder:"FILE" help:"Play a recording through the simulated chip instead."`
	SimFault    []string `group:"Simulator" placeholder:"FAULT" help:"A fault to simulate, such as lead-off:O2@10s+5s, stall@3s+200ms or unplug@20s+3s."`
	SimTask     string   `group:"Simulator" placeholder:"TASK" help:"Have the wearer do trials, with markers: p300, flicker, movement or blinks."`
}

// ErrUsage is matched by the errors that lie in the flags rather than the sensor.
var ErrUsage = errors.New("wrong usage")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

func table() sensors.Table {
	return append(append(sensors.Table{replay.Sim()}, sensors.Wired()...), stream.LSL(), replay.File())
}

// Sensor returns the kind of source that the flags name, which is zero if they name none.
func (f Flags) Sensor() sensors.Sensor {
	sensor, _ := table().Find(f.Source) // Open reports it.
	return sensor
}

// ReadsFile reports whether the samples come from a file, perhaps through the simulated chip.
func (f Flags) ReadsFile() bool { return f.Sensor().Name == "" || f.SimPlay != "" }

// Open opens the source that the flags name. An error in the flags matches ErrUsage.
func Open(ctx context.Context, f Flags, o sensors.Options) (*sensors.Source, error) {
	if sensor := f.Sensor(); f.Speed == 0 && sensor.Name != "" && !sensor.Virtual {
		return nil, usageError{fmt.Errorf("--speed does not apply to --source %s", f.Source)}
	}
	source, err := table().Open(ctx, sensors.Config(f), o)
	if wrong, ok := errors.AsType[*sensors.ConfigError](err); ok {
		return nil, usageError{wrong.WithPrefix("--")}
	}
	return source, err
}
