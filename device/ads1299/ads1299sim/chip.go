package ads1299sim

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/device/sim"
)

const (
	opWAKEUP  = 0x02
	opSTANDBY = 0x04
	opRESET   = 0x06
	opSTART   = 0x08
	opSTOP    = 0x0A
	opRDATAC  = 0x10
	opSDATAC  = 0x11
	opRDATA   = 0x12
	opRREG    = 0x20
	opWREG    = 0x40
)

const (
	id        = 0x00
	config1   = 0x01
	config2   = 0x02
	config3   = 0x03
	loff      = 0x04
	ch1set    = 0x05
	biasSensP = 0x0D
	biasSensN = 0x0E
	loffSensP = 0x0F
	loffSensN = 0x10
	loffFlip  = 0x11
	loffStatP = 0x12
	loffStatN = 0x13
	gpioPins  = 0x14
	misc1     = 0x15
	misc2     = 0x16
	config4   = 0x17
)

// reserved lists each register's reserved bits and the values that they must be given.
var reserved = [config4 + 1]struct{ mask, value byte }{
	config1: {0x98, 0x90}, config2: {0xE8, 0xC0}, config3: {0x60, 0x60}, loff: {0x10, 0},
	misc1: {0xDF, 0}, misc2: {0xFF, 0}, config4: {0xF5, 0},
}

// Times, in ticks of the chip's clock.
const (
	decodeTicks  = 4
	resetTicks   = 18
	powerUpTicks = 1 << 18
)

const referenceTime = 150 * time.Millisecond

// These follow measurements of PiEEG shields rather than the datasheet.
const (
	// The identity reads as 0 for this long after a reset, and after the first throughout.
	identityTime = 20 * time.Millisecond
	// With bytes shorter than this, one register in eight is read or written wrongly.
	reliableByteTime = 8 * time.Microsecond
	// This share of a second chip's edges is missed even while the bus is idle.
	strayShare = 1.0 / 200
)

type chip struct {
	board        *Board
	line         int
	firstChannel int
	tick         float64 // nanoseconds

	registers           [config4 + 1]byte
	continuous, standby bool
	supply              sim.Supply
	quietUntil          time.Duration
	referenceAt         time.Duration
	identityAt          time.Duration
	resets              int

	firstAt     time.Duration // of the first conversion since START
	conversions int64
	due         time.Duration
	convertedAt time.Duration        // of the conversion that the chip holds, or 0
	frame       [frameBytes + 1]byte // with room to write the last sample as 32 bits
	frameAt     time.Duration        // of the conversion in frame, which is made only when read
	readAt      time.Duration        // of the last conversion that RDATA handed out
}

func (c *chip) ticks(n int) time.Duration { return time.Duration(float64(n) * c.tick) }

func (c *chip) periodTicks() int { return 128 << (c.registers[config1] & 7) }

func (c *chip) reset() {
	inputs := c.board.options.Inputs
	c.registers = [...]byte{id: 0x3C | byte(inputs/2-2), config1: 0x96, config2: 0xC0, config3: 0x60, gpioPins: 0x0F, config4: 0}
	for i := range inputs {
		c.registers[ch1set+i] = 0x61
	}
	c.continuous, c.standby, c.due, c.convertedAt, c.referenceAt = true, false, sim.Never, 0, sim.Never
}

func (c *chip) start(now time.Duration) {
	c.firstAt, c.conversions = now+c.ticks(4*c.periodTicks()+9), 0
	c.due = c.firstAt
	c.board.Begin(c.firstAt)
}

// CatchUp performs the conversions that are due.
func (c *chip) CatchUp() time.Duration {
	now := c.board.Clock.Now()
	if len(c.board.Faults) == 0 && c.due > now {
		return c.due
	}
	for c.due <= now && !c.supply.Drops(&c.board.Bench, c.due, c.reset) {
		switch b := c.board; {
		case c.line > 0 && b.options.Chained: // Its DRDY is not wired.
		case b.missesEdge(c, c.due):
			b.Swallowed++
		default:
			b.Ready.Fall(c.line, c.due)
		}
		c.convertedAt = c.due
		c.conversions++
		c.due = c.firstAt + time.Duration(float64(c.conversions)*float64(c.periodTicks())*c.tick)
	}
	c.supply.Drops(&c.board.Bench, now, c.reset)
	return c.due
}

