package model

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// overconfident makes predictions that claim 99 % and are right 80 % of the
// time, of classes that last for some windows each.
func overconfident(lasting int) *eval.Predictions {
	random, p := rand.New(rand.NewPCG(1, 1)), &eval.Predictions{}
	for i := range 3000 {
		class, row := i/lasting%2, []float32{0.01, 0.01}
		if random.Float64() < 0.8 {
			row[class] = 0.99
		} else {
			row[1-class] = 0.99
		}
		p.Items = append(p.Items, eval.Item{Class: class, Recording: i / 300, Start: float64(i % 300), End: float64(i%300 + 1)})
		p.Units, p.Outputs = append(p.Units, i/300), append(p.Outputs, row...)
	}
	return p
}

func TestCalibrationReachesTheClassifierAndKeepsItsLabels(t *testing.T) {
	eachKind(t, func(t *testing.T, before *Model) {
		m, p := *before, overconfident(1)
		must(0, m.Tune(t.Context(), unevenSet(), &HeldOut{Predictions: p}, 1))
		if r := p.Report(); r.CalibrationError > 0.015 || math.Abs(r.Accuracy-0.8) > 0.02 {
			t.Errorf("accuracy %.3f, calibration error %.3f", r.Accuracy, r.CalibrationError)
		}
		logOdds := func(p []float32) float64 { return math.Log(float64(p[0] / p[1])) }
		factor := math.Abs(logOdds(p.Outputs)) / math.Log(99)
		chunk := dataset.Chunk{Samples: eyes(100, 1, 1)}
		was, is := decideAll(before, testLayout, chunk)[0], decideAll(must(Read(bytes.NewReader(fileOf(&m)))), testLayout, chunk)[0]
		if got := logOdds(is.Probabilities) / logOdds(was.Probabilities); math.Abs(got/factor-1) > 0.01 {
			t.Errorf("the model's log-odds were scaled by %.3f, and the held-out ones by %.3f", got, factor)
		}
		if was.ExpectedAccuracy != 0 || is.ExpectedAccuracy != is.Probabilities[is.Class] {
			t.Errorf("expected accuracy %v before and %v after", was.ExpectedAccuracy, is.ExpectedAccuracy)
		}
	})
}

func TestThePolicyAveragesOnlyWhereClassesLast(t *testing.T) {
	for lasting, leastGain := range map[int]float64{1: 0, 100: 0.1} {
		m, p := *eyesModel(t, "svm-linear"), overconfident(lasting)
		must(0, m.Tune(t.Context(), unevenSet(), &HeldOut{Predictions: p}, 1))
		r, delay := p.Report(), m.Delay(Smoothing{})
		if *r.StateAccuracy < r.Accuracy+leastGain || (delay > 0) != (lasting > 1) || delay > maxDelay {
			t.Errorf("classes of %d windows: label %.3f, state %.3f, %v s late with %+v", lasting, r.Accuracy, *r.StateAccuracy, delay, m.Smoothing)
		}
	}
}

func TestThePolicyNeverGainsByHidingABriefClass(t *testing.T) {
	// The label has every blink, and twice as many false ones.
	m, p := *eyesModel(t, "svm-linear"), overconfident(1)
	for i := range p.Items {
		row := p.Outputs[2*i:]
		if p.Items[i].Class, row[0], row[1] = 0, 0.95, 0.05; i%10 == 5 {
			row[0], row[1] = 0.3, 0.7
		}
		if i%30 == 5 {
			p.Items[i].Class = 1
		}
	}
	if m.tunePolicy(p); m.Smoothing.Windows != 1 || p.States[5] != 1 {
		t.Errorf("%+v", m.Smoothing)
	}
}

func TestWithoutHeldOutDataTheStateIsTheLabel(t *testing.T) {
	m := *eyesModel(t, "svm-linear")
	must(0, m.Tune(t.Context(), &dataset.Set{}, nil, 1))
	if m.Smoothing.Windows != 1 || m.Smoothing.Confidence != 0.5 || m.Calibrated {
		t.Errorf("%+v", m.Smoothing)
	}
}

func TestAGainThatOneUnitAloneShowsIsWorthOneWindowOfDelayAtMost(t *testing.T) {
	m, p := *eyesModel(t, "svm-linear"), overconfident(300)
	for i, item := range p.Items[300:] {
		row := p.Outputs[2*(300+i):]
		row[item.Class], row[1-item.Class] = 0.99, 0.01
	}
	if windows := m.chooseWindows(p); lateWindows(windows) != 1 {
		t.Errorf("%d windows", windows)
	}
}

func TestAFewLongStretchesGiveLessConfidenceThanManyShortOnes(t *testing.T) {
	for stretches, want := range map[int]float64{2: 0.896, 100: 0.996} {
		p := &eval.Predictions{}
		for i := range 3000 {
			class := i * stretches / 3000 % 2
			p.Items, p.Units = append(p.Items, eval.Item{Class: class}), append(p.Units, i/300)
			p.Outputs = append(p.Outputs, float32(1-class), float32(class))
		}
		if got := cautiousAccuracy(p, 2); math.Abs(got-want) > 0.001 {
			t.Errorf("a perfect record on %d stretches counts as %.3f", stretches, got)
		}
	}
}

