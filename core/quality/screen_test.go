package quality

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

func TestLevelsThatNoElectrodeHas(t *testing.T) {
	gain24 := dataset.Rails{Low: -187500, High: 187500, Step: 0.022}
	gain1 := dataset.Rails{Low: -4.5e6, High: 4.5e6, Step: 0.54}
	for name, c := range map[string]struct {
		level, gain float64
		rails       dataset.Rails
		want        bool
	}{
		"94 % of full scale":           {0.94 * 187500, 1, gain24, true},
		"-99 % of full scale":          {-0.99 * 187500, 1, gain24, true},
		"90 % of full scale":           {0.9 * 187500, 1, gain24, false},
		"2.3 V at gain 1":              {2.3e6, 1, gain1, true},
		"300 mV at gain 1":             {3e5, 1, gain1, false},
		"95 % in a text file":          {0.95 * 187500, 1, dataset.Rails{}, true},
		"2.3 V in a text file":         {-2.3e6, 1, dataset.Rails{}, true},
		"an amplifier in a text file":  {2.5e6, 1000, dataset.Rails{}, false},
		"an amplifier at mid-supply":   {2.5e6, 100, dataset.Rails{Low: -4.096e6, High: 4.096e6, Step: 125}, false},
		"a range fitted to the data":   {180000, 1, dataset.Rails{Low: 170000, High: 180100, Step: 0.1}, false},
		"a small range about the data": {4500, 1, dataset.Rails{Low: -4600, High: 4600, Step: 0.14}, false},
	} {
		window := eeg(func(_ int, v float64) float64 { return c.gain*v + c.level - testOffset })
		if r := NewChecker(testRate, 500).Check(window, c.rails); r.Floating != c.want || (r.Defect == Railed) != c.want {
			t.Errorf("%s: %+v", name, r)
		}
	}
	counts := eeg(func(_ int, v float64) float64 { return math.Round(45*v) + 3e6 })
	if r := NewChecker(testRate, 500).Check(counts, dataset.Rails{}); r.Defect != None {
		t.Errorf("raw counts: %+v", r)
	}
}

var (
	scalpNames  = []string{"Fp1", "F3", "C3", "P3", "O1", "O2", "P4"}
	scalpLayout = dataset.Layout{Rate: testRate, Channels: len(scalpNames), Names: scalpNames}
)

// scalp is a chain of channels, each much like the one before, with edit's changes.
func scalp(seed uint64, seconds int, edit func(t float64, frame []float32)) []float32 {
	random, samples := rand.New(rand.NewPCG(seed, 1)), make([]float32, seconds*testRate*len(scalpNames))
	i := 0
	for frame := range slices.Chunk(samples, len(scalpNames)) {
		v := 10 * random.NormFloat64()
		for c := range frame {
			v = 0.9*v + 4.4*random.NormFloat64()
			frame[c] = float32(v)
		}
		if edit != nil {
			edit(float64(i)/testRate, frame)
		}
		i++
	}
	return samples
}

func specOf(reference string, names ...string) pipeline.Spec {
	return pipeline.Spec{
		Rate: testRate, Channels: len(names), Names: names, Reference: reference, Band: []float64{0.5, 0},
		Window: testRate, Hop: testRate, Features: features.EEG,
	}
}

func screened(t *testing.T, spec pipeline.Spec, samples []float32, each func(*pipeline.Window, *Findings)) {
	t.Helper()
	stream, err := pipeline.NewStream(spec, scalpLayout)
	if err != nil {
		t.Fatal(err)
	}
	screen := NewScreen(spec, stream)
	_ = stream.Write(dataset.Chunk{Samples: samples}, func(w *pipeline.Window) error { each(w, screen.Check(w)); return nil })
}

func TestAFaultSpreadsToTheChannelsThatDependOnIt(t *testing.T) {
	flatF3 := scalp(1, 1, func(_ float64, frame []float32) { frame[1] = 0 })
	for name, c := range map[string]struct {
		spec pipeline.Spec
		want []bool
	}{
		"itself":                    {specOf("", "F3", "O1"), []bool{true, false}},
		"unused":                    {specOf("", "C3", "O1"), []bool{false, false}},
		"the reference":             {specOf("F3", "O1", "O2"), []bool{true, true}},
		"a reference among its own": {specOf("F3", "O1", "F3"), []bool{true, true}},
		"one end of two pairs":      {specOf("", "Fp1-F3", "F3-C3", "C3-P3"), []bool{true, true, false}},
	} {
		screened(t, c.spec, flatF3, func(_ *pipeline.Window, f *Findings) {
			if !slices.Equal(f.Bad, c.want) {
				t.Errorf("%s: %v", name, f.Bad)
			}
		})
	}
}

func TestAChannelIsBadUntilItsFilterSettles(t *testing.T) {
	var counts []int
	screened(t, specOf("", scalpNames...), scalp(1, 10, func(t float64, frame []float32) {
		if t >= 1 && t < 3 {
			frame[2] += 180000.5
		}
	}), func(_ *pipeline.Window, f *Findings) { counts = append(counts, f.BadCount) })
	if counts[0] != 0 || !slices.Equal(counts[1:5], []int{1, 1, 1, 1}) || counts[9] != 0 {
		t.Errorf("bad channels by second: %v", counts)
	}
}

