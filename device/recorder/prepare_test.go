package recorder

import (
	"context"
	"io"
	"math"
	"testing"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// A wave is a source without counts or names, which loses a frame early and late.
type wave struct {
	offset, amplitude float64
	index, end        int64
}

func (w *wave) Info() device.Info {
	return device.Info{Name: "wave", Rate: 100, Channels: make([]device.Channel, 2)}
}

func (w *wave) Close() error { return nil }

func (w *wave) at(index int64) float32 {
	return float32(w.offset + w.amplitude*math.Sin(float64(index)/3))
}

func (w *wave) Read(ctx context.Context, b *device.Block) error {
	if b.Reset(w.index); ctx.Err() != nil {
		return ctx.Err()
	} else if w.index == w.end {
		return io.EOF
	}
	if w.index == 10 || w.index == 200 {
		b.Index, b.Lost, b.Cause = w.index+1, 1, "lost"
	}
	samples, _ := b.Grow(1)
	samples[0], samples[1], w.index = w.at(b.Index), -w.at(b.Index), b.End()
	return nil
}

func TestPreparedSourceConforms(t *testing.T) {
	for _, frames := range []int64{30, 300} {
		sourcetest.Run(t, func(t *testing.T) device.Source {
			return Prepare(t.Context(), &wave{amplitude: 50, end: frames})
		}, sourcetest.Options{Repeatable: true})
	}
}

func TestPreparedSourceIsFaithfulAndReplaysExactly(t *testing.T) {
	for _, c := range []struct {
		wave
		tolerance float64
	}{
		{wave{amplitude: 50}, 1.0 / 64},
		{wave{offset: 187_000, amplitude: 50}, 1.0 / 64},
		{wave{offset: 1_850_000, amplitude: 50}, 0.25},
		{wave{offset: 1.7e9, amplitude: 50}, 256},
		{wave{amplitude: 50e-6}, 2e-8},
		{wave{}, 0},
	} {
		c.end = 300
		source, d := Prepare(t.Context(), &c.wave), newFakeDisk()
		r := startOn(t, d, source.Info(), Options{})
		var live []edftest.Frame
		for b := device.NewBlock(2, 8); source.Read(t.Context(), b) == nil; r.Write(b) {
			if miss := math.Abs(float64(b.Samples[0] - c.at(b.Index))); miss > c.tolerance {
				t.Fatalf("%+v: frame %d is off by %g", c, b.Index, miss)
			}
			live = edftest.AppendFrames(live, b)
		}
		mustClose(t, r)
		recording, replayed := replay(t, d)
		if sameFrames(t, replayed, live); len(live) != 298 || recording.Signals[0].Name != "" {
			t.Errorf("%d frames of %+v", len(live), recording.Signals[0])
		}
	}
}

func TestOtherUnitsGetRoomAndFineSteps(t *testing.T) {
	for peak, want := range map[float64]float64{37.2: 25_000, 0.9: 2500, 0.01: 250, 1e-9: 2.5, 0: 250_000, 1e6: 2e6} {
		if got := scaleInUnit(peak); got.Max != want || !edf.BDF.Holds(got) {
			t.Errorf("a peak of %v gets %+v, want a limit of %v", peak, got, want)
		}
	}
}
