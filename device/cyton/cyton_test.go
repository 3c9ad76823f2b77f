package cyton

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.bug.st/serial"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/cyton/cytonsim"
	"github.com/spindle-eeg/spindle/device/internal/clock"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// ramp gives every sample a value that tells its conversion and its channel: at
// gain 24, the count is 16 × conversion + channel.
type ramp [16]float32

func (r *ramp) Frame(index int64) []float32 {
	for c := range r {
		r[c] = float32(-float64(16*index+int64(c)) * 187500 / (1 << 23))
	}
	return r[:]
}

// A rig is a simulated board and a real serial port, joined by a pseudo-terminal.
type rig struct {
	board *cytonsim.Board
	line  *os.File
	port  serial.Port
}

func newRig(t *testing.T, o cytonsim.Options) *rig {
	t.Helper()
	line, path, err := cytonsim.Terminal()
	if err != nil {
		t.Fatal(err)
	}
	port, err := serial.Open(path, &serial.Mode{BaudRate: Baud})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = line.Close(), port.Close() })
	if err := port.SetReadTimeout(ReadTimeout / 5); err != nil {
		t.Fatal(err)
	}
	if o.Signal == nil {
		o.Signal = new(ramp)
	}
	return &rig{board: cytonsim.New(line, o), line: line, port: port}
}

func (r *rig) start(t *testing.T, o Options) *Dev {
	t.Helper()
	dev, err := New(t.Context(), r.port, o)
	if err != nil {
		t.Fatal(err)
	}
	for !r.board.Streaming() {
		time.Sleep(time.Millisecond)
	}
	return dev
}

// An event is bytes that reach the port at once, after a wait.
type event struct {
	wait  time.Duration
	bytes []byte
}

// play passes events through the terminal in step with the driver's reads, and
// gives the driver a clock that only their waits move.
func (r *rig) play(dev *Dev, events ...event) {
	p := &player{rig: r, events: events}
	p.clock.Advance(time.Hour)
	dev.stream.port, dev.stream.clock = p, &p.clock
}

type player struct {
	*rig
	clock    clock.Virtual
	events   []event
	underWay int
}

func (p *player) Write(b []byte) (int, error) { return p.port.Write(b) }

func (p *player) Read(b []byte) (n int, err error) {
	if p.underWay == 0 {
		if len(p.events) == 0 || p.events[0].wait > ReadTimeout && len(p.events[0].bytes) < 1000 {
			if p.clock.Advance(ReadTimeout); len(p.events) > 0 {
				p.events[0].wait -= ReadTimeout
			}
			return 0, nil
		}
		next := p.events[0]
		p.clock.Advance(next.wait)
		p.events, p.underWay = p.events[1:], len(next.bytes)
		go func() { _, _ = p.line.Write(next.bytes) }()
	}
	// Linux hands over at most 4 KB at a time.
	n, err = io.ReadFull(p.port, b[:min(len(b), p.underWay, 4095)])
	p.underWay -= n
	return n, err
}

// steady sends packets in the bursts that the dongle's 16 ms timer makes.
func (r *rig) steady(packets int) (events []event) {
	for burst := range slices.Chunk(r.board.Packets(nil, packets), 4*packetBytes) {
		events = append(events, event{time.Duration(len(burst)/packetBytes) * period, burst})
	}
	return events
}

// lose drops packets on the radio link.
func (r *rig) lose(packets int) []event {
	r.board.Packets(nil, packets)
	return []event{{wait: time.Duration(packets) * period}}
}

// checkRamp fails unless every sample is the one that its index says. The first
// packet is void, and a Daisy's channels come one packet after the board's.
func checkRamp(t *testing.T, got sourcetest.Frames) {
	t.Helper()
	channels := len(got.Counts) / len(got.Indexes)
	for i, count := range got.Counts {
		index, c := got.Indexes[i/channels], int64(i%channels)
		conversion := index + 1
		if channels > 8 {
			conversion = 2*index + 1 + c/8
		}
		if int64(count) != 16*conversion+c {
			t.Fatalf("frame %d, channel %d holds conversion %d, channel %d", index, c, count/16, count%16)
		}
	}
}

func withAndWithoutDaisy(t *testing.T, test func(t *testing.T, r *rig, dev *Dev, perFrame int)) {
	t.Parallel()
	for perFrame, name := range map[int]string{1: "cyton", 2: "daisy"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, cytonsim.Options{Daisy: perFrame == 2})
			dev := r.start(t, Options{})
			if info := dev.Info(); len(info.Channels) != 8*perFrame || info.Rate != 250/float64(perFrame) {
				t.Fatalf("%d channels at %v Hz", len(info.Channels), info.Rate)
			}
			test(t, r, dev, perFrame)
		})
	}
}

