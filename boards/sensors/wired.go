package sensors

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1115"
	"github.com/spindle-eeg/spindle/device/cyton"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// ADS1115 reads one input of that converter, behind an amplifier.
func ADS1115() Sensor {
	return Sensor{
		Name: "ads1115", Wired: true, Open: openADS1115,
		Keys: []Key{"sensor-rate", "sensor-gain", "sensor-input", "sensor-range", "i2c", "i2c-address", "drdy"},
	}
}

// Cyton reads OpenBCI's board through its dongle, as in "cyton:/dev/ttyUSB0".
func Cyton() Sensor {
	return Sensor{Name: "cyton:PORT", Keys: []Key{"sensor-gain"}, Wired: true, ADS1299: true, Open: openCyton}
}

func openADS1115(ctx context.Context, c Config, o Options) (*Source, error) {
	number, isBus := strings.CutPrefix(c.I2C, "/dev/i2c-")
	_, err := strconv.ParseUint(number, 10, 16)
	address := cmp.Or(c.I2CAddress, ads1115.FirstAddress)
	switch {
	case !isBus || err != nil:
		return nil, Invalid("%s ads1115 needs a bus, such as %s /dev/i2c-1: none is picked by default", Key("source"), Key("i2c"))
	case len(c.DRDY) != 1:
		return nil, Invalid("%s ads1115 needs the one line that ALERT/RDY is wired to, such as %s GPIO17", Key("source"), Key("drdy"))
	case address < ads1115.FirstAddress || address > ads1115.LastAddress:
		return nil, Invalid("an ADS1115 cannot be at address 0x%02X: use 0x48, 0x49, 0x4A or 0x4B", address)
	case len(c.SensorNames) > 1:
		return nil, Invalid("an ADS1115 converts one input, so %s takes one name", Key("sensor-names"))
	}
	driver := ads1115.Options{
		Input: c.SensorInput, Channel: strings.Join(c.SensorNames, ""),
		Range: c.SensorRange, Rate: c.SensorRate, Gain: c.SensorGain,
	}
	if err := driver.Validate(); err != nil {
		return nil, Invalid("%w", err)
	}
	return timed(ctx, withPorts(thisBoard(), func(ctx context.Context, p *ports) (device.Source, error) {
		port, line := p.i2c(c.I2C, address), p.ready(c.DRDY[0])
		if p.err != nil {
			return nil, p.err
		}
		return ads1115.New(ctx, port, line, driver)
	}), o)
}

func openCyton(ctx context.Context, c Config, o Options) (*Source, error) {
	_, path, _ := strings.Cut(c.Source, ":")
	if path == "" {
		return nil, Invalid("a Cyton needs its port, as in %s cyton:/dev/ttyUSB0", Key("source"))
	}
	driver := cyton.Options{Name: c.Source, Gain: c.SensorGain, Names: c.SensorNames, Input: o.Input}
	if err := driver.Validate(); err != nil {
		return nil, Invalid("%w", err)
	}
	return Supervised(ctx, withPorts(boards.Board{}, func(ctx context.Context, p *ports) (device.Source, error) {
		port := p.serial(path)
		if p.err != nil {
			return nil, p.err
		}
		return cyton.New(ctx, port, driver)
	}), supervise.Options{OnChange: o.OnChange})
}
