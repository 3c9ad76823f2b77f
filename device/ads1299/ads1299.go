package ads1299

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/clock"
	"github.com/spindle-eeg/spindle/device/internal/gather"
	"github.com/spindle-eeg/spindle/device/internal/sampler"
	"github.com/spindle-eeg/spindle/device/port"
)

const (
	powerUpTime   = 150 * time.Millisecond
	referenceTime = 150 * time.Millisecond
	// The datasheet asks for 9 µs after a reset, but on a PiEEG the identity then
	// reads as 0 at times, and may need several resets.
	resetTime     = 50 * time.Millisecond
	resetAttempts = 5
)

// SPIMode is the mode in which a chip's port must be opened.
const SPIMode = 1

const causeDamaged = "frames were damaged on the SPI bus"

// Wiring says how the chips are connected.
type Wiring struct {
	// Ports has each chip, or the head of each daisy chain, and Ready its DRDY.
	Ports []port.Port
	Ready port.Lines
	// Chained is the number of further chips behind each one's DAISY_IN.
	Chained int
}

// A Dev is a set of converting chips. It is a device.Source, whose frame 0 is
// the first that is read. After an error other than the context's it is spent:
// close it and make another, as package supervise does.
type Dev struct {
	info    device.Info
	chips   []*chip
	sampler *sampler.Sampler
	reader  *gather.Reader
	period  time.Duration
	closed  bool

	// Since the last frame: the answers that have come, and whether one was missing or damaged.
	answers         int
	missed, damaged bool
}

// New resets, checks, configures and starts the chips, which takes 0.4 s. Their
// inputs become channels in the order given. The ports stay the caller's to close.
func New(ctx context.Context, o Options, wiring Wiring) (*Dev, error) {
	if err := o.Validate(len(wiring.Ports) * (1 + wiring.Chained)); err != nil {
		return nil, err
	}
	o = o.withDefaults()
	d := &Dev{period: clock.Span(1, float64(o.Rate))}
	for _, p := range wiring.Ports {
		d.chips = append(d.chips, &chip{port: p, hz: min(o.Hz, commandHz), length: 1 + wiring.Chained})
	}
	if err := d.reset(ctx, o); err != nil {
		return nil, err
	}
	if err := d.plan(o); err != nil {
		return nil, err
	}
	if err := d.start(ctx, o, wiring.Ready); err != nil {
		_ = d.Close() // The first error says more.
		return nil, err
	}
	d.info.Start = time.Now()
	d.reader = gather.NewReader(d.info, d.sampler.Span(), wiring.Ready.Now, d.next)
	return d, nil
}

func (d *Dev) each(step func(*chip) error) error {
	for i, c := range d.chips {
		if err := step(c); err != nil {
			return d.about(i, err)
		}
	}
	return nil
}

func (d *Dev) about(chip int, err error) error {
	if len(d.chips) == 1 {
		return err
	}
	return fmt.Errorf("chip %d: %w", chip+1, err)
}

func (d *Dev) reset(ctx context.Context, o Options) error {
	if err := o.Clock.Sleep(ctx, powerUpTime); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		if err := d.each(func(c *chip) error { return c.commands(cmdWakeUp, cmdSDATAC, cmdReset) }); err != nil {
			return err
		}
		if err := o.Clock.Sleep(ctx, resetTime); err != nil {
			return err
		}
		if err := d.each((*chip).identify); !errors.Is(err, ErrNoChip) || attempt == resetAttempts {
			return err
		}
	}
}

// plan names the channels and deals them out to the chips.
func (d *Dev) plan(o Options) error {
	inputs := 0
	for _, c := range d.chips {
		inputs += c.inputs * c.length
	}
	var err error
	if d.info.Channels, err = gather.Channels(o.Names, inputs, Scale(o.Gain)); err != nil {
		return err
	}
	d.info.Name, d.info.Rate = o.Name, float64(o.Rate)
	left := len(d.info.Channels)
	for i, c := range d.chips {
		// The chips of a chain all get the same registers.
		c.want, c.counts = o.settings(min(left, c.inputs), c.inputs, i == 0), make([]int32, min(left, c.inputs*c.length))
		left -= len(c.counts)
	}
	return nil
}

