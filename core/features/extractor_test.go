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

	"github.com/spindle-eeg/spindle/core/testenv"
)

var kinds = []Kind{Raw, EEG, Spatial, Covariance}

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

func extract(kind Kind, s Shape, window []float32) []float32 {
	e := must(NewExtractor(kind, s))
	row := make([]float32, e.Width())
	e.Extract(row, window)
	return row
}

// named returns the first channel's EEG features by name.
func named(s Shape, window []float32) map[string]float32 {
	s.Channels = 1
	row, values := extract(EEG, s, window[:s.Window]), map[string]float32{}
	for i, name := range must(NewExtractor(EEG, s)).Names([]string{""}) {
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
	if testing.Short() {
		t.Skip("runs Python")
	}
	python, shape := testenv.Python(t, "scipy", "pyriemann"), Shape{Rate: 160, Channels: 7, Window: 320}
	var windows [][]float32
	var rows []float32
	for seed := range uint64(10) {
		windows = append(windows, brownish(seed, shape))
		rows = append(rows, extract(Covariance, shape, windows[seed])...)
	}
	path := filepath.Join(t.TempDir(), "windows.json")
	if err := os.WriteFile(path, must(json.Marshal(windows)), 0o600); err != nil {
		t.Fatal(err)
	}
	var want struct {
		Tangents, Spatial []float32
		Waveform          map[string]float32
	}
	if err := json.Unmarshal(testenv.Run(t, python, "testdata/oracle.py", path), &want); err != nil {
		t.Fatal(err)
	}
	width := Covariance.Width(shape)
	tangent := newTangent(must(Fit(Covariance, rows, width, nil)).Whitener)
	checkClose(t, "tangents", tangent.projectAll(selection{x: rows, width: width}).x, want.Tangents, 1e-4)
	checkClose(t, "spatial", extract(Spatial, shape, windows[0]), want.Spatial, 1e-4)
	got := named(shape, windows[0])
	for name, v := range want.Waveform {
		checkClose(t, name, []float32{got[name]}, []float32{v}, 1e-4)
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
	shapes := []Shape{{250, 3, 500, 80}, {160, 20, MinWindow, 0}, {16000, 2, 40, 30}, {12, 1, 33, 0}, {1e6, 1, 5000, 0}}
	for _, kind := range kinds {
		for _, shape := range shapes {
			normal := slices.Concat(extract(kind, shape, brownish(1, shape)), extract(kind, shape, brownish(2, shape)))
			mapper := must(Fit(kind, normal, len(normal)/2, nil)).NewMapper()
			for name, sample := range signals {
				window := make([]float32, shape.Channels*shape.Window)
				for i := range window {
					window[i] = sample(i)
				}
				row := extract(kind, shape, window)
				if mapper.Map(row, row); slices.ContainsFunc(mapper.Unbounded(), func(v float32) bool { return v-v != 0 }) {
					t.Errorf("%s features of a %s window of %v are not finite", kind, name, shape)
				}
			}
		}
	}
}

func TestRowsAreNamedRepeatableAndFreeOfAllocation(t *testing.T) {
	for _, kind := range kinds {
		for _, shape := range []Shape{{173.61, 1, 178, 0}, {1000, 40, 301, 45}} {
			e, window := must(NewExtractor(kind, shape)), brownish(1, shape)
			names := e.Names(nil)
			if slices.Sort(names); len(slices.Compact(names)) != e.Width() {
				t.Errorf("%s: %d features lack as many distinct names", kind, e.Width())
			}
			row := make([]float32, e.Width())
			e.Extract(row, brownish(2, shape))
			mapper := must(Fit(kind, row, len(row), nil)).NewMapper()
			if n := testing.AllocsPerRun(2, func() { mapper.Map(row, row); e.Extract(row, window) }); n != 0 {
				t.Errorf("%s: %g allocations a window", kind, n)
			}
			checkClose(t, "a used extractor", row, extract(kind, shape, window), 0)
		}
	}
}

// The time includes the transform, where most of Covariance's goes.
func BenchmarkWindow(b *testing.B) {
	for _, kind := range kinds[1:] {
		for _, channels := range []int{1, 3, 8, 19, 64} {
			b.Run(fmt.Sprint(kind, "/channels=", channels), func(b *testing.B) {
				shape := Shape{Rate: 160, Channels: channels, Window: 320}
				e, window, row := must(NewExtractor(kind, shape)), brownish(1, shape), extract(kind, shape, brownish(2, shape))
				mapper := must(Fit(kind, row, len(row), nil)).NewMapper()
				for b.Loop() {
					e.Extract(row, window)
					mapper.Map(row, row)
				}
			})
		}
	}
}
