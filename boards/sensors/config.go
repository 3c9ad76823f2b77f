package sensors

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// A Config chooses a source and sets it up. A field that is left out takes the
// sensor's default. The tags are the keys of a configuration file, which
// docs/sensors.md describes.
type Config struct {
	// Source is the name of a sensor, or the path of a file.
	Source string `toml:"source"`
	// Speed is how many times faster than life a simulation or a file plays. At 0
	// it goes as fast as it is read.
	Speed float64 `toml:"speed"`

	SensorRate      int      `toml:"sensor-rate"`
	SensorGain      int      `toml:"sensor-gain"`
	SensorNames     []string `toml:"sensor-names"`
	SensorReference string   `toml:"sensor-reference"`
	SensorBias      string   `toml:"sensor-bias"`
	SensorLeadOff   *bool    `toml:"sensor-lead-off"`
	SensorInput     string   `toml:"sensor-input"`
	SensorRange     float64  `toml:"sensor-range"`

	SPI        []string `toml:"spi"`
	DRDY       []string `toml:"drdy"`
	CS         []string `toml:"cs"`
	SPIHz      int      `toml:"spi-hz"`
	SPIChain   int      `toml:"spi-chain"`
	I2C        string   `toml:"i2c"`
	I2CAddress uint16   `toml:"i2c-address"`

	SimChannels int      `toml:"sim-channels"`
	SimSeed     uint64   `toml:"sim-seed"`
	SimPlay     string   `toml:"sim-play"`
	SimFault    []string `toml:"sim-fault"`
	SimTask     string   `toml:"sim-task"`
}

// A Key names a field of Config by its tag.
type Key string

// check refuses a setting that the sensor would ignore.
func (c Config) check(sensor Sensor) error {
	if c.Speed < 0 || math.IsNaN(c.Speed) || math.IsInf(c.Speed, 0) {
		return Invalid("%s must be 0 or more, not %v", Key("speed"), c.Speed)
	}
	// These hold for every sensor.
	source := c.Source
	c.Source, c.SensorNames = "", nil
	if c.Speed == 1 {
		c.Speed = 0
	}
	if c.SensorLeadOff != nil && !*c.SensorLeadOff {
		c.SensorLeadOff = nil
	}
	for field, value := range reflect.ValueOf(c).Fields() {
		given := !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0)
		if key := Key(field.Tag.Get("toml")); given && !slices.Contains(sensor.Keys, key) {
			return Invalid("%s does not apply to %s %s", key, Key("source"), source)
		}
	}
	return nil
}

// A ConfigError is a fault in a Config rather than in the sensor.
type ConfigError struct {
	format string
	args   []any
}

// Invalid returns a *ConfigError. It formats as fmt.Errorf does, and the
// settings that it names are arguments of type Key.
func Invalid(format string, args ...any) error { return &ConfigError{format, args} }

func (e *ConfigError) Error() string { return e.WithPrefix("").Error() }

func (e *ConfigError) Unwrap() error { return errors.Unwrap(e.WithPrefix("")) }

// WithPrefix returns the error with a prefix on each key, for a program that
// takes them as flags.
func (e *ConfigError) WithPrefix(prefix string) error {
	args := slices.Clone(e.args)
	for i, arg := range args {
		if key, ok := arg.(Key); ok {
			args[i] = prefix + string(key)
		}
	}
	return fmt.Errorf(e.format, args...)
}
