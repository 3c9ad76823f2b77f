package sim

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// trials has a wearer do a task, and measures some seconds of one electrode from each marker.
func trials(t *testing.T, task, electrode string, count int, seconds float64, measure func([]float64) float64) map[string][]float64 {
	t.Helper()
	const rate = 250
	w := NewWearer([]string{electrode}, rate, 1)
	markers, err := w.Perform(task)
	if err != nil {
		t.Fatal(err)
	}
	var signal []float64
	for len(*markers) < count+4 {
		signal = append(signal, float64(w.Frame(int64(len(signal)))[0]-w.electrodes[0].offset))
	}
	measured := map[string][]float64{}
	for _, marker := range (*markers)[:count] {
		from := int(math.Round(marker.Onset * rate))
		measured[marker.Text] = append(measured[marker.Text], measure(signal[from:from+int(seconds*rate)]))
	}
	return measured
}

// area is the chance that one of high exceeds one of low.
func area(high, low []float64) (share float64) {
	for _, h := range high {
		for _, l := range low {
			if h > l {
				share++
			}
		}
	}
	return share / float64(len(high)*len(low))
}

func TestResponsesAreThereAndNoClearerThanRealOnes(t *testing.T) {
	p300 := func(s []float64) float64 {
		return stat.Mean(s[75:105], nil) - (stat.Mean(s[45:65], nil)+stat.Mean(s[125:145], nil))/2
	}
	band := func(low, high int) func([]float64) float64 {
		return func(s []float64) float64 { return power(s[250:], 250, low, high) }
	}
	spread := func(s []float64) float64 { return stat.StdDev(s, nil) }
	for _, c := range []struct {
		task, electrode string
		count           int
		seconds         float64
		measure         func([]float64) float64
		high, low       string
		least, most     float64
	}{
		{"p300", "Pz", 600, 0.6, p300, "target", "nontarget", 0.65, 0.9},
		{"flicker", "O1", 160, 4, band(17, 17), "17", "rest", 0.65, 0.95},
		{"flicker", "Fp1", 160, 4, band(17, 17), "17", "rest", 0.3, 0.7},
		{"movement", "C3", 120, 4, band(10, 12), "left_hand", "right_hand", 0.65, 0.92},
		{"movement", "C4", 120, 4, band(10, 12), "right_hand", "left_hand", 0.65, 0.92},
		{"blinks", "Fp1", 90, 1, slices.Max[[]float64], "blink", "rest", 0.8, 1},
		{"blinks", "T7", 90, 1, spread, "clench", "blink", 0.95, 1},
	} {
		measured := trials(t, c.task, c.electrode, c.count, c.seconds, c.measure)
		got := area(measured[c.high], measured[c.low])
		if t.Logf("%s at %s: %.2f", c.task, c.electrode, got); !(got >= c.least && got <= c.most) {
			t.Errorf("%s exceeds %s at %s with a chance of %.2f", c.high, c.low, c.electrode, got)
		}
	}
}

func TestEachCueGivesOneBlink(t *testing.T) {
	cued, idle := NewWearer(Names(1), 250, 1), NewWearer(Names(1), 250, 1)
	idle.Cue(Open)
	for trial := range int64(3) {
		cued.Cue("Blink")
		var added []float32
		for i := 500 * trial; i < 500*(trial+1); i++ {
			added = append(added, cued.Frame(i)[0]-idle.Frame(i)[0])
		}
		if slices.Max(added[:250]) < 40 || slices.Max(added[250:]) > 1 {
			t.Errorf("trial %d has a peak of %v, and then of %v", trial, slices.Max(added[:250]), slices.Max(added[250:]))
		}
	}
}
