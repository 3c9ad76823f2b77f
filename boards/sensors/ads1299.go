package sensors

import (
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
)

// Shields returns the ADS1299 boards whose wiring is known, such as "pieeg".
func Shields() Table {
	var table Table
	for _, shield := range boards.Shields() {
		table = append(table, ads1299Sensor(shield))
	}
	return table
}

// ADS1299 reads chips on the ports that the Config names.
func ADS1299() Sensor { return ads1299Sensor(boards.Shield{Name: "ads1299"}) }

func ads1299Keys(more ...Key) []Key {
	return append(more, "sensor-rate", "sensor-gain", "sensor-reference", "sensor-bias", "sensor-lead-off", "spi-hz")
}

func ads1299Sensor(shield boards.Shield) Sensor {
	return Sensor{
		Name: shield.Name, Keys: ads1299Keys("spi", "drdy", "cs", "spi-chain"), Wired: true, ADS1299: true,
		Open: func(ctx context.Context, c Config, o Options) (*Source, error) {
			return openADS1299(ctx, c, o, shield, thisBoard())
		},
	}
}

// Lead-off sensing is on by default only where the inputs are known to suit it.
func (c Config) ads1299Options(o Options, shield bool) ads1299.Options {
	leadOff := shield
	if c.SensorLeadOff != nil {
		leadOff = *c.SensorLeadOff
	}
	return ads1299.Options{
		Name: c.Source, Rate: c.SensorRate, Gain: c.SensorGain, Names: c.SensorNames,
		Reference: ads1299.Reference(c.SensorReference), Bias: ads1299.Bias(c.SensorBias),
		LeadOff: leadOff, Input: o.Input, Latency: o.Latency,
		Hz: c.SPIHz, Shield: shield,
	}
}

// connections returns a shield's pins on this board, overridden by the Config.
func (c Config) connections(shield boards.Shield, board boards.Board) ([]boards.Connection, error) {
	connections := make([]boards.Connection, len(c.SPI))
	if len(shield.Chips) > 0 {
		known, err := shield.On(board)
		switch {
		case err == nil:
			connections = known
		case len(c.SPI) == 0 || len(c.DRDY) == 0:
			return nil, Invalid("%w: name them with %s and %s, or try %s sim", err, Key("spi"), Key("drdy"), Key("source"))
		default:
			connections = make([]boards.Connection, len(shield.Chips))
		}
	} else if len(c.SPI) == 0 || len(c.DRDY) == 0 {
		return nil, Invalid("%s ads1299 needs %s and %s: no bus is picked by default", Key("source"), Key("spi"), Key("drdy"))
	}
	for _, setting := range []struct {
		key    Key
		values []string
		field  func(*boards.Connection) *string
	}{
		{"spi", c.SPI, func(c *boards.Connection) *string { return &c.SPI }},
		{"drdy", c.DRDY, func(c *boards.Connection) *string { return &c.Ready }},
		{"cs", c.CS, func(c *boards.Connection) *string { return &c.Select }},
	} {
		if n := len(setting.values); n > 0 && n != len(connections) {
			return nil, Invalid("%s needs one value for each chip, so %d and not %d", setting.key, len(connections), n)
		}
		for i, value := range setting.values {
			*setting.field(&connections[i]) = value
		}
	}
	return connections, checkConnections(connections, board)
}

// checkConnections refuses a barred bus, and chips that would share a line or answer together.
func checkConnections(connections []boards.Connection, board boards.Board) error {
	taken := map[string]bool{}
	for i := range connections {
		c := &connections[i]
		bus, err := spiBus(c.SPI)
		if err != nil {
			return err
		}
		if reason, barred := board.Barred[bus]; barred {
			return Invalid("on %s, %s %s", board.Describe(), c.SPI, reason)
		}
		if c.Select == "none" {
			c.Select = ""
		}
		// A device's own select falls with every transfer, so its chip would hear another's too.
		if taken[c.SPI] || c.Select == "" && slices.ContainsFunc(connections[:i], func(o boards.Connection) bool { return o.SPI == c.SPI }) {
			return Invalid("%s is used twice, and its own chip select would select both chips", c.SPI)
		}
		taken[c.SPI] = c.Select == ""
		for _, name := range []string{board.Line(c.Ready), board.Line(c.Select)} {
			if taken[name] && name != "" {
				return Invalid("%s is used twice: each chip needs its own data-ready line and chip select", name)
			}
			taken[name] = true
		}
	}
	return nil
}

func openADS1299(ctx context.Context, c Config, o Options, shield boards.Shield, board boards.Board) (*Source, error) {
	connections, err := c.connections(shield, board)
	if err != nil {
		return nil, err
	}
	if c.SPIChain < 0 || c.SPIChain > 1 && len(connections) > 1 {
		return nil, Invalid("%s counts the chips on a single %s device", Key("spi-chain"), Key("spi"))
	}
	driver, chained := c.ads1299Options(o, len(shield.Chips) > 0), max(c.SPIChain-1, 0)
	if err := driver.Validate(len(connections) + chained); err != nil {
		return nil, Invalid("%w", err)
	}
	return timed(ctx, withPorts(board, func(ctx context.Context, p *ports) (device.Source, error) {
		wiring := ads1299.Wiring{Chained: chained}
		var ready []string
		for _, connection := range connections {
			chip := p.spi(connection.SPI)
			// A software select may idle low, so all are raised before any chip is spoken to.
			if connection.Select != "" {
				chip = p.high(connection.Select).Selects(chip)
			}
			wiring.Ports, ready = append(wiring.Ports, chip), append(ready, connection.Ready)
		}
		if wiring.Ready = p.ready(ready...); p.err != nil {
			return nil, p.err
		}
		return ads1299.New(ctx, driver, wiring)
	}), o)
}