func TestUnitsThatDisagreeLowerTheConfidence(t *testing.T) {
	p := overconfident(1)
	alike := cautiousAccuracy(p, 2)
	for i, item := range p.Items {
		// The same accuracy, with all the errors in two units of the ten.
		label := item.Class
		if p.Units[i] < 2 {
			label = 1 - label
		}
		p.Outputs[2*i+label], p.Outputs[2*i+1-label] = 0.99, 0.01
	}
	if apart := cautiousAccuracy(p, 2); alike < 0.78 || math.Abs(apart-0.7) > 0.001 {
		t.Errorf("%.3f if the units are alike, and %.3f if not", alike, apart)
	}
}

func TestDelayIsHowLateTheStateIs(t *testing.T) {
	m := eyesModel(t, "svm-linear")
	for _, windows := range []int{1, 2, 4, 8, 16} {
		s := Smoothing{Windows: windows, Confidence: 0.5}
		states := statesOf(s, append([]float32{0}, slices.Repeat([]float32{1}, 20)...)...)
		if late := strings.Index(states, "B") - 1; m.Delay(s) != float64(late) {
			t.Errorf("%d windows: a delay of %v s, and the states %s", windows, m.Delay(s), states)
		}
	}
}

var capLayout = dataset.Layout{Rate: testRate, Channels: 5, Names: []string{"Fz", "Cz", "Pz", "Oz", "EOG"}}

// capSignal is a chain of four channels and one apart. Class 1 has alpha on the chain, or on the one.
func capSignal(seed uint64, class, seconds int, onChain bool) []float32 {
	random, samples := rand.New(rand.NewPCG(seed, 7)), make([]float32, seconds*testRate*5)
	for i := range seconds * testRate {
		frame, v := samples[5*i:][:5], 10*random.NormFloat64()
		alpha := float32(15 * float64(class) * math.Sin(2*math.Pi*10.3*float64(i)/testRate))
		for c := range frame {
			v = 0.9*v + 4.4*random.NormFloat64()
			if frame[c] = float32(v); c == 4 {
				frame[c] = float32(10 * random.NormFloat64())
			}
			if (c < 4) == onChain {
				frame[c] += alpha
			}
		}
	}
	return samples
}

func capSet(onChain bool) *dataset.Set {
	set := &dataset.Set{Classes: []string{"open", "closed"}}
	for i := range 8 {
		set.Recordings = append(set.Recordings, recordingOf(fmt.Sprint(i), capLayout, capSignal(uint64(i), i%2, 30, onChain), i%2))
	}
	return set
}

func capModel(t *testing.T, onChain bool) *Model {
	set := capSet(onChain)
	m := fit(t, "svm-linear", pipeline.Spec{Features: features.EEG, Window: testWindow, Hop: testWindow}, set)
	must(0, m.Tune(t.Context(), set, nil, 1))
	return must(Read(bytes.NewReader(fileOf(m))))
}

func TestAModelDecidesWithoutTheElectrodesThatItCanSpare(t *testing.T) {
	models := map[bool]*Model{true: capModel(t, true), false: capModel(t, false)}
	for _, c := range []struct {
		onChain      bool
		flat         []int
		state, cause string
	}{
		{true, []int{1}, "closed", "Cz: signal is flat"},
		{true, []int{0, 2}, "closed", "Fz, Pz: signal is flat"},
		{true, []int{0, 2, 4}, Unknown, "Fz, Pz, EOG: signal is flat"},
		{false, []int{1}, "closed", "Cz: signal is flat"},
		{false, []int{4}, Unknown, "EOG: signal is flat"},
	} {
		samples := capSignal(100, 1, 5, c.onChain)
		for i := range samples {
			if slices.Contains(c.flat, i%5) {
				samples[i] = 0
			}
		}
		d := decideAll(models[c.onChain], capLayout, dataset.Chunk{Samples: samples})[4]
		if d.State != c.state || d.Health != monitor.Fault || !strings.HasPrefix(d.Cause, c.cause) {
			t.Errorf("%+v with %+v: state %s, %v %q", c, models[c.onChain].Electrodes.Essential, d.State, d.Health, d.Cause)
		}
	}
	stream, chunk := must(models[true].NewStream(capLayout, Smoothing{})), dataset.Chunk{Samples: capSignal(100, 1, 1, true)}
	if n := testing.AllocsPerRun(1, func() {
		for range 15 {
			_ = stream.Write(chunk, func(*Decision) error { return nil })
			chunk.Index, chunk.LeadOff = chunk.Index+testRate, chunk.LeadOff+1
		}
	}); n > 0 {
		t.Errorf("%v allocations as electrodes come and go", n)
	}
}

