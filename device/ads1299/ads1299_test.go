package ads1299_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// ramp gives every sample a value that tells its frame and its channel: at gain
// 1, the count is 64 × index + channel.
type ramp [64]float32

func (r *ramp) Frame(index int64) []float32 {
	for c := range r {
		r[c] = float32(float64(64*index+int64(c)) * 4.5e6 / (1 << 23))
	}
	return r[:]
}

func start(t testing.TB, setUp ads1299sim.Options, o ads1299.Options) (*ads1299.Dev, *ads1299sim.Board) {
	t.Helper()
	if setUp.Signal == nil {
		setUp.Signal = new(ramp)
	}
	board := ads1299sim.New(setUp)
	o.Clock = &board.Clock
	dev, err := ads1299.New(t.Context(), o, board.Wiring())
	if err != nil {
		t.Fatal(err)
	}
	return dev, board
}

// checkRamp fails unless every sample is the one that its index says.
func checkRamp(t *testing.T, got sourcetest.Frames) {
	t.Helper()
	channels := len(got.Counts) / len(got.Indexes)
	for i, count := range got.Counts {
		if index := got.Indexes[i/channels]; int64(count) != 64*index+int64(i%channels) {
			t.Fatalf("frame %d, channel %d holds frame %d, channel %d", index, i%channels, count/64, count%64)
		}
	}
}

func readUntilError(t *testing.T, dev device.Source, frames int64) error {
	block := device.NewBlock(len(dev.Info().Channels), 16)
	for block.End() < frames {
		if err := dev.Read(t.Context(), block); err != nil {
			return err
		}
	}
	return nil
}

func TestWirings(t *testing.T) {
	for name, c := range map[string]struct {
		board    ads1299sim.Options
		options  ads1299.Options
		channels int
	}{
		"pieeg":        {channels: 8},
		"pieeg-16":     {ads1299sim.Options{Chips: 2}, ads1299.Options{Rate: 2000}, 16},
		"four inputs":  {ads1299sim.Options{Inputs: 4}, ads1299.Options{Rate: 4000}, 4},
		"two of six":   {ads1299sim.Options{Chips: 2, Inputs: 6}, ads1299.Options{Hz: 600e3}, 12},
		"daisy chain":  {ads1299sim.Options{Chips: 3, Chained: true}, ads1299.Options{Hz: 4e6}, 24},
		"two named":    {ads1299sim.Options{Chips: 2}, ads1299.Options{Names: []string{"O1", "O2"}}, 2},
		"differential": {ads1299sim.Options{Reference: ads1299.Differential}, ads1299.Options{Reference: ads1299.Differential}, 8},
	} {
		t.Run(name, func(t *testing.T) {
			open := func(t *testing.T) device.Source {
				dev, _ := start(t, c.board, c.options)
				return dev
			}
			sourcetest.Run(t, open, sourcetest.Options{Frames: 200, Repeatable: true})
			got := sourcetest.Collect(t, open(t), 200, 16)
			if len(got.Counts) != 200*c.channels || len(got.Gaps) > 0 {
				t.Fatalf("got %d samples and the gaps %v", len(got.Counts), got.Gaps)
			}
			checkRamp(t, got)
		})
	}
}

func TestMicrovoltsFollowTheDatasheet(t *testing.T) {
	for _, gain := range []int{1, 2, 4, 6, 8, 12, 24} {
		limit := 4.5e6 / float32(gain)
		played := []float32{0, 100, -100, 12345, -limit / 2, limit / 2, -2 * limit, 1e12}
		dev, _ := start(t, ads1299sim.Options{Signal: sim.Recording{Samples: played, Channels: 8}}, ads1299.Options{Gain: gain})
		for c, v := range sourcetest.Collect(t, dev, 1, 1).Samples {
			if want := min(max(played[c], -limit), limit); math.Abs(float64(v-want)) > float64(limit)/(1<<23) {
				t.Errorf("at gain %d, %v µV reads as %v", gain, want, v)
			}
		}
	}
}

