package monitor

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/core/quality"
)

const maxKept = 3000

var testShape = Shape{Inputs: 6, Classes: 2, Channels: 2, Layers: []int{20}}

// window makes up what a model shows of a class. Shift moves its inputs and
// units, and gain scales the second channel.
func window(random *rand.Rand, class int, shift, gain float32) *Observation {
	vector := func(length int) []float32 {
		values := make([]float32, length)
		for i := range values {
			values[i] = float32(random.NormFloat64()) + 8*float32(class) + shift*float32(i%3)
		}
		return values
	}
	channel := func(gain float32) quality.Reading {
		size := gain * (1 + 0.1*random.Float32())
		return quality.Reading{RMS: 20 * size, Slope: 5 * size, Curve: 4 * size}
	}
	return &Observation{
		Inputs: vector(testShape.Inputs), Layers: [][]float32{vector(testShape.Layers[0])}, Entropy: []float32{2},
		Class: class, Findings: quality.Findings{Readings: []quality.Reading{channel(1), channel(gain)}},
	}
}

func fitted(t *testing.T, random *rand.Rand) *Monitor {
	t.Helper()
	fitter := NewFitter(testShape, maxKept)
	for i := range 1200 {
		fitter.Add(window(random, i/100%2, 0, 1), i/100)
	}
	baseline, err := fitter.Fit(2)
	if err != nil {
		t.Fatal(err)
	}
	return New(baseline, []string{"O1", "O2"})
}

func TestDriftNeedsAQuorumAndPasses(t *testing.T) {
	for name, tc := range map[string]struct {
		shift, gain float32
		cause       string
	}{
		"unfamiliar inputs": {5, 1, unfamiliarCause},
		"more gain":         {0, 4, "O2: signal or noise rose"},
		"less gain":         {0, 0.25, "O2: signal fell"},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			m := fitted(t, random)
			for i := range 200 {
				if r := m.Observe(window(random, i/20%2, 0, 1)); r.Health != OK {
					t.Fatalf("clean window %d: %s", i, r.Cause)
				}
			}
			for i := 1; i <= recent; i++ {
				r := m.Observe(window(random, 1, tc.shift, tc.gain))
				// A clean window or two may count towards the quorum.
				drift := r.Health == Drift && strings.HasPrefix(r.Cause, tc.cause)
				if i <= quorum/2 && r.Health != OK || i >= quorum && !drift {
					t.Fatalf("unusual window %d: %v, %q", i, r.Health, r.Cause)
				}
			}
			var last *Report
			for range recent {
				last = m.Observe(window(random, 1, 0, 1))
			}
			if last.Health != OK {
				t.Errorf("after the signal came back: %s", last.Cause)
			}
		})
	}
}

