package features

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// brownish returns a window whose channels have falling spectra and are correlated.
func brownish(seed uint64, s Shape) []float32 {
	random := rand.New(rand.NewPCG(seed, 1))
	x := make([]float32, s.Channels*s.Window)
	var level float32
	for i := range x {
		level = 0.9*level + float32(10*random.NormFloat64())
		if x[i] = level; i >= s.Window {
			x[i] += 0.7 * x[i-s.Window]
		}
	}
	return x
}

// fitted returns an extractor that has learnt from a few windows of two classes.
func fitted(kind Kind, s Shape) *Extractor {
	var learnt []float32
	for _, k := range kind.Split() {
		rows, measurer := Rows{Width: k.Measured(s), Names: []string{"rest", "3 Hz"}}, k.NewMeasurer(s)
		rows.X = make([]float32, 10*rows.Width)
		for i := range 10 {
			measurer.Measure(rows.row(i), brownish(uint64(i), s), 0)
			rows.Classes = append(rows.Classes, i%2)
		}
		learnt = append(learnt, k.Learn(s, rows)...)
	}
	return must(NewExtractor(kind, s, learnt))
}

func features(e *Extractor, window []float32) []float32 {
	row := make([]float32, e.Width())
	e.Extract(row, window)
	return row
}

func extract(kind Kind, s Shape, window []float32) []float32 {
	return features(fitted(kind, s), window)
}

// named returns the first channel's EEG features by name.
func named(s Shape, window []float32) map[string]float32 {
	s.Channels = 1
	row, values := extract(EEG, s, window[:s.Window]), map[string]float32{}
	for i, name := range fitted(EEG, s).Names([]string{""}) {
		values[name[1:]] = row[i]
	}
	return values
}

func checkClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: value %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

func TestAgreesWithSciPyAndPyRiemann(t *testing.T) {
	shape := Shape{Rate: 160, Channels: 7, Window: 320, Flicker: []float64{8.5, 12, 15}}
	type answers struct {
		Tangent, Spatial, FilterBank, Motor, Bands, Quantiles, Waveform, CCA []float32
		EEG                                                                  map[string]float32
	}
	window, long := brownish(0, shape), Shape{Rate: 160, Channels: 1, Window: 7 * 320}
	reference.Check(t, "scipy", func(t *testing.T, want answers) {
		checkClose(t, "tangent", extract(Covariance, shape, window), want.Tangent, 1e-4)
		checkClose(t, "spatial", extract(Spatial, shape, window), want.Spatial, 1e-4)
		checkClose(t, "filter bank", extract(FilterBank, shape, window), want.FilterBank, 2e-4)
		checkClose(t, "motor", extract(Motor, shape, window), want.Motor, 1e-4)
		checkClose(t, "bands", extract(Bands, shape, window), want.Bands, 1e-4)
		checkClose(t, "quantiles", extract(Bands, long, window), want.Quantiles, 1e-4)
		checkClose(t, "waveform", extract(Waveform, shape, window), want.Waveform, 1e-4)
		checkClose(t, "canonical correlations", extract(CCA, shape, window), want.CCA, 0.01)
		got := named(shape, window)
		for name, v := range want.EEG {
			checkClose(t, name, []float32{got[name]}, []float32{v}, 1e-4)
		}
	}, func(t *testing.T) (want answers) {
		python, path := testenv.Python(t, "scipy", "pyriemann"), filepath.Join(t.TempDir(), "windows.json")
		var windows [][]float32
		for seed := range uint64(10) {
			windows = append(windows, brownish(seed, shape))
		}
		must(0, os.WriteFile(path, must(json.Marshal(windows)), 0o600))
		must(0, json.Unmarshal(testenv.Run(t, python, "testdata/oracle.py", path), &want))
		return want
	})
}

