package quality

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spindle-eeg/spindle/core/pipeline"
)

func TestStepProductsAreOfTheWindowsEnd(t *testing.T) {
	const channels = 5
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		rate                     float64
		length, span, lag, steps int
	}{{250, 101, 50, 5, 50}, {160, 64, 64, 3, 61}, {0, 16, 99, 1, 15}, {1000, 3, 3, 1, 2}, {250, 1, 1, 0, 1}} {
		window := make([]float32, channels*c.length)
		for i := range window {
			window[i] = float32(random.NormFloat64())
		}
		step := func(channel, i int) float64 {
			return float64(window[channel*c.length+i] - window[channel*c.length+i-c.lag])
		}
		meter := newStepMeter(pipeline.Spec{Rate: c.rate, Channels: channels, Window: c.length}, c.span)
		for at, got := range meter.measure(window) {
			var want float64
			for i := c.length - c.steps; i < c.length; i++ {
				want += step(at/channels, i) * step(at%channels, i)
			}
			if math.Abs(float64(got)-want) > 1e-3 {
				t.Fatalf("%+v: product %d is %g, want %g", c, at, got, want)
			}
		}
	}
}
