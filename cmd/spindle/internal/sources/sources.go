// Package sources opens what --source names. It is the only place where real
// ports are opened, and every sensor that it returns is under supervision.
package sources

import (
	"cmp"
	"context"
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
	// Input switches an ADS1299 away from plain recording.
	Input ads1299.Input
}

// A Source is an open source. A sensor starts converting when it is opened, and
// holds one sample, so open it last and then call Read without pause.
type Source struct {
	device.Source
	// Paced is false if the source waits for its reader, as with --speed 0.
	Paced bool
	// Wearer is the simulator's wearer, or nil.
	Wearer *sim.Wearer
	// Annotations are those of a file that is replayed.
	Annotations []device.Annotation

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
		return nil, usagef("--source is needed: sim, pieeg, pieeg-16, ads1299, ads1115, cyton:PORT, lsl:NAME or a file")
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
	}
	return nil, usagef("unknown source %s", cmp.Or(f.Source))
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
