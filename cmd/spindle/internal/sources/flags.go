package sources

import (
	"errors"
	"fmt"
	"math"
)

// Flags choose and set up a source. They are embedded in a kong command.
type Flags struct {
	Source string  `placeholder:"S" help:"Where samples come from: sim, pieeg, pieeg-16, ads1299, ads1115, cyton:PORT, lsl:NAME, or a file to replay."`
	Speed  float64 `default:"1" placeholder:"X" help:"Play the simulator or a file this many times faster than life; 0 does not pace."`

	SensorRate      int      `group:"Sensor" placeholder:"HZ" help:"Samples a second (default 250)."`
	SensorGain      int      `group:"Sensor" placeholder:"N" help:"Gain of an ADS1299 (1 to 24; default 24 on sim and cyton, otherwise 1), or of the amplifier before an ADS1115."`
	SensorNames     []string `group:"Sensor" placeholder:"NAME" help:"Names of the first inputs, such as O1,O2. The rest are turned off. Of a stream or a file, the channels to take."`
	SensorReference string   `group:"Sensor" placeholder:"PIN" help:"Where an ADS1299's reference electrode is wired: srb1 (default), srb2 or differential."`
	SensorBias      string   `group:"Sensor" placeholder:"KIND" help:"An ADS1299's bias electrode: fixed (default), driven or off."`
	SensorLeadOff   *bool    `group:"Sensor" negatable:"" help:"Sense loose electrodes with an ADS1299's 6 nA current (default only on sim)."`
	SensorInput     string   `group:"Sensor" placeholder:"PIN" help:"An ADS1115's input: A0 (default) to A3, or a pair such as A0-A1."`
	SensorRange     float64  `group:"Sensor" placeholder:"VOLTS" help:"An ADS1115's full scale (default 4.096)."`

	SPI        []string `group:"Wiring" name:"spi" placeholder:"DEVICE" help:"SPI device of each ADS1299, such as /dev/spidev0.0."`
	DRDY       []string `group:"Wiring" name:"drdy" placeholder:"LINE" help:"Data-ready line of each chip: GPIO26, a kernel line name, or CHIP:OFFSET."`
	CS         []string `group:"Wiring" name:"cs" placeholder:"LINE" help:"Software chip select of each ADS1299, or 'none' for the device's own."`
	SPIHz      int      `group:"Wiring" name:"spi-hz" placeholder:"HZ" help:"SPI clock (default 2000000)."`
	SPIChain   int      `group:"Wiring" name:"spi-chain" placeholder:"N" help:"Number of ADS1299 chips in a daisy chain on one SPI device."`
	I2C        string   `group:"Wiring" name:"i2c" placeholder:"DEVICE" help:"I²C bus of an ADS1115, such as /dev/i2c-1."`
	I2CAddress uint16   `group:"Wiring" name:"i2c-address" placeholder:"N" help:"Its address (default 0x48)."`

	SimChannels int      `group:"Simulator" placeholder:"N" help:"8 (default) or 16."`
	SimSeed     uint64   `group:"Simulator" placeholder:"N" help:"Seed of the simulated wearer."`
	SimPlay     string   `group:"Simulator" placeholder:"FILE" help:"Play a recording through the simulated chip instead."`
	SimFault    []string `group:"Simulator" placeholder:"FAULT" help:"A fault to simulate, such as lead-off:O2@10s+5s, stall@3s+200ms or unplug@20s+3s."`
}

// ErrUsage is matched by the errors that lie in the flags rather than the sensor.
var ErrUsage = errors.New("wrong usage")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// check refuses a flag that the kind of source would ignore.
func (f Flags) check(k kind) error {
	if f.Speed < 0 || math.IsNaN(f.Speed) || math.IsInf(f.Speed, 0) {
		return usagef("--speed must be 0 or more, not %v", f.Speed)
	}
	for _, flag := range []struct {
		name  string
		given bool
		suits kind
	}{
		{"speed", f.Speed != 1, kindSim | kindFile},
		{"sensor-rate", f.SensorRate != 0, kindSim | kindADS1299 | kindADS1115},
		{"sensor-gain", f.SensorGain != 0, kindSim | kindADS1299 | kindADS1115 | kindCyton},
		{"sensor-names", len(f.SensorNames) > 0, ^kind(0)},
		{"sensor-reference", f.SensorReference != "", kindSim | kindADS1299},
		{"sensor-bias", f.SensorBias != "", kindSim | kindADS1299},
		{"sensor-lead-off", f.SensorLeadOff != nil && *f.SensorLeadOff, kindSim | kindADS1299},
		{"sensor-input", f.SensorInput != "", kindADS1115},
		{"sensor-range", f.SensorRange != 0, kindADS1115},
		{"i2c", f.I2C != "", kindADS1115},
		{"i2c-address", f.I2CAddress != 0, kindADS1115},
		{"spi", len(f.SPI) > 0, kindADS1299},
		{"drdy", len(f.DRDY) > 0, kindADS1299 | kindADS1115},
		{"cs", len(f.CS) > 0, kindADS1299},
		{"spi-hz", f.SPIHz != 0, kindSim | kindADS1299},
		{"spi-chain", f.SPIChain != 0, kindADS1299},
		{"sim-channels", f.SimChannels != 0, kindSim},
		{"sim-seed", f.SimSeed != 0, kindSim},
		{"sim-play", f.SimPlay != "", kindSim},
		{"sim-fault", len(f.SimFault) > 0, kindSim},
	} {
		if flag.given && flag.suits&k == 0 {
			return usagef("--%s does not apply to --source %s", flag.name, f.Source)
		}
	}
	return nil
}
