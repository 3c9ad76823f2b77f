package sampler

import (
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device/port"
)

func TestCountingRecoversFromNoiseOnTheLine(t *testing.T) {
	const period = 4 * time.Millisecond
	clock, edge := newTiming(period), port.Edge{}
	count := func(edges int, apart time.Duration) int64 {
		before := clock.count
		for range edges {
			edge.Sequence, edge.Time = edge.Sequence+1, edge.Time+apart
			clock.add(edge)
		}
		return clock.count - before
	}
	count(500, period/3)
	if got := count(1000, period); got != 1000 || (clock.period-period).Abs() > period/100 {
		t.Errorf("1000 conversions counted as %d, with a period of %v", got, clock.period)
	}
}
