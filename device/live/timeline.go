package live

import (
	"cmp"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// overdue is how late samples or a decision may be before that is a fault.
const overdue = 2 * time.Second

// A timeline follows how far the source has got, and ties its frames to the computer's clock.
type timeline struct {
	rate float64
	// lossless is set if the source waits for its reader, so that the clock says nothing about it.
	lossless bool
	sensor   func() supervise.Status

	mu       sync.Mutex
	progress progress
	stopped  bool
}

// progress is the timeline at one moment.
type progress struct {
	frames, lost int64
	// end follows the latest frame, and resumed is the first since the latest gap that no model bridges.
	end, resumed int64
	// sampled is when the latest frame was taken, and arrival when it got here.
	sampled, arrival time.Time
	// outage says why no samples are arriving, and silence for how long.
	outage  string
	silence time.Duration
}

func newTimeline(info device.Info, lossless bool, sensor func() supervise.Status) *timeline {
	now := time.Now()
	return &timeline{rate: info.Rate, lossless: lossless, sensor: sensor, progress: progress{sampled: now, arrival: now}}
}

func (t *timeline) advance(b *device.Block) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	p := &t.progress
	if missing := b.Index - p.end; p.frames > 0 && missing > 0 {
		p.lost += missing
		if !pipeline.Bridges(missing, t.rate) {
			p.resumed = b.Index
		}
	}
	p.frames += int64(b.Frames)
	p.end = b.End()
	p.sampled, p.arrival = cmp.Or(b.Time, now), now
}

// now counts the frames of an outage that is under way as lost.
func (t *timeline) now() progress {
	t.mu.Lock()
	p, stopped := t.progress, t.stopped
	t.mu.Unlock()
	if stopped {
		return p
	}
	sensor, silence := t.sensor(), time.Since(p.arrival)
	p.outage = sensor.Outage
	if t.lossless {
		silence = sensor.Down
	} else if p.outage == "" && silence > overdue {
		p.outage = fmt.Sprintf("no samples for %v", overdue)
	}
	if p.outage != "" {
		p.silence = silence
		p.lost += int64(silence.Seconds() * t.rate)
	}
	return p
}

// stop fixes the progress as it is.
func (t *timeline) stop() progress {
	p := t.now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress, t.stopped = p, true
	return p
}

// stopInGap ends the run at a frame that a gap reached past, which makes that gap an outage.
func (t *timeline) stopInGap(limit int64, cause string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := &t.progress
	if missing := limit - p.end; !pipeline.Bridges(missing, t.rate) {
		p.lost += missing
		p.outage = cmp.Or(cause, "samples were lost")
		p.silence = time.Duration(float64(missing) / t.rate * float64(time.Second))
		t.stopped = true
	}
}

// frameAt returns the frame that is taken at a time, or would be if the sensor were up.
func (t *timeline) frameAt(at time.Time) int64 {
	p := t.now()
	if t.lossless {
		return p.end
	}
	rate := cmp.Or(t.sensor().Rate, t.rate)
	return max(0, p.end-1+int64(math.Round(at.Sub(p.sampled).Seconds()*rate)))
}
