package cyton

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device/ads1299"
)

const (
	replyTime = 5 * time.Second
	// Firmware 1 loses command bytes that come within 10 ms of each other.
	firmware1Pause = 15 * time.Millisecond
)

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
	d.daisy, d.firmware1 = strings.Contains(banner, "On Daisy"), !strings.Contains(banner, "Firmware")
	return nil
}

// start sends every setting now, because one sent while streaming restarts the counter.
func (d *Dev) start(ctx context.Context, gain, inputs int, input ads1299.Input) error {
	const toSet, toTurnOff = "12345678QWERTYUI", "12345678qwertyui"
	if d.firmware1 && gain != defaultGain {
		return fmt.Errorf("this Cyton has firmware 1, which does not confirm a change of gain: keep to %d, or update it", defaultGain)
	}
	used := len(d.info.Channels)
	for c := 0; c < used && gain != defaultGain; c++ {
		// On, this gain, the electrode, in the bias, on SRB2, not on SRB1.
		command := fmt.Sprintf("x%c0%d0110X", toSet[c], slices.Index(gains, gain))
		// Only firmware 3 puts "Success" before this.
		if _, err := d.ask(ctx, command, "Channel set for"); err != nil {
			return err
		}
	}
	// Only recent firmware answers these, and the stream passes over its text.
	switchInput := map[ads1299.Input]string{ads1299.Shorted: "0", ads1299.TestSignal: "="}[input]
	return d.send(ctx, switchInput+toTurnOff[used:inputs]+"b")
}

func (d *Dev) send(ctx context.Context, command string) error {
	size, pause := len(command), time.Duration(0)
	if d.firmware1 {
		size, pause = 1, firmware1Pause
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