func TestConforms(t *testing.T) {
	for _, daisy := range []bool{false, true} {
		sourcetest.Run(t, func(t *testing.T) device.Source {
			r := newRig(t, cytonsim.Options{Daisy: daisy})
			dev := r.start(t, Options{})
			dev.stream.clock = new(clock.Virtual)
			packets := r.board.Packets(nil, 640)
			go func() { _, _ = r.line.Write(packets) }()
			return dev
		}, sourcetest.Options{Frames: 300, Repeatable: true})
	}
}

func TestLossesAreCountedAcrossWraps(t *testing.T) {
	withAndWithoutDaisy(t, func(t *testing.T, r *rig, dev *Dev, perFrame int) {
		losses := []int{1, 2, 100, 255, 256, 257, 300, 350}
		events := r.steady(600)
		for _, lost := range losses {
			events = slices.Concat(events, r.lose(lost), r.steady(100))
		}
		r.play(dev, events...)
		got := sourcetest.Collect(t, dev, 1350/perFrame, 16)
		if checkRamp(t, got); len(got.Gaps) != len(losses) {
			t.Errorf("gaps %v", got.Gaps)
		}
	})
}

func TestResyncAfterGarbage(t *testing.T) {
	withAndWithoutDaisy(t, func(t *testing.T, r *rig, dev *Dev, perFrame int) {
		random := rand.New(rand.NewPCG(1, 2))
		events := r.steady(20)
		for round := range 60 {
			damaged := r.board.Packets(nil, 2)
			at := random.IntN(packetBytes)
			if round%2 == 0 {
				damaged = slices.Delete(damaged, at, at+1+random.IntN(20))
			} else {
				// Garbage made of the bytes that frame a packet is the hardest kind.
				garbage := bytes.Repeat([]byte{startByte, 0xC0, '$'}, 30)[:1+random.IntN(90)]
				damaged = slices.Insert(damaged, at, garbage...)
			}
			events = slices.Concat(events, []event{{2 * period, damaged}}, r.steady(18))
		}
		r.play(dev, events...)
		got := sourcetest.Collect(t, dev, 1000/perFrame, 16)
		if checkRamp(t, got); len(got.Gaps) < 40 || !strings.Contains(got.Gaps[0].Cause, "damaged") {
			t.Errorf("gaps %v", got.Gaps)
		}
	})
}

// While the computer stalls, the kernel keeps the oldest bytes and then drops the rest.
func TestBacklogIsNotALoss(t *testing.T) {
	withAndWithoutDaisy(t, func(t *testing.T, r *rig, dev *Dev, perFrame int) {
		events := slices.Concat(r.steady(20), []event{{700 * period, r.board.Packets(nil, 700)}}, r.steady(20))
		kept := r.board.Packets(nil, 500)
		r.lose(900)
		r.play(dev, slices.Concat(events, []event{{1400 * period, kept}}, r.steady(100))...)
		got := sourcetest.Collect(t, dev, 1300/perFrame, 16)
		if checkRamp(t, got); len(got.Gaps) != 1 || got.Gaps[0].Lost < int64(900/perFrame) {
			t.Errorf("gaps %v", got.Gaps)
		}
	})
}

func TestCounterRestart(t *testing.T) {
	r := newRig(t, cytonsim.Options{})
	dev := r.start(t, Options{})
	before, after := r.steady(40), r.board.Packets(nil, 28)
	for i := range 28 {
		after[i*packetBytes+1] = byte(i)
	}
	r.play(dev, append(before, event{28 * period, after})...)
	if gaps := sourcetest.Collect(t, dev, 55, 8).Gaps; len(gaps) != 1 || gaps[0].Lost > 3 {
		t.Errorf("gaps %v", gaps)
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	level := sim.Recording{Samples: slices.Repeat([]float32{-1000}, 16), Channels: 16}
	for name, c := range map[string]struct {
		board    cytonsim.Options
		options  Options
		channels int
		rate     float64
		want     float64
	}{
		"gain":           {cytonsim.Options{Daisy: true}, Options{Gain: 2, Names: sim.Names(10)}, 10, 125, 1000},
		"daisy unused":   {cytonsim.Options{Daisy: true}, Options{Names: sim.Names(3)}, 3, 250, 1000},
		"test signal":    {cytonsim.Options{}, Options{Gain: 8, Input: ads1299.TestSignal}, 8, 250, 1875},
		"firmware 2":     {cytonsim.Options{Firmware2: true}, Options{Gain: 8, Input: ads1299.TestSignal}, 8, 250, 1875},
		"left streaming": {cytonsim.Options{Streaming: true}, Options{}, 8, 250, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			c.board.Signal = level
			r := newRig(t, c.board)
			if stale := r.board.Packets(nil, 5); len(stale) > 0 {
				if _, err := r.line.Write(append(stale, "$$$"...)); err != nil {
					t.Fatal(err)
				}
			}
			dev := r.start(t, c.options)
			r.play(dev, r.steady(20)...)
			got := sourcetest.Collect(t, dev, 1, 1).Samples
			if len(got) != c.channels || dev.Info().Rate != c.rate || math.Abs(float64(got[len(got)-1])-c.want) > 1 {
				t.Errorf("got %v at %v Hz", got, dev.Info().Rate)
			}
		})
	}
}