// Shrinkage matters most where samples are few.
func TestShrinkageIsTheOracleApproximation(t *testing.T) {
	shape, window := Shape{Channels: 2, Window: 16}, make([]float32, 32)
	for i := range 16 {
		window[i], window[16+i] = float32(3-6*(i%2)), float32(1-2*(i/2%2))
	}
	// The covariance is diag(9, 1), so the share is (82 + 100) / (17 × (82 - 50)).
	got, share := make([]float32, 3), float32(182.0/544)
	Covariance.NewMeasurer(shape).Measure(got, window, 0)
	checkClose(t, "covariance", got, []float32{9 - 4*share, 0, 1 + 4*share}, 1e-5)
}

func TestLogarithmAgreesWithEigenvectors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 3, 8, 17, 64} {
		for _, decades := range []float64{0, 1, 3} {
			upper, x := make([]float32, triangle(n)), kernel.View(brownish(uint64(n), Shape{Channels: n, Window: 3 * n}), 3*n)
			newGram(n).of(upper, x)
			_, vectors := eigenLAPACK(upper, n)
			matrix, want := kernel.NewMatrix(n, n), kernel.NewMatrix(n, n)
			for v := range slices.Chunk(vectors, n) {
				logarithm := 5 + math.Ln10*decades*random.Float64()
				for i := range n {
					kernel.Axpy(matrix.Row(i), float32(math.Exp(logarithm))*v[i], v)
					kernel.Axpy(want.Row(i), float32(logarithm)*v[i], v)
				}
			}
			newLogarithm(n).apply(matrix)
			checkClose(t, fmt.Sprint(n, " rows over ", decades, " decades"), matrix.Values(), want.Values(), 5e-5)
		}
	}
}

func TestPooledIgnoresWhichChannel(t *testing.T) {
	shape := Shape{Rate: 250, Channels: 5, Window: 500}
	window := brownish(1, shape)
	want := extract(Pooled, shape, window)
	checkClose(t, "turned", extract(Pooled, shape, slices.Concat(window[1000:], window[:1000])), want, 1e-5)
	kernel.Rescale(window[500:1000], window[500:1000], 0, 100)
	if got, most := extract(Pooled, shape, window), len(want)*3/4; got[most] < want[most]+7 {
		t.Errorf("a loud channel raised the most power from %g to %g", want[most], got[most])
	}
}

func TestKindsSideBySideAreEachAsAlone(t *testing.T) {
	shape := Shape{Rate: 100, Channels: 7, Window: 800, Context: 1, Flicker: []float64{3, 8}}
	window, shared := brownish(1, shape), slices.DeleteFunc(Kinds(), func(k Kind) bool { return k == SSVEP || k == Phase })
	// Alone, these filter first, and so round differently.
	checkClose(t, "filters", extract(Join(SSVEP, Phase), shape, window), slices.Concat(extract(SSVEP, shape, window), extract(Phase, shape, window)), 1e-4)
	for _, kinds := range [][]Kind{shared, {Pooled, Bands}, {XDawn, Motor, Waveform, FilterBank}} {
		var want []float32
		for _, kind := range kinds {
			want = append(want, extract(kind, shape, window)...)
		}
		checkClose(t, fmt.Sprint(kinds), extract(Join(kinds...), shape, window), want, 0)
	}
}

// Several channels are transformed together, and a few one at a time.
func TestAChannelsSpectrumIgnoresTheOthers(t *testing.T) {
	many, one := Shape{Rate: 250, Channels: 19, Window: 601, Flicker: []float64{9}}, Shape{Rate: 250, Channels: 1, Window: 601, Flicker: []float64{9}}
	window := brownish(1, many)
	for _, kind := range []Kind{Bands, SSVEP} {
		got, want := make([]float32, kind.Measured(many)), make([]float32, kind.Measured(one))
		kind.NewMeasurer(many).Measure(got, window, 0)
		for c := range many.Channels {
			kind.NewMeasurer(one).Measure(want, window[c*one.Window:][:one.Window], 0)
			checkClose(t, fmt.Sprint(kind, " of channel ", c), got[c*len(want):][:len(want)], want, 2e-4)
		}
	}
}