func TestNeighboursThatAloneShowAClassAreNotSparedTogether(t *testing.T) {
	layout, set := dataset.Layout{Rate: testRate, Channels: 9}, &dataset.Set{Classes: []string{"rest", "alpha"}}
	for i := range 8 {
		// The first two channels are nearly twins, and only they have the rhythm.
		random, samples := rand.New(rand.NewPCG(uint64(i), 7)), make([]float32, 30*testRate*layout.Channels)
		for j := range samples {
			samples[j] = float32(10 * random.NormFloat64())
			if frame := j / layout.Channels; j%layout.Channels == 1 {
				samples[j-1] += float32(15 * float64(i%2) * math.Sin(2*math.Pi*10.3*float64(frame)/testRate))
				samples[j] = samples[j-1] + samples[j]/4
			}
		}
		set.Recordings = append(set.Recordings, recordingOf(fmt.Sprint(i), layout, samples, i%2))
	}
	m := fit(t, "svm-linear", pipeline.Spec{Features: features.Bands, Window: testWindow, Hop: testWindow}, set)
	must(0, m.Tune(t.Context(), set, nil, 1))
	m = must(Read(bytes.NewReader(fileOf(m))))
	for leadOff, want := range map[uint64]string{0b11: Unknown, 0b101: "alpha", 0b11010: "alpha"} {
		must(0, set.Recordings[1].Play(t.Context(), func(c dataset.Chunk) error {
			if c.LeadOff = leadOff; decideAll(m, layout, c)[5].State != want {
				t.Errorf("the state is not %s with electrodes %b off; groups %v", want, leadOff, m.Electrodes.Groups)
			}
			return nil
		}))
	}
}

func TestSparedElectrodesAreJudgedByTheModelsThatHeldTheWindowsOut(t *testing.T) {
	m, needsEOG := capModel(t, true), capModel(t, false)
	heldOut := &HeldOut{ModelOf: func(int, float64, float64) *Model { return needsEOG }}
	if must(0, m.Tune(t.Context(), capSet(false), heldOut, 1)); !slices.Equal(m.Electrodes.Essential, []int{4}) {
		t.Errorf("essential: %v", m.Electrodes.Essential)
	}
}

func TestSparedElectrodesDoNotDependOnHowASetNumbersItsClasses(t *testing.T) {
	m, set := capModel(t, true), capSet(true)
	want := m.Electrodes.Spare
	set.Classes = []string{"unused", "closed", "open"}
	for _, r := range set.Recordings {
		r.Spans[0].Class = 2 - r.Spans[0].Class
	}
	if must(0, m.Tune(t.Context(), set, nil, 1)); m.Electrodes.Spare != want || want == 0 {
		t.Errorf("%d can be spared, and %d before", m.Electrodes.Spare, want)
	}
}

func TestSwappedLeadsAreDrift(t *testing.T) {
	samples := capSignal(100, 0, 30, true)
	for i := 15 * testRate * 5; i < len(samples); i += 5 {
		samples[i+1], samples[i+4] = samples[i+4], samples[i+1]
	}
	decisions := decideAll(capModel(t, true), capLayout, dataset.Chunk{Samples: samples})
	if before, after := decisions[14], decisions[24]; before.Health != monitor.OK || after.Health != monitor.Drift || !strings.HasPrefix(after.Cause, "Cz, EOG: these seem") {
		t.Errorf("%q before, and %q after", before.Cause, after.Cause)
	}
}

func TestTheReferenceComingOffIsAFault(t *testing.T) {
	m := *eyesModel(t, "svm-linear")
	m.Pipeline = new(*m.Pipeline)
	m.Pipeline.Reference = "Fz"
	layout := dataset.Layout{Rate: testRate, Channels: 5, Names: []string{"Fz", "Cz", "O1", "O2", "EOG"}}
	d := decideAll(&m, layout, dataset.Chunk{Samples: capSignal(1, 0, 1, true), LeadOff: 1})[0]
	if d.Health != monitor.Fault || d.State != Unknown || d.Cause != "Fz: electrode off" {
		t.Errorf("state %s, %v %q", d.State, d.Health, d.Cause)
	}
}

func TestOneWildRowIsDrift(t *testing.T) {
	m := eyesModel(t, "mlp")
	stream, row := m.NewRowStream(Smoothing{}), slices.Clone(m.Transform.Mean)
	row[0] = 1e17
	if d := stream.Decide(row); d.Health != monitor.Drift {
		t.Errorf("at a distance of %v: %v", d.Distance, d.Health)
	}
}

func TestEveryWindowHasItsOwnDistances(t *testing.T) {
	stream, distances := must(eyesModel(t, "mlp").NewStream(testLayout, Smoothing{})), map[float32]bool{}
	must(0, stream.Write(dataset.Chunk{Samples: eyes(100, 0, 6)}, func(d *Decision) error {
		distances[d.Distance], distances[d.Layers[0].Distance], distances[d.Layers[1].Distance] = true, true, true
		return nil
	}))
	if len(distances) != 3*6 {
		t.Errorf("%d different distances in 6 windows", len(distances))
	}
}
