package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spindle-eeg/spindle/boards/wiring"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/lsl"
	lsloutput "github.com/spindle-eeg/spindle/device/outputs/lsl"
	"github.com/spindle-eeg/spindle/device/outputs/mqtt"
	"github.com/spindle-eeg/spindle/device/outputs/systemd"
)

// mqttFlags are an mqtt.Options, field for field.
type mqttFlags struct {
	Broker   string `name:"mqtt" placeholder:"URL" help:"Publish decisions and health to mqtts://HOST[:PORT], or without TLS to mqtt://HOST[:PORT]."`
	Topic    string `name:"mqtt-topic" placeholder:"TOPIC" help:"What this device's topics begin with (default: spindle/HOSTNAME)."`
	User     string `name:"mqtt-user" placeholder:"NAME" help:"The user name for the broker."`
	Password string `name:"mqtt-password" env:"SPINDLE_MQTT_PASSWORD" placeholder:"TEXT" help:"Its password. Prefer the variable or the config file."`
	CA       string `name:"mqtt-ca" placeholder:"FILE" help:"Trust this PEM authority instead of the system's."`
	Cert     string `name:"mqtt-cert" placeholder:"FILE" help:"A PEM certificate to present to the broker."`
	Key      string `name:"mqtt-key" placeholder:"FILE" help:"The certificate's PEM key."`
}

type outputFlags struct {
	MQTT      mqttFlags `embed:""`
	LSL       string    `name:"lsl" placeholder:"NAME" help:"Publish the Lab Streaming Layer streams NAME and NAME-decisions."`
	LSLListen string    `name:"lsl-listen" placeholder:"ADDRESS" help:"Offer them beyond this machine, as with 0.0.0.0. Anyone there can read them."`
	Pin       []string  `placeholder:"LINE=STATE" help:"Make a GPIO line active while in a state, as in GPIO17=closed, or past a value, as in 'GPIO17>60'."`
	ActiveLow bool      `help:"An active --pin is low, as many relay boards need."`
	Bands     bool      `help:"Also print every channel's band powers four times a second, as JSON lines. It needs --json, and no model."`
	StatusPin string    `placeholder:"LINE" help:"Light an LED: steady while all is well, blinking for a fault, dark when stopped."`
}

func (f outputFlags) check() error {
	if f.LSLListen != "" && f.LSL == "" {
		return errors.New("--lsl-listen needs --lsl NAME")
	}
	if f.MQTT.Broker != "" {
		return mqtt.Options(f.MQTT).Check()
	}
	return nil
}

// addOutputs adds those that need nothing of the source.
func (c *runCmd) addOutputs(ctx context.Context, rig *liveRig) error {
	openers, err := wiring.Config{Pin: c.Pin, ActiveLow: c.ActiveLow, StatusPin: c.StatusPin, Button: c.Button}.Openers(rig.options)
	if err != nil {
		return usageError{err}
	}
	if c.MQTT.Broker != "" {
		openers = append(openers, live.Opener{Name: "mqtt", Open: func() (live.Output, error) { return mqtt.New(mqtt.Options(c.MQTT)) }})
	}
	if c.Markers != "" {
		openers = append(openers, markerStream(ctx, strings.TrimPrefix(c.Markers, markerScheme)))
	}
	for _, opener := range openers {
		if err := rig.options.Add(opener); err != nil {
			return err
		}
	}
	if manager := systemd.New(); manager != nil {
		rig.add(manager)
	}
	return nil
}

const markerScheme = "lsl:"

// markerStream waits for its stream, since the program that presents the stimuli is often started last.
func markerStream(ctx context.Context, stream string) live.Opener {
	const name = "markers"
	return live.Opener{Name: name, Later: true, Open: func() (live.Output, error) {
		inlet, err := lsl.OpenMarkers(ctx, stream)
		if err != nil {
			return nil, err
		}
		return live.Markers(name, inlet), nil
	}}
}

func (c *runCmd) addLSL(rig *liveRig) error {
	if c.LSL == "" {
		return nil
	}
	return rig.options.Add(live.Opener{Name: "lsl", Open: func() (live.Output, error) {
		return lsloutput.New(c.LSL, c.LSLListen, rig.source.Info())
	}})
}
