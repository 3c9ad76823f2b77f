package sim

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
)

const fp1, o1 = 0, 6

// record returns 40 s of each electrode of a wearer who follows one cue.
func record(cue string, rate int, seed uint64) (channels [8][]float64) {
	w := NewWearer(Names(8), float64(rate), seed)
	w.Cue(cue)
	for i := range int64(40 * rate) {
		for c, v := range w.Frame(i) {
			channels[c] = append(channels[c], float64(v-w.electrodes[c].offset))
		}
	}
	return channels
}

// power returns the mean power of the 1 Hz bins from low to high.
func power(samples []float64, rate, low, high int) (sum float64) {
	fft := fourier.NewFFT(rate)
	for second := range slices.Chunk(samples, rate) {
		for _, bin := range fft.Coefficients(nil, window.Hann(slices.Clone(second)))[low : high+1] {
			sum += math.Pow(cmplx.Abs(bin)/float64(rate), 2)
		}
	}
	return sum / float64(high+1-low)
}

func TestWearerIsPlausible(t *testing.T) {
	for _, rate := range []int{250, 1000} {
		open, closed, task := record("Eyes open", rate, 1), record("eyes closed", rate, 1), record("count", rate, 1)
		for what, c := range map[string]struct{ ratio, low, high float64 }{
			"alpha, closed to open":     {power(closed[o1], rate, 8, 12) / power(open[o1], rate, 8, 12), 8, 60},
			"alpha, back to front":      {power(closed[o1], rate, 8, 12) / power(closed[fp1], rate, 8, 12), 4, 30},
			"background, 4 Hz to 32 Hz": {power(open[o1], rate, 3, 5) / power(open[o1], rate, 28, 36), 4, 16},
			"hum to its neighbours":     {power(open[o1], rate, 50, 50) / power(open[o1], rate, 54, 58), 3, 100},
			"blinks, open to closed":    {slices.Max(open[fp1]) / slices.Max(closed[fp1]), 2, 6},
			"a task's rhythm to none":   {power(task[o1], rate, 20, 20) / power(open[o1], rate, 20, 20), 10, 100},
		} {
			if c.ratio < c.low || c.ratio > c.high {
				t.Errorf("%s is %.1f at %d Hz", what, c.ratio, rate)
			}
		}
	}
}

func TestWearerIsSeeded(t *testing.T) {
	first := record("", 250, 1)[o1]
	if !slices.Equal(first, record("", 250, 1)[o1]) || slices.Equal(first, record("", 250, 2)[o1]) {
		t.Error("the signal does not follow from the seed")
	}
}

func TestStateByIndex(t *testing.T) {
	w := NewWearer(Names(1), 100, 0)
	w.Frame(2499)
	if from := w.Cue("left"); from != 2500 {
		t.Errorf("the cue holds from frame %d", from)
	}
	w.Frame(3499)
	w.Cue("")
	for index, want := range map[int64]string{0: Open, 999: Open, 1000: Closed, 2499: Open, 2500: "left", 3499: "left", 3500: Closed} {
		if got := w.State(index); got != want {
			t.Errorf("frame %d is %q, want %q", index, got, want)
		}
	}
}

func TestParseFault(t *testing.T) {
	got, err := ParseFault("lead-off:o2@1m+500ms", Names(8))
	if want := (Fault{LeadOff, 7, time.Minute, 500 * time.Millisecond}); got != want || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for text, want := range map[string]string{
		"fire@1s": "unknown fault", "flat@1s": "one of the channels", "hum:Cz@1s": "one of the channels", "unplug:O1@1s": "no channel",
		"unplug": "needs a start", "unplug@-1s": "needs a start", "stall@1s": "needs a duration", "garble@1s+": "needs a duration",
	} {
		if _, err := ParseFault(text, Names(8)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

type idle struct{}

func (idle) CatchUp() time.Duration { return Never }

func TestQueueKeepsTheNewestSixteen(t *testing.T) {
	lines := NewLines(new(Bench), idle{})
	for i := range 40 {
		lines.Fall(0, time.Duration(i-40))
	}
	if edges, _ := lines.Take(0); len(edges) != 16 || edges[0].Sequence != 25 || edges[15].Time != -1 {
		t.Errorf("got %v", edges)
	}
}
