package ads1299_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// The stall ends at every phase of a period, and so also just after a conversion
// whose edge is still on its way.
func TestEdgeOnItsWayIsNoDuplicate(t *testing.T) {
	for length := 500 * time.Microsecond; length < 2500*time.Microsecond; length += 25 * time.Microsecond {
		for _, at := range []time.Duration{5350 * time.Microsecond, 5403 * time.Microsecond} {
			stall := sim.Fault{Kind: sim.Stall, At: at, For: length}
			dev, board := start(t, ads1299sim.Options{Faults: []sim.Fault{stall}}, ads1299.Options{Rate: 1000})
			board.Ready.Delay = 400 * time.Microsecond
			checkRamp(t, sourcetest.Collect(t, dev, 12, 8))
		}
	}
}

// A stall that ends within the period may leave it unclear which conversion was
// read, but must cost none.
func TestShortStallLosesNothing(t *testing.T) {
	for length := 700 * time.Microsecond; length < 985*time.Microsecond; length += 20 * time.Microsecond {
		stall := sim.Fault{Kind: sim.Stall, At: 5002 * time.Microsecond, For: length}
		dev, _ := start(t, ads1299sim.Options{Faults: []sim.Fault{stall}}, ads1299.Options{Rate: 1000})
		got := sourcetest.Collect(t, dev, 12, 8)
		if checkRamp(t, got); len(got.Gaps) > 0 {
			t.Errorf("a stall of %v gives the gaps %v", length, got.Gaps)
		}
	}
}

func TestSwallowedEdgesLoseNoFrames(t *testing.T) {
	// The first two slide by a whole period in 2,500 frames, as a PiEEG-16's do.
	for _, drift := range [][]float64{{0, 0.0004}, {0.0004, 0}, {0, 0}, {0.005, -0.005}, {-0.025, 0.025}} {
		for _, rate := range []int{250, 1000, 2000} {
			// The noise of shorted inputs is new in each conversion, so it shows a repeat.
			dev, board := start(t, ads1299sim.Options{Chips: 2, Drift: drift}, ads1299.Options{Rate: rate, Gain: 24, Input: ads1299.Shorted})
			const frames = 3000
			got := sourcetest.Collect(t, dev, frames, 1)
			slowest := float64(rate) * (1 + slices.Min(drift))
			if passed := board.Since(board.Clock.Now()).Seconds() * slowest; len(got.Gaps) > 0 || math.Abs(passed-frames) > 3 {
				t.Errorf("drift %v at %d Hz takes %.1f periods, with the gaps %.3v", drift, rate, passed, got.Gaps)
			}
			if board.Swallowed < 5 || board.Rereads > 0 {
				t.Errorf("drift %v at %d Hz: %d edges were swallowed, and %d conversions read twice", drift, rate, board.Swallowed, board.Rereads)
			}
			for i := 16; i < len(got.Counts); i += 8 {
				if slices.Equal(got.Counts[i:i+8], got.Counts[i-16:i-8]) {
					t.Fatalf("drift %v repeats a sample in frame %d", drift, i/16)
				}
			}
		}
	}
}

// By the time of the stall, the chips are half a period apart.
func TestStallNeverPairsAnOldConversionWithANewOne(t *testing.T) {
	for _, drift := range [][]float64{{0, 0.01}, {0.01, 0}} {
		for at := 50 * time.Millisecond; at < 51*time.Millisecond; at += 50 * time.Microsecond {
			for _, length := range []time.Duration{1300 * time.Microsecond, 9700 * time.Microsecond, 10200 * time.Microsecond} {
				faults := []sim.Fault{{Kind: sim.Stall, At: at, For: length}}
				dev, _ := start(t, ads1299sim.Options{Chips: 2, Drift: drift, Faults: faults}, ads1299.Options{Rate: 1000})
				for frame := range slices.Chunk(sourcetest.Collect(t, dev, 70, 8).Counts, 16) {
					if apart := frame[0]/64 - frame[8]/64; max(apart, -apart) > 1 {
						t.Fatalf("drift %v, stall of %v at %v: a frame's halves are %d periods apart", drift, length, at, apart)
					}
				}
			}
		}
	}
}

func TestBlockSaysWhenItsLastFrameWasConverted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dev, board := start(t, ads1299sim.Options{}, ads1299.Options{})
		block := device.NewBlock(8, 3)
		if err := dev.Read(t.Context(), block); err != nil {
			t.Fatal(err)
		}
		if age, want := time.Since(block.Time), board.Since(board.Clock.Now())-8*time.Millisecond; (age-want).Abs() > time.Microsecond || age <= 0 {
			t.Errorf("frame 2 is said to be %v old, and is %v", age, want)
		}
	})
}

// secondCut is a board whose second DRDY wire is broken.
type secondCut struct{ port.Lines }

func (l secondCut) Wait(timeout time.Duration) (uint, error) {
	ready, err := l.Lines.Wait(timeout)
	if ready&2 != 0 {
		_, err = l.Take(1)
	}
	return ready & 1, err
}

func TestOneSilentChipIsNamed(t *testing.T) {
	board := ads1299sim.New(ads1299sim.Options{Chips: 2})
	wiring := board.Wiring()
	wiring.Ready = secondCut{wiring.Ready}
	dev, err := ads1299.New(t.Context(), ads1299.Options{Clock: &board.Clock}, wiring)
	if err != nil {
		t.Fatal(err)
	}
	if err := readUntilError(t, dev, 1); !errors.Is(err, ads1299.ErrSilent) || err.Error()[:6] != "chip 2" {
		t.Errorf("got %v", err)
	}
}
