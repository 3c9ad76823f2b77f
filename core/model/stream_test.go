package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

func TestChangeOfClassIsFollowedAndIsNotDrift(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model) {
		samples := slices.Concat(eyes(100, 0, 30), eyes(101, 1, 30), eyes(102, 0, 30))
		for i, d := range decideAll(m, testLayout, dataset.Chunk{Samples: samples}) {
			want := m.Classes[i/30%2]
			if d.Health != monitor.OK || (i%30 > 0 && d.Label != want) || (i%30 > 3 && d.State != want) {
				t.Errorf("window %d, of %s eyes: %s", i, want, d.whole)
			}
		}
	})
}

func TestDecisionsIgnoreChunking(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model) {
		samples, random := eyes(100, 1, 12), rand.New(rand.NewPCG(1, 1))
		var chunks []dataset.Chunk
		for from := 0; from < len(samples); {
			to := min(len(samples), from+2*(1+random.IntN(200)))
			chunks, from = append(chunks, dataset.Chunk{Index: int64(from / 2), Samples: samples[from:to]}), to
		}
		sameOutcomes(t, decideAll(m, testLayout, chunks...), decideAll(m, testLayout, dataset.Chunk{Samples: samples}))
	})
}

func TestSampleToDecisionAllocatesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model) {
		stream, decisions := must(m.NewStream(testLayout, Smoothing{})), 0
		chunk := dataset.Chunk{Samples: eyes(100, 1, 2)}
		allocations := testing.AllocsPerRun(20, func() {
			_ = stream.Write(chunk, func(*Decision) error { decisions++; return nil })
			chunk.Index, chunk.LeadOff = chunk.Index+2*testRate, chunk.LeadOff^1
		})
		if allocations != 0 || decisions != 42 {
			t.Errorf("%v allocations a chunk, over %d decisions", allocations, decisions)
		}
	})
}

// spoil changes the second channel from the 20th second on.
func spoil(change func(frame int, v float64) float64) []float32 {
	samples := eyes(100, 0, 40)
	for i := 20*testRate*2 + 1; i < len(samples); i += 2 {
		samples[i] = float32(3000 + change(i/2, float64(samples[i])-3000))
	}
	return samples
}

func TestHealthNamesTheChannelAndTheCause(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	cases := []struct {
		change func(int, float64) float64
		health monitor.Health
		cause  string
	}{
		{func(int, float64) float64 { return 0 }, monitor.Fault, "O2: signal is flat"},
		{func(_ int, v float64) float64 { return min(max(v, -8), 8) }, monitor.Fault, "O2: signal is clipped"},
		{func(_ int, v float64) float64 { return 4 * v }, monitor.Drift, "O2: signal or noise rose"},
		{func(_ int, v float64) float64 { return v / 4 }, monitor.Drift, "O2: signal fell"},
		{func(_ int, v float64) float64 { return v + 30*random.NormFloat64() }, monitor.Drift, "O2: signal or noise rose"},
		{func(i int, v float64) float64 { return v + 20*math.Sin(2*math.Pi*50*float64(i)/testRate) }, monitor.Drift, "O2: mains hum"},
		{func(i int, v float64) float64 { return v + 100*math.Sin(2*math.Pi*2*float64(i)/testRate) }, monitor.Drift, "signal is unlike"},
	}
	eachKind(t, func(t *testing.T, m *Model) {
		for _, c := range cases {
			outcomes := decideAll(m, testLayout, dataset.Chunk{Samples: spoil(c.change)})
			before, after := outcomes[19], outcomes[29]
			if before.Health != monitor.OK || after.Health != c.health || !strings.HasPrefix(after.Cause, c.cause) {
				t.Errorf("want %v %q, got %v %q after %v", c.health, c.cause, after.Health, after.Cause, before.Health)
			}
			if c.health == monitor.Fault && after.State != Unknown {
				t.Errorf("%s: state %q during a fault", c.cause, after.State)
			}
		}
	})
}

