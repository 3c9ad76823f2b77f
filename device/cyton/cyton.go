// Package cyton reads OpenBCI's Cyton board, with or without its Daisy, through
// the serial port of its radio dongle.
//
// Alone it gives 8 channels at 250 frames a second, and with a Daisy 16 at 125.
// The board's reference is on the positive inputs, so a sample is the reference
// minus the electrode, as in OpenBCI's own software.
//
// The driver has been tested against package cytonsim, not against hardware.
package cyton

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/internal/clock"
	"github.com/spindle-eeg/spindle/device/internal/gather"
)

// Baud is the dongle's line speed, with 8 data bits, no parity and 1 stop bit.
const Baud = 115200

// ReadTimeout is what a port's read timeout should be set to.
const ReadTimeout = 50 * time.Millisecond

const defaultGain = 24

// The ways in which a board fails, for errors.Is.
var (
	ErrBoardOff = errors.New("the dongle cannot reach the Cyton: switch the board to PC and check its battery")
	ErrNoCyton  = errors.New("no Cyton answers on this port: check the port, and that the dongle's switch is at GPIO 6")
	ErrSilent   = errors.New("the Cyton has stopped sending: it is off, out of range or out of battery")
	ErrPortGone = errors.New("the Cyton's dongle has been unplugged")
)

// Options configure a board. All may be left out.
type Options struct {
	// Name names the source; "cyton" by default.
	Name string
	// Gain is 1, 2, 4, 6, 8, 12 or 24 (the default).
	Gain int
	// Names names the first inputs, and turns off the rest. With 8 names or
	// fewer a Daisy is turned off too, which doubles the rate.
	Names []string
	// Input is ads1299.Electrodes (the default), Shorted or TestSignal.
	Input ads1299.Input
	// Clock is the system's by default.
	Clock clock.Clock
}

// Listed in the order of their codes.
var gains = []int{1, 2, 4, 6, 8, 12, 24}

// Validate checks the options without touching a board.
func (o Options) Validate() error {
	if !slices.Contains(gains, cmp.Or(o.Gain, defaultGain)) {
		return fmt.Errorf("the Cyton has no gain of %d: use 1, 2, 4, 6, 8, 12 or 24", o.Gain)
	}
	if o.Input > ads1299.TestSignal {
		return errors.New("measuring impedance is not supported on the Cyton")
	}
	return nil
}

// A Dev is a streaming board. It is a device.Source. After an error other than
// the context's it is spent: close it and make another, as package supervise does.
type Dev struct {
	info      device.Info
	stream    stream
	reader    *gather.Reader
	daisy     bool
	firmware1 bool
	closed    bool
}

// New resets the board, configures it and starts it streaming, which takes about
// a second. The port's Read must return 0 and no error after ReadTimeout, as
// that of go.bug.st/serial does. The port stays the caller's to close.
func New(ctx context.Context, port io.ReadWriter, o Options) (*Dev, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	gain := cmp.Or(o.Gain, defaultGain)
	d := &Dev{stream: newStream(port, clock.OrSystem(o.Clock))}
	if err := d.reset(ctx); err != nil {
		return nil, err
	}
	// The reset has switched on any Daisy.
	if d.daisy && len(o.Names) > 0 && len(o.Names) <= boardChannels {
		if _, err := d.ask(ctx, "c", "daisy removed"); err != nil {
			return nil, err
		}
		d.daisy = false
	}
	inputs := boardChannels
	d.info = device.Info{Name: cmp.Or(o.Name, "cyton"), Rate: packetRate}
	if d.daisy {
		inputs, d.info.Rate = 2*boardChannels, packetRate/2
	}
	var err error
	if d.info.Channels, err = gather.Channels(o.Names, inputs, ads1299.Scale(gain)); err != nil {
		return nil, err
	}
	if err := d.start(ctx, gain, inputs, o.Input); err != nil {
		return nil, err
	}
	d.info.Start = time.Now()
	d.reader = gather.NewReader(d.info, gather.Latency, nil, d.next)
	return d, nil
}

// Info describes the channels.
func (d *Dev) Info() device.Info { return d.info }

// Read waits for frames. It rides out up to 1.5 s without a good packet.
func (d *Dev) Read(ctx context.Context, b *device.Block) error { return d.reader.Read(ctx, b) }

// Close stops the stream.
func (d *Dev) Close() error {
	if d.closed {
		return nil
	}
	d.closed = true
	return d.send(context.Background(), "s")
}

// next makes a frame of one packet or, with a Daisy, of an odd one (channels 1
// to 8) and the even one straight after it.
func (d *Dev) next(f *gather.Frame, _ bool) error {
	f.Cause = "packets were lost on the radio link"
	for firstHalf := int64(-1); ; {
		samples, err := d.stream.next()
		if err != nil {
			return err
		}
		if d.stream.skipped {
			f.Cause = "packets were damaged on the serial line"
		}
		number := d.stream.number
		switch {
		case number == 0: // The first packet after a start holds no conversion.
		case !d.daisy:
			ads1299.Counts(f.Counts, samples)
			f.Number, f.Time = number, d.stream.time
			return nil
		case number%2 == 1:
			ads1299.Counts(f.Counts[:boardChannels], samples)
			firstHalf = number
		case number == firstHalf+1:
			ads1299.Counts(f.Counts[boardChannels:], samples)
			f.Number, f.Time = number/2, d.stream.time
			return nil
		}
	}
}
