// Package sensors opens a sensor by name. It is the only place where real ports
// are opened, and every sensor that it returns reconnects by itself.
//
// A program lists the sensors that it wants in a [Table], and links only those.
// The two that bring much code with them have packages of their own: stream for
// Lab Streaming Layer, and replay for files.
package sensors

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// A Sensor is one kind of source.
type Sensor struct {
	// Name is what Config.Source says, such as "pieeg". In "cyton:PORT" the part
	// after the colon stands for any text. A Sensor with no name opens files.
	Name string
	// Keys lists the settings that it obeys, apart from source and sensor-names.
	Keys []Key
	// Virtual is set for a simulation or a file, Wired if it has ports on this
	// computer, and ADS1299 if it obeys Options.Input.
	Virtual, Wired, ADS1299 bool
	// Open is called with a Config that has no other settings than Keys.
	Open func(context.Context, Config, Options) (*Source, error)
}

// A Table lists the sensors that a program can open.
type Table []Sensor

// Wired returns the sensors that plug into this computer.
func Wired() Table { return append(Shields(), ADS1299(), ADS1115(), Cyton()) }

// ErrUnknown is matched by the error for a source that is not in the table.
var ErrUnknown = errors.New("unknown source")

// Find returns the sensor that a source names. Its error is a *ConfigError.
func (t Table) Find(source string) (Sensor, error) {
	var names []string
	var files *Sensor
	for _, sensor := range t {
		scheme, _, hasArgument := strings.Cut(sensor.Name, ":")
		switch {
		case sensor.Name == "":
			files = &sensor
			continue
		case source == scheme || hasArgument && strings.HasPrefix(source, scheme+":"):
			return sensor, nil
		}
		names = append(names, sensor.Name)
	}
	known := strings.Join(names, ", ")
	switch {
	case source == "" && files != nil:
		return Sensor{}, Invalid("%s is needed: %s, or a file", Key("source"), known)
	case source == "":
		return Sensor{}, Invalid("%s is needed: %s", Key("source"), known)
	case files == nil:
		return Sensor{}, Invalid("%w %s: this program has %s", ErrUnknown, source, known)
	}
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(source, "./") {
		return Sensor{}, Invalid("%s is neither a file nor one of the sources: %s", source, known)
	}
	return *files, nil
}

// Open opens the source that c names. A fault in c is a *ConfigError, and a port
// that will not open is a *PortError.
func (t Table) Open(ctx context.Context, c Config, o Options) (*Source, error) {
	sensor, err := t.Find(c.Source)
	if err != nil {
		return nil, err
	}
	if err := c.check(sensor); err != nil {
		return nil, err
	}
	return sensor.Open(ctx, c, o)
}

// Options are what a program adds to the user's Config. All may be left out.
type Options struct {
	// OnChange is called when a sensor's outage begins and ends. It must not block.
	OnChange func(supervise.Status)
	// Input switches an ADS1299 away from plain recording.
	Input ads1299.Input
	// Latency is how long an ADS1299's frames may wait to be read, 20 ms by default. Longer saves wake-ups.
	Latency time.Duration
	// Rate is taken by a file that states none.
	Rate float64
	// PreferRate and Prefer are a model's: the rate of a file of which nothing else
	// gives one, and the channels to take from a file that has them.
	PreferRate float64
	Prefer     []string
	// PreferTarget is a regression's target, whose events in a file are markers.
	PreferTarget string
	// Warn is told what is odd about a file, or that real-time priority is missing.
	Warn func(string)
}

// A Source is an open source. A sensor starts converting when it is opened, so
// open it last and then call Read without pause.
type Source struct {
	device.Source
	// Paced is false if the source waits for its reader, as at a Speed of 0.
	Paced bool
	// File is set if a file is replayed.
	File bool
	// Wearer is the simulator's wearer, or nil.
	Wearer *sim.Wearer

	supervisor *supervise.Source
}

// Supervised opens a sensor, and opens it again whenever it fails.
func Supervised(ctx context.Context, open supervise.Opener, o supervise.Options) (*Source, error) {
	supervisor, err := supervise.New(ctx, open, o)
	if err != nil {
		return nil, err
	}
	return &Source{Source: supervisor, Paced: true, supervisor: supervisor}, nil
}

// Status gives a sensor's outage, losses and true rate, to any goroutine. It is
// zero for a file.
func (s *Source) Status() supervise.Status {
	if s.supervisor == nil {
		return supervise.Status{}
	}
	return s.supervisor.Status()
}

func thisBoard() boards.Board {
	board, _ := boards.Detect(os.DirFS("/"))
	return board
}
