package ads1299

import (
	"errors"
	"fmt"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/spi"

	"github.com/spindle-eeg/spindle/device/internal/gather"
	"github.com/spindle-eeg/spindle/device/ready"
)

// The ways in which a chip fails, for errors.Is.
var (
	ErrNoChip = errors.New("no ADS1299 answers: it is unplugged or has no power")
	ErrReset  = errors.New("the ADS1299 has lost its settings: its supply browned out, so check the battery")
	ErrSilent = errors.New("the ADS1299 answers, but its data-ready line is silent: check the DRDY wire and pin")
	ErrNoisy  = errors.New("data from the ADS1299 arrive damaged: shorten the wires or lower the SPI clock")
)

// Wiring says how one chip, or the head of a daisy chain, is connected.
type Wiring struct {
	Port  spi.Port
	Ready ready.Line
	// Select is a chip select that software drives, such as a gpio.PinOut. It is
	// nil if the port's own is used.
	Select interface{ Out(gpio.Level) error }
	// Chained is the number of further chips behind this one's DAISY_IN.
	Chained int
}

type chip struct {
	Wiring
	conn   spi.Conn
	inputs int
	want   registers
	edge   ready.Edge
	// frames holds the answer to RDATA: one idle byte, then a frame for each chip of the chain.
	frames, request []byte
	fetch           func() error
	out, in         [2 + numRegisters + 1]byte
}

func (c *chip) transfer(out, in []byte) error {
	if c.Select == nil {
		return c.conn.Tx(out, in)
	}
	if err := c.Select.Out(gpio.Low); err != nil {
		return err
	}
	err := c.conn.Tx(out, in)
	return errors.Join(err, c.Select.Out(gpio.High))
}

// send transfers its arguments and then some idle bytes. The chip needs 2 µs
// after a command before it is deselected, and an idle byte supplies them.
func (c *chip) send(idle int, bytes ...byte) error {
	clear(c.out[:])
	n := copy(c.out[:], bytes) + idle
	return c.transfer(c.out[:n], c.in[:n])
}

func (c *chip) commands(commands ...byte) error {
	for _, command := range commands {
		if err := c.send(1, command); err != nil {
			return err
		}
	}
	return nil
}

func (c *chip) write(first, last int) error {
	command := []byte{cmdWREG | byte(first), byte(last - first)}
	return c.send(1, append(command, c.want[first:last+1]...)...)
}

func (c *chip) read() (registers, error) {
	if err := c.send(numRegisters, cmdRREG|regID, numRegisters-1); err != nil {
		return registers{}, err
	}
	r := registers(c.in[2:])
	if inputsOf(r[regID]) == 0 {
		return r, fmt.Errorf("%w (its ID reads 0x%02X)", ErrNoChip, r[regID])
	}
	return r, nil
}

// identify follows a reset, which puts the chip back in continuous mode, where
// it would ignore register commands.
func (c *chip) identify() error {
	if err := c.commands(cmdSDATAC, cmdStop); err != nil {
		return err
	}
	r, err := c.read()
	if err != nil {
		return err
	}
	c.inputs = inputsOf(r[regID])
	if c.Chained > 0 && c.inputs != maxInputs {
		return fmt.Errorf("a daisy chain must be of 8-channel chips, and this one has %d", c.inputs)
	}
	c.request = make([]byte, 1+(1+c.Chained)*(3+3*c.inputs))
	c.request[0], c.frames = cmdRDATA, make([]byte, len(c.request))
	c.fetch = func() error { return c.transfer(c.request, c.frames) }
	return nil
}

// configure writes every register that is not read-only, and reads them back.
func (c *chip) configure() error {
	if err := c.write(regConfig1, regLeadFlip); err != nil {
		return err
	}
	if err := c.write(regGPIO, regConfig4); err != nil {
		return err
	}
	r, err := c.read()
	if err != nil {
		return err
	}
	if at, found := c.want.differs(&r); found {
		return fmt.Errorf("%w (register 0x%02X reads 0x%02X, not 0x%02X)", ErrNoisy, at, r[at], c.want[at])
	}
	return nil
}

// verify checks that the chip is there and is as it was set. It looks twice
// before it says no, so that one damaged transfer does not cost a restart.
func (c *chip) verify() error {
	if c.check() == nil {
		return nil
	}
	if err := c.commands(cmdSDATAC); err != nil {
		return err
	}
	return c.check()
}

func (c *chip) check() error {
	r, err := c.read()
	if _, found := c.want.differs(&r); err == nil && found {
		return ErrReset
	}
	return err
}

// await fetches the chip's next conversion.
func (c *chip) await() error {
	edge, err := ready.Read(c.Ready, c.edge, gather.Silence, c.fetch)
	if err == nil && edge == c.edge {
		return c.blame(ErrSilent)
	}
	c.edge = edge
	return err
}

// blame names the fault behind a symptom, if the chip's registers show one.
func (c *chip) blame(symptom error) error {
	if err := c.verify(); err != nil {
		return err
	}
	return symptom
}
