package sources

import (
	"context"
	"slices"

	"periph.io/x/conn/v3/physic"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/supervise"
)

func (f Flags) ads1299Options(o Options) ads1299.Options {
	return ads1299.Options{
		Name: f.Source, Rate: f.SensorRate, Gain: f.SensorGain, Names: f.SensorNames,
		Reference: ads1299.Reference(f.SensorReference), Bias: ads1299.Bias(f.SensorBias),
		LeadOff: f.SensorLeadOff != nil && *f.SensorLeadOff, Input: o.Input,
		Speed: physic.Frequency(f.SPIHz) * physic.Hertz,
	}
}

// connections returns a shield's pins on this board, overridden by the flags.
func (f Flags) connections(board boards.Board) ([]boards.Connection, error) {
	connections := make([]boards.Connection, len(f.SPI))
	if shield, ok := f.shield(); ok {
		known, err := shield.On(board)
		switch {
		case err == nil:
			connections = known
		case len(f.SPI) == 0 || len(f.DRDY) == 0:
			return nil, usagef("%w: name them with --spi and --drdy, or try --source sim", err)
		default:
			connections = make([]boards.Connection, len(shield.Chips))
		}
	} else if len(f.SPI) == 0 || len(f.DRDY) == 0 {
		return nil, usagef("--source ads1299 needs --spi and --drdy: no bus is picked by default")
	}
	for _, flag := range []struct {
		name   string
		values []string
		field  func(*boards.Connection) *string
	}{
		{"spi", f.SPI, func(c *boards.Connection) *string { return &c.SPI }},
		{"drdy", f.DRDY, func(c *boards.Connection) *string { return &c.Ready }},
		{"cs", f.CS, func(c *boards.Connection) *string { return &c.Select }},
	} {
		if n := len(flag.values); n > 0 && n != len(connections) {
			return nil, usagef("--%s needs one value for each chip, so %d and not %d", flag.name, len(connections), n)
		}
		for i, value := range flag.values {
			*flag.field(&connections[i]) = value
		}
	}
	return connections, checkConnections(connections, board)
}

// checkConnections refuses a barred bus, and chips that would share a line or answer together.
func checkConnections(connections []boards.Connection, board boards.Board) error {
	taken := map[string]bool{}
	for i := range connections {
		c := &connections[i]
		bus, _, err := spiNumbers(c.SPI)
		if err != nil {
			return err
		}
		if reason, barred := board.Barred[bus]; barred {
			return usagef("on %s, %s %s", board.Describe(), c.SPI, reason)
		}
		if c.Select == "none" {
			c.Select = ""
		}
		// A device's own select falls with every transfer, so its chip would hear another's too.
		if taken[c.SPI] || c.Select == "" && slices.ContainsFunc(connections[:i], func(o boards.Connection) bool { return o.SPI == c.SPI }) {
			return usagef("%s is used twice, and its own chip select would select both chips", c.SPI)
		}
		taken[c.SPI] = c.Select == ""
		for _, name := range []string{board.Line(c.Ready), board.Line(c.Select)} {
			if taken[name] && name != "" {
				return usagef("%s is used twice: each chip needs its own data-ready line and chip select", name)
			}
			taken[name] = true
		}
	}
	return nil
}

func openADS1299(ctx context.Context, f Flags, o Options, board boards.Board) (*Source, error) {
	connections, err := f.connections(board)
	if err != nil {
		return nil, err
	}
	if f.SPIChain < 0 || f.SPIChain > 1 && len(connections) > 1 {
		return nil, usagef("--spi-chain counts the chips on a single --spi device")
	}
	driver, chained := f.ads1299Options(o), max(f.SPIChain-1, 0)
	if err := driver.Validate(len(connections) + chained); err != nil {
		return nil, usageError{err}
	}
	return supervised(ctx, withPorts(board, func(ctx context.Context, p *ports) (device.Source, error) {
		var wiring []ads1299.Wiring
		for _, c := range connections {
			w := ads1299.Wiring{Port: p.spi(c.SPI), Ready: p.falling(c.Ready), Chained: chained}
			if c.Select != "" {
				w.Select = p.high(c.Select)
			}
			wiring = append(wiring, w)
		}
		if p.err != nil {
			return nil, p.err
		}
		return ads1299.New(ctx, driver, wiring...)
	}), supervise.Options{OnChange: o.OnChange})
}