func TestRegisters(t *testing.T) {
	const config1, config3, loff, ch1, ch3, biasP, biasN, offP, offN, misc1, config4 = 1, 3, 4, 5, 7, 13, 14, 15, 16, 21, 23
	two := []string{"O1", "O2"}
	for name, c := range map[string]struct {
		options ads1299.Options
		want    map[int]byte
	}{
		"pieeg": {want: map[int]byte{config1: 0x96, config3: 0xEC, ch1: 0, biasP: 0, offP: 0, misc1: 0x20, config4: 0}},
		"like a cyton": {
			ads1299.Options{Gain: 24, Rate: 1000, Reference: ads1299.SRB2, Bias: ads1299.BiasDriven, Names: two, LeadOff: true},
			map[int]byte{config1: 0x94, ch1: 0x68, ch3: 0x81, biasP: 3, biasN: 3, offP: 0, offN: 3, misc1: 0},
		},
		"self-test": {ads1299.Options{Reference: ads1299.SRB2, Input: ads1299.Shorted}, map[int]byte{ch1: 0x01}},
		"lead-off": {
			ads1299.Options{LeadOff: true, Bias: ads1299.BiasOff},
			map[int]byte{config3: 0xE0, loff: 0, offP: 0xFF, offN: 0, config4: 2},
		},
	} {
		dev, board := start(t, ads1299sim.Options{}, c.options)
		for address, want := range c.want {
			if got := board.Register(0, address); got != want {
				t.Errorf("%s: register %#02x is %#02x, want %#02x", name, address, got, want)
			}
		}
		if err := dev.Close(); err != nil || board.Register(0, config3) != 0x60 || board.Register(0, offP) != 0 {
			t.Errorf("%s: Close returned %v, or left current flowing through the wearer", name, err)
		}
	}
}

func TestLeadOffEndsBlocks(t *testing.T) {
	for _, reference := range []ads1299.Reference{ads1299.SRB1, ads1299.SRB2} {
		fault := sim.Fault{Kind: sim.LeadOff, Channel: 11, At: 50 * time.Millisecond, For: 100 * time.Millisecond}
		dev, _ := start(t, ads1299sim.Options{Chips: 2, Reference: reference, Faults: []sim.Fault{fault}},
			ads1299.Options{LeadOff: true, Reference: reference})
		for index, bits := range sourcetest.Collect(t, dev, 60, 60).LeadOff {
			if off := index >= 13 && index < 38; off && bits != 1<<11 || !off && bits != 0 {
				t.Fatalf("%s: frame %d has the lead-off bits %b", reference, index, bits)
			}
		}
	}
}

// The stall begins at every phase of a period: while waiting, between the edge
// and the read, and between two chips. The longest overflows the kernel's queue.
func TestStallIsAGapAndNeverADuplicate(t *testing.T) {
	for _, length := range []time.Duration{700 * time.Microsecond, 2500 * time.Microsecond, 100 * time.Millisecond} {
		for at := 5 * time.Millisecond; at < 6*time.Millisecond; at += time.Microsecond + at%time.Millisecond/8 {
			faults := []sim.Fault{{Kind: sim.Stall, At: at, For: length}}
			dev, _ := start(t, ads1299sim.Options{Faults: faults}, ads1299.Options{Rate: 1000})
			got := sourcetest.Collect(t, dev, 20, 8)
			checkRamp(t, got)
			if lost, periods := got.Indexes[19]-19, int64(length/time.Millisecond); lost < periods-1 || lost > periods+1 {
				t.Fatalf("a stall of %v at %v lost %d frames", length, at, lost)
			}
			dev, _ = start(t, ads1299sim.Options{Chips: 2, Faults: faults}, ads1299.Options{Rate: 1000})
			checkPair(t, sourcetest.Collect(t, dev, 20, 8))
		}
	}
}

// checkPair fails if a chip repeats a sample, or is more than a period from its index.
func checkPair(t *testing.T, got sourcetest.Frames) {
	t.Helper()
	for i := 1; i < len(got.Indexes); i++ {
		for _, c := range []int{0, 8} {
			now, before := int64(got.Counts[16*i+c]/64), int64(got.Counts[16*(i-1)+c]/64)
			if slip := now - int64(got.Counts[0]/64) - (got.Indexes[i] - got.Indexes[0]); now <= before || max(slip, -slip) > 1 {
				t.Fatalf("frame %d, channel %d holds conversion %d after %d", got.Indexes[i], c, now, before)
			}
		}
	}
}

func TestShieldLightsItsLEDsAndOthersLeaveThePinsAlone(t *testing.T) {
	for _, shield := range []bool{true, false} {
		if _, board := start(t, ads1299sim.Options{Chips: 2}, ads1299.Options{Shield: shield}); board.LEDs() != shield {
			t.Errorf("with Shield %v the LEDs are %v", shield, board.LEDs())
		}
	}
}

func TestDrivenBiasCancelsHum(t *testing.T) {
	for bias, want := range map[ads1299.Bias]float32{ads1299.BiasFixed: 95, ads1299.BiasDriven: 4.75} {
		silence := sim.Recording{Samples: make([]float32, 16), Channels: 16}
		dev, _ := start(t, ads1299sim.Options{Chips: 2, Signal: silence, CommonHum: 100}, ads1299.Options{Bias: bias, Shield: true, Gain: 24})
		if peak := slices.Max(sourcetest.Collect(t, dev, 10, 10).Samples); peak < 0.9*want || peak > 1.1*want {
			t.Errorf("with a %s bias the hum is %v µV", bias, peak)
		}
	}
}

