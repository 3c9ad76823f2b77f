package ads1299

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/spi"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/clock"
	"github.com/spindle-eeg/spindle/device/internal/gather"
	"github.com/spindle-eeg/spindle/device/ready"
)

const (
	powerUpTime   = 150 * time.Millisecond
	resetTime     = time.Millisecond
	referenceTime = 150 * time.Millisecond
)

const causeDamaged = "frames were damaged on the SPI bus"

// A Dev is a set of converting chips. It is a device.Source, whose frame 0 is
// the first that is read. After an error other than the context's it is spent:
// close it and make another, as package supervise does.
type Dev struct {
	info   device.Info
	chips  []*chip
	reader *gather.Reader
	// patience is the number of frames in gather.Silence.
	patience int64
	period   time.Duration
	verifyAt int64
	closed   bool
}

// New resets, checks, configures and starts the chips, which takes 0.3 s. Their
// inputs become channels in the order given. The ports stay the caller's to close.
func New(ctx context.Context, o Options, wiring ...Wiring) (*Dev, error) {
	o = o.withDefaults()
	d := &Dev{patience: int64(gather.Silence.Seconds() * float64(o.Rate))}
	count := 0
	for _, w := range wiring {
		d.chips = append(d.chips, &chip{Wiring: w})
		count += 1 + w.Chained
	}
	if err := o.Validate(count); err != nil {
		return nil, err
	}
	d.period = clock.Span(1, float64(o.Rate))
	if err := d.reset(ctx, o); err != nil {
		return nil, err
	}
	if err := d.plan(o); err != nil {
		return nil, err
	}
	if err := d.start(ctx, o); err != nil {
		_ = d.Close() // The first error says more.
		return nil, err
	}
	d.info.Start = time.Now()
	d.reader = gather.NewReader(d.info, o.Latency, d.next)
	return d, nil
}

// each applies the steps in turn, each to every chip.
func (d *Dev) each(steps ...func(*chip) error) error {
	for _, step := range steps {
		for i, c := range d.chips {
			if err := step(c); err != nil {
				return d.about(i, err)
			}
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
	// A software select may idle low, and two chips would then answer at once.
	err := d.each(func(c *chip) (err error) {
		if c.conn, err = c.Port.Connect(o.Speed, spi.Mode1, 8); err != nil || c.Select == nil {
			return err
		}
		return c.Select.Out(gpio.High)
	})
	if err != nil {
		return err
	}
	if err := o.Clock.Sleep(ctx, powerUpTime); err != nil {
		return err
	}
	if err := d.each(func(c *chip) error { return c.commands(cmdWakeUp, cmdSDATAC, cmdReset) }); err != nil {
		return err
	}
	if err := o.Clock.Sleep(ctx, resetTime); err != nil {
		return err
	}
	return d.each((*chip).identify)
}

// plan names the channels and deals them out to the chips.
func (d *Dev) plan(o Options) error {
	inputs := 0
	for _, c := range d.chips {
		inputs += c.inputs * (1 + c.Chained)
	}
	var err error
	if d.info.Channels, err = gather.Channels(o.Names, inputs, Scale(o.Gain)); err != nil {
		return err
	}
	d.info.Name, d.info.Rate = o.Name, float64(o.Rate)
	left := len(d.info.Channels)
	for _, c := range d.chips {
		// The chips of a chain all get the same registers.
		c.want = o.settings(min(max(left, 0), c.inputs), c.inputs)
		left -= c.inputs * (1 + c.Chained)
	}
	return nil
}

func (d *Dev) start(ctx context.Context, o Options) error {
	if err := d.each(func(c *chip) error { return c.write(regConfig3, regConfig3) }); err != nil {
		return err
	}
	if err := o.Clock.Sleep(ctx, referenceTime); err != nil {
		return err
	}
	if err := d.each((*chip).configure, func(c *chip) error { return c.Ready.Reset(d.period) }); err != nil {
		return err
	}
	// The chip that is read first starts last. Otherwise, on a shared clock, the others'
	// DRDY would always fall during that read, whose SCLK raises it within half a microsecond.
	for i, c := range slices.Backward(d.chips) {
		if err := c.commands(cmdStart); err != nil {
			return d.about(i, err)
		}
	}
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
	var errs []error
	for _, c := range d.chips {
		errs = append(errs, c.commands(cmdReset))
	}
	return errors.Join(errs...)
}

func (d *Dev) next(f *gather.Frame) error {
	f.Cause = gather.CauseLate
	for damaged := int64(0); ; damaged++ {
		if err := d.fetch(f); err != nil {
			return err
		}
		// A chip can lose its settings and go on converting, so they are checked now and then.
		if f.Number >= d.verifyAt {
			d.verifyAt = f.Number + d.patience
			if err := d.each((*chip).verify); err != nil {
				return err
			}
		}
		bad := d.decode(f)
		if bad < 0 {
			return nil
		}
		if damaged >= d.patience {
			return d.about(bad, d.chips[bad].blame(ErrNoisy))
		}
		f.Cause = causeDamaged
	}
}

// fetch reads a new conversion from every chip. Chips that share no clock drift
// apart, so the slowest numbers the frames, and a faster one drops a sample now
// and then. None is ever repeated, and they stay within a period of each other.
func (d *Dev) fetch(f *gather.Frame) error {
	newest := time.Duration(math.MinInt64)
	for round := range d.patience {
		settled := true
		for i, c := range d.chips {
			// A sample goes stale while we wait for another chip, or stall between two.
			if round > 0 && newest-c.edge.Time <= d.period {
				continue
			}
			if err := c.await(); err != nil {
				return d.about(i, err)
			}
			newest, settled = max(newest, c.edge.Time), false
		}
		if settled {
			f.Number = math.MaxInt64
			for _, c := range d.chips {
				if c.edge.Count < f.Number {
					f.Number, f.Time = c.edge.Count, c.edge.Time
				}
			}
			return nil
		}
	}
	return ready.ErrTooSlow
}

// decode returns the first chip whose frame is damaged, or -1.
func (d *Dev) decode(f *gather.Frame) int {
	f.LeadOff = 0
	channel := 0
	for i, c := range d.chips {
		for frames := c.frames[1:]; len(frames) > 0; frames = frames[3+3*c.inputs:] {
			used := min(c.inputs, len(f.Counts)-channel)
			offP, offN, ok := decode(f.Counts[channel:channel+used], frames)
			if !ok {
				return i
			}
			if c.want[regConfig4]&config4LeadOff != 0 {
				off := offP&c.want[regLeadOffP] | offN&c.want[regLeadOffN]
				f.LeadOff |= uint64(off) & (1<<used - 1) << channel
			}
			channel += used
		}
	}
	return -1
}
