// Package ads1115 reads one input of Texas Instruments' ADS1115 in continuous
// mode, for analog front ends such as the BioAmp EXG Pill.
//
// The chip has no counter and no buffer, so its ALERT/RDY pin must be wired:
// reads by a timer would repeat and skip samples unseen. Its oscillator is only
// good to 10 %, so the driver measures the rate before it states one.
//
// Facts and names are those of the datasheet, SBAS444E. The driver has been
// tested against package ads1115sim, not against hardware.
package ads1115

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/clock"
	"github.com/spindle-eeg/spindle/device/internal/gather"
	"github.com/spindle-eeg/spindle/device/internal/sampler"
	"github.com/spindle-eeg/spindle/device/port"
)

const (
	regConversion = 0
	regConfig     = 1
	regLow        = 2
	regHigh       = 3

	configBusy = 0x8000
	configIdle = 0x0583
	// These thresholds turn the comparator's pin into a data-ready line.
	readyLow, readyHigh = 0x0000, 0x8000

	fullScaleCount = 1<<15 - 1
)

// The ways in which a chip fails, for errors.Is.
var (
	ErrNoChip = errors.New("no ADS1115 answers: it is unplugged, has no power, or is at another address")
	ErrReset  = errors.New("the ADS1115 does not hold its settings: its supply browned out, or it is another chip")
	ErrSilent = errors.New("the ADS1115 answers, but its data-ready line is silent: check the ALERT/RDY wire and pin")
)

// A Dev is a converting chip. It is a device.Source, whose frame 0 is the first
// that is read. After an error other than the context's it is spent: close it
// and make another, as package supervise does.
type Dev struct {
	info    device.Info
	port    port.Port
	config  uint16
	sampler *sampler.Sampler
	reader  *gather.Reader
	closed  bool
}

// New configures the chip and measures its rate, which takes half a second. The
// port stays the caller's to close.
func New(ctx context.Context, p port.Port, ready port.Lines, o Options) (*Dev, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o = o.withDefaults()
	channels, err := gather.Channels([]string{cmp.Or(o.Channel, o.Input)}, 1, o.scale())
	if err != nil {
		return nil, err
	}
	d := &Dev{port: p, config: o.config()}
	d.info = device.Info{Name: "ads1115", Channels: channels}
	if o.Gain == 0 {
		d.info.Name += " (uncalibrated)"
	}
	if err := d.start(ctx, ready, float64(o.Rate)); err != nil {
		_ = d.Close() // The first error says more.
		return nil, err
	}
	d.info.Start = time.Now()
	d.reader = gather.NewReader(d.info, d.sampler.Span(), ready.Now, d.next)
	return d, nil
}

func (d *Dev) settings() [3]struct{ register, value uint16 } {
	return [...]struct{ register, value uint16 }{{regLow, readyLow}, {regHigh, readyHigh}, {regConfig, d.config}}
}

func (d *Dev) start(ctx context.Context, ready port.Lines, nominal float64) error {
	for _, s := range d.settings() {
		if err := d.write(byte(s.register), s.value); err != nil {
			return err
		}
	}
	if err := d.verify(); err != nil {
		return err
	}
	word := make([]byte, 2)
	s, err := sampler.New(ready, clock.Span(1, nominal), 0, sampler.Chip{Read: sampler.Request{Transfer: d.port.Prepare(nil, word, 0), Answer: word}})
	if err != nil {
		return err
	}
	d.sampler = s
	s.Start()
	rate, err := d.measure(ctx, int64(nominal/2))
	if err != nil {
		return err
	}
	if math.Abs(rate/nominal-1) > 0.15 {
		return fmt.Errorf("the chip converts %.0f times a second instead of %.0f: it may be an ADS1015", rate, nominal)
	}
	d.info.Rate = math.Round(rate)
	return nil
}

// measure times some conversions. It leaves out the first, which may have begun
// under the old settings.
func (d *Dev) measure(ctx context.Context, conversions int64) (float64, error) {
	first, last := gather.Frame{}, gather.Frame{Counts: make([]int32, 1)}
	for first.Number == 0 || last.Number-first.Number < conversions {
		if err := cmp.Or(ctx.Err(), d.next(&last, true)); err != nil {
			return 0, err
		}
		if first.Number == 0 && last.Number > 1 {
			first = last
		}
	}
	return float64(last.Number-first.Number) / (last.Time - first.Time).Seconds(), nil
}

func (d *Dev) transfer(out, in []byte) error {
	if err := d.port.Prepare(out, in, 0).Do(); err != nil {
		return fmt.Errorf("%w (%w)", ErrNoChip, err)
	}
	return nil
}

func (d *Dev) write(register byte, value uint16) error {
	return d.transfer(binary.BigEndian.AppendUint16([]byte{register}, value), nil)
}

// verify reads the settings back, which is all that can identify the chip. It
// leaves the pointer on the conversion, so that a sample needs no write.
func (d *Dev) verify() error {
	word := make([]byte, 2)
	for _, s := range d.settings() {
		if err := d.transfer([]byte{byte(s.register)}, word); err != nil {
			return err
		}
		got := binary.BigEndian.Uint16(word)
		if s.register == regConfig {
			got &^= configBusy
		}
		if got != s.value {
			return ErrReset
		}
	}
	return d.transfer([]byte{regConversion}, nil)
}

func (d *Dev) next(f *gather.Frame, wait bool) error {
	s, err := d.sampler.Next(wait)
	switch {
	case errors.Is(err, sampler.ErrSilent):
		d.sampler.Stop()
		return cmp.Or(d.verify(), ErrSilent)
	case errors.Is(err, gather.ErrNotYet) || errors.Is(err, sampler.ErrTooSlow):
		return err
	case err != nil:
		return fmt.Errorf("%w (%w)", ErrNoChip, err)
	}
	f.Number, f.Time, f.Cause = s.Number, s.Time, gather.CauseLate
	f.Counts[0] = max(int32(int16(binary.BigEndian.Uint16(s.Data))), -fullScaleCount)
	return nil
}

// Info describes the channel. Its Rate is the measured one, to the nearest hertz.
func (d *Dev) Info() device.Info { return d.info }

// Read waits for frames. Half a second without one is an error.
func (d *Dev) Read(ctx context.Context, b *device.Block) error { return d.reader.Read(ctx, b) }

// Close powers the converter down.
func (d *Dev) Close() error {
	if d.closed {
		return nil
	}
	d.closed = true
	if d.sampler != nil {
		d.sampler.Stop()
	}
	return d.write(regConfig, configIdle)
}