func TestFaultsAreNamedWithinASecond(t *testing.T) {
	for kind, want := range map[sim.FaultKind]error{
		sim.Unplug: ads1299.ErrNoChip, sim.Brownout: ads1299.ErrReset, sim.Silence: ads1299.ErrSilent, sim.Garble: ads1299.ErrNoisy,
	} {
		dev, board := start(t, ads1299sim.Options{Faults: []sim.Fault{{Kind: kind, At: time.Second}}}, ads1299.Options{})
		err := readUntilError(t, dev, 1000)
		if after := board.Since(board.Clock.Now()) - time.Second; !errors.Is(err, want) || after > time.Second {
			t.Errorf("%s: after %v, got %v", kind, after, err)
		}
	}
}

func TestDamagedFramesAreAGap(t *testing.T) {
	faults := []sim.Fault{{Kind: sim.Garble, At: 39 * time.Millisecond, For: 12 * time.Millisecond}}
	dev, _ := start(t, ads1299sim.Options{Faults: faults}, ads1299.Options{})
	got := sourcetest.Collect(t, dev, 30, 8)
	checkRamp(t, got)
	if len(got.Gaps) != 1 || got.Gaps[0].Index != 10 || got.Gaps[0].Lost != 3 || !strings.Contains(got.Gaps[0].Cause, "damaged") {
		t.Errorf("gaps %v", got.Gaps)
	}
}

func TestStartsFromAnyState(t *testing.T) {
	for _, left := range [][]byte{{0x11, 0}, {0x08, 0}, {0x04, 0}} {
		board := ads1299sim.New(ads1299sim.Options{Signal: new(ramp)})
		board.Pass(time.Second)
		if _, err := exchange(connect(board, 500e3), left...); err != nil {
			t.Fatal(err)
		}
		dev, err := ads1299.New(t.Context(), ads1299.Options{Clock: &board.Clock}, board.Wiring())
		if err != nil {
			t.Fatalf("after command %#02x: %v", left[0], err)
		}
		if gaps := sourcetest.Collect(t, dev, 20, 8).Gaps; len(gaps) > 0 {
			t.Errorf("after command %#02x, edges from before the start were counted: %v", left[0], gaps)
		}
	}
}

func TestSelfTests(t *testing.T) {
	channel := func(setUp ads1299sim.Options, o ads1299.Options) (samples []float32) {
		o.Names = []string{"O1"}
		dev, _ := start(t, setUp, o)
		return sourcetest.Collect(t, dev, 2*int(dev.Info().Rate), 64).Samples
	}
	square := channel(ads1299sim.Options{}, ads1299.Options{Gain: 24, Input: ads1299.TestSignal})
	if counts := float64(slices.Max(square)-slices.Min(square)) / 0.0223517; math.Abs(counts-167772) > 100 {
		t.Errorf("the test signal spans %.0f counts", counts)
	}
	for _, rate := range []int{250, 1000} {
		wearer := sim.NewWearer([]string{"O1"}, float64(rate), 1)
		tone := channel(ads1299sim.Options{Signal: wearer}, ads1299.Options{Rate: rate, Input: ads1299.Impedance})
		if ohms := ads1299.Ohms(tone, float64(rate)); math.Abs(ohms-10e3) > 300 {
			t.Errorf("10 kΩ measures as %.0f Ω at %d Hz", ohms, rate)
		}
	}
	for gain, want := range map[int]float64{1: 2.17, 2: 1.14, 4: 0.62, 6: 0.46, 8: 0.39, 12: 0.32, 24: 0.28} {
		if got := ads1299.TypicalNoise(ads1299.Scale(gain), 1000); math.Abs(got/want-1) > 0.07 {
			t.Errorf("the noise at gain %d is %.2f, and %.2f in the datasheet", gain, got, want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]ads1299.Options{
		"no gain of 3": {Gain: 3}, "no rate of 256": {Rate: 256}, "need an SPI clock": {Rate: 4000, Hz: 1e6},
		"cannot be woken":   {Rate: 8000, Hz: 4e6},
		"unknown reference": {Reference: "ear"}, "unknown bias": {Bias: "on"}, "up to 4000000": {Hz: 5e6},
		"room for 8": {Names: sim.Names(9)}, "two channels": {Names: []string{"O1", "o1"}}, "is empty": {Names: []string{"O1", " "}},
	} {
		board := ads1299sim.New(ads1299sim.Options{})
		o.Clock = &board.Clock
		if _, err := ads1299.New(t.Context(), o, board.Wiring()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, chips := range []int{1, 2} {
		b.Run(fmt.Sprint(8*chips, " channels"), func(b *testing.B) {
			still := sim.Recording{Samples: make([]float32, 16), Channels: 16}
			dev, _ := start(b, ads1299sim.Options{Chips: chips, Signal: still}, ads1299.Options{Rate: 1000})
			ctx, block := b.Context(), device.NewBlock(8*chips, 20)
			for b.Loop() {
				if err := dev.Read(ctx, block); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(block.End()), "ns/frame")
		})
	}
}
