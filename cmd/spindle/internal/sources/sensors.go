package sources

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1115"
	"github.com/spindle-eeg/spindle/device/cyton"
	"github.com/spindle-eeg/spindle/device/lsl"
	"github.com/spindle-eeg/spindle/device/supervise"
)

func openADS1115(ctx context.Context, f Flags, o Options, board boards.Board) (*Source, error) {
	number, isBus := strings.CutPrefix(f.I2C, "/dev/i2c-")
	bus, err := strconv.ParseUint(number, 10, 16)
	switch {
	case !isBus || err != nil:
		return nil, usagef("--source ads1115 needs a bus, such as --i2c /dev/i2c-1: none is picked by default")
	case len(f.DRDY) != 1:
		return nil, usagef("--source ads1115 needs the one line that ALERT/RDY is wired to, such as --drdy GPIO17")
	case len(f.SensorNames) > 1:
		return nil, usagef("an ADS1115 converts one input, so --sensor-names takes one name")
	}
	driver := ads1115.Options{
		Address: f.I2CAddress, Input: f.SensorInput, Channel: strings.Join(f.SensorNames, ""),
		Range: f.SensorRange, Rate: f.SensorRate, Gain: f.SensorGain,
	}
	if err := driver.Validate(); err != nil {
		return nil, usageError{err}
	}
	return supervised(ctx, withPorts(board, func(ctx context.Context, p *ports) (device.Source, error) {
		port, line := p.i2c(f.I2C, int(bus)), p.falling(f.DRDY[0])
		if p.err != nil {
			return nil, p.err
		}
		return ads1115.New(ctx, port, line, driver)
	}), supervise.Options{OnChange: o.OnChange})
}

func openCyton(ctx context.Context, f Flags, o Options) (*Source, error) {
	_, path, _ := strings.Cut(f.Source, ":")
	if path == "" {
		return nil, usagef("a Cyton needs its port, as in --source cyton:/dev/ttyUSB0")
	}
	driver := cyton.Options{Name: f.Source, Gain: f.SensorGain, Names: f.SensorNames, Input: o.Input}
	if err := driver.Validate(); err != nil {
		return nil, usageError{err}
	}
	return supervised(ctx, withPorts(boards.Board{}, func(ctx context.Context, p *ports) (device.Source, error) {
		port := p.serial(path)
		if p.err != nil {
			return nil, p.err
		}
		return cyton.New(ctx, port, driver)
	}), supervise.Options{OnChange: o.OnChange})
}

func openLSL(ctx context.Context, f Flags, o Options) (*Source, error) {
	_, name, _ := strings.Cut(f.Source, ":")
	if name == "" {
		return nil, usagef("a stream needs its name or type, as in --source lsl:EEG")
	}
	return supervised(ctx, func(ctx context.Context) (device.Source, error) {
		return lsl.Open(ctx, name, lsl.InletOptions{Channels: f.SensorNames})
	}, supervise.Options{OnChange: o.OnChange, Silence: 1500 * time.Millisecond})
}