func TestALooseReferenceIsToldFromWhatGoodElectrodesShare(t *testing.T) {
	for name, c := range map[string]struct {
		add  func(t float64, channel int) float64
		want bool
	}{
		"a shared wave":      {func(t float64, _ int) float64 { return 3000 * math.Sin(t+0.1) }, true},
		"hum":                {func(t float64, _ int) float64 { return 5000 * math.Sin(2*math.Pi*50*t) }, false},
		"electrodes settle":  {func(t float64, c int) float64 { return 1000 * t * float64(2+c) }, false},
		"a small shared one": {func(t float64, _ int) float64 { return 400 * math.Sin(2*math.Pi*t) }, false},
	} {
		screened(t, specOf("", scalpNames...), scalp(1, 6, func(t float64, frame []float32) {
			for channel := range frame {
				frame[channel] += float32(c.add(t, channel))
			}
		}), func(w *pipeline.Window, f *Findings) {
			if f.LooseReference != c.want || f.Repairable() == c.want {
				t.Errorf("%s, at %v s: loose is %v", name, w.Start, f.LooseReference)
			}
		})
	}
}

func windowsOf(t *testing.T, spec pipeline.Spec, samples []float32) (examples []Example) {
	screened(t, spec, samples, func(w *pipeline.Window, _ *Findings) {
		examples = append(examples, Example{Window: slices.Clone(w.Filtered)})
	})
	return examples
}

func TestRepairRestoresSizeAndLikeness(t *testing.T) {
	for _, reference := range []string{"", pipeline.AverageReference} {
		spec := specOf(reference, scalpNames...)
		repairer := NewRepairer(spec, NewCovariance(windowsOf(t, spec, scalp(1, 60, nil)), spec))
		want := windowsOf(t, spec, scalp(2, 4, nil))[3].Window
		spoilt := windowsOf(t, spec, scalp(2, 4, func(t float64, frame []float32) { frame[1], frame[4] = 0, float32(2000*math.Sin(9*t)) }))[3].Window
		bad := []bool{1: true, 4: true, 6: false}
		got := repairer.Repair(spoilt, bad)
		for c := range bad {
			a, b := got[c*testRate:][:testRate], want[c*testRate:][:testRate]
			size, likeness, least := rms(a)/rms(b), kernel.Dot(a, b)/testRate/rms(a)/rms(b), float32(0.93)
			if bad[c] {
				least = 0.3
			}
			if size < 0.85 || size > 1.15 || likeness < least {
				t.Errorf("reference %q, channel %d: %.2f times the size, correlation %.2f", reference, c, size, likeness)
			}
		}
		if n := testing.AllocsPerRun(4, func() { bad[1] = !bad[1]; repairer.Repair(spoilt, bad) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
	}
}

func TestSwappedChannelsAreNamedWithinTenWindowsWhateverTheGain(t *testing.T) {
	spec := specOf("", scalpNames...)
	detector := NewSwapDetector(spec, NewCovariance(windowsOf(t, spec, scalp(1, 60, nil)), spec))
	for _, onset := range []int{0, 20, 21, 22, 23, 24} {
		detector.Reset()
		for i, example := range windowsOf(t, spec, scalp(2, 60, func(t float64, frame []float32) {
			kernel.Rescale(frame, frame, 0, 30)
			if frame[3] *= 5; t >= float64(onset) && t < 40 {
				frame[1], frame[5] = frame[5], frame[1]
			}
		})) {
			pair := detector.Check(example.Window)
			if (i < onset || i >= 50) && pair[0] != pair[1] || i >= onset+8 && i < 40 && pair != [2]int{1, 5} {
				t.Errorf("swapped from window %d: window %d gives %v", onset, i, pair)
			}
		}
	}
}

// A headband's few channels may all correlate alike.
func TestSwappedChannelsAreToldByTheirSizesAlone(t *testing.T) {
	spec, random := specOf("", scalpNames[:4]...), rand.New(rand.NewPCG(1, 1))
	windows := func(sizes ...float64) []Example {
		return windowsOf(t, spec, scalp(1, 20, func(_ float64, frame []float32) {
			for c, size := range sizes {
				frame[c] = float32(size * random.NormFloat64())
			}
		}))
	}
	covariance := NewCovariance(windows(20, 10, 10, 20), spec)
	for _, c := range []struct {
		sizes []float64
		want  [2]int
	}{{[]float64{10, 20, 10, 20}, [2]int{0, 1}}, {[]float64{20, 40, 10, 20}, [2]int{}}, {[]float64{5, 10, 10, 20}, [2]int{}}} {
		var got [2]int
		detector := NewSwapDetector(spec, covariance)
		for _, example := range windows(c.sizes...) {
			got = detector.Check(example.Window)
		}
		if got != c.want {
			t.Errorf("sizes %v: %v", c.sizes, got)
		}
	}
}
