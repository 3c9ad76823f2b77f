package lsl

import "math"

const (
	// leastDoubt is the smallest jump, in seconds, that is looked into when
	// timestamps jitter. One lost Bluetooth packet of a Muse is 47 ms.
	leastDoubt = 0.04
	// lookAhead is how long a stream gets, in seconds, to catch up after a jump.
	lookAhead = 0.5
	// maxDrift is how much slower than nominal a sensor's clock is taken to run.
	maxDrift = 0.02
	// jitterMemory is how long jitter is remembered, in seconds.
	jitterMemory = 30
	// A jump longer than this, in seconds, is a clock that was set, and counts as this long.
	longestJump = 3600
)

// A gapFinder tells lost samples from late ones by their timestamps, which are
// all that the protocol gives. Many senders stamp samples on arrival, in bursts.
// A late burst is followed by early samples; after a loss, all stay late.
type gapFinder struct {
	period  float64
	started bool
	stamp   float64 // of the last sample
	late    float64 // how far it was behind the most punctual recent one
	jitter  float64 // the largest recent error of a step
}

// judge returns how many samples are missing before the next in the feed, which
// has the given stamp and ends at the given offset.
func (g *gapFinder) judge(stamp float64, f *feed, end int) (lost int64) {
	jump := stamp - g.stamp - g.period
	if !g.started {
		g.started, jump = true, 0
	}
	g.stamp = stamp
	steps := math.Round(min(jump, longestJump) / g.period)
	switch precise := g.period / 20; {
	case steps >= 1 && g.jitter < precise && math.Abs(jump-steps*g.period) < precise:
		return int64(steps)
	case jump > max(leastDoubt, 1.5*g.period, 2*g.jitter):
		if lasting := g.lasting(jump, f, end); lasting > max(leastDoubt, jump/2) {
			g.late = max(0, g.late+jump-lasting)
			return int64(math.Round(min(lasting, longestJump) / g.period))
		}
	}
	g.late = max(0, g.late+jump-maxDrift*g.period)
	g.jitter = max(min(math.Abs(jump), lookAhead), g.jitter*(1-min(1, g.period/jitterMemory)))
	return 0
}

// lasting returns the part of a jump that the samples after it do not make up.
func (g *gapFinder) lasting(jump float64, f *feed, end int) float64 {
	least, stamp := g.late+jump, g.stamp
	for n := 1.0; n*g.period <= lookAhead && least > jump/2; n++ {
		var err error
		if stamp, end, err = f.peek(end, stamp); err != nil {
			break // Read meets it again, after the samples before it
		}
		least = min(least, g.late+jump+stamp-g.stamp-n*g.period)
	}
	return min(least, jump)
}
