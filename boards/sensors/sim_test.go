package sensors

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

func open(t testing.TB, c Config) *Source {
	t.Helper()
	source, err := append(Wired(), Sim()).Open(t.Context(), c, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestSimConforms(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) device.Source {
		faults := []string{"lead-off:O2@1s+1s", "stall@2s+100ms", "unplug@3s+1s"}
		return open(t, Config{Source: "sim", SimChannels: 16, SimFault: faults})
	}, sourcetest.Options{Frames: 1500, Repeatable: true})
}

func TestShieldSensesLooseElectrodesUnlessToldNotTo(t *testing.T) {
	for sensing, want := range map[*bool]uint64{nil: 1 << 7, new(false): 0} {
		source := open(t, Config{Source: "sim", SensorLeadOff: sensing, SimFault: list("lead-off:O2@0s")})
		got := sourcetest.Collect(t, source, 1, 1)
		if level := got.Samples[7]; got.LeadOff[0] != want || level < 2.2e6 || level > 2.4e6 {
			t.Errorf("the flags are %b and the level %v µV", got.LeadOff[0], level)
		}
	}
}

func TestPacedBlocksComeWhenTheySay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, block := open(t, Config{Source: "sim", Speed: 2}), device.NewBlock(8, 64)
		for range 3 {
			if err := source.Read(t.Context(), block); err != nil || time.Since(block.Time) != 0 {
				t.Errorf("a block came %v after its time, %v", time.Since(block.Time), err)
			}
		}
	})
}

func BenchmarkSim(b *testing.B) {
	for _, channels := range []int{8, 16} {
		b.Run(fmt.Sprint(channels), func(b *testing.B) {
			source := open(b, Config{Source: "sim", SimChannels: channels, SensorRate: 1000})
			ctx, block := b.Context(), device.NewBlock(channels, 256)
			for b.Loop() {
				if err := source.Read(ctx, block); err != nil || block.Lost != 0 {
					b.Fatal(err, block.Lost)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(block.End()), "ns/frame")
		})
	}
}

// An unpaced simulation must not spin through an outage that has no end.
func TestEndlessOutageWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := open(t, Config{Source: "sim", SimFault: []string{"unplug@1s"}})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := device.Play(ctx, source, func(*device.Block) error { return nil })
		if outage := source.Status().Outage; !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(outage, "unplugged") {
			t.Errorf("got %v during the outage %q", err, outage)
		}
	})
}
