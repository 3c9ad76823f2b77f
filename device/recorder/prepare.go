package recorder

import (
	"context"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

// Prepare returns a source that can be recorded exactly. A sensor that gives
// counts already is one. Other channels get a 24-bit scale, chosen from their
// first second, and their samples are rounded to it, so that what is classified
// live is what a replay gives. The usual scale is ±250 mV in steps of 1/32 µV.
func Prepare(ctx context.Context, source device.Source) device.Source {
	s := &rounded{Source: source, info: source.Info()}
	s.info.Channels = slices.Clone(s.info.Channels)
	for c, channel := range s.info.Channels {
		if !edf.BDF.Holds(channel.Scale) {
			s.channels = append(s.channels, roundedChannel{index: c})
		}
	}
	if s.channels == nil {
		return source
	}
	peaks := s.lookAhead(ctx)
	for i, c := range s.channels {
		scale := scaleFor(peaks[c.index], slices.Max(peaks))
		if s.info.Channels[c.index].Unit != "" {
			scale = scaleInUnit(peaks[c.index])
		}
		s.info.Channels[c.index].Scale = scale
		s.channels[i].quantizer, s.channels[i].line = edf.NewQuantizer(scale), scale.Line()
	}
	return s
}

type rounded struct {
	device.Source
	info     device.Info
	channels []roundedChannel
	ahead    []*device.Block // of one frame each, so that any block has room
	err      error           // that ended the look ahead
}

type roundedChannel struct {
	index     int
	quantizer edf.Quantizer
	line      device.Line
}

func (s *rounded) lookAhead(ctx context.Context) (peaks []float64) {
	peaks = make([]float64, len(s.info.Channels))
	for range int(min(max(s.info.Rate, 1), 1024)) {
		b := device.NewBlock(len(peaks), 1)
		if s.err = s.Source.Read(ctx, b); s.err != nil {
			break
		}
		s.ahead = append(s.ahead, b)
		for c, v := range b.Samples {
			peaks[c] = max(peaks[c], math.Abs(float64(v)))
		}
	}
	return peaks
}

// scaleFor leaves room for an electrode's offset to wander, as an amplifier does.
func scaleFor(peak, peakOfAll float64) device.Scale {
	const counts, widest = 8_000_000, 1e12
	limit := 250_000.0
	// A signal that stays under 1 is not in microvolts, and needs finer steps.
	for peakOfAll > 0 && peakOfAll < 1 && limit > max(1000*peakOfAll, 0.25) {
		limit /= 10
	}
	for 1.25*peak > limit && limit < widest {
		limit *= 2
	}
	return device.Scale{MinCount: -counts, MaxCount: counts, Min: -limit, Max: limit}
}

// scaleInUnit is for a signal that is not a voltage, whose first second is all that says how large it gets.
// One that begins near zero, as a gyroscope's at rest does, gets more headroom than one with an offset.
func scaleInUnit(peak float64) device.Scale {
	scale, least := scaleFor(peak, 0), max(100*peak, min(10_000*peak, 2500), 1)
	for peak > 0 && scale.Max/10 >= least {
		scale.Min, scale.Max = scale.Min/10, scale.Max/10
	}
	return scale
}

func (s *rounded) Info() device.Info { return s.info }

func (s *rounded) Read(ctx context.Context, b *device.Block) error {
	if err := s.next(ctx, b); err != nil {
		return err
	}
	b.Counts = b.Counts[:len(b.Samples)]
	for _, c := range s.channels {
		for i := c.index; i < len(b.Samples); i += len(s.info.Channels) {
			b.Counts[i] = c.quantizer.Count(float64(b.Samples[i]))
			b.Samples[i] = c.line.Microvolts(b.Counts[i])
		}
	}
	return nil
}

func (s *rounded) next(ctx context.Context, b *device.Block) error {
	if len(s.ahead) == 0 && s.err == nil {
		return s.Source.Read(ctx, b)
	}
	b.Reset(0)
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(s.ahead) == 0 {
		err := s.err
		s.err = nil
		return err
	}
	held := s.ahead[0]
	s.ahead = s.ahead[1:]
	b.Index, b.Lost, b.Cause, b.LeadOff, b.Clock = held.Index, held.Lost, held.Cause, held.LeadOff, held.Clock
	b.Break, b.Time, b.Events = held.Break, held.Time, append(b.Events, held.Events...)
	samples, counts := b.Grow(1)
	copy(samples, held.Samples)
	copy(counts, held.Counts)
	return nil
}