func (d *Dev) start(ctx context.Context, o Options, ready port.Lines) error {
	if err := d.each((*chip).configure); err != nil {
		return err
	}
	if err := o.Clock.Sleep(ctx, referenceTime); err != nil {
		return err
	}
	var chips []sampler.Chip
	for _, c := range d.chips {
		chips = append(chips, c.sampling(o))
	}
	s, err := sampler.New(ready, d.period, o.Latency, chips...)
	if err != nil {
		return err
	}
	if err := d.each(func(c *chip) error { return c.commands(cmdStart) }); err != nil {
		return err
	}
	d.sampler = s
	s.Start()
	return nil
}

// Info describes the channels.
func (d *Dev) Info() device.Info { return d.info }

// Read waits for frames. A chip that gives no good frame for half a second is
// an error that wraps ErrNoChip, ErrReset, ErrSilent or ErrNoisy.
func (d *Dev) Read(ctx context.Context, b *device.Block) error { return d.reader.Read(ctx, b) }

// Close resets the chips, which stops their conversions, their bias drive and
// any current through the wearer.
func (d *Dev) Close() error {
	if d.closed {
		return nil
	}
	d.closed = true
	if d.sampler != nil {
		d.sampler.Stop()
	}
	var errs []error
	for _, c := range d.chips {
		errs = append(errs, c.commands(cmdReset))
	}
	return errors.Join(errs...)
}

// next makes a frame as soon as every chip has a conversion that no frame has had.
// Chips that share no clock drift apart, so the slowest sets the pace, and a faster
// one drops a sample now and then. They stay within a period of each other.
func (d *Dev) next(f *gather.Frame, wait bool) error {
	for d.lagging() >= 0 {
		s, err := d.sampler.Next(wait)
		switch {
		case errors.Is(err, sampler.ErrSilent):
			return d.fail(d.lagging(), ErrSilent)
		case err != nil:
			return err
		case s.Check != sampler.Conversion:
			if !d.chips[s.Chip].holds(s.Check, s.Data) {
				return d.fail(s.Chip, ErrNoisy)
			}
		default:
			if err := d.accept(s); err != nil {
				return err
			}
		}
	}
	first, step := d.chips[0], int64(1)
	if d.missed {
		step = first.number - first.used
	}
	f.Number, f.Time, f.LeadOff, f.Counts, f.Cause = f.Number+step, first.at, 0, f.Counts[:0], gather.CauseLate
	if d.damaged {
		f.Cause = causeDamaged
	}
	for _, c := range d.chips {
		f.LeadOff |= c.leadOff << len(f.Counts)
		f.Counts = append(f.Counts, c.counts...)
		c.fresh, c.used = false, c.number
	}
	d.answers, d.missed, d.damaged = 0, false, false
	return nil
}

// lagging returns the first chip that has no fresh conversion, or -1.
func (d *Dev) lagging() int {
	for i, c := range d.chips {
		if !c.fresh {
			return i
		}
	}
	return -1
}

// accept takes a chip's conversion, and fails if no frame has come of them for too long.
func (d *Dev) accept(s *sampler.Sample) error {
	c := d.chips[s.Chip]
	d.missed = d.missed || s.Number != c.number+1
	d.answers++
	if c.take(s) {
		d.dropStale(c)
	} else {
		d.damaged, c.damagedAt = true, s.Time
	}
	lagging := d.lagging()
	switch waited := time.Duration(d.answers/len(d.chips)) * d.period; {
	case waited <= gather.Silence || lagging < 0:
		return nil
	case c.damagedAt == s.Time:
		return d.fail(s.Chip, ErrNoisy)
	case d.chips[lagging].damagedAt < s.Time-gather.Silence/2:
		return d.fail(lagging, ErrSilent)
	}
	return nil
}

// dropStale keeps conversions that are over a period apart out of one frame.
func (d *Dev) dropStale(c *chip) {
	for _, other := range d.chips {
		switch {
		case !other.fresh:
		case other.at < c.at-d.period:
			other.fresh = false
		case c.at < other.at-d.period:
			c.fresh = false
		}
	}
}

// fail takes the bus back from the sampler, to find the cause of a chip's symptom.
func (d *Dev) fail(chip int, symptom error) error {
	d.sampler.Stop()
	return d.about(chip, d.chips[chip].diagnose(symptom))
}
