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
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/clock"
	"github.com/spindle-eeg/spindle/device/internal/gather"
)

// Baud is the dongle's line speed, with 8 data bits, no parity and 1 stop bit.
const Baud = 115200

// ReadTimeout is what a port's read timeout should be set to.
const ReadTimeout = 50 * time.Millisecond

const (
	defaultGain = 24
	replyTime   = 5 * time.Second
	// Firmware 1 loses command bytes that come within 10 ms of each other.
	oldFirmwarePause = 15 * time.Millisecond
)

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
	info    device.Info
	stream  stream
	reader  *gather.Reader
	daisy   bool
	oldWare bool
	closed  bool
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
	d.reader = gather.NewReader(d.info, 0, d.next)
	return d, nil
}

// reset first stops the board, since opening the port does not, and a stream of
// packets may hold anything that a reply could.
func (d *Dev) reset(ctx context.Context) error {
	if err := d.send(ctx, "s"); err != nil {
		return err
	}
	if _, err := d.listen(ctx, func(_ []byte, quiet bool) bool { return quiet }); err != nil {
		return err
	}
	banner, err := d.ask(ctx, "v", "OpenBCI")
	if err != nil {
		return err
	}
	for line := range strings.Lines(banner) {
		if _, id, found := strings.Cut(line, "ADS1299 Device ID: "); found && !strings.HasPrefix(id, "0x3E") {
			return fmt.Errorf("the Cyton's converter does not answer, so check the battery: the board says %q", strings.TrimSpace(line))
		}
	}
	d.daisy, d.oldWare = strings.Contains(banner, "On Daisy"), !strings.Contains(banner, "Firmware")
	return nil
}

// start sends every setting now, because one sent while streaming restarts the counter.
func (d *Dev) start(ctx context.Context, gain, inputs int, input ads1299.Input) error {
	const toSet, toTurnOff = "12345678QWERTYUI", "12345678qwertyui"
	used := len(d.info.Channels)
	for c := 0; c < used && gain != defaultGain; c++ {
		// On, this gain, the electrode, in the bias, on SRB2, not on SRB1.
		command := fmt.Sprintf("x%c0%d0110X", toSet[c], slices.Index(gains, gain))
		if _, err := d.ask(ctx, command, "Success"); err != nil {
			return err
		}
	}
	if command := map[ads1299.Input]string{ads1299.Shorted: "0", ads1299.TestSignal: "="}[input]; command != "" {
		if _, err := d.ask(ctx, command, "Success"); err != nil {
			return err
		}
	}
	return d.send(ctx, toTurnOff[used:inputs]+"b")
}

func (d *Dev) send(ctx context.Context, command string) error {
	size, pause := len(command), time.Duration(0)
	if d.oldWare {
		size, pause = 1, oldFirmwarePause
	}
	for part := range slices.Chunk([]byte(command), size) {
		if err := d.stream.clock.Sleep(ctx, pause); err != nil {
			return err
		}
		if _, err := d.stream.port.Write(part); err != nil {
			return fmt.Errorf("%w (%w)", ErrPortGone, err)
		}
	}
	return nil
}

// ask sends a command and returns its reply. A failure ends in $$$ just as a
// success does, so the reply must hold some wanted text.
func (d *Dev) ask(ctx context.Context, command, want string) (string, error) {
	if err := d.send(ctx, command); err != nil {
		return "", err
	}
	reply, err := d.listen(ctx, func(heard []byte, _ bool) bool { return bytes.HasSuffix(heard, []byte("$$$")) })
	switch {
	case err != nil:
		return "", err
	case strings.Contains(reply, "Communications timeout"):
		return "", ErrBoardOff
	case strings.Contains(reply, "Failure") || !strings.Contains(reply, want):
		return "", fmt.Errorf("the Cyton answered %q with %.80q", command, reply)
	}
	return reply, nil
}

// listen collects what arrives until done is satisfied.
func (d *Dev) listen(ctx context.Context, done func(heard []byte, quiet bool) bool) (string, error) {
	s := &d.stream
	defer s.discard()
	for deadline := s.clock.Now() + replyTime; ; {
		late := s.clock.Now() > deadline
		n, err := s.fill()
		switch err := cmp.Or(ctx.Err(), err); {
		case err != nil:
			return "", err
		case done(s.data, n == 0):
			return string(s.data), nil
		case late || len(s.data) == len(s.buffer):
			return "", ErrNoCyton
		}
	}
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
func (d *Dev) next(f *gather.Frame) error {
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
