package ads1115

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1115/ads1115sim"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// ramp rises by one count of the default range in each conversion.
type ramp [1]float32

func (r *ramp) Frame(index int64) []float32 {
	r[0] = 125 * float32(index)
	return r[:]
}

func start(t *testing.T, setUp ads1115sim.Options, o Options) (*Dev, *ads1115sim.Chip) {
	t.Helper()
	if setUp.Signal == nil {
		setUp.Signal = new(ramp)
	}
	chip := ads1115sim.New(setUp)
	dev, err := New(t.Context(), chip.Port(0x48), chip.Ready, o)
	if err != nil {
		t.Fatal(err)
	}
	return dev, chip
}

func TestConforms(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) device.Source {
		dev, _ := start(t, ads1115sim.Options{}, Options{Rate: 860})
		return dev
	}, sourcetest.Options{Frames: 300, Repeatable: true})
}

func TestConfigAndMeasuredRate(t *testing.T) {
	for rate, config := range map[int]uint16{250: 0x42A0, 475: 0x42C0, 860: 0x42E0} {
		for _, drift := range []float64{-0.1, 0, 0.1} {
			dev, chip := start(t, ads1115sim.Options{Drift: drift}, Options{Rate: rate})
			if got := dev.Info().Rate; math.Abs(got-float64(rate)*(1+drift)) > 0.51 || chip.Config() != config {
				t.Errorf("rate %d with drift %v: measured %v, with config %#04x", rate, drift, got, chip.Config())
			}
			if err := dev.Close(); err != nil || chip.Config()&0x0100 == 0 {
				t.Errorf("Close returned %v, or left the chip converting", err)
			}
		}
	}
}

func TestMicrovolts(t *testing.T) {
	pins := sim.Recording{Samples: []float32{1e6, 1.5e6, 5e6, -500}, Channels: 4}
	for _, c := range []struct {
		options Options
		want    float64
	}{
		{Options{}, 1e6}, {Options{Gain: 1000}, 1e3}, {Options{Input: "a0-a1", Range: 0.512}, -0.5e6},
		{Options{Input: "A2"}, 4095875}, {Options{Input: "A3"}, -500}, {Options{Input: "A0-A1", Range: 0.256}, -255992},
	} {
		dev, _ := start(t, ads1115sim.Options{Signal: pins}, c.options)
		if got := sourcetest.Collect(t, dev, 1, 1).Samples[0]; math.Abs(float64(got)/c.want-1) > 1e-5 {
			t.Errorf("%+v reads %v µV, want %v", c.options, got, c.want)
		}
		if name := dev.Info().Name; strings.Contains(name, "uncalibrated") != (c.options.Gain == 0) {
			t.Errorf("with gain %d the source is named %q", c.options.Gain, name)
		}
	}
}

func TestLimitsFitABDFHeader(t *testing.T) {
	for _, volts := range ranges {
		for _, gain := range []int{0, 3, 11, 999, 11000, highestGain} {
			if text := strconv.FormatFloat(Options{Range: volts, Gain: gain}.scale().Min, 'f', -1, 64); len(text) > 8 {
				t.Errorf("range %v and gain %d give the limit %s", volts, gain, text)
			}
		}
	}
}

func TestStallIsAGapAndNeverADuplicate(t *testing.T) {
	for at := 600 * time.Millisecond; at < 604*time.Millisecond; at += 40 * time.Microsecond {
		dev, _ := start(t, ads1115sim.Options{Faults: []sim.Fault{{Kind: sim.Stall, At: at, For: 200 * time.Millisecond}}}, Options{})
		got := sourcetest.Collect(t, dev, 60, 8)
		for i, count := range got.Counts {
			if int64(count-got.Counts[0]) != got.Indexes[i] || len(got.Gaps) != 1 {
				t.Fatalf("stall at %v: frame %d holds conversion %d, with the gaps %v", at, got.Indexes[i], count-got.Counts[0], got.Gaps)
			}
		}
	}
}

func TestConversionUnderOldSettingsIsDiscarded(t *testing.T) {
	chip := ads1115sim.New(ads1115sim.Options{Signal: sim.Recording{Samples: []float32{1000, 2000}, Channels: 2}})
	if err := chip.Port(0x48)([]byte{1, 0x52, 0x00}, nil, 0); err != nil { // A1, 8 times a second
		t.Fatal(err)
	}
	dev, err := New(t.Context(), chip.Port(0x48), chip.Ready, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := sourcetest.Collect(t, dev, 1, 1).Samples[0]; math.Abs(float64(got)-1000) > 1 || dev.Info().Rate != 250 {
		t.Errorf("read %v µV at %v Hz", got, dev.Info().Rate)
	}
}

func TestFaultsAreNamedWithinASecond(t *testing.T) {
	for kind, want := range map[sim.FaultKind]error{sim.Unplug: ErrNoChip, sim.Brownout: ErrReset, sim.Silence: ErrSilent} {
		dev, chip := start(t, ads1115sim.Options{Faults: []sim.Fault{{Kind: kind, At: time.Second}}}, Options{})
		var err error
		for block := device.NewBlock(1, 8); err == nil && block.End() < 1000; {
			err = dev.Read(t.Context(), block)
		}
		if after := chip.Since(chip.Clock.Now()) - time.Second; !errors.Is(err, want) || after > time.Second {
			t.Errorf("%s: after %v, got %v", kind, after, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, c := range map[string]struct {
		chip    ads1115sim.Options
		options Options
	}{
		"another address": {chip: ads1115sim.Options{Address: 0x49}},
		"ADS1015":         {chip: ads1115sim.Options{Drift: 2400.0/250 - 1}},
		"no input":        {options: Options{Input: "A4"}},
		"no range":        {options: Options{Range: 5}},
		"rate of 64":      {options: Options{Rate: 64}},
	} {
		c.chip.Signal = new(ramp)
		chip := ads1115sim.New(c.chip)
		if _, err := New(t.Context(), chip.Port(0x48), chip.Ready, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var errBus = errors.New("bus fault")

func TestEveryTransferFailsInTurn(t *testing.T) {
	for failing := 1; failing <= 20; failing++ {
		chip := ads1115sim.New(ads1115sim.Options{Signal: new(ramp)})
		left := failing
		bus := port.Func(func(out, in []byte, hz int) error {
			if left--; left == 0 {
				return errBus
			}
			return chip.Port(0x48)(out, in, hz)
		})
		dev, err := New(t.Context(), bus, chip.Ready, Options{})
		for block := device.NewBlock(1, 8); err == nil && block.End() < 30; {
			err = dev.Read(t.Context(), block)
		}
		if !errors.Is(err, errBus) {
			t.Errorf("transfer %d: got %v", failing, err)
		}
	}
}
