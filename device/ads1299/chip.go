package ads1299

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/sampler"
	"github.com/spindle-eeg/spindle/device/port"
)

// The ways in which a chip fails, for errors.Is.
var (
	ErrNoChip = errors.New("no ADS1299 answers: it is unplugged or has no power")
	ErrReset  = errors.New("the ADS1299 has lost its settings: its supply browned out, so check the battery")
	ErrSilent = errors.New("the ADS1299 answers, but its data-ready line is silent: check the DRDY wire and pin")
	ErrNoisy  = errors.New("data from the ADS1299 arrive damaged: shorten the wires or lower the SPI clock")
)

const (
	// On a PiEEG, registers are unreliable at 2 MHz, whatever the datasheet allows.
	commandHz = 500_000
	// A register must read wrongly this often in a row to be believed.
	looks = 3
	// While frames flow, the registers are read a few at a time, to fit between two
	// conversions. All have been seen checkRounds times a second.
	checkLength = 6
	numChecks   = numRegisters / checkLength
	checkRounds = 4
	// SCLK raises DRDY whichever chip is selected, so an edge can be too short to
	// see. After this many in a row it is the wire that is broken.
	mostSwallowed = 12
)

// A chip is one ADS1299, or the head of a daisy chain.
type chip struct {
	port       port.Port
	hz, length int // of commands, and of the chain
	inputs     int
	want       registers
	wrongLooks [numChecks]int

	// The newest conversion. It is fresh until a frame has had it.
	fresh         bool
	number, used  int64
	at, damagedAt time.Duration
	counts        []int32
	leadOff       uint64
}

// request prepares its arguments and then some idle bytes. The chip needs 2 µs
// after a command before it is deselected, and an idle byte supplies them.
func (c *chip) request(hz, idle int, command ...byte) sampler.Request {
	out, in := append(command, make([]byte, idle)...), make([]byte, len(command)+idle)
	return sampler.Request{Transfer: c.port.Prepare(out, in, hz), Answer: in, Lasts: time.Duration(8*len(out)) * time.Second / time.Duration(hz)}
}

func (c *chip) commands(commands ...byte) error {
	for _, command := range commands {
		if err := c.request(c.hz, 1, command).Transfer.Do(); err != nil {
			return err
		}
	}
	return nil
}

func (c *chip) write(first, last int) error {
	command := []byte{cmdWREG | byte(first), byte(last - first)}
	return c.request(c.hz, 1, append(command, c.want[first:last+1]...)...).Transfer.Do()
}

func (c *chip) readRequest(first, count int) sampler.Request {
	return c.request(c.hz, count, cmdRREG|byte(first), byte(count-1))
}

// read first leaves continuous mode, where a reset puts the chip and where it
// would ignore register commands.
func (c *chip) read() (registers, error) {
	request := c.readRequest(regID, numRegisters)
	if err := errors.Join(c.commands(cmdSDATAC), request.Transfer.Do()); err != nil {
		return registers{}, err
	}
	r := registers(request.Answer[2:])
	if inputsOf(r[regID]) == 0 {
		return r, fmt.Errorf("%w (its ID reads 0x%02X)", ErrNoChip, r[regID])
	}
	return r, nil
}

func (c *chip) identify() error {
	r, err := c.read()
	if err != nil {
		return err
	}
	c.inputs = inputsOf(r[regID])
	if c.length > 1 && c.inputs != maxInputs {
		return fmt.Errorf("a daisy chain must be of 8-channel chips, and this one has %d", c.inputs)
	}
	return c.commands(cmdStop)
}

// configure writes every register that is not read-only, and reads them back.
func (c *chip) configure() error {
	return retry(func() error {
		if err := errors.Join(c.write(regConfig1, regLeadFlip), c.write(regGPIO, regConfig4)); err != nil {
			return err
		}
		r, err := c.read()
		if at, found := c.want.differs(regID, r[:]); err == nil && found {
			return fmt.Errorf("%w (register 0x%02X reads 0x%02X, not 0x%02X)", ErrNoisy, at, r[at], c.want[at])
		}
		return err
	})
}

// diagnose names the fault behind a symptom, if the chip's registers show one.
func (c *chip) diagnose(symptom error) error {
	err := retry(func() error {
		r, err := c.read()
		if _, found := c.want.differs(regID, r[:]); err == nil && found {
			return ErrReset
		}
		return err
	})
	if err == nil {
		return symptom
	}
	return err
}

func retry(try func() error) (err error) {
	for range looks {
		if err = try(); err == nil {
			break
		}
	}
	return err
}

// sampling says how the chip is read while it converts.
func (c *chip) sampling(o Options) sampler.Chip {
	s := sampler.Chip{
		Read:  c.request(o.Hz, c.length*(3+3*c.inputs), cmdRDATA),
		Spent: func(answer []byte) bool { return slices.Max(answer[1+3:][:3*c.inputs]) == 0 },
		Coast: mostSwallowed, CheckEvery: int64(o.Rate / (numChecks * checkRounds)),
	}
	for check := range numChecks {
		s.Checks = append(s.Checks, c.readRequest(check*checkLength, checkLength))
	}
	return s
}

// holds reports whether the chip still has its settings, as far as can be told
// after one more check. A chip can lose them and go on converting.
func (c *chip) holds(check int, answer []byte) bool {
	if _, found := c.want.differs(check*checkLength, answer[2:]); found {
		c.wrongLooks[check]++
	} else {
		c.wrongLooks[check] = 0
	}
	return c.wrongLooks[check] < looks
}

// take decodes a conversion, and reports whether it is undamaged.
func (c *chip) take(s *sampler.Sample) bool {
	c.fresh, c.leadOff = false, 0
	channel := 0
	for frames := s.Data[1:]; len(frames) > 0; frames = frames[3+3*c.inputs:] {
		used := min(c.inputs, len(c.counts)-channel)
		offP, offN, ok := decode(c.counts[channel:channel+used], frames)
		if !ok {
			return false
		}
		if c.want[regConfig4]&config4LeadOff != 0 {
			off := offP&c.want[regLeadOffP] | offN&c.want[regLeadOffN]
			c.leadOff |= uint64(off) & (1<<used - 1) << channel
		}
		channel += used
	}
	c.fresh, c.number, c.at = true, s.Number, s.Time
	return true
}
