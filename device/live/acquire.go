package live

import (
	"errors"
	"io"
	"math"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

const (
	outagePrefix = dataset.OwnPrefix + "ended in an outage: "
	// boundary is MNE's mark for the seam between two recordings.
	boundary = "BAD boundary"
)

// BlockFrames is the most frames that are read at once. It keeps a cue within a
// fraction of a second of its moment, even if the source fills every block.
func (s *Session) BlockFrames() int { return max(16, min(int(s.info.Rate/8), 256)) }

func (s *Session) acquire() error {
	channels := len(s.info.Channels)
	b := device.NewBlock(channels, s.BlockFrames())
	limit := int64(math.MaxInt64)
	for first := true; b.End() < limit; first = false {
		if err := s.source.Read(s.running, b); errors.Is(err, io.EOF) || err != nil && s.running.Err() != nil {
			if outage := s.outageAtDuration(); outage != "" && !first {
				s.timeline.stopInGap(limit, outage)
			}
			break
		} else if err != nil {
			return err
		}
		if first && s.options.Duration > 0 {
			limit = b.Index + max(1, s.framesIn(s.options.Duration.Seconds()))
		}
		if b.Index >= limit {
			s.timeline.stopInGap(limit, b.Cause)
			break
		}
		if b.End() > limit {
			b.Frames = int(limit - b.Index)
			b.Samples, b.Counts = b.Samples[:b.Frames*channels], b.Counts[:b.Frames*channels]
		}
		s.dispatch(b, limit)
	}
	return nil
}

// dispatch passes on a block, and those of its events that come before the limit.
func (s *Session) dispatch(b *device.Block, limit int64) {
	s.dispatching.Lock()
	defer s.dispatching.Unlock()
	for _, event := range b.Events {
		if event.Onset < s.seconds(limit) && (event.IsLabel() || event.IsBad()) {
			s.Annotate(event)
		}
	}
	r := s.recordings.present.Load()
	if r != nil {
		if b.Break {
			r.annotate(s.seconds(b.Index), 0, boundary)
		}
		r.recorder.Write(b)
	}
	s.electrodes.write(b)
	s.timeline.advance(b)
	for _, output := range s.signals {
		output.Signal(b)
	}
	s.classifier.putFrames(b, r)
}

// checkDuration ends the session on time even if the sensor is down and no frame says so.
func (s *Session) checkDuration() {
	if s.outageAtDuration() != "" {
		s.stop()
	}
}

// outageAtDuration names the outage under way, if the duration has run out in it.
func (s *Session) outageAtDuration() string {
	if p := s.timeline.now(); s.options.Duration > 0 && s.seconds(p.frames+p.lost) >= s.options.Duration.Seconds() {
		return p.outage
	}
	return ""
}

// endTimeline marks a gap that no later frame will.
func (s *Session) endTimeline() {
	if p := s.timeline.stop(); p.outage != "" {
		s.Annotate(dataset.Event{Onset: s.seconds(p.end), Duration: p.silence.Seconds(), Text: outagePrefix + p.outage})
	}
}
