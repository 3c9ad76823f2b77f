package quality

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

const (
	testRate   = 250
	testOffset = 50000
)

// eeg is alpha in noise, on a large electrode offset.
func eeg(edit func(i int, v float64) float64) []float32 {
	random := rand.New(rand.NewPCG(1, 2))
	window := make([]float32, 2*testRate)
	for i := range window {
		v := 20*math.Sin(2*math.Pi*10*float64(i)/testRate) + 5*random.NormFloat64()
		window[i] = float32(testOffset + edit(i, v))
	}
	return window
}

func during(from, to int, value float64) func(int, float64) float64 {
	return func(i int, v float64) float64 {
		if i >= from && i < to {
			return value
		}
		return v
	}
}

func TestDefects(t *testing.T) {
	rails := dataset.Rails{Low: -187500, High: 187500}
	for name, c := range map[string]struct {
		edit func(int, float64) float64
		want Defect
	}{
		"clean":            {during(0, 0, 0), None},
		"large":            {func(_ int, v float64) float64 { return 1000 * v }, None},
		"coarse converter": {func(_ int, v float64) float64 { return 16 * math.Round(v/16) }, None},
		"flat":             {during(0, 500, 0), Flat},
		"flat for a while": {during(400, 500, 0), Flat},
		"on the rail":      {during(0, 500, 187500-testOffset), Railed},
		"clipped":          {func(_ int, v float64) float64 { return min(v, 12) }, Railed},
		"grazing the rail": {func(i int, v float64) float64 {
			return min(v+4000*float64(max(0, 45-max(i-250, 250-i))), 187500-testOffset)
		}, None},
		"epileptic spike": {during(77, 78, 150), None},
		"one spike":       {during(77, 78, 5000), Glitch},
	} {
		if got := NewChecker(testRate, 500).Check(eeg(c.edit), rails).Defect; got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestABriefDropoutDoesNotSpoilALongWindow(t *testing.T) {
	for seconds, want := range map[int]Defect{1: None, 3: Flat} {
		window := slices.Repeat(eeg(during(0, 0, 0)), 10)
		copy(window[1000:], slices.Repeat([]float32{testOffset}, seconds*testRate))
		if got := NewChecker(testRate, len(window)).Check(window, dataset.Rails{}).Defect; got != want {
			t.Errorf("flat for %d s of 20: %v", seconds, got)
		}
	}
}

func TestATieAtAShortWindowsPeakIsNotClipping(t *testing.T) {
	window := eeg(during(10, 12, 40))[:32]
	window[21] = window[20] + 0.125
	if got := NewChecker(testRate, 32).Check(window, dataset.Rails{}).Defect; got != None {
		t.Errorf("got %v", got)
	}
}

func TestHumIsMeasuredBesideAnOffset(t *testing.T) {
	checker := NewChecker(testRate, 500)
	if clean := checker.Check(eeg(during(0, 0, 0)), dataset.Rails{}); clean.Hum > 1 || clean.Humming() || math.Abs(float64(clean.RMS)-15) > 0.5 {
		t.Errorf("clean signal: %+v", clean)
	}
	for _, hz := range []float64{50, 60} {
		window := eeg(func(i int, v float64) float64 {
			return v + 30*math.Sqrt2*math.Sin(2*math.Pi*(hz+0.1)*float64(i)/testRate+1)
		})
		if r := checker.Check(window, dataset.Rails{}); float64(r.HumHz) != hz || math.Abs(float64(r.Hum)-30) > 1.5 || !r.Humming() {
			t.Errorf("30 µV at %v Hz: %+v", hz, r)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	checker, window := NewChecker(testRate, 500), eeg(during(0, 0, 0))
	for b.Loop() {
		checker.Check(window, dataset.Rails{})
	}
}

func TestARunOfOneValueIsFoundWhereverItLies(t *testing.T) {
	const length, run = 40, 9
	for held := run - 1; held <= run; held++ {
		for first := range length - held + 1 {
			window := make([]float32, length)
			for i := range window {
				window[i] = float32(i + 1)
			}
			clear(window[first:][:held])
			if got := holdsOneValue(window, run); got != (held == run) {
				t.Errorf("%d equal samples from %d: got %t", held, first, got)
			}
		}
	}
}