func TestADistanceJustPastItsBandIsDriftOnlyIfItRose(t *testing.T) {
	for _, c := range []struct {
		before, after float32
		want          bool
	}{{2.8, 2.8, false}, {1, 2.8, true}, {1, 1.9, false}, {4, 4, true}} {
		var w distanceWatch
		var got bool
		for i := range 40 {
			got = w.observe([]float32{c.before, c.after}[i/20], Band{High: 2})
		}
		if got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestAStepThatTheClassExplainsIsNotTheSensors(t *testing.T) {
	for class, want := range []bool{true, false} {
		var w levelWatch
		var got bool
		for range 20 {
			w.observe(&quality.Reading{RMS: 20, Slope: 5, Curve: 4}, 0, []float32{5, 20})
		}
		for range recent {
			got, _ = w.observe(&quality.Reading{RMS: 80, Slope: 20, Curve: 16}, class, []float32{5, 20})
		}
		if got != want {
			t.Errorf("a fourfold step into class %d: %v", class, got)
		}
	}
}

func TestALargeClassMayGrowInAnyChannel(t *testing.T) {
	for class, want := range []Health{Drift, OK} {
		random := rand.New(rand.NewPCG(1, 2))
		baseline := fitted(t, random).baseline
		baseline.Channels[0].ClassSlopes[1] *= 4
		m := New(baseline, []string{"O1", "O2"})
		var r *Report
		for i := range 40 {
			r = m.Observe(window(random, class, 0, float32(1+3*(i/20))))
		}
		if r.Health != want {
			t.Errorf("class %d: %v %q", class, r.Health, r.Cause)
		}
	}
}

func TestHumIsDriftOnlyIfItBeginsWithinTheRun(t *testing.T) {
	for onset, want := range map[int]Health{0: OK, 20: Drift} {
		random := rand.New(rand.NewPCG(1, 2))
		m := fitted(t, random)
		var r *Report
		for i := range 40 {
			o := window(random, 0, 0, 4)
			if i >= onset {
				o.Readings[0].Hum = 3
			}
			r = m.Observe(o)
		}
		if r.Health != want || !strings.HasPrefix(r.Contact, "O1: mains hum") {
			t.Errorf("hum from window %d, beside a large signal: %v %q, contact %q", onset, r.Health, r.Cause, r.Contact)
		}
	}
}

func TestFaultsNeedNoBaselineAndNoQuorum(t *testing.T) {
	random, m := rand.New(rand.NewPCG(3, 4)), New(nil, []string{"O1", "O2"})
	for cause, spoil := range map[string]func(*Observation){
		"O2: electrode off":     func(o *Observation) { o.LeadOff = 2 },
		"O1: signal is clipped": func(o *Observation) { o.Readings[0].Defect = quality.Railed },
		"O2: signal is flat":    func(o *Observation) { o.Readings[1].Defect = quality.Flat },
		"gap":                   func(o *Observation) { o.AfterGap = true },
	} {
		o := window(random, 0, 0, 1)
		spoil(o)
		if r := m.Observe(o); r.Health != Fault || !strings.HasPrefix(r.Cause, cause) {
			t.Errorf("got %v, %q; want a fault, %q", r.Health, r.Cause, cause)
		}
		if r := m.Observe(window(random, 0, 50, 100)); r.Health != OK {
			t.Errorf("with no baseline a large signal gave %v, %q", r.Health, r.Cause)
		}
	}
}

func TestPooledStatisticsMatchGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	m := fitted(t, random)
	layer := &m.baseline.Layers[0]
	var shown []*Observation
	for i := range 35 {
		o := window(random, i/7%2, 1, 1)
		o.Layers[0][3] = -1
		got := m.Observe(o).Layers[0]
		shown = append(shown, o)

		pool := shown[max(0, len(shown)-recent):]
		shares, expected, alive := make([]float64, bins), make([]float64, bins), map[int]bool{}
		for _, o := range pool {
			for unit, v := range o.Layers[0] {
				bin := int(bins * (v - layer.Bins.Low) / (layer.Bins.High - layer.Bins.Low))
				shares[min(max(bin, 0), bins-1)] += 1 / float64(len(pool)*len(o.Layers[0]))
				if v > deadLevel {
					alive[unit] = true
				}
			}
			for b := range expected {
				expected[b] += float64(layer.Shares[o.Class*bins+b]) / float64(len(pool))
			}
		}
		want := []float64{stat.Entropy(shares), stat.KullbackLeibler(shares, expected), 1 - float64(len(alive))/20}
		for s, value := range []float32{got.Pooled, got.KL, got.Dead} {
			if math.Abs(float64(value)-want[s]) > 1e-4 {
				t.Fatalf("window %d: got %+v, want entropy, KL and dead share %v", i, got, want)
			}
		}
	}
}

func TestDistanceIsMahalanobis(t *testing.T) {
	// Fewer rows than two centres need, so that the cloud is one Gaussian.
	const count, dims = 2*vectorsPerCentre - 1, 3
	random := rand.New(rand.NewPCG(7, 8))
	rows, table := make([]float32, 0, count*dims), mat.NewDense(count, dims, nil)
	for i := range count {
		a, b, c := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		row := []float64{2 * a, a + b, 3 + b - c}
		table.SetRow(i, row)
		rows = append(rows, float32(row[0]), float32(row[1]), float32(row[2]))
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, table, nil)
	var factor mat.Cholesky
	if !factor.Factorize(&covariance) {
		t.Fatal("the covariance is singular")
	}
	mean := mat.NewVecDense(dims, nil)
	for d := range dims {
		mean.SetVec(d, stat.Mean(mat.Col(nil, d, table), nil))
	}
	cloud := fitCloud(rows, dims, make([]int, count))
	g := newGauge(&cloud)
	want := stat.Mahalanobis(mat.NewVecDense(dims, []float64{4, -3, 1}), mean, &factor) / math.Sqrt(dims)
	if got := float64(g.distance([]float32{4, -3, 1})); math.Abs(got/want-1) > 0.02 {
		t.Errorf("distance %v, want %v", got, want)
	}
}

func TestFitterKeepsABoundedSpreadOfWindows(t *testing.T) {
	random, fitter := rand.New(rand.NewPCG(9, 10)), NewFitter(testShape, maxKept)
	bad := window(random, 0, 0, 1)
	bad.BadCount = 1
	for range 10 * minWindows {
		fitter.Add(bad, 0)
	}
	if _, err := fitter.Fit(2); !errors.Is(err, ErrTooFewWindows) {
		t.Errorf("faulty windows alone gave %v", err)
	}
	o := window(random, 0, 0, 1)
	for i := range 10 * maxKept {
		fitter.Add(o, i/maxKept)
	}
	var groups []int
	for _, r := range fitter.runs {
		groups = append(groups, r.group)
	}
	if groups = slices.Compact(groups); fitter.kept > maxKept+runLength || len(groups) != 10 {
		t.Errorf("kept %d windows, of groups %v", fitter.kept, groups)
	}
}
