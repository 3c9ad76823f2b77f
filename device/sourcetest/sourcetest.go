// Package sourcetest holds the suite that every device.Source passes, be it a
// driver on its simulator, a network stream or a file.
package sourcetest

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/device"
)

// Options say what the suite may expect of a source.
type Options struct {
	// Frames is how many frames to read from a source that never ends. If it is
	// 0 the source is read to its end.
	Frames int
	// Repeatable is set if each opening yields the same frames.
	Repeatable bool
	// Allocates excuses a source from the allocation check, which counts the
	// whole process and so cannot tell a source from a server beside it.
	Allocates bool
}

// Run checks the contract of device.Source. Each call of open returns a fresh
// source, which the suite closes.
func Run(t *testing.T, open func(*testing.T) device.Source, o Options) {
	t.Helper()
	check := func(name string, test func(*testing.T, device.Source)) {
		t.Run(name, func(t *testing.T) {
			source := open(t)
			test(t, source)
			if err := source.Close(); err != nil {
				t.Errorf("Close: %v", err)
			}
		})
	}
	check("info", checkInfo)
	var first Frames
	for i, name := range []string{"large blocks", "odd blocks", "single frames"} {
		check(name, func(t *testing.T, source device.Source) {
			got := Collect(t, source, o.Frames, []int{1000, 7, 1}[i])
			switch {
			case len(got.Indexes) == 0 || len(got.Indexes) < o.Frames:
				t.Errorf("the source ended after %d frames", len(got.Indexes))
			case i == 0:
				first = got
			case o.Repeatable && (!slices.Equal(got.Indexes, first.Indexes) || !slices.Equal(got.Samples, first.Samples)):
				t.Error("the frames depend on the size of the block")
			}
		})
	}
	check("cancelled", checkCancelled)
	if !o.Allocates {
		check("allocations", checkAllocations)
	}
}

func checkInfo(t *testing.T, source device.Source) {
	info := source.Info()
	soundRate := info.Rate >= 0 && !math.IsInf(info.Rate, 0)
	if n := len(info.Channels); info.Name == "" || n < 1 || n > device.MaxChannels || !soundRate {
		t.Fatalf("implausible Info %+v", info)
	}
	channels := slices.Clone(info.Channels)
	Collect(t, source, 1, 1)
	after := source.Info()
	if after.Name != info.Name || after.Rate != info.Rate || !after.Start.Equal(info.Start) || !slices.Equal(after.Channels, channels) {
		t.Errorf("Info changed from %+v to %+v", info, after)
	}
}

func checkCancelled(t *testing.T, source device.Source) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := source.Read(ctx, device.NewBlock(len(source.Info().Channels), 8)); !errors.Is(err, context.Canceled) {
		t.Errorf("Read with a cancelled context returned %v", err)
	}
}

func checkAllocations(t *testing.T, source device.Source) {
	ctx, block := t.Context(), device.NewBlock(len(source.Info().Channels), 4)
	allocations := testing.AllocsPerRun(50, func() {
		if err := source.Read(ctx, block); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("Read allocates %v times", allocations)
	}
}

// Frames is what a source yielded.
type Frames struct {
	// Indexes and LeadOff have one entry for each frame.
	Indexes []int64
	LeadOff []uint64
	// Samples and Counts have one for each channel of each frame.
	Samples []float32
	Counts  []int32
	Gaps    []Gap
}

// A Gap is a run of lost frames.
type Gap struct {
	// Index is that of the first frame lost.
	Index, Lost int64
	Cause       string
}

// Collect reads a number of frames, or all if that is 0, into blocks of the given
// room. It fails the test if a block breaks the contract. The source must not
// have been read before.
func Collect(t testing.TB, source device.Source, frames, room int) Frames {
	t.Helper()
	info := source.Info()
	channels := len(info.Channels)
	block, previous := device.NewBlock(channels, room), device.Block{}
	var got Frames
	for frames == 0 || len(got.Indexes) < frames {
		err := source.Read(t.Context(), block)
		if errors.Is(err, io.EOF) {
			if again := source.Read(t.Context(), block); block.Frames != 0 || !errors.Is(again, io.EOF) {
				t.Fatalf("after the end, Read gave %d frames and %v", block.Frames, again)
			}
			break
		}
		if err != nil {
			t.Fatalf("Read after %d frames: %v", len(got.Indexes), err)
		}
		checkBlock(t, info, block, &previous, room)
		previous = *block
		if block.Lost > 0 {
			got.Gaps = append(got.Gaps, Gap{block.Index - block.Lost, block.Lost, block.Cause})
		}
		n := block.Frames
		if frames > 0 {
			n = min(n, frames-len(got.Indexes))
		}
		for i := range n {
			got.Indexes, got.LeadOff = append(got.Indexes, block.Index+int64(i)), append(got.LeadOff, block.LeadOff)
		}
		got.Samples = append(got.Samples, block.Samples[:n*channels]...)
		got.Counts = append(got.Counts, block.Counts[:n*channels]...)
	}
	return got
}

func checkBlock(t testing.TB, info device.Info, b, previous *device.Block, room int) {
	channels := len(info.Channels)
	switch {
	case b.Frames < 1 || b.Frames > room || len(b.Samples) != b.Frames*channels || len(b.Counts) != len(b.Samples):
		t.Fatalf("block at %d has %d frames, %d samples and %d counts", b.Index, b.Frames, len(b.Samples), len(b.Counts))
	case b.Lost < 0 || b.Index != previous.End()+b.Lost:
		t.Fatalf("block at %d says that %d frames were lost, but the one before ended at %d", b.Index, b.Lost, previous.End())
	case (b.Lost > 0) != (b.Cause != "") && !b.Break:
		t.Fatalf("block at %d has lost %d frames with the cause %q", b.Index, b.Lost, b.Cause)
	case b.Clock < previous.Clock && previous.Frames > 0:
		t.Fatalf("the clock went back from %v to %v", previous.Clock, b.Clock)
	case b.LeadOff>>min(channels, 64) != 0:
		t.Fatalf("lead-off bits %b are of channels that do not exist", b.LeadOff)
	}
	for i, v := range b.Samples {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			t.Fatalf("frame %d holds %v", b.Index+int64(i/channels), v)
		}
		if scale := info.Channels[i%channels].Scale; scale.Known() && v != scale.Line().Microvolts(b.Counts[i]) {
			t.Fatalf("frame %d has %v µV beside a count of %d", b.Index+int64(i/channels), v, b.Counts[i])
		}
	}
}
