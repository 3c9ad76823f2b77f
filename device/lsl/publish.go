package lsl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// Each reader may fall behind by queueSeconds, within these bounds in bytes.
const (
	queueSeconds = 10
	minQueue     = 1 << 20
	maxQueue     = 16 << 20
)

// A Signal is a published stream of float32 samples, of type EEG.
type Signal struct {
	*stream
	started bool
	end     int64   // of the last block
	stamp   float64 // of its last frame
}

// Signal publishes a source's samples under a name.
func (o *Outlet) Signal(name string, info device.Info) (*Signal, error) {
	d := description{
		Name: name, Type: "EEG", ChannelCount: len(info.Channels), Format: float32Format, Rate: info.Rate,
		Details: details{&channelList{}},
	}
	if err := d.checkSignal(); err != nil {
		return nil, fmt.Errorf("cannot publish %s over LSL: %w", info.Name, err)
	}
	for _, c := range info.Channels {
		d.Details.Channels.Channel = append(d.Details.Channels.Channel, channel{c.Name, cmp.Or(c.Unit, "microvolts"), string(cmp.Or(c.Kind, dataset.EEG))})
	}
	size := queueSeconds * d.Rate * float64(stampSize+4*d.ChannelCount)
	s, err := o.publish(d, int(min(max(size, minQueue), maxQueue)))
	if err != nil {
		return nil, err
	}
	return &Signal{stream: s}, nil
}

// Push sends a block. A gap before it shows as a jump in the timestamps. It is
// for one goroutine.
func (s *Signal) Push(b *device.Block) {
	if b.Frames == 0 {
		return
	}
	before, step := s.advance(b, now().Seconds())
	channels := s.description.ChannelCount
	s.push(b.Frames, b.Frames*(stampSize+4*channels), func(dst []byte) []byte {
		stamp := before
		for frame := range slices.Chunk(b.Samples, channels) {
			stamp += step
			dst = appendStamp(dst, stamp)
			for _, v := range frame {
				dst = appendFloat32(dst, v)
			}
		}
		return dst
	})
}

// advance spaces a block's timestamps. They follow the earliest arrivals, and
// so the sensor's own clock rather than the delays of this computer.
func (s *Signal) advance(b *device.Block, arrival float64) (before, step float64) {
	period, frames := 1/s.description.Rate, float64(b.Frames)
	before = s.stamp + float64(b.Index-s.end)*period
	if !s.started || before >= arrival {
		before = max(s.stamp, arrival-frames*period)
	}
	s.started, s.end, s.stamp = true, b.End(), min(arrival, before+frames*period*(1+maxDrift))
	return before, (s.stamp - before) / frames
}

// A Text is a published stream of strings that come at no regular rate, of type Markers.
type Text struct{ *stream }

// Text publishes strings under a name.
func (o *Outlet) Text(name string) (*Text, error) {
	s, err := o.publish(description{Name: name, Type: "Markers", ChannelCount: 1, Format: stringFormat}, minQueue)
	if err != nil {
		return nil, err
	}
	return &Text{s}, nil
}

// Push sends one string, stamped with the present time, from any goroutine.
func (t *Text) Push(text []byte) {
	const lengthSize = 1 + 4
	stamp := now().Seconds()
	t.push(1, stampSize+lengthSize+len(text), func(dst []byte) []byte { return appendText(appendStamp(dst, stamp), text) })
}
