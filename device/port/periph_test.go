package port_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1115"
	"github.com/spindle-eeg/spindle/device/ads1115/ads1115sim"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// The simulated chips stand behind periph's interfaces, which keep the rules of its Linux
// drivers. Each call ends with a Sleep that lets the bubble's time catch up with the chip's.

type spiPort struct {
	spi.PortCloser
	board            *ads1299sim.Board
	connected, limit physic.Frequency
}

func (p *spiPort) Connect(f physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	if p.connected != 0 || mode != spi.Mode1 || bits != 8 {
		return nil, errors.New("connected twice, or in the wrong mode")
	}
	p.connected, p.limit = f, f
	return spiConn{port: p}, nil
}

func (p *spiPort) LimitSpeed(f physic.Frequency) error { p.limit = f; return nil }

type spiConn struct {
	spi.Conn
	port *spiPort
}

func (c spiConn) Tx(out, in []byte) error {
	board, hz := c.port.board, min(c.port.connected, c.port.limit)/physic.Hertz
	return errors.Join(board.Wiring().Ports[0].Prepare(out, in, int(hz)).Do(), board.Clock.Sleep(context.Background(), 0))
}

type i2cBus struct {
	i2c.Bus
	chip *ads1115sim.Chip
}

func (b i2cBus) Tx(address uint16, out, in []byte) error {
	return errors.Join(b.chip.Port(address)(out, in, 0), b.chip.Clock.Sleep(context.Background(), 0))
}

// A pin gives one of its queued edges at a time, without its timestamp.
type pin struct {
	gpio.PinIn
	bench  *sim.Bench
	lines  *sim.Lines
	queued int
}

func (p *pin) In(gpio.Pull, gpio.Edge) error { return nil }

func (p *pin) WaitForEdge(timeout time.Duration) bool {
	if timeout <= 0 {
		panic("a Raspberry Pi would wait for ever, or not at all")
	}
	if p.queued == 0 {
		_, _ = p.lines.Wait(timeout)
		edges, _ := p.lines.Take(0)
		p.queued = len(edges)
		_ = p.bench.Clock.Sleep(context.Background(), 0)
	}
	had := p.queued > 0
	p.queued = max(p.queued-1, 0)
	return had
}

// A ramp rises by its step in each conversion.
type ramp float32

func (r ramp) Frame(index int64) []float32 { return []float32{float32(r) * float32(index)} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Each converter's counts rise by one in each conversion.
var overPeriph = map[string]func(context.Context, []sim.Fault) device.Source{
	"ads1299": func(ctx context.Context, faults []sim.Fault) device.Source {
		board := ads1299sim.New(ads1299sim.Options{Signal: ramp(4.5e6 / (1 << 23)), Faults: faults, Drift: []float64{0.004}})
		board.Clock.Pace(1)
		return must(ads1299.New(ctx, ads1299.Options{Clock: &board.Clock}, ads1299.Wiring{
			Ports: []port.Port{must(port.FromSPI(&spiPort{board: board}, ads1299.SPIMode))},
			Ready: must(port.FromPin(&pin{bench: &board.Bench, lines: board.Ready})),
		}))
	},
	"ads1115": func(ctx context.Context, faults []sim.Fault) device.Source {
		chip := ads1115sim.New(ads1115sim.Options{Signal: ramp(125), Faults: faults, Drift: -0.04})
		chip.Clock.Pace(1)
		bus := port.FromConn(&i2c.Dev{Bus: i2cBus{chip: chip}, Addr: ads1115.FirstAddress})
		return must(ads1115.New(ctx, bus, must(port.FromPin(&pin{bench: &chip.Bench, lines: chip.Ready})), ads1115.Options{}))
	},
}

// The stalls end at every phase of a period. The longer ones overflow the kernel's queue.
func TestDriversReadEachConversionThroughPeriph(t *testing.T) {
	timetables := [][]sim.Fault{nil}
	for late := time.Duration(0); late < 4*time.Millisecond; late += 250 * time.Microsecond {
		for _, stall := range []time.Duration{20 * time.Millisecond, 100 * time.Millisecond} {
			timetables = append(timetables, []sim.Fault{{Kind: sim.Stall, At: 1001 * time.Millisecond, For: stall + late}})
		}
	}
	for name, open := range overPeriph {
		for _, faults := range timetables {
			synctest.Test(t, func(t *testing.T) {
				source := open(t.Context(), faults)
				defer source.Close()
				got, channels := sourcetest.Collect(t, source, 300, 8), len(source.Info().Channels)
				for i, index := range got.Indexes {
					if conversion := int64(got.Counts[i*channels] - got.Counts[0]); conversion != index || len(got.Gaps) != len(faults) {
						t.Fatalf("%s with %v: frame %d holds conversion %d, with the gaps %v", name, faults, index, conversion, got.Gaps)
					}
				}
			})
		}
	}
}
