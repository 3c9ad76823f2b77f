package live

import (
	"math"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// The annotations that a session adds about time that its frames do not show.
const (
	clockPrefix  = dataset.OwnPrefix + "clock "
	outagePrefix = dataset.OwnPrefix + "ended in an outage: "
)

func (s *Session) seconds(frames int64) float64 { return float64(frames) / s.info.Rate }

func (s *Session) framesIn(d time.Duration) int64 {
	return int64(math.Round(d.Seconds() * s.info.Rate))
}

// watchDuration ends the session on time even if the sensor is down and no frame says so.
func (s *Session) watchDuration() {
	if s.options.Duration == 0 || s.options.Lossless {
		return
	}
	s.every(upkeepPeriod, func() {
		b, outage := s.read(false)
		if outage != "" && s.seconds(b.frames+b.lost)+time.Since(b.arrival).Seconds() >= s.options.Duration.Seconds() {
			s.stop()
		}
	})
}

// closeOutage counts and marks a gap that no later frame will.
func (s *Session) closeOutage() {
	b, outage := s.read(false)
	if outage == "" {
		return
	}
	if r := s.recording.Load(); r != nil {
		r.annotate(s.seconds(b.end), 0, outagePrefix+outage)
	}
	if !s.options.Lossless {
		s.post(func(b *board) { b.lost += s.framesIn(time.Since(b.arrival)) })
	}
}

// watchWallClock tells each recording of a step of the wall clock, as when a
// board without a battery clock finds a time server. No sample's time changes,
// but the annotation lets the recording be dated afterwards.
func (s *Session) watchWallClock() {
	if s.options.Lossless {
		return
	}
	var told *recording
	var toldStep time.Duration
	s.every(upkeepPeriod, func() {
		r, now := s.recording.Load(), time.Now()
		if r != told {
			told, toldStep = r, 0
		}
		// Rounding drops the monotonic reading.
		step := now.Round(0).Sub(s.began.Round(0)) - now.Sub(s.began)
		if r == nil || (step-toldStep).Abs() < time.Second {
			return
		}
		toldStep = step
		b, _ := s.read(false)
		at := now.Add(-now.Sub(b.arrival)).Format("2006-01-02T15:04:05.000Z07:00")
		r.annotate(s.seconds(b.end), 0, clockPrefix+at)
		s.Notef("the clock was set: %.2f s is %s, as the recording now notes", s.seconds(b.end), at)
	})
}
