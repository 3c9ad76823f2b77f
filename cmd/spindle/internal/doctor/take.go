package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// A take is a few seconds from a source.
type take struct {
	info device.Info
	// channels holds the longest stretch without a gap, or all of a test signal,
	// whose levels a gap does not change.
	channels                 [][]float32
	leadOff                  uint64
	frames, lost, longestGap int64
	cause                    string
}

// capture treats an outage as an error, where a run would wait for its end.
func capture(ctx context.Context, f sources.Flags, input ads1299.Input, seconds float64) (*take, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	source, err := sources.Open(ctx, f, sensors.Options{
		Input: input, OnChange: func(s supervise.Status) { cancel(errors.New(s.Outage)) },
	})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	t := &take{info: source.Info()}
	if t.info.Rate == 0 {
		return nil, fmt.Errorf("%s states no sample rate", t.info.Name)
	}
	var stretch [][]float32
	block := device.NewBlock(len(t.info.Channels), 8)
	for float64(t.frames) < seconds*t.info.Rate {
		if err := source.Read(ctx, block); errors.Is(err, io.EOF) && t.frames > 0 {
			break
		} else if err != nil {
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return nil, err
		}
		if block.Lost > 0 {
			t.lost, t.cause = t.lost+block.Lost, block.Cause
			t.longestGap = max(t.longestGap, block.Lost)
		}
		if stretch == nil || block.Lost > 0 && input != ads1299.TestSignal {
			stretch = make([][]float32, len(t.info.Channels))
		}
		for i, v := range block.Samples {
			stretch[i%len(stretch)] = append(stretch[i%len(stretch)], v)
		}
		if t.channels == nil || len(stretch[0]) >= len(t.channels[0]) {
			t.channels = stretch
		}
		t.frames, t.leadOff = t.frames+int64(block.Frames), t.leadOff|block.LeadOff
	}
	return t, nil
}

func (t *take) name(channel int) string {
	if name := t.info.Channels[channel].Name; name != "" {
		return name
	}
	return fmt.Sprint("channel ", channel+1)
}

// timing judges the share of frames that were lost. A few in gaps that the
// classifier bridges do no harm, and a Pi without real-time priority has them.
func (t *take) timing() Check {
	const harmless, tolerable = 0.003, 0.01
	if t.lost == 0 {
		return passed("timing", "none of %d frames was lost", t.frames)
	}
	const fix = "if the computer fell behind, stop other heavy programs or lower --sensor-rate; otherwise shorten the wires, or bring a radio closer"
	share := float64(t.lost) / float64(t.frames+t.lost)
	check := passed("timing", "%d of %d frames (%.1f %%) were lost: %s", t.lost, t.frames+t.lost, 100*share, t.cause)
	switch {
	case share > tolerable:
		return check.but(Fail, fix)
	case share > harmless || !pipeline.Bridges(t.longestGap, t.info.Rate):
		return check.but(Warn, fix)
	}
	check.Detail += "; gaps so short and few cost no decision"
	return check
}

// survey measures each channel, and returns the range and the names of those that are not sound.
func (t *take) survey(measure func([]float32) float64, sound func(float64) bool) (low, high float64, bad string) {
	low, high = math.Inf(1), math.Inf(-1)
	var names []string
	for c, samples := range t.channels {
		v := measure(samples)
		if low, high = min(low, v), max(high, v); !sound(v) {
			names = append(names, t.name(c))
		}
	}
	return low, high, strings.Join(names, ", ")
}