// transfer is everything between a fall of the select line and its rise.
func (c *chip) transfer(out, in []byte, byteTime time.Duration) error {
	c.CatchUp()
	now := c.board.Clock.Now()
	if now < c.supply.Since+c.ticks(powerUpTicks) {
		return nil
	}
	if c.continuous {
		c.stream(in, now, byteTime)
	}
	for at := 0; !isIdle(out[at:]); {
		if out[at] == 0 {
			at++
			continue
		}
		if now+time.Duration(at)*byteTime < c.quietUntil {
			return errors.New("a command came within 18 clocks of RESET")
		}
		length, err := c.command(out[at:], in[at:], now+time.Duration(at+1)*byteTime)
		if err != nil {
			return err
		}
		if length > 1 && byteTime < c.ticks(decodeTicks) {
			return errors.New("the bytes of a command came less than 4 clocks apart")
		}
		reads := out[at] == opRDATA || out[at]&0xE0 == opRREG
		if at += length; !reads && time.Duration(len(out)-at)*byteTime < c.ticks(decodeTicks) {
			return errors.New("the chip was deselected within 4 clocks of a command")
		}
	}
	return nil
}

func isIdle(out []byte) bool { return bytes.Count(out, []byte{0}) == len(out) }

// stream answers in continuous mode, where the next conversion spoils a read
// that is still under way.
func (c *chip) stream(in []byte, now, byteTime time.Duration) {
	copy(in, c.latest())
	for i := range in {
		if now+time.Duration(i+1)*byteTime+c.ticks(decodeTicks) > c.due {
			in[i] = byte(256 * c.board.noise.Uniform())
		}
	}
}

// command obeys the command at the start of out, and returns its length.
func (c *chip) command(out, in []byte, now time.Duration) (int, error) {
	op := out[0]
	if c.standby && op != opWAKEUP {
		return 0, fmt.Errorf("command 0x%02X came in standby", op)
	}
	switch op {
	case opWAKEUP, opSTANDBY:
		if c.standby = op == opSTANDBY; c.standby {
			c.due = sim.Never
		}
	case opRESET:
		c.reset()
		c.quietUntil, c.identityAt = now+c.ticks(resetTicks), now+identityTime
		if c.resets++; c.resets == 1 {
			c.identityAt = sim.Never
		}
	case opSTART:
		c.start(now)
	case opSTOP:
		c.due = sim.Never
	case opRDATAC, opSDATAC:
		c.continuous = op == opRDATAC
	case opRDATA:
		// A conversion is handed out once, and a second read gives zeros.
		if c.readAt == c.convertedAt {
			c.board.Rereads++
		} else if !c.continuous {
			copy(in[1:], c.latest())
		}
		c.readAt = c.convertedAt
	default:
		return c.access(out, in, now)
	}
	return 1, nil
}

func (c *chip) access(out, in []byte, now time.Duration) (int, error) {
	op, first := out[0]&0xE0, int(out[0]&0x1F)
	if op != opRREG && op != opWREG {
		return 0, fmt.Errorf("0x%02X is no command", out[0])
	}
	if len(out) < 2 || len(out) < 3+int(out[1]) || first+int(out[1]) > config4 {
		return 0, errors.New("a register command was cut short or ran past the last register")
	}
	count := int(out[1]) + 1
	switch {
	case c.continuous:
	case op == opRREG:
		for i := range count {
			if in[2+i] = c.registers[first+i]; first+i == id && now < c.identityAt || c.board.corruptsByte() {
				in[2+i] = 0
			}
		}
	default:
		for i, value := range out[2 : 2+count] {
			if c.board.corruptsByte() {
				continue
			}
			if err := c.write(first+i, value, now); err != nil {
				return 0, err
			}
		}
	}
	return 2 + count, nil
}

func (c *chip) write(address int, value byte, now time.Duration) error {
	inputs := c.board.options.Inputs
	isChannel := address >= ch1set && address < biasSensP
	badRate := address == config1 && value&7 == 7
	badTestSignal := address == config2 && value&3 == 2
	badGain := isChannel && value>>4&7 == 7
	if value&reserved[address].mask != reserved[address].value || badRate || badTestSignal || badGain {
		return fmt.Errorf("0x%02X is not a valid value of register 0x%02X", value, address)
	}
	readOnly := address == id || address == loffStatP || address == loffStatN
	switch {
	case readOnly, isChannel && address >= ch1set+inputs:
		return nil
	case address == loff && value&0x08 != 0:
		return errors.New("a lead-off current of microamps must not pass through a wearer")
	case address >= biasSensP && address <= loffFlip:
		value &= 1<<inputs - 1
	case address == config3:
		value &^= 1
		if value&0x80 == 0 {
			c.referenceAt = sim.Never
		} else {
			c.referenceAt = min(c.referenceAt, now+referenceTime)
		}
	}
	c.registers[address] = value
	if address == config1 && c.due != sim.Never {
		c.start(now)
	}
	return nil
}