func TestSortFew(t *testing.T) {
	for n := range 70 {
		values := brownish(uint64(n), Shape{Channels: 1, Window: n})
		values = append(values, values[:n%3]...)
		want := slices.Sorted(slices.Values(values))
		sortFew(values)
		checkClose(t, "sorted", values, want, 0)
	}
}

func TestABlinkHardlyMovesTheWaveform(t *testing.T) {
	shape := Shape{Rate: 250, Channels: 4, Window: 200}
	e, window := fitted(Waveform, shape), brownish(20, shape)
	clean := features(e, window)
	for i := range window {
		window[i] += float32(1000 * math.Exp(-math.Pow(float64(i%200-100)/20, 2)) / float64(1+i/200))
	}
	got := features(e, window)
	if r := kernel.Dot(got, clean) / float32(math.Sqrt(float64(kernel.Dot(got, got)*kernel.Dot(clean, clean)))); r < 0.7 {
		t.Errorf("the correlation with the clean window is %.2f", r)
	}
}

func TestContextIsTheMeanOfTheLatestWindows(t *testing.T) {
	e := must(NewExtractor(Raw, Shape{Channels: 1, Window: 1, Context: 2}, nil))
	var got []float32
	for i, v := range []float32{3, 5, 10, 30, 7} {
		if i == 4 {
			e.Reset()
		}
		got = append(got, features(e, []float32{v})...)
	}
	checkClose(t, "rows", got, []float32{3, 3, 5, 4, 10, 6, 30, 15, 7, 7}, 1e-5)
}

func TestClassesNameTheirFlicker(t *testing.T) {
	shape := Shape{Flicker: []float64{6.667, 7.5, 12}}
	for class, want := range map[string]int{"6.66": 0, "7.50 Hz": 1, "12hz": 2, "rest": -1, "13": -1, "": -1} {
		if got := shape.FlickerOf(class); got != want {
			t.Errorf("%q is flicker %d, want %d", class, got, want)
		}
	}
}

func TestAlphaLooksTheSameAtAnyRate(t *testing.T) {
	for _, rate := range []float64{128, 173.61, 250, 1000, 2048} {
		shape := Shape{Rate: rate, Window: int(2 * rate), Top: 80}
		x := make([]float32, shape.Window)
		for i := range x {
			x[i] = float32(5000 + 20*math.Sin(2*math.Pi*10.5*float64(i)/rate))
		}
		f := named(shape, x)
		var power float64
		for _, band := range []string{"8-10", "10-11.5", "11.5-13"} {
			power += math.Exp(float64(f["power "+band+" Hz"]))
		}
		if math.Abs(power-200) > 20 || f["relative alpha"] < -0.1 || f["relative beta"] > -3 {
			t.Errorf("%g Hz: alpha power %.0f of 200, log shares %g alpha and %g beta", rate, power, f["relative alpha"], f["relative beta"])
		}
	}
}

func TestSpatialIgnoresGainAndOffset(t *testing.T) {
	shape := Shape{Rate: 250, Channels: 4, Window: 500}
	x := brownish(1, shape)
	want := extract(Spatial, shape, x)
	for i := range x {
		x[i] = 30*x[i] + 1e5
	}
	checkClose(t, "spatial", extract(Spatial, shape, x), want, 1e-3)
}

