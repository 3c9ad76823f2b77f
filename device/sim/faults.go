package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A FaultKind is a way in which a sensor goes wrong.
type FaultKind string

// The faults of one electrode.
const (
	// LeadOff is an electrode that has come off.
	LeadOff FaultKind = "lead-off"
	// Flat is an input stuck at one voltage.
	Flat FaultKind = "flat"
	// Hum is a poor contact, with a high impedance and much mains hum.
	Hum FaultKind = "hum"
)

// The faults of a whole sensor.
const (
	// Reference is a reference electrode that has come off.
	Reference FaultKind = "reference"
	// Stall stops the computer while the converter goes on.
	Stall FaultKind = "stall"
	// Unplug takes the sensor away, and it comes back as after power-up.
	Unplug FaultKind = "unplug"
	// Brownout resets the converter. It has no duration.
	Brownout FaultKind = "brownout"
	// Silence breaks the data-ready wire.
	Silence FaultKind = "silence"
	// Garble damages the frames on the bus.
	Garble FaultKind = "garble"
)

// A Fault is one entry of a simulation's timetable.
type Fault struct {
	Kind FaultKind
	// Channel counts from 0, and matters to the faults of one electrode.
	Channel int
	// At is the time from frame 0. For is the duration, or 0 for ever.
	At, For time.Duration
}

// End is the time at which the fault is over.
func (f Fault) End() time.Duration {
	switch {
	case f.Kind == Brownout:
		return f.At
	case f.For == 0:
		return math.MaxInt64 / 2
	}
	return f.At + f.For
}

// Endless reports whether the fault takes the whole sensor away for ever.
func (f Fault) Endless() bool {
	return f.For == 0 && (f.Kind == Unplug || f.Kind == Silence || f.Kind == Garble)
}

// Covers reports whether the fault is present at a time from frame 0.
func (f Fault) Covers(t time.Duration) bool { return f.At <= t && t < f.End() }

// ParseFault reads KIND[:CHANNEL]@START[+DURATION], such as "lead-off:O2@10s+5s".
func ParseFault(text string, channels []string) (Fault, error) {
	what, when, _ := strings.Cut(text, "@")
	kind, channel, hasChannel := strings.Cut(what, ":")
	start, length, hasLength := strings.Cut(when, "+")
	f := Fault{Kind: FaultKind(kind)}
	switch f.Kind {
	case LeadOff, Flat, Hum:
		f.Channel = slices.IndexFunc(channels, func(name string) bool { return strings.EqualFold(name, channel) })
		if f.Channel < 0 {
			return f, fmt.Errorf("fault %q needs one of the channels %s, as in %s:%s@10s", text, strings.Join(channels, ", "), kind, channels[0])
		}
	case Reference, Stall, Unplug, Brownout, Silence, Garble:
		if hasChannel {
			return f, fmt.Errorf("fault %q takes no channel", text)
		}
	default:
		return f, fmt.Errorf("unknown fault %q: use lead-off, flat, hum, reference, stall, unplug, brownout, silence or garble", kind)
	}
	const year = 365 * 24 * time.Hour
	var err error
	if f.At, err = time.ParseDuration(start); err != nil || f.At < 0 || f.At > year {
		return f, fmt.Errorf("fault %q needs a start, as in %s@10s", text, what)
	}
	if hasLength || f.Kind == Stall {
		if f.For, err = time.ParseDuration(length); err != nil || f.For <= 0 || f.For > year {
			return f, fmt.Errorf("fault %q needs a duration, as in %s@%s+2s", text, what, start)
		}
	}
	return f, nil
}
