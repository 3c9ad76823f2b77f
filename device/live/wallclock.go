package live

import (
	"time"

	"github.com/spindle-eeg/spindle/device/recorder"
)

// clockTolerance is the least error of the wall clock that is worth putting right.
const clockTolerance = time.Second

// startForNow returns the time of frame 0 that dates the present frame rightly.
// That is the source's own, unless the clock has been set or the sensor has drifted from it.
func (s *Session) startForNow() time.Time {
	p := s.timeline.now()
	if s.options.Lossless || s.info.Start.IsZero() || p.frames == 0 {
		return s.info.Start
	}
	start := wallTime(p.sampled).Add(-time.Duration(s.seconds(p.end) * float64(time.Second)))
	if start.Sub(s.info.Start).Abs() < clockTolerance {
		return s.info.Start
	}
	return start.Round(time.Millisecond)
}

// wallTime returns a past moment as the wall clock would tell it today.
// Rounding drops the monotonic reading.
func wallTime(at time.Time) time.Time {
	now := time.Now()
	return now.Round(0).Add(at.Sub(now))
}

// checkWallClock tells the recording of a step of the wall clock, as when a
// board without a battery clock finds a time server. No sample's time changes,
// but the annotation lets the recording be dated afterwards.
func (s *Session) checkWallClock() {
	r := s.recordings.present.Load()
	if r == nil || s.options.Lossless || wallTime(r.dated).Sub(r.dated.Round(0)).Abs() < clockTolerance {
		return
	}
	r.dated = time.Now()
	p := s.timeline.now()
	at := wallTime(p.sampled).Format("2006-01-02T15:04:05.000Z07:00")
	r.annotate(s.seconds(p.end), 0, recorder.ClockPrefix+at)
	s.Notef("the clock was set: %.2f s is %s, as the recording now notes", s.seconds(p.end), at)
}