func TestOddWindowsGiveFiniteInputs(t *testing.T) {
	signals := map[string]func(i int) float32{
		"zero":        func(int) float32 { return 0 },
		"flat":        func(int) float32 { return 187_500 },
		"ramp":        func(i int) float32 { return float32(i) },
		"alternating": func(i int) float32 { return MaxSample * float32(1-i%2*2) },
		"spike":       func(i int) float32 { return MaxSample * float32(i%300/299) },
		"tone":        func(i int) float32 { return MaxSample * float32(math.Sin(float64(i)/4)) },
		"denormal":    func(i int) float32 { return 1e-40 * float32(i%5) },
		"faint":       func(i int) float32 { return 1e-9 * float32(i%5) },
	}
	shapes := []Shape{{Rate: 250, Channels: 3, Window: 500, Top: 80}, {Rate: 160, Channels: 20, Window: MinWindow}, {Rate: 16000, Channels: 2, Window: 40, Top: 30},
		{Rate: 12, Channels: 1, Window: 33}, {Rate: 1e6, Channels: 1, Window: 5000}}
	for _, kind := range Kinds() {
		for i, shape := range shapes {
			if shape.Flicker = []float64{3, 5}; kind.Validate(shape) != nil && i > 2 {
				continue
			}
			e := fitted(kind, shape)
			normal := slices.Concat(features(e, brownish(1, shape)), features(e, brownish(2, shape)))
			mapper := must(Fit(kind, Rows{X: normal, Width: e.Width()})).NewMapper()
			for name, sample := range signals {
				window := make([]float32, shape.Channels*shape.Window)
				for i := range window {
					window[i] = sample(i)
				}
				row := features(e, window)
				if mapper.Map(row, row); slices.ContainsFunc(mapper.Unbounded(), func(v float32) bool { return v-v != 0 }) {
					t.Errorf("%s features of a %s window of %v are not finite", kind, name, shape)
				}
			}
		}
	}
}

func TestEveryKindTakesAnyBandThatItAccepts(t *testing.T) {
	for _, kind := range Kinds() {
		for top := 1.5; top < 50; top *= 1.1 {
			if shape := (Shape{Rate: 100, Channels: 2, Window: 50, Top: top, Flicker: []float64{1.2}}); kind.Validate(shape) == nil && !finite(extract(kind, shape, brownish(1, shape))) {
				t.Errorf("%s features below %g Hz are not finite", kind, top)
			}
		}
	}
}

func TestRowsAreNamedRepeatableAndFreeOfAllocation(t *testing.T) {
	for _, kind := range append(Kinds(), Join(Kinds()...)) {
		for _, shape := range []Shape{{Rate: 173.61, Channels: 1, Window: 1780, Context: 1}, {Rate: 1000, Channels: 12, Window: 301, Top: 45}} {
			shape.Flicker = []float64{3, 7.5}
			e, window := fitted(kind, shape), brownish(1, shape)
			names := e.Names(nil)
			if slices.Sort(names); len(slices.Compact(names)) != e.Width() {
				t.Errorf("%s: %d features lack as many distinct names", kind, e.Width())
			}
			row := features(e, brownish(2, shape))
			mapper := must(Fit(EEG, Rows{X: row, Width: len(row)})).NewMapper()
			if n := testing.AllocsPerRun(2, func() { mapper.Map(row, row); e.Reset(); e.Extract(row, window) }); n != 0 {
				t.Errorf("%s: %g allocations a window", kind, n)
			}
			checkClose(t, "a used extractor", row, extract(kind, shape, window), 0)
		}
	}
}

// A model file may hold any finite weights.
func TestLearntWeightsAreCheckedAndCannotPanic(t *testing.T) {
	shape := Shape{Rate: 100, Channels: 3, Window: 100, Flicker: []float64{10}}
	for _, kind := range []Kind{Covariance, FilterBank, Motor, Waveform, XDawn, SSVEP, Phase} {
		weights := slices.Repeat([]float32{1e30}, kind.Weights(shape))
		features(must(NewExtractor(kind, shape, weights)), brownish(1, shape))
		if _, err := NewExtractor(kind, shape, weights[1:]); err == nil {
			t.Errorf("%s: too few weights were accepted", kind)
		}
	}
}

func BenchmarkWindow(b *testing.B) {
	for _, kind := range Kinds() {
		for _, channels := range []int{1, 4, 8, 17, 64} {
			b.Run(fmt.Sprint(kind, "/channels=", channels), func(b *testing.B) {
				shape := Shape{Rate: 250, Channels: channels, Window: 500, Top: 80, Flicker: []float64{8, 10, 12, 15}}
				e, window := fitted(kind, shape), brownish(11, shape)
				row := features(e, window)
				for b.Loop() {
					e.Extract(row, window)
				}
			})
		}
	}
}