func TestLeadOffAndGapsAreFaultsThatPass(t *testing.T) {
	second := eyes(100, 0, 1)
	outcomes := decideAll(eyesModel(t, "mlp"), testLayout,
		dataset.Chunk{Index: 0, Samples: second},
		dataset.Chunk{Index: testRate, Samples: second, LeadOff: 2},
		dataset.Chunk{Index: 5 * testRate, Samples: second},
		dataset.Chunk{Index: 6 * testRate, Samples: second})
	for i, want := range []string{"open ok ", "unknown fault O2: electrode off", "unknown fault gap", "open ok "} {
		if got := outcomes[i].State + " " + outcomes[i].Health.String() + " " + outcomes[i].Cause; !strings.HasPrefix(got, want) {
			t.Errorf("window %d: %q, want %q", i, got, want)
		}
	}
}

func TestBatchEqualsSingleRows(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model) {
		const rows = 2*batchRows + 5
		x := make([]float32, rows*m.Width())
		for i := range x {
			x[i] = m.Transform.Mean[i%m.Width()] + float32(math.Sin(float64(i)))/10
		}
		runner, batch, single := m.NewRunner(), make([]float32, rows*2), make([]float32, 2)
		runner.Probabilities(batch, x)
		for row := range rows {
			runner.Probabilities(single, x[row*m.Width():][:m.Width()])
			if math.Abs(float64(single[0]-batch[2*row])) > 1e-5 {
				t.Fatalf("row %d: %v alone, %v in a batch", row, single, batch[2*row:][:2])
			}
		}
	})
}

func TestRowsBeyondArithmeticStayNumbers(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model) {
		unclipped, transform := *m, *m.Transform
		unclipped.Transform, transform.Limit = &transform, 0
		for _, value := range []float32{3e38, float32(math.NaN())} {
			d := unclipped.NewRowStream(Smoothing{}).Decide(slices.Repeat([]float32{value}, m.Width()))
			numbers := append(slices.Concat(d.Probabilities, d.Entropy), d.Distance, d.Layers[0].Distance, d.Layers[0].KL)
			if slices.ContainsFunc(numbers, func(v float32) bool { return !(v >= 0 && v <= math.MaxFloat32) }) {
				t.Errorf("a row of %v: %+v", value, d)
			}
			if value != value && (d.Health != monitor.Fault || !strings.Contains(d.Cause, "NaN")) {
				t.Errorf("a row of NaN: %v %q", d.Health, d.Cause)
			}
		}
	})
}

func TestOverlappingWindowsKeepNothingAcrossRepairsOrGaps(t *testing.T) {
	layout, set := capLayout, capSet(true)
	m := fit(t, "svm-linear", pipeline.Spec{Features: features.Bands, Window: 2 * testRate, Hop: testRate}, set)
	must(0, m.fitElectrodes(t.Context(), set, &HeldOut{}))
	m.Electrodes.Spare, m.Electrodes.Essential = 1, nil
	stream, plain, want := must(m.NewStream(layout, Smoothing{})), must(m.Pipeline.NewExtractor()), make([]float32, m.Width())
	random, samples, repaired := rand.New(rand.NewPCG(4, 4)), make([]float32, testRate*layout.Channels), 0
	for _, second := range []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13} {
		for i := range samples {
			samples[i] = float32(20 * random.NormFloat64())
		}
		chunk := dataset.Chunk{Index: second * testRate, Samples: samples}
		if second == 4 {
			chunk.LeadOff = 2
		}
		must(0, stream.windows.Write(chunk, func(w *pipeline.Window) error {
			stream.decide(w)
			signal := w.Filtered
			if seen := &stream.decider.seen; seen.BadCount > 0 {
				signal, repaired = stream.repairer.Repair(signal, seen.Bad), repaired+1
			}
			if plain.Extract(want, signal); !slices.Equal(stream.Features(), want) {
				t.Errorf("the window at %g s has other features than it has alone", w.Start)
			}
			return nil
		}))
	}
	if repaired != 2 {
		t.Errorf("%d windows were repaired", repaired)
	}
}
