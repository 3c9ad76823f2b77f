package station

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// trials holds what a calibration has cued and collected.
type trials struct {
	// order holds each trial's class, and spans those that have begun.
	order []int
	spans []dataset.Span
	// first is the first frame, and nextCue where the present trial ends.
	first, nextCue int64
	chunks         []dataset.Chunk
	samples        []float32
	// over is set once no more blocks are wanted. Either all trials are complete then, or err says why not.
	over bool
	err  error
}

// follow takes the next block, and gives the next cue when the source's own clock says so.
func (c *calibration) follow(b *device.Block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, t := c.station, &c.trials
	if t.over {
		return
	}
	if t.chunks == nil {
		t.first, t.nextCue = b.Index, b.Index+s.framesIn(leadIn)
	}
	t.keep(b, len(s.Info().Channels))
	c.status.Progress = min(1, float64(b.End()-t.first)/float64(s.framesIn(c.protocol.duration())))
	if b.End() < t.nextCue {
		return
	}
	if len(t.spans) == 0 {
		// A session that has just begun had no signal to judge until now.
		t.err = s.checkSession(c.protocol, s.Session.Brief())
	} else {
		s.Annotate(c.label(t.spans[len(t.spans)-1]))
	}
	if t.err == nil && len(t.spans) < len(t.order) {
		c.cue(b.End())
		return
	}
	t.over = true
	if t.err == nil {
		c.status.Stage, c.status.Cue, c.status.Beeps = Training, "", len(c.protocol.Classes)+1
	}
	if c.endsSession {
		s.Stop()
	}
	close(c.cued)
}

// cue begins a trial at a frame. Timing each from its own cue keeps the labels true after an outage.
func (c *calibration) cue(frame int64) {
	s, t, p := c.station, &c.trials, c.protocol
	class, rate := t.order[len(t.spans)], s.Info().Rate
	t.nextCue = frame + s.framesIn(p.Trial)
	t.spans = append(t.spans, dataset.Span{Start: float64(t.nextCue-s.framesIn(p.Labelled())) / rate, End: float64(t.nextCue) / rate, Class: class})
	s.cue(p.Classes[class])
	c.status.Cue, c.status.Beeps, c.status.Trial = p.Classes[class], class+1, len(t.spans)
}

func (c *calibration) label(trial dataset.Span) dataset.Event {
	return dataset.Event{Onset: trial.Start, Duration: trial.End - trial.Start, Text: c.protocol.Classes[trial.Class]}
}

// takeTrials ends the cueing, and leaves the calibration holding no samples.
func (c *calibration) takeTrials() (*dataset.Set, error) {
	c.mu.Lock()
	t := c.trials
	c.trials = trials{over: true}
	c.mu.Unlock()
	if !t.over {
		t.err = fmt.Errorf("the calibration was cut short after %d of %d trials", max(0, len(t.spans)-1), len(t.order))
	}
	if t.err != nil {
		return nil, t.err
	}
	info := c.station.Info()
	signal := dataset.Recording{Name: info.Name, Group: info.Name, Layout: info.Layout(), Spans: t.spans, Epoch: c.protocol.Epoch(), Play: t.play}
	for _, trial := range t.spans {
		signal.Markers = append(signal.Markers, c.label(trial))
	}
	return &dataset.Set{Classes: c.protocol.Classes, Recordings: []dataset.Recording{signal}}, nil
}

func (t *trials) keep(b *device.Block, channels int) {
	from := len(t.samples)
	t.samples = append(t.samples, b.Samples...)
	if n := len(t.chunks); n > 0 {
		last := &t.chunks[n-1]
		if last.Index+int64(len(last.Samples)/channels) == b.Index && last.LeadOff == b.LeadOff {
			last.Samples = t.samples[from-len(last.Samples):]
			return
		}
	}
	t.chunks = append(t.chunks, dataset.Chunk{Index: b.Index, Samples: t.samples[from:], LeadOff: b.LeadOff})
}

func (t *trials) play(ctx context.Context, yield func(dataset.Chunk) error) error {
	for _, chunk := range t.chunks {
		if err := cmp.Or(ctx.Err(), yield(chunk)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Station) cue(class string) {
	if s.options.Cue != nil {
		s.options.Cue(class)
	}
}

func (s *Station) framesIn(d time.Duration) int64 {
	return int64(math.Round(d.Seconds() * s.Info().Rate))
}
