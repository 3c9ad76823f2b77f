// Package wiring connects a live session to this computer's GPIO lines: pins
// that follow the model, an LED that shows the health, and buttons that set markers.
package wiring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/device/gpioline"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/outputs/pin"
)

// Config lists the lines. The tags are the keys of the config file.
type Config struct {
	// Pin holds rules such as "GPIO17=closed" or "GPIO17>60". ActiveLow makes those lines low while they hold.
	Pin       []string `toml:"pin"`
	ActiveLow bool     `toml:"active-low"`
	// StatusPin is the line of an LED.
	StatusPin string `toml:"status-pin"`
	// Button holds LINE or LINE=TEXT for each button or trigger.
	Button []string `toml:"button"`
}

// Openers returns what opens each line, for a session with the given options.
// It opens nothing itself, so its error is a mistake in the Config.
func (c Config) Openers(o live.Options) ([]live.Opener, error) {
	var openers []live.Opener
	for _, text := range c.Pin {
		rule, err := pin.ParseRule(text)
		if err == nil {
			err = checkRule(rule, o)
		}
		if err != nil {
			return nil, err
		}
		openers = append(openers, rulePin(rule, gpio.Level(!c.ActiveLow)))
	}
	if c.StatusPin != "" {
		openers = append(openers, statusPin(c.StatusPin))
	}
	for _, setting := range c.Button {
		line, text, _ := strings.Cut(setting, "=")
		if err := live.CheckMarker(text); err != nil {
			return nil, fmt.Errorf("button %s: %w", line, err)
		}
		openers = append(openers, button(line, cmp.Or(text, line)))
	}
	return openers, nil
}

// Reset makes the pins inactive and the LED dark. It is for after a program was
// killed, since some kernels keep a line's level when its owner dies.
func (c Config) Reset() (err error) {
	rest := func(name string, level gpio.Level) {
		line, openErr := sensors.OpenPin(name, level)
		err = errors.Join(err, openErr)
		if openErr == nil {
			err = errors.Join(err, line.Close())
		}
	}
	for _, text := range c.Pin {
		if rule, err := pin.ParseRule(text); err == nil { // otherwise it was never driven
			rest(rule.Line, gpio.Level(c.ActiveLow))
		}
	}
	if c.StatusPin != "" {
		rest(c.StatusPin, gpio.Low)
	}
	return err
}

// checkRule lets a session that records go on with a model that does not suit
// the rule, since the model may be the one at fault. The pin then has a problem.
func checkRule(rule pin.Rule, o live.Options) error {
	switch {
	case o.Model == nil:
		return errors.New("a pin follows a model's answer: give Options.Model")
	case o.Model.Model == nil || o.Record:
		return nil
	}
	return rule.Check(o.Model.Model)
}

func rulePin(rule pin.Rule, active gpio.Level) live.Opener {
	return live.Opener{Name: rule.Line, Open: func() (live.Output, error) {
		line, err := sensors.OpenPin(rule.Line, !active)
		if err != nil {
			return nil, err
		}
		return pin.New(rule, line, active), nil
	}}
}

func statusPin(name string) live.Opener {
	return live.Opener{Name: name, Open: func() (live.Output, error) {
		line, err := sensors.OpenPin(name, gpio.Low)
		if err != nil {
			return nil, err
		}
		return pin.NewStatusLED(name, line), nil
	}}
}

func button(name, text string) live.Opener {
	return live.Opener{Name: name, Open: func() (live.Output, error) {
		line, err := sensors.OpenButton(name)
		if err != nil {
			return nil, err
		}
		return live.Markers(name, presses{line, text}), nil
	}}
}

// presses reads a button as markers of one text.
type presses struct {
	*gpioline.Button
	text string
}

func (p presses) Read(ctx context.Context) (string, time.Time, error) {
	at, err := p.Wait(ctx)
	return p.text, at, err
}