// writes notes when each write is made.
type writes struct {
	io.Reader
	clock clock.Virtual
	at    []time.Duration
}

func (w *writes) Write(b []byte) (int, error) {
	w.at = append(w.at, slices.Repeat([]time.Duration{w.clock.Now()}, len(b))...)
	return len(b), nil
}

// replies gives each of its strings in one Read.
type replies []string

func (r *replies) Read(b []byte) (n int, _ error) {
	n, *r = copy(b, (*r)[0]), (*r)[1:]
	return n, nil
}

const firmware1Banner = "OpenBCI V3 16 channel\nADS1299 Device ID: 0x3E\n$$$"

func TestFirmware1GetsPauses(t *testing.T) {
	port := &writes{Reader: &replies{"", firmware1Banner}}
	if _, err := New(t.Context(), port, Options{Names: []string{"O1"}, Clock: &port.clock}); err != nil {
		t.Fatal(err)
	}
	for i := len("sv"); i < len("sv2345678b"); i++ {
		if pause := port.at[i] - port.at[i-1]; pause <= 10*time.Millisecond {
			t.Fatalf("byte %d came after %v", i, pause)
		}
	}
}

func TestRepliesThatAreNoSuccess(t *testing.T) {
	const banner = "OpenBCI V3\nOn Board ADS1299 Device ID: 0x3E\nFirmware: v3.1.2\n$$$"
	for want, script := range map[string]replies{
		"converter does not answer": {"", strings.Replace(banner, "0x3E", "0x00", 1)},
		"has firmware 1":            {"", firmware1Banner},
		"too few chars":             {"", banner, "Failure: too few chars$$$"},
		`with "$$$"`:                {"", "$$$"},
	} {
		if _, err := New(t.Context(), &writes{Reader: &script}, Options{Gain: 8}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	if _, err := New(t.Context(), newRig(t, cytonsim.Options{Off: true}).port, Options{}); !errors.Is(err, ErrBoardOff) {
		t.Errorf("board off: %v", err)
	}
	block := device.NewBlock(8, 8)
	r := newRig(t, cytonsim.Options{})
	dev := r.start(t, Options{})
	r.play(dev)
	if _, err := New(t.Context(), &writes{Reader: dev.stream.port}, Options{Clock: dev.stream.clock}); !errors.Is(err, ErrNoCyton) {
		t.Errorf("no answer: %v", err)
	}
	began := dev.stream.clock.Now()
	if err := dev.Read(t.Context(), block); !errors.Is(err, ErrSilent) || dev.stream.clock.Now()-began > 2*time.Second {
		t.Errorf("silence: %v after %v", err, dev.stream.clock.Now()-began)
	}
	r = newRig(t, cytonsim.Options{})
	dev = r.start(t, Options{})
	if err := errors.Join(r.line.Close(), dev.Read(t.Context(), block)); !errors.Is(err, ErrPortGone) {
		t.Errorf("dongle unplugged: %v", err)
	}
}

func FuzzStream(f *testing.F) {
	board := cytonsim.New(new(bytes.Buffer), cytonsim.Options{Signal: new(ramp), Streaming: true})
	f.Add(board.Packets(nil, 8))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := stream{port: new(bytes.Buffer), clock: new(clock.Virtual), buffer: make([]byte, 128), data: data, number: -1}
		for before := s.number; ; before = s.number {
			if _, err := s.next(); err != nil {
				return
			}
			if s.number <= before || s.number%2 != int64(s.counter%2) {
				t.Fatalf("packet %d, with the counter %d, follows packet %d", s.number, s.counter, before)
			}
		}
	})
}

// The shared suite reads a backlog, so it seldom reaches the port.
func TestReadingThePortAllocatesNothing(t *testing.T) {
	r := newRig(t, cytonsim.Options{})
	dev := r.start(t, Options{})
	ctx, block := t.Context(), device.NewBlock(8, 1)
	packets := r.board.Packets(nil, 2)
	allocations := testing.AllocsPerRun(50, func() {
		packets = r.board.Packets(packets, 1)
		if _, err := r.line.Write(packets); err != nil {
			t.Fatal(err)
		}
		if err := dev.Read(ctx, block); err != nil {
			t.Fatal(err)
		}
		packets = packets[:0]
	})
	if allocations != 0 {
		t.Errorf("Read allocates %v times", allocations)
	}
}
