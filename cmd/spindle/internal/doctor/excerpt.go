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

// An excerpt is a few seconds from a source.
type excerpt struct {
	info device.Info
	// channels holds the longest stretch without a gap, or all of a test signal,
	// whose levels a gap does not change.
	channels                 [][]float32
	leadOff                  uint64
	frames, lost, longestGap int64
	cause                    string
}

// capture treats an outage as an error, where a run would wait for its end.
func capture(ctx context.Context, f sources.Flags, input ads1299.Input, seconds float64) (*excerpt, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	source, err := sources.Open(ctx, f, sensors.Options{
		Input: input, OnChange: func(s supervise.Status) { cancel(errors.New(s.Outage)) },
	})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	e := &excerpt{info: source.Info()}
	if e.info.Rate == 0 {
		return nil, fmt.Errorf("%s states no sample rate", e.info.Name)
	}
	var stretch [][]float32
	block := device.NewBlock(len(e.info.Channels), 8)
	for float64(e.frames) < seconds*e.info.Rate {
		if err := source.Read(ctx, block); errors.Is(err, io.EOF) && e.frames > 0 {
			break
		} else if err != nil {
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return nil, err
		}
		if block.Lost > 0 {
			e.lost, e.cause = e.lost+block.Lost, block.Cause
			e.longestGap = max(e.longestGap, block.Lost)
		}
		if stretch == nil || block.Lost > 0 && input != ads1299.TestSignal {
			stretch = make([][]float32, len(e.info.Channels))
		}
		for i, v := range block.Samples {
			stretch[i%len(stretch)] = append(stretch[i%len(stretch)], v)
		}
		if e.channels == nil || len(stretch[0]) >= len(e.channels[0]) {
			e.channels = stretch
		}
		e.frames, e.leadOff = e.frames+int64(block.Frames), e.leadOff|block.LeadOff
	}
	return e, nil
}

func (e *excerpt) name(channel int) string {
	if name := e.info.Channels[channel].Name; name != "" {
		return name
	}
	return fmt.Sprint("channel ", channel+1)
}

// timing judges the share of frames that were lost. A few in gaps that the
// classifier bridges do no harm, and a Pi without real-time priority has them.
func (e *excerpt) timing() Check {
	const harmless, tolerable = 0.003, 0.01
	if e.lost == 0 {
		return passed("timing", "none of %d frames was lost", e.frames)
	}
	const fix = "if the computer fell behind, stop other heavy programs or lower --sensor-rate; otherwise shorten the wires, or bring a radio closer"
	share := float64(e.lost) / float64(e.frames+e.lost)
	check := passed("timing", "%d of %d frames (%.1f %%) were lost: %s", e.lost, e.frames+e.lost, 100*share, e.cause)
	switch {
	case share > tolerable:
		return check.but(Fail, fix)
	case share > harmless || !pipeline.Bridges(e.longestGap, e.info.Rate):
		return check.but(Warn, fix)
	}
	check.Detail += "; gaps so short and few cost no decision"
	return check
}

// survey measures each channel, and returns the range and the names of those that are not sound.
func (e *excerpt) survey(measure func([]float32) float64, sound func(float64) bool) (low, high float64, bad string) {
	low, high = math.Inf(1), math.Inf(-1)
	var names []string
	for c, samples := range e.channels {
		v := measure(samples)
		low, high = min(low, v), max(high, v)
		if !sound(v) {
			names = append(names, e.name(c))
		}
	}
	return low, high, strings.Join(names, ", ")
}
