// Package sources opens what --source names. It is the only place where real
// ports are opened, and every sensor that it returns is under supervision.
package sources

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// Options are what a command adds to the flags. All may be left out.
type Options struct {
	// OnChange is called from within Read when a sensor's outage begins and ends.
	OnChange func(supervise.Status)
	// Input switches a source that HasADS1299 away from plain recording.
	Input ads1299.Input
	// Rate is taken by a file that states none.
	Rate float64
	// Prefer names the channels to take from a file that has them, such as a model's.
	Prefer []string
	// Warn is told what is odd about a file.
	Warn func(string)
}

// A Source is an open source. A sensor starts converting when it is opened, and
// holds one sample, so open it last and then call Read without pause.
type Source struct {
	device.Source
	// Paced is false if the source waits for its reader, as with --speed 0.
	Paced bool
	// File is set if a file is replayed.
	File bool
	// Wearer is the simulator's wearer, or nil.
	Wearer *sim.Wearer

	supervisor *supervise.Source
}

// Status gives a sensor's outage, losses and true rate, to any goroutine. It is
// zero for a file.
func (s *Source) Status() supervise.Status {
	if s.supervisor == nil {
		return supervise.Status{}
	}
	return s.supervisor.Status()
}

const sourceNames = "sim, pieeg, pieeg-16, ads1299, ads1115, cyton:PORT, lsl:NAME"

type kind uint8

const (
	kindSim kind = 1 << iota
	kindADS1299
	kindADS1115
	kindCyton
	kindLSL
	kindFile
)

func (f Flags) kind() kind {
	_, isShield := f.shield()
	scheme, _, _ := strings.Cut(f.Source, ":")
	switch {
	case f.Source == "sim":
		return kindSim
	case f.Source == "ads1299" || isShield:
		return kindADS1299
	case f.Source == "ads1115":
		return kindADS1115
	case scheme == "cyton":
		return kindCyton
	case scheme == "lsl":
		return kindLSL
	}
	return kindFile
}

// IsSensor reports whether the source is hardware or a stream, and not a simulation or a file.
func (f Flags) IsSensor() bool { return f.kind()&(kindSim|kindFile) == 0 }

// ReadsFile reports whether the samples come from a file, perhaps through the simulated chip.
func (f Flags) ReadsFile() bool { return f.kind() == kindFile || f.SimPlay != "" }

// HasPorts reports whether the source is wired to this computer.
func (f Flags) HasPorts() bool { return f.kind()&(kindADS1299|kindADS1115|kindCyton) != 0 }

// HasADS1299 reports whether the source obeys Options.Input.
func (f Flags) HasADS1299() bool { return f.kind()&(kindSim|kindADS1299|kindCyton) != 0 }

// SensesContact reports whether the source has lead-off sensing and the Impedance input.
func (f Flags) SensesContact() bool { return f.kind()&(kindSim|kindADS1299) != 0 }

func (f Flags) shield() (boards.Shield, bool) {
	shields := boards.Shields()
	if i := slices.IndexFunc(shields, func(s boards.Shield) bool { return s.Name == f.Source }); i >= 0 {
		return shields[i], true
	}
	return boards.Shield{}, false
}

// Open opens the source that the flags name. An error in the flags matches ErrUsage.
func Open(ctx context.Context, f Flags, o Options) (*Source, error) {
	if f.Source == "" {
		return nil, usagef("--source is needed: %s, or a file", sourceNames)
	}
	if f.kind() == kindFile && !strings.ContainsAny(f.Source, "./") {
		if _, err := os.Stat(f.Source); errors.Is(err, fs.ErrNotExist) {
			return nil, usagef("%s is neither a file nor one of the sources: %s", f.Source, sourceNames)
		}
	}
	if err := f.check(f.kind()); err != nil {
		return nil, err
	}
	switch f.kind() {
	case kindSim:
		return openSim(ctx, f, o)
	case kindADS1299:
		return openADS1299(ctx, f, o, Board())
	case kindADS1115:
		return openADS1115(ctx, f, o, Board())
	case kindCyton:
		return openCyton(ctx, f, o)
	case kindLSL:
		return openLSL(ctx, f, o)
	}
	return openReplay(f, o)
}

// Board returns the computer that this is.
func Board() boards.Board {
	board, _ := boards.Detect(os.DirFS("/"))
	return board
}

func supervised(ctx context.Context, open supervise.Opener, o supervise.Options) (*Source, error) {
	supervisor, err := supervise.New(ctx, open, o)
	if err != nil {
		return nil, err
	}
	return &Source{Source: supervisor, Paced: true, supervisor: supervisor}, nil
}
